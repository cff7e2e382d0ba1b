import { toast } from 'sonner';
import { forgetInheritedOverlays } from './overlays.ts';
import { newId, setSettings, usePlayground } from './store.ts';

const { getState, setState } = usePlayground;

/** Inherited settings stay only with the API that they were made for. */
export async function recognise({ title }: { title: string }): Promise<void> {
  const { apiTitle, inherits, settings } = getState();
  setState({ apiTitle: title, inherits: false });
  if (!inherits) return;
  if (!title || title !== apiTitle) forgetChoices();
  else if (Object.keys(settings).length > 0) {
    toast('The title is the same, so your settings were kept.', {
      id: 'kept',
      action: { label: 'Reset them', onClick: () => setSettings({}) },
    });
  }
}

/** Another API's selection, server and fixed values must not reach this one. */
function forgetChoices(): void {
  setSettings({});
  forgetInheritedOverlays();
  setState({ selected: undefined, project: newId() });
  usePlayground.temporal.getState().clear();
}
