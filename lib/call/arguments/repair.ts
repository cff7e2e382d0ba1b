import { nestsTooDeep, parseExact } from '../../base/exact-json.ts';
import { FileArgument } from './file-argument.ts';
import type { Path } from './problem.ts';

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
  // JSON.parse reads 1e999 as Infinity, which would go out as null.
  if (!Number.isFinite(value)) return true;
  // 1e18 and 6.02e23 are quantities; sixteen significant digits within 64 bits are an id.
  if (types.includes('number')) return Math.abs(value) <= 2 ** 64 && /\d{15}[1-9]/.test(String(value));
  return types.includes('integer');
}

export const ROUNDED =
  'this number is too large to have arrived exactly; send its digits as a string, such as "9007199254740993"';

/** The place of a rounded id in a value. It finds those in free-form parts too, where no schema names a type. */
export function roundedAt(value: unknown): Path | undefined {
  if (typeof value !== 'object' || value === null) return mayBeRounded(value, ['number']) ? [] : undefined;
  const fields = value as Record<string, unknown>;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const rest = roundedAt(fields[key]);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** The first place at which two values of one shape differ, such as an argument before and after its repair. */
export function firstDifference(given: unknown, checked: unknown): Path | undefined {
  if (given === checked || checked instanceof FileArgument) return undefined;
  // Each parse makes its own symbols.
  if (typeof given === 'symbol') return undefined;
  if (typeof given !== 'object' || given === null) return [];
  const [before, after] = [given, checked] as [Record<string, unknown>, Record<string, unknown>];
  for (const key of Array.isArray(given) ? given.keys() : Object.keys(given)) {
    const rest = firstDifference(before[key], after[key]);
    if (rest) return [key, ...rest];
  }
  return undefined;
}
