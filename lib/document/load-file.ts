import { decodeText } from './decode.ts';
import type { LoadedDocument, LoadOptions } from './document.ts';
import { checkSize } from './limits.ts';
import { loadDocument } from './load.ts';

export function isZip(bytes: Uint8Array): boolean {
  return bytes[0] === 0x50 && bytes[1] === 0x4b && (bytes[2] === 3 || bytes[2] === 5);
}

/** Loads a document or a zip of one, and keeps the main file's text, in which diagnostics can be located. */
export async function loadFile(bytes: Uint8Array, options: LoadOptions): Promise<LoadedDocument & { text: string }> {
  checkSize(bytes.length);
  if (isZip(bytes)) {
    // Only a zip pays for loading the zip library.
    const { loadFiles, unzip } = await import('./files.ts');
    return loadFiles(unzip(bytes), options);
  }
  const text = decodeText(bytes);
  options.onMainFile?.({ text });
  return { ...(await loadDocument(text, options)), text };
}
