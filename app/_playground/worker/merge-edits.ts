import { isObject, type Json, listOf, objectOf, own, valueKey } from '../../../lib/base/json.ts';
import { SettingsError } from '../../../lib/settings/schema.ts';

const isSame = (one: unknown, other: unknown) => valueKey(one) === valueKey(other);

/**
 * Joins what was typed with what changed elsewhere meanwhile, so that old text cannot undo a newer restriction.
 * Where both changed a single value, the typed one wins. Where both changed a list, the text must make the other change too.
 */
export function mergeEdits(base: unknown, typed: unknown, present: unknown, path: string[] = []): unknown {
  if (isSame(present, base) || isSame(present, typed)) return typed;
  if (isSame(typed, base)) return present;
  if (Array.isArray(typed) || Array.isArray(present)) {
    const has = (list: unknown, entry: Json) => listOf(list).includes(entry);
    const changed = [...listOf(base), ...listOf(present)].filter((entry) => has(base, entry) !== has(present, entry));
    if (changed.every((entry) => has(typed, entry) === has(present, entry))) return typed;
    const message = `changed to ${JSON.stringify(present ?? [])} after you began to type. Make that change in your text too, or take your edit back.`;
    throw new SettingsError([{ path, message }]);
  }
  if (!isObject(present) || !(isObject(typed) || typed === undefined)) return typed;
  const keys = Object.keys({ ...typed, ...present });
  const at = (value: unknown, key: string) => own(objectOf(value), key);
  const merged = keys.map((key) => [key, mergeEdits(at(base, key), at(typed, key), at(present, key), [...path, key])]);
  return Object.fromEntries(merged.filter(([, value]) => value !== undefined));
}
