import { digitsOf, isExact, printExact } from '../../base/exact-json.ts';
import { isObject, put } from '../../base/json.ts';
import { headOf } from '../../base/text.ts';
import { type Path, pathText } from '../arguments/problem.ts';

export interface Fitted {
  text: string;
  /** What was left out; empty when the text is whole. */
  cuts: string[];
  /** Whether a list lost items. */
  lostItems?: boolean;
}

type Cutting = Omit<Fitted, 'text'>;

export const CURSOR_KEY =
  /cursor|next|token|pag(e|ing|ination)|more|total|count|link|offset|continu|marker|after|^meta/i;
/** A field with less room than this says nothing, so fewer fields are kept instead. */
const USEFUL_ROOM = 40;
const MAX_CUT_DEPTH = 24;
const LISTED_CUTS = 5;

/** The length of a value's JSON. Counting stops once it passes `limit`, so a huge value costs no more than that. */
function sizeOf(value: unknown, limit: number): number {
  if (typeof value === 'string' && value.length > limit) return value.length + 2;
  if (isExact(value)) return digitsOf(value).length;
  if (typeof value !== 'object' || value === null) return JSON.stringify(value ?? null).length;
  let size = 1;
  const fields = value as Record<string, unknown>;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    size += sizeOf(fields[key], limit - size) + (typeof key === 'number' ? 1 : JSON.stringify(key).length + 2);
    if (size > limit) break;
  }
  return Math.max(size, 2);
}

function note(cutting: Cutting, path: Path, kept: number, total: number, unit: string): void {
  cutting.cuts.push(`${path.length ? `\`${pathText(path)}\`` : 'the result'} shows ${kept} of ${total} ${unit}`);
}

function cutString(text: string, room: number, path: Path, cutting: Cutting): string {
  let head = headOf(text, room - 3);
  for (let size = JSON.stringify(head).length; head && size >= room; size = JSON.stringify(head).length) {
    head = headOf(head, Math.min(head.length - 1, Math.floor((head.length * (room - 3)) / size)));
  }
  note(cutting, path, head.length, text.length, 'characters');
  return `${head}…`;
}

function cutArray(items: unknown[], room: number, path: Path, cutting: Cutting): unknown[] {
  let left = room - 1;
  let count = 0;
  for (; count < items.length; count++) {
    left -= sizeOf(items[count], left) + 1;
    if (left < 0) break;
  }
  const cutsFirst = count === 0 && room >= USEFUL_ROOM && path.length < MAX_CUT_DEPTH;
  const kept = cutsFirst ? 1 : count;
  if (kept < items.length) {
    note(cutting, path, kept, items.length, 'items');
    cutting.lostItems = true;
  }
  return cutsFirst ? [cut(items[0], room - 2, [...path, 0], cutting)] : items.slice(0, kept);
}

/** Cursors stay whole and come first; then small fields stay whole, and the large ones share what is left. */
function cutObject(fields: Record<string, unknown>, room: number, path: Path, cutting: Cutting) {
  const keys = Object.keys(fields);
  const rooms = new Map<string, number>();
  const shared: { key: string; size: number; least: number }[] = [];
  let left = room - 1;
  for (const key of path.length < MAX_CUT_DEPTH ? keys : []) {
    if (!CURSOR_KEY.test(key)) continue;
    const size = sizeOf(fields[key], left / 2);
    const cost = size + JSON.stringify(key).length + 2;
    if (cost > left / 2) continue;
    rooms.set(key, size);
    left -= cost;
  }
  // In a map of many entries, whole ones are worth more than a scrap of each.
  const isMap = keys.length > 100;
  for (const key of path.length < MAX_CUT_DEPTH ? keys : []) {
    if (rooms.has(key)) continue;
    const size = sizeOf(fields[key], room);
    const least = isMap && size < room / 4 ? size : Math.min(size, USEFUL_ROOM);
    const cost = least + JSON.stringify(key).length + 2;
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
  if (rooms.size < keys.length) note(cutting, path, rooms.size, keys.length, 'fields');
  const kept: Record<string, unknown> = {};
  for (const key of keys) {
    const share = rooms.get(key);
    if (share !== undefined) put(kept, key, cut(fields[key], share, [...path, key], cutting));
  }
  return kept;
}

function cut(value: unknown, room: number, path: Path, cutting: Cutting): unknown {
  if (sizeOf(value, room) <= room) return value;
  if (Array.isArray(value)) return cutArray(value, room, path, cutting);
  if (isObject(value)) return cutObject(value, room, path, cutting);
  return cutString(isExact(value) ? digitsOf(value) : String(value), room, path, cutting);
}

/** Valid JSON of at most `maxChars` characters, in the shape of the value. */
export function fitJson(value: unknown, maxChars: number): Fitted {
  const cutting: Cutting = { cuts: [], lostItems: false };
  return { text: printExact(cut(value, maxChars, [], cutting)), ...cutting };
}

/** The start of a text, ending with a whole line where that loses little. */
export function fitText(text: string, maxChars: number): Fitted {
  if (text.length <= maxChars) return { text, cuts: [] };
  const lineEnd = text.lastIndexOf('\n', maxChars);
  const head = headOf(text, lineEnd > maxChars * 0.8 ? lineEnd : maxChars);
  return { text: head, cuts: [`the text shows ${head.length} of ${text.length} characters`] };
}

/** `advice` replaces the next step for a response. */
export function cutNotes({ cuts, lostItems }: Fitted, limit: number, advice?: string): string[] {
  if (cuts.length === 0) return [];
  const more = cuts.length > LISTED_CUTS ? `; and ${cuts.length - LISTED_CUTS} more cuts` : '';
  const nextStep =
    advice ??
    (lostItems ? 'A cursor or next link continues after the whole list, past the items left out. ' : '') +
      'To get the rest, ask for less at a time (a smaller page, a filter, fewer fields) or raise `maxResultChars`.';
  return [`Cut to ${limit} characters: ${cuts.slice(0, LISTED_CUTS).join('; ')}${more}. ${nextStep}`];
}
