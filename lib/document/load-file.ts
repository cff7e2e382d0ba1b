import { decodeText } from './decode.ts';
import type { LoadedDocument, LoadOptions } from './document.ts';
import { checkSize } from './limits.ts';
import { loadDocument } from './load.ts';
import { isZip } from './zip-signature.ts';

/** Loads a document or a zip of one, and keeps the main file's text, in which diagnostics can be located. */
export async function loadFile(bytes: Uint8Array, options: LoadOptions): Promise<LoadedDocument & { text: string }> {
  checkSize(bytes.length);
  if (isZip(bytes)) {
    const { loadFiles, unzip } = await import('./files.ts');
    return loadFiles(unzip(bytes));
  }
  const text = decodeText(bytes);
  return { ...(await loadDocument(text, options)), text };
}
