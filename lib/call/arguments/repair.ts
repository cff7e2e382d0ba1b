import { isObject } from '../../document/json.ts';
import { nestsTooDeep, parseExact } from '../exact-json.ts';

export function hasType(value: unknown, type: string): boolean {
  switch (type) {
    case 'integer':
      return Number.isInteger(value) || typeof value === 'bigint';
    case 'number':
      return Number.isFinite(value) || typeof value === 'bigint';
    case 'array':
      return Array.isArray(value);
    case 'object':
      return isObject(value);
    case 'null':
      return value === null;
    case 'string':
    case 'boolean':
      return typeof value === type;
    default:
      // A type that JSON Schema does not have, such as Swagger's `file`, says nothing.
      return true;
  }
}

/** The number, boolean, object or array that a client sent as JSON text. */
export function unquoted(text: string): unknown {
  try {
    const value = parseExact(text);
    return value === null || typeof value === 'string' || nestsTooDeep(value) ? undefined : value;
  } catch {
    return undefined;
  }
}

/** Whether a number is past 2^53, so that a JSON parser on its way here may have changed its last digits. */
export function mayBeRounded(value: unknown, types: string[]): boolean {
  if (typeof value !== 'number' || Math.abs(value) <= Number.MAX_SAFE_INTEGER) return false;
  // 1e18 and 6.02e23 are quantities; sixteen significant digits within 64 bits are an id.
  if (types.includes('number')) return Math.abs(value) <= 2 ** 64 && /\d{15}[1-9]/.test(String(value));
  return types.includes('integer');
}
