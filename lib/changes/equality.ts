import { isObject, valueKey } from '../base/json.ts';

/** A quick test that spares most schemas a comparison. It says no to any `$ref`, whose target may have changed. */
export function isPlainlySame(a: unknown, b: unknown): boolean {
  if (Array.isArray(a)) {
    return Array.isArray(b) && a.length === b.length && a.every((item, at) => isPlainlySame(item, b[at]));
  }
  if (!isObject(a) || !isObject(b)) return a === b;
  for (const key in a) if (key === '$ref' || !isPlainlySame(a[key], b[key])) return false;
  return Object.keys(a).length === Object.keys(b).length && Object.keys(b).every((key) => Object.hasOwn(a, key));
}

/** Text that is the same for values that differ only in the order of their keys and lists. */
export function unorderedKey(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(unorderedKey).sort()}]`;
  if (!isObject(value)) return valueKey(value);
  return `{${Object.keys(value)
    .sort()
    .map((key) => `${JSON.stringify(key)}:${unorderedKey(value[key])}`)}}`;
}

export function differ(a: unknown, b: unknown): boolean {
  return !isPlainlySame(a, b) && JSON.stringify(a) !== JSON.stringify(b) && unorderedKey(a) !== unorderedKey(b);
}
