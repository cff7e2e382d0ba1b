import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { errorAt, positionsIn } from './document.ts';

/** UTF-8, or UTF-16 with its byte-order mark. Other encodings are refused: a wrong guess would garble enum values. */
export function decodeText(bytes: Uint8Array): string {
  const encoding = getBOMEncoding(bytes) ?? 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    const garbled = new TextDecoder(encoding).decode(bytes);
    const position = positionsIn(garbled)(garbled.indexOf('\uFFFD'));
    throw errorAt(position, 'encoding', `This is not ${encoding.toUpperCase()} text. Save the file as UTF-8.`);
  }
}
