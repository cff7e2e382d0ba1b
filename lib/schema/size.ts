import { oncePer } from '../document/once.ts';

/** A UTF-16 unit takes at most this many bytes of UTF-8. */
const MAX_BYTES_PER_UNIT = 3;

export function byteLength(value: unknown): number {
  const text = JSON.stringify(value);
  return /[\u0080-\uffff]/.test(text) ? new TextEncoder().encode(text).length : text.length;
}

/** Never less than `byteLength`, and kept: most size checks are settled by it. */
export const bytesAtMost = oncePer((value: object) => JSON.stringify(value).length * MAX_BYTES_PER_UNIT);
