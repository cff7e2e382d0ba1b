import { digitsOf, isExact } from '../../base/exact-json.ts';
import { cachedKeys } from '../response/items.ts';

const MAY_BE_ESCAPED = /[^ !#-[\]-\ud7ff]/;

function quotedLength(text: string): number {
  return MAY_BE_ESCAPED.test(text) ? JSON.stringify(text).length : text.length + 2;
}

/** What a field takes in JSON beside its value. */
export function keyCost(key: string): number {
  return quotedLength(key) + 2;
}

/** The length of a value's JSON. Counting stops once it passes `limit`, so a huge value costs no more than that. */
export function jsonLength(value: unknown, limit: number): number {
  if (typeof value === 'string') return value.length > limit ? value.length + 2 : quotedLength(value);
  if (isExact(value)) return digitsOf(value).length;
  if (typeof value !== 'object' || value === null)
    return (Number.isFinite(value) || typeof value === 'boolean' ? String(value) : 'null').length;
  let size = 1;
  const fields = value as Record<string, unknown>;
  for (const key of Array.isArray(value) ? value.keys() : cachedKeys(value)) {
    size += jsonLength(fields[key], limit - size) + (typeof key === 'number' ? 1 : keyCost(key));
    if (size > limit) break;
  }
  return Math.max(size, 2);
}
