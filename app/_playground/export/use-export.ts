import type { Target } from '../../../lib/export/targets.ts';
import { engine } from '../engine/engine.ts';
import { useEngine } from '../engine/use-engine.ts';
import { usePlayground } from '../state/store.ts';
import { download } from '../ui/download.ts';
import type { PageOptions } from './worker-methods.ts';

/** While the text is broken, the worker holds the last good document, which is not what the person sees. */
export function useDocumentError(): string | undefined {
  return usePlayground((state) => state.documentProblem && 'The document has an error. Fix it first.');
}

export function useExportPreview(target: Target, options: PageOptions) {
  const documentError = useDocumentError();
  const { value, error, fresh } = useEngine('previewExport', documentError ? undefined : [target, options]);
  return { preview: value, error: documentError ?? (fresh ? error : undefined), isReady: fresh && value !== undefined };
}

export async function downloadExport(target: Target, options: PageOptions = {}, path?: string): Promise<void> {
  const file = await engine().downloadExport(target, options, path);
  download(file.name, file);
}

/** The draft's URL, for as long as the text is what that URL gave. */
export function useDocumentUrl(): string | undefined {
  return usePlayground(({ draft }) => (draft?.pristine === 'url' ? draft.url : undefined));
}
