import { getBOMEncoding } from '@exodus/bytes/encoding-browser.js';
import { DocumentError } from './document.ts';

/** UTF-8, or UTF-16 with its byte-order mark. Other encodings are refused: guessing one would garble enum values. */
export function decodeText(bytes: Uint8Array): string {
  try {
    return new TextDecoder(getBOMEncoding(bytes) ?? 'utf-8', { fatal: true }).decode(bytes);
  } catch {
    throw new DocumentError('encoding', 'The file is not UTF-8 or UTF-16 text. Save it as UTF-8.');
  }
}
