// Makes a long JSON value fit by giving up detail, and items only after that. The work is in proportion to the room,
// whatever the size of the value.

import { printExact } from '../../base/exact-json.ts';
import { isObject, put } from '../../base/json.ts';
import { headOf } from '../../base/text.ts';
import type { Path } from '../arguments/problem.ts';
import {
  CURSOR_KEY,
  cachedKeys,
  type Fields,
  identityOf,
  idKey,
  isMap,
  itemsOf,
  MAP_FIELDS,
} from '../response/items.ts';
import { type Cut, cutJson, type Detail, type Fitted } from './cut.ts';
import { CUT_KEY, cutMark, MARK_CHARS } from './cut-marks.ts';
import { jsonLength, keyCost } from './json-length.ts';
import { isEmpty, isLinks, LONGEST_TOKEN, repeatedFields, sharedFields } from './redundancy.ts';

/** What one attempt gives up, beside the objects that repeat from item to item. */
interface Level {
  /** Empty values and links. */
  blanks?: boolean;
  /** Objects with an id of their own inside an item that has another. */
  references?: boolean;
  /** Fields that are the same in every item, which a note then gives once. */
  shared?: boolean;
  textChars?: number;
  /** How many objects deep an item goes, and how long its own lists are. */
  depth?: number;
  listItems?: number;
}

const BLANKS = { blanks: true };
const REFERENCES = { ...BLANKS, references: true };
const SHARED = { ...REFERENCES, shared: true };
const LEANEST: Level = { ...SHARED, textChars: 80, depth: 2, listItems: 3 };
/** Each gives up more than the one before. */
const LEVELS: Level[] = [
  {},
  BLANKS,
  REFERENCES,
  SHARED,
  ...[256_000, 64_000, 16_000, 4000, 1000, 300, 80].map((textChars) => ({ ...SHARED, textChars })),
  { ...SHARED, textChars: 80, depth: 4, listItems: 10 },
  { ...SHARED, textChars: 80, depth: 3, listItems: 5 },
];

/** The share of the room that a shortened value aims at. Filling the rest would spend tokens on lesser detail. */
const AIM = 0.8;
/** Links, empty values and related objects are worth less, so they stay only in a value within this share. */
const EARLY_AIM = 0.5;
/** They also stay if they make the value longer by no more than this factor. */
const LITTLE_MORE = 1.15;
/** Text outside any item, such as an error's message, comes only once, so it keeps this share of the room. */
const OUTER_TEXT_SHARE = 1 / 30;
/** A record can have hundreds of fields, most of them empty. Past this many, an object inside an item is a map. */
const MOST_ITEM_FIELDS = 1000;
/** The last attempt reads this many times the room, so that a large list does not hide the fields after it. */
const LAST_REACH = 4;
/** Fields that are left out take time and no room, so an attempt reads at most this many for each character of it. */
const FIELDS_PER_CHAR = 2;
/** An object this small takes little more than the mark that would stand for it. */
const SMALL_OBJECT_CHARS = 50;

interface Attempt {
  level: Level;
  repeated: Set<string>;
  /** The names in the caller's `select`. */
  asked: ReadonlySet<string>;
  /** The main list, and what this attempt takes out of each of its items. */
  items?: unknown[];
  shared: Fields;
  /** The limit on the result, in characters. */
  room: number;
  /** Past this many characters, the attempt stops looking. */
  reach: number;
  spent: number;
  fieldsLeft: number;
  path: Path;
  detail: Detail;
  /** The longest text outside any item that was cut. */
  longestText?: Cut;
  /** The lists outside any item that were not read to their end. */
  unread: Cut[];
}

interface Place {
  /** The field that holds the value, or its list. */
  name: string;
  /** 0 outside any item, 1 for an item, and one more inside each object. */
  depth: number;
  /** The id of the nearest object around it, within the item. */
  owner?: unknown;
  isMainItem?: boolean;
}

/** Adds a value's length to what the attempt has used, and returns the value. */
function spend<T>(value: T, attempt: Attempt): T {
  attempt.spent += jsonLength(value, attempt.room);
  return value;
}

function shortenText(text: string, { name, depth }: Place, attempt: Attempt): string {
  const least = depth === 0 ? Math.floor(attempt.room * OUTER_TEXT_SHARE) : 0;
  const textChars = Math.max(attempt.level.textChars ?? text.length, least);
  const isToken = () => text.length <= LONGEST_TOKEN && !/\s/.test(text);
  if (text.length <= textChars + 2 * MARK_CHARS || attempt.asked.has(name) || isToken()) return spend(text, attempt);
  const head = headOf(text, textChars);
  attempt.detail.texts.add(name);
  if (depth === 0 && text.length > (attempt.longestText?.total ?? 0)) {
    attempt.longestText = { path: [...attempt.path], kept: head.length, total: text.length, unit: 'characters' };
  }
  return spend(head + cutMark(text.length - head.length, 'chars'), attempt);
}

function shortenList(items: unknown[], place: Place, attempt: Attempt): unknown[] {
  const isOwn = place.depth > 0 && !attempt.asked.has(place.name);
  const { listItems = items.length } = attempt.level;
  // One more item is worth more than the mark that would stand for it.
  const most = isOwn && items.length > listItems + 1 ? listItems : items.length;
  const inner = place.depth > 0 ? place : { name: place.name, depth: 1, isMainItem: items === attempt.items };
  const end = Math.min(attempt.spent + attempt.room, attempt.reach);
  const kept: unknown[] = [];
  attempt.spent += items.length > 0 ? 1 : 2;
  const mayRead = () => attempt.spent <= end && (attempt.fieldsLeft > 0 || place.depth > 0 || kept.length === 0);
  while (kept.length < most && mayRead()) {
    kept.push(shortenAt(kept.length, items[kept.length], inner, attempt));
    attempt.spent++;
  }
  if (kept.length === items.length) return kept;
  if (place.depth > 0) attempt.detail.lists.add(place.name);
  else attempt.unread.push({ path: [...attempt.path], kept: kept.length, total: items.length, unit: 'items' });
  attempt.spent++;
  return [...kept, spend(cutMark(items.length - kept.length, 'items'), attempt)];
}

/** The id and name of a nested object that is reduced to those. Undefined if it keeps its other fields. */
function reducedKeys(fields: Fields, keys: string[], id: unknown, place: Place, attempt: Attempt) {
  const { references, depth = place.depth } = attempt.level;
  if (place.depth < 2 || attempt.asked.has(place.name)) return undefined;
  const isTooDeep = place.depth > depth && jsonLength(fields, SMALL_OBJECT_CHARS) > SMALL_OBJECT_CHARS;
  const isReference = references && id !== undefined && place.owner !== undefined && id !== place.owner;
  if (!isTooDeep && !isReference && !attempt.repeated.has(place.name)) return undefined;
  const identity = keys.length > MAP_FIELDS ? [] : identityOf(fields, keys);
  return keys.length > identity.length + 1 && (isTooDeep || identity.length > 0) ? identity : undefined;
}

/** A map inside an item is cut like a list there, or it would take the room of the items after it. */
function firstKeys(keys: string[], { depth, name }: Place, { level: { listItems }, asked }: Attempt) {
  const isCut = listItems !== undefined && depth > 0 && keys.length > MOST_ITEM_FIELDS && !asked.has(name);
  return isCut ? keys.slice(0, listItems) : undefined;
}

/** The fields that stay of any other object. Where nothing else says which thing it is, its first link does. */
function usefulKeys(fields: Fields, keys: string[], id: unknown, place: Place, attempt: Attempt): string[] {
  const { asked, detail, shared } = attempt;
  let isKnown = (id ?? place.owner) !== undefined;
  return keys.filter((key) => {
    if (asked.has(key) || (place.depth === 0 && CURSOR_KEY.test(key))) return true;
    if (place.isMainItem && Object.hasOwn(shared, key)) return false;
    const kind = isEmpty(fields[key]) ? 'empty' : isLinks(fields[key]) ? 'links' : undefined;
    const stays = kind === undefined || (kind === 'links' && !isKnown);
    isKnown ||= kind === 'links';
    if (kind && !stays) detail[kind].add(key);
    return stays;
  });
}

function shortenObject(fields: Fields, place: Place, attempt: Attempt): Fields {
  const keys = cachedKeys(fields);
  const isHuge = keys.length > (place.depth > 0 ? MOST_ITEM_FIELDS : MAP_FIELDS);
  const holdsItems = place.depth === 0 && isMap(fields, keys);
  const idName = isHuge ? undefined : idKey(fields, keys);
  const id = idName === undefined ? undefined : fields[idName];
  const reduced = reducedKeys(fields, keys, id, place, attempt) ?? firstKeys(keys, place, attempt);
  if (reduced) attempt.detail.objects.add(place.name);
  const chosen = reduced ?? (attempt.level.blanks && !isHuge ? usefulKeys(fields, keys, id, place, attempt) : keys);
  if (!isHuge) attempt.fieldsLeft -= keys.length;
  const inner = place.depth > 0 ? { depth: place.depth + 1, owner: id ?? place.owner } : { depth: holdsItems ? 1 : 0 };
  const kept: Fields = {};
  let count = 0;
  attempt.spent += keys.length > 0 ? 1 : 2;
  for (const key of chosen) {
    if (isHuge && attempt.spent > attempt.reach) break;
    const value = fields[key];
    const isItem = holdsItems && isObject(value);
    const most = attempt.room / 4;
    const isPaging = place.depth === 0 && !isItem && CURSOR_KEY.test(key) && jsonLength(value, most) <= most;
    const name = isItem ? place.name : key;
    attempt.spent += keyCost(key);
    put(kept, key, isPaging ? spend(value, attempt) : shortenAt(key, value, { ...inner, name }, attempt));
    count++;
  }
  if (count === keys.length) return kept;
  attempt.spent += keyCost(CUT_KEY);
  kept[CUT_KEY] = spend(keys.length - count + (Object.hasOwn(kept, CUT_KEY) ? 1 : 0), attempt);
  return kept;
}

function shortenAt(key: string | number, value: unknown, place: Place, attempt: Attempt): unknown {
  attempt.path.push(key);
  const shortened = shorten(value, place, attempt);
  attempt.path.pop();
  return shortened;
}

function shorten(value: unknown, place: Place, attempt: Attempt): unknown {
  if (attempt.spent > attempt.reach) return value;
  if (typeof value === 'string') return shortenText(value, place, attempt);
  if (Array.isArray(value)) return shortenList(value, place, attempt);
  return isObject(value) ? shortenObject(value, place, attempt) : spend(value, attempt);
}

/**
 * Valid JSON of at most `maxChars` characters, with a mark wherever something is missing. The fields that a caller
 * `asked` for by name keep their detail.
 */
export function shortenJson(value: unknown, maxChars: number, asked: ReadonlySet<string> = new Set()): Fitted {
  if (typeof value !== 'object' || jsonLength(value, maxChars) <= maxChars) return cutJson(value, maxChars);
  const repeated = repeatedFields(value);
  const items = itemsOf(value);
  const same = sharedFields(items ?? [], maxChars, asked);
  function attemptAt(level: Level, reach: number) {
    const detail: Detail = {
      objects: new Set(),
      empty: new Set(),
      links: new Set(),
      texts: new Set(),
      lists: new Set(),
    };
    const shared = level.shared ? same : {};
    const attempt: Attempt = {
      level,
      repeated,
      asked,
      items,
      shared,
      room: maxChars,
      reach,
      spent: 0,
      fieldsLeft: maxChars * FIELDS_PER_CHAR,
      unread: [],
      path: [],
      detail,
    };
    return { shortened: shorten(value, { name: '', depth: 0 }, attempt), attempt };
  }
  function fitted({
    shortened,
    attempt: { detail, shared, longestText, unread },
  }: ReturnType<typeof attemptAt>): Fitted {
    const { text, cuts } = cutJson(shortened, maxChars, true);
    if (cuts.length === 0) cuts.push(...unread);
    if (longestText && cuts.length === 0) cuts.push(longestText);
    return {
      text,
      cuts,
      detail: Object.values(detail).some(({ size }) => size > 0) ? detail : undefined,
      shared: isEmpty(shared) ? undefined : printExact(shared),
    };
  }
  const last = attemptAt(LEANEST, maxChars * LAST_REACH);
  if (last.attempt.spent > maxChars) return fitted(last);
  // Where no level reaches the aim, the leanest would give up much to save little.
  const textAim = Math.min(maxChars, Math.max(maxChars * AIM, last.attempt.spent * 1.05));
  const withWholeText = attemptAt(SHARED, textAim).attempt.spent;
  const earlyAim = Math.min(textAim, Math.max(maxChars * EARLY_AIM, withWholeText * LITTLE_MORE));
  // A binary search for the level that gives up least and meets its aim.
  let best = last;
  for (let [low, high] = [0, LEVELS.length]; low < high; ) {
    const middle = (low + high) >> 1;
    const level = LEVELS[middle] ?? LEANEST;
    const aim = level.shared ? textAim : earlyAim;
    const tried = attemptAt(level, aim);
    if (tried.attempt.spent <= aim) [best, high] = [tried, middle];
    else low = middle + 1;
  }
  return fitted(best);
}
