// What a shortened result shows where something is missing, so that no part of it can pass for the true value.

import { isObject, own } from '../../base/json.ts';

/** An object that lost fields has this key, with their number. */
export const CUT_KEY = '…';

const MARK = /…\[cut (\d+) (?:chars|items)\]/;
const TEXT_END = /…\[cut (\d{1,10}) chars\]$/;
const LIST_END = /^…\[cut (\d{1,10}) items\]$/;

/** The most characters that a mark takes in JSON. */
export const MARK_CHARS = 25;

export function cutMark(count: number, unit: 'chars' | 'items'): string {
  return `…[cut ${count} ${unit}]`;
}

/** How much a value's mark says that it lost, and 0 without one. */
export function lostFrom(value: unknown): number {
  if (typeof value === 'string') return Number(TEXT_END.exec(value.slice(-MARK_CHARS))?.[1] ?? 0);
  if (Array.isArray(value)) return Number((typeof value.at(-1) === 'string' && LIST_END.exec(value.at(-1))?.[1]) || 0);
  const count = isObject(value) ? own(value, CUT_KEY) : undefined;
  return Number.isSafeInteger(count) && Number(count) > 0 ? Number(count) : 0;
}

/** Also finds a mark in JSON that was sent as text. */
export function holdsCutMark(value: unknown): boolean {
  if (typeof value === 'string') return value.includes(CUT_KEY) && (MARK.test(value) || /[{,]\s*"…":\s*\d/.test(value));
  if (typeof value !== 'object' || value === null) return false;
  return lostFrom(value) > 0 || Object.values(value).some(holdsCutMark);
}

export const CUT_WRITE =
  'The arguments hold "…", the mark of a shortened result, so this write would lose data. Read the whole value first, or send only the fields that change.';
