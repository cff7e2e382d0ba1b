import type { Target } from '../../../lib/export/targets.ts';
import { engine } from '../engine/engine.ts';
import { useEngine } from '../engine/use-engine.ts';
import { assertUnchanged, settled, useBlocked } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { download } from '../ui/download.ts';
import type { PageOptions } from './worker-methods.ts';

export function useExportPreview(target: Target, options: PageOptions) {
  const blocker = useBlocked();
  const { value, error, fresh } = useEngine('previewExport', blocker ? undefined : [target, options]);
  return { preview: value, error: blocker ?? (fresh ? error : undefined), isReady: fresh && value !== undefined };
}

export async function downloadExport(target: Target, options: PageOptions = {}, path?: string): Promise<void> {
  const state = await settled();
  const file = await engine().downloadExport(target, options, path);
  assertUnchanged(state);
  download(file.name, file);
}

/** The draft's URL, for as long as the text is what that URL gave. */
export function useDocumentUrl(): string | undefined {
  return usePlayground(({ draft }) => (draft?.pristine === 'url' ? draft.url : undefined));
}
