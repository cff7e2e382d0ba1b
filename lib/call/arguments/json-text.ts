// What happens to a value on its way through a client: it may be sent as JSON text, or rounded.

import { nestsTooDeep, parseExact } from '../../base/exact-json.ts';
import { parseJson } from '../../base/json.ts';

/** The number, boolean, object or array that a client sent as JSON text. */
export function unquoted(text: string): unknown {
  const value = parseJson(text, parseExact);
  return value === null || typeof value === 'string' || nestsTooDeep(value) ? undefined : value;
}

/** Whether a number is past 2^53, so that a JSON parser on its way here may have changed its last digits. */
export function mayBeRounded(value: unknown, types: string[]): boolean {
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return false;
  // JSON.parse reads 1e999 as Infinity, which would go out as null.
  if (!Number.isFinite(value)) return true;
  // 1e18 and 6.02e23 are quantities; sixteen significant digits within 64 bits are an id.
  if (types.includes('number')) return Math.abs(value) <= 2 ** 64 && /\d{15}[1-9]/.test(String(value));
  return types.includes('integer');
}

export const ROUNDED =
  'this number is too large to have arrived exactly; send its digits as a string, such as "9007199254740993"';
