import { isAbort, showError } from '../ui/toast.ts';
import { usePlayground } from './store.ts';

/**
 * Call it when the open text has loaded, before its settings are applied. A newly opened document may then join a
 * stored API, which changes the settings, the overlays and the project, or give way to a stored draft.
 */
export async function recognise(): Promise<void> {
  const { arrival } = usePlayground.getState();
  if (!arrival || arrival.candidates) return;
  try {
    await (await import('../apis/arrival.ts')).placeArrival();
  } catch (error) {
    if (isAbort(error)) throw error;
    // It stays an API of its own until it next loads.
    showError(error);
  }
}
