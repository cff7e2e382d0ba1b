// Finds what a response can lose at little cost: empty values, links, and what its items repeat.

import { printExact } from '../../base/exact-json.ts';
import { isObject, own, put } from '../../base/json.ts';
import { cachedKeys, FEWEST_ITEMS, type Fields, isMap, MAP_FIELDS } from '../response/items.ts';
import { jsonLength, keyCost } from './json-length.ts';

const SAMPLED_CHARS = 60_000;
const LARGEST_REPEATED_CHARS = 10_000;
const LEAST_ITEM_CHARS = 100;
const MOST_SHARED_CHARS = 500;
/** A shorter run without spaces is an id, a hash or a cursor, and its start is of no use. */
export const LONGEST_TOKEN = 500;
const LINK = /^https?:\/\/\S+$/;

export function isEmpty(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return value === null || value === '';
  return (Array.isArray(value) ? value : cachedKeys(value)).length === 0;
}

/** A link, or a few of them in an object, such as `{ "self": { "href": "..." } }`. */
export function isLinks(value: unknown, levels = 2): boolean {
  if (typeof value === 'string') return value.length < 10 * LONGEST_TOKEN && LINK.test(value);
  if (!isObject(value) || levels === 0) return false;
  const keys = cachedKeys(value);
  return keys.length > 0 && keys.length <= MAP_FIELDS && keys.every((key) => isLinks(value[key], levels - 1));
}

/** The names of the fields whose objects mostly recur from item to item, judging by the start of the value. */
export function repeatedFields(root: unknown): Set<string> {
  const seen = new Map<string, { count: number; values: Set<string> }>();
  let left = SAMPLED_CHARS;
  function visit(value: unknown, name: string | undefined, inItem: boolean): void {
    left -= 10;
    if (Array.isArray(value)) {
      for (let at = 0; at < value.length && left > 0; at++) visit(value[at], inItem ? name : undefined, true);
    }
    if (!isObject(value)) return;
    const keys = cachedKeys(value);
    const size = inItem && name !== undefined ? jsonLength(value, LARGEST_REPEATED_CHARS) : 0;
    left -= Math.min(size, LARGEST_REPEATED_CHARS) / 2;
    if (name !== undefined && size > 0 && size <= LARGEST_REPEATED_CHARS) {
      const found = seen.get(name) ?? { count: 0, values: new Set() };
      seen.set(name, { count: found.count + 1, values: found.values.add(printExact(value)) });
    }
    const holdsItems = !inItem && isMap(value, keys);
    for (const key of keys) {
      if (left <= 0) break;
      visit(value[key], holdsItems ? undefined : key, inItem || holdsItems);
    }
  }
  visit(root, undefined, false);
  return new Set([...seen].filter(([, { count, values }]) => values.size <= count / 2).map(([name]) => name));
}

/** The fields that are equal in every item. Strings are not among them, since a state or type says what an item is. */
export function sharedFields(items: unknown[], room: number, asked: ReadonlySet<string>): Fields {
  const shared: Fields = {};
  const [first] = items;
  if (items.length < FEWEST_ITEMS || !isObject(first) || cachedKeys(first).length > MAP_FIELDS) return shared;
  // A longer list loses items either way, and comparing them all would take long.
  if (items.length > room / LEAST_ITEM_CHARS) return shared;
  let left = Math.min(MOST_SHARED_CHARS, room / 20);
  for (const [key, value] of Object.entries(first)) {
    if (typeof value === 'string' || isEmpty(value) || isLinks(value) || asked.has(key)) continue;
    const size = jsonLength(value, left);
    if (size + keyCost(key) > left) continue;
    const text = printExact(value);
    const isSame = (other: unknown) =>
      other === value || (typeof other === 'object' && jsonLength(other, size) === size && printExact(other) === text);
    if (!items.every((item) => isObject(item) && isSame(own(item, key)))) continue;
    put<unknown>(shared, key, value);
    left -= size + keyCost(key);
  }
  return shared;
}
