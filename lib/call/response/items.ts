// What a JSON response's parts are, judged by their names and values: its list, its maps, and what identifies an item.

import { isObject } from '../../base/json.ts';

export const CURSOR_KEY =
  /cursor|next|token|pag(e|ing|ination)|more|total|count|link|offset|continu|marker|after|^meta/i;
/** An object with more fields than this is taken for a map. */
export const MAP_FIELDS = 100;
export const FEWEST_ITEMS = 8;

const keysOfMaps = new WeakMap<object, string[]>();

/** Listing the keys of a huge map takes as long as parsing it, so that is done once. Do not change the object after. */
export function cachedKeys(fields: object): string[] {
  const keys = keysOfMaps.get(fields) ?? Object.keys(fields);
  if (keys.length > MAP_FIELDS) keysOfMaps.set(fields, keys);
  return keys;
}

/** Whether an object's values are items, as in a map by id. */
export function isMap(fields: Record<string, unknown>, keys: string[]): boolean {
  if (keys.length > MAP_FIELDS) return true;
  if (keys.length < FEWEST_ITEMS) return false;
  const firstKeys = keys.map((key) => (isObject(fields[key]) ? cachedKeys(fields[key])[0] : undefined));
  return firstKeys.every((first) => first !== undefined && first === firstKeys[0]);
}

/** The field for links in HAL and JSON:API. A list of those is not the response's list. */
export const LINKS_KEY = /^_?links$/;
const LIST_NAME = /^(data|items|results|values?|hits|records|content|entries|resources|edges|nodes)$/i;
/** How many objects deep a response may wrap its list, and what it says of that list. */
export const WRAPPER_DEPTH = 3;

/**
 * The list that a response is a page of: the body itself, or one near its top. A usual name counts before length,
 * since related objects or facets beside the page may outnumber it.
 */
export function itemsOf(body: unknown, levels = WRAPPER_DEPTH): unknown[] | undefined {
  if (Array.isArray(body)) return body;
  if (!isObject(body) || levels === 0) return undefined;
  let longest: unknown[] | undefined;
  for (const key of cachedKeys(body).slice(0, MAP_FIELDS)) {
    const items = LINKS_KEY.test(key) ? undefined : itemsOf(body[key], levels - 1);
    if (items && LIST_NAME.test(key)) return items;
    if (items && items.length > (longest?.length ?? -1)) longest = items;
  }
  return longest;
}

export type Fields = Record<string, unknown>;

const ID = /^_?(id|uid|uuid|guid|gid|sid|sha|arn)$/i;
const OTHER_ID = /_id$|[a-z]I[dD]$/;
const NAMES = [
  'login',
  'username',
  'fullname',
  'displayname',
  'name',
  'title',
  'label',
  'slug',
  'key',
  'code',
  'email',
];
const NAME = new RegExp(`^(${NAMES.join('|').replaceAll('name', '_?name')})$`, 'i');

function isLabel(value: unknown): boolean {
  return typeof value === 'string' ? value !== '' : typeof value !== 'object' && typeof value !== 'boolean';
}

export function idKey(fields: Fields, keys: string[], pattern = ID): string | undefined {
  return keys.find((key) => pattern.test(key) && isLabel(fields[key]));
}

/** The fields that say which thing an object is: an id, a number and a name, as far as it has them. */
export function identityOf(fields: Fields, keys: string[]): string[] {
  const rank = (key: string) => NAMES.indexOf(key.replace('_', '').toLowerCase());
  const [name] = keys.filter((key) => NAME.test(key) && isLabel(fields[key])).sort((a, b) => rank(a) - rank(b));
  const id = idKey(fields, keys) ?? idKey(fields, keys, OTHER_ID);
  return id || name ? keys.filter((key) => key === id || key === name || key === 'number') : [];
}
