// The last resort for a value that is too long: keep its start, and its structure.

import { digitsOf, isExact, printExact } from '../../base/exact-json.ts';
import { isObject, put } from '../../base/json.ts';
import { headOf } from '../../base/text.ts';
import type { Path } from '../arguments/problem.ts';
import { CURSOR_KEY, cachedKeys, isMap, MAP_FIELDS } from '../response/items.ts';
import { CUT_KEY, cutMark, lostFrom, MARK_CHARS } from './cut-marks.ts';
import { jsonLength, keyCost } from './json-length.ts';

export interface Cut {
  path: Path;
  /** How many from the start are there. An object may keep later cursors too. */
  kept: number;
  total: number;
  unit: 'items' | 'fields' | 'characters';
}

/** The names of the fields that lost each kind of detail. */
export type Detail = Record<'objects' | 'empty' | 'links' | 'texts' | 'lists', Set<string>>;

/** A body within a limit on its length, and what it lost for that. */
export interface Fitted {
  text: string;
  /** Where only the start is there. */
  cuts: Cut[];
  detail?: Detail;
  /** The JSON of the fields that were taken out of every item, because they are the same in all. */
  shared?: string;
}

export function isShortened({ cuts, detail, shared }: Fitted): boolean {
  return cuts.length > 0 || detail !== undefined || shared !== undefined;
}

/** A field with less room than this says nothing, so fewer fields are kept instead. */
const USEFUL_ROOM = 60;
const MAX_CUT_DEPTH = 24;

function cutString(marked: string, room: number, path: Path, cuts: Cut[]): string {
  const lost = lostFrom(marked);
  const text = lost ? marked.slice(0, marked.lastIndexOf(CUT_KEY)) : marked;
  const most = room - MARK_CHARS;
  let head = headOf(text, most);
  for (let size = JSON.stringify(head).length; head && size > most; size = JSON.stringify(head).length) {
    head = headOf(head, Math.min(head.length - 1, Math.floor((head.length * most) / size)));
  }
  const total = text.length + lost;
  cuts.push({ path, kept: head.length, total, unit: 'characters' });
  return head + cutMark(total - head.length, 'chars');
}

function cutArray(items: unknown[], room: number, path: Path, cuts: Cut[], isData: boolean): unknown[] {
  const lost = lostFrom(items);
  const present = lost ? items.length - 1 : items.length;
  const inner = room - MARK_CHARS;
  let left = inner - 1;
  let count = 0;
  for (; count < present; count++) {
    left -= jsonLength(items[count], left) + 1;
    if (left < 0) break;
  }
  const cutsFirst = count === 0 && present > 0 && inner >= USEFUL_ROOM && path.length < MAX_CUT_DEPTH;
  const [kept, total] = [cutsFirst ? 1 : count, present + lost];
  if (kept < total) cuts.push({ path, kept, total, unit: 'items' });
  const shown = cutsFirst ? [cut(items[0], inner - 2, [...path, 0], cuts, isData)] : items.slice(0, kept);
  return kept < total ? [...shown, cutMark(total - kept, 'items')] : shown;
}

/** Cursors stay whole and come first; then small fields stay whole, and the large ones share what is left. */
function cutObject(fields: Record<string, unknown>, room: number, path: Path, cuts: Cut[], isData: boolean) {
  const lost = lostFrom(fields);
  const keys = lost ? cachedKeys(fields).filter((key) => key !== CUT_KEY) : cachedKeys(fields);
  const rooms = new Map<string, number>();
  const shared: { key: string; size: number; least: number }[] = [];
  let left = room - MARK_CHARS;
  for (const key of path.length < MAX_CUT_DEPTH ? keys : []) {
    if (!CURSOR_KEY.test(key)) continue;
    const size = jsonLength(fields[key], left / 2);
    const cost = size + keyCost(key);
    if (cost > left / 2) continue;
    rooms.set(key, size);
    left -= cost;
  }
  // In a map of many entries, whole ones are worth more than a scrap of each.
  const holdsItems = isData ? isMap(fields, keys) : keys.length > MAP_FIELDS;
  for (const key of path.length < MAX_CUT_DEPTH ? keys : []) {
    if (rooms.has(key)) continue;
    const size = jsonLength(fields[key], room);
    const least = holdsItems && size < room / 4 ? size : Math.min(size, USEFUL_ROOM);
    const cost = least + keyCost(key);
    if (cost > left) break;
    shared.push({ key, size, least });
    left -= cost;
  }
  shared.sort((a, b) => a.size - a.least - (b.size - b.least));
  shared.forEach(({ key, size, least }, index) => {
    const extra = Math.min(size - least, Math.floor(left / (shared.length - index)));
    rooms.set(key, least + extra);
    left -= extra;
  });
  const total = keys.length + lost;
  const firstMissing = keys.findIndex((key) => !rooms.has(key));
  if (firstMissing >= 0) cuts.push({ path, kept: firstMissing, total, unit: 'fields' });
  const kept: Record<string, unknown> = {};
  for (const key of keys) {
    const share = rooms.get(key);
    if (share !== undefined) put(kept, key, cut(fields[key], share, [...path, key], cuts, isData));
  }
  if (rooms.size < total) kept[CUT_KEY] = total - rooms.size;
  return kept;
}

function cut(value: unknown, room: number, path: Path, cuts: Cut[], isData: boolean): unknown {
  if (jsonLength(value, room) <= room) return value;
  if (Array.isArray(value)) return cutArray(value, room, path, cuts, isData);
  if (isObject(value)) return cutObject(value, room, path, cuts, isData);
  return cutString(isExact(value) ? digitsOf(value) : String(value), room, path, cuts);
}

/**
 * Valid JSON of at most `maxChars` characters, in the shape of the value. With `isData`, objects that look alike are
 * items of a map. A schema's fields look alike too, but each of their names is needed.
 */
export function cutJson(value: unknown, maxChars: number, isData = false): Fitted {
  const cuts: Cut[] = [];
  return { text: printExact(cut(value, maxChars, [], cuts, isData)), cuts };
}

/** The last line break before `most` that is not inside a CSV's quotes, or else the last of any. */
function lineEnd(text: string, most: number): number {
  let [isQuoted, last, lastUnquoted] = [false, 0, 0];
  for (const { 0: found, index } of text.slice(0, most).matchAll(/["\n]/g)) {
    if (found === '"') isQuoted = !isQuoted;
    else [last, lastUnquoted] = [index + 1, isQuoted ? lastUnquoted : index + 1];
  }
  return [lastUnquoted, last].find((end) => end > most * 0.8) ?? most;
}

/** The start of a text, ending with a whole line where that loses little. */
export function cutText(text: string, maxChars: number): Fitted {
  if (text.length <= maxChars) return { text, cuts: [] };
  const head = headOf(text, lineEnd(text, maxChars - MARK_CHARS));
  return {
    text: head + cutMark(text.length - head.length, 'chars'),
    cuts: [{ path: [], kept: head.length, total: text.length, unit: 'characters' }],
  };
}
