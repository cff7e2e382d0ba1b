import { engine } from '../engine/engine.ts';
import { changeText } from '../state/drafts.ts';
import { usePlayground } from '../state/store.ts';
import { withProgress } from '../state/sync.ts';

export function isMinified(text: string): boolean {
  return /^\{[^\n]{1000}/.test(text);
}

export async function formatDraft(): Promise<void> {
  const { draft } = usePlayground.getState();
  const text = await withProgress('Formatting', () => engine().indentJson(draft?.text ?? ''));
  await changeText({ revision: draft?.revision }, text);
}
