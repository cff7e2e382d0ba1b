import type { Json } from '../base/json.ts';
import { type Diagnostic, DocumentError, type LoadedDocument, type LoadOptions } from './document.ts';

export interface OneText {
  text: string;
  /** Of the main file, within a folder or zip. */
  path?: string;
  isJoined: boolean;
  diagnostics: Diagnostic[];
}

/**
 * The editor, links and endpoints hold one text, so several files are bundled as they come in. Swagger stays Swagger,
 * which its overlays expect. A main file with a mistake at some line is given as it is, to be corrected in the editor,
 * unless `mayShowBroken` objects.
 */
export async function asOneText(
  load: (options: Pick<LoadOptions, 'onMainFile' | 'onJoined'>) => Promise<LoadedDocument>,
  mayShowBroken = (_text: string) => true,
): Promise<OneText> {
  let main: Pick<OneText, 'text' | 'path'> = { text: '' };
  let joined: Json | undefined;
  const { diagnostics } = await load({
    onMainFile: (file) => (main = file),
    onJoined: (value) => (joined = value),
  }).catch((error) => {
    if (error instanceof DocumentError && error.position && main.text && mayShowBroken(main.text))
      return { diagnostics: [] };
    throw error;
  });
  const text = joined ? JSON.stringify(joined, null, 2) : main.text;
  return { text, path: main.path, isJoined: joined !== undefined, diagnostics };
}
