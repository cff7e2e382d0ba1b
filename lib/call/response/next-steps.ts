// The notes that say what a result lacks, and the call that gets it.

import { printExact } from '../../base/exact-json.ts';
import { isObject, objectOf, own } from '../../base/json.ts';
import { oneLine } from '../../base/wording.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { defaultSelect, selectArgument } from '../../mapping/select-argument.ts';
import type { Path } from '../arguments/problem.ts';
import { type ResponseOutcome, succeeded } from '../outcome.ts';
import { type Cut, type Detail, type Fitted, isShortened, keysOf, MAP_FIELDS, sizeOf } from './cut.ts';
import { itemsOf, type NextPage, nextPage } from './next-page.ts';
import { identityOf } from './shape.ts';

/** How the model made the call, which is how it will make the next. */
export interface Asked {
  args: unknown;
  via: 'list' | 'search';
}

const LISTED_CUTS = 3;
const LISTED_NAMES = 5;
const SAMPLED_ITEMS = 20;
/** Longer arguments are given by what changes in them. */
const LONGEST_REPEATED_ARGUMENTS = 1000;

const DETAIL_WORDS: Record<keyof Detail, string> = {
  objects: 'most fields of nested objects',
  empty: 'empty values',
  links: 'links',
  texts: 'the end of long text',
  lists: 'the end of nested lists',
};

function jmesPath(path: Path): string {
  const keyText = (key: string) => (/^[A-Za-z_]\w*$/.test(key) ? key : JSON.stringify(key));
  return path.map((key, at) => (typeof key === 'number' ? `[${key}]` : (at ? '.' : '') + keyText(key))).join('');
}

function cutText({ path, kept, total, unit }: Cut): string {
  return `${path.length ? `\`${oneLine(jmesPath(path), 100)}\`` : 'the result'} shows ${kept} of ${total} ${unit}`;
}

function detailText(detail: Detail): string {
  const kinds = (Object.keys(DETAIL_WORDS) as (keyof Detail)[]).filter((kind) => detail[kind].size > 0);
  const texts = kinds.map((kind) => {
    const names = kind === 'empty' ? [] : [...detail[kind]].filter(Boolean);
    const shown = names.slice(0, LISTED_NAMES).map((name) => oneLine(name, 30));
    if (names.length > shown.length) shown.push('...');
    return DETAIL_WORDS[kind] + (shown.length > 0 ? ` (${shown.join(', ')})` : '');
  });
  return `Left out: ${texts.join(', ')}.`;
}

/** Nothing for a whole result. `step` says how to get what is missing. */
export function cutNotes(fitted: Fitted, limit: number, step: string): string[] {
  if (!isShortened(fitted)) return [];
  const { cuts, detail, shared } = fitted;
  const more = cuts.length > LISTED_CUTS ? `; and ${cuts.length - LISTED_CUTS} more cuts` : '';
  const what = cuts.length > 0 ? cuts.slice(0, LISTED_CUTS).map(cutText).join('; ') + more : 'every item is here';
  return [
    `Cut to ${limit} characters: ${what}. ${step}`.trimEnd(),
    `${detail ? `${detailText(detail)} ` : ''}"…" marks what is cut, so do not write it back.`,
    ...(shared ? [`Every item shown also has ${shared}`] : []),
  ];
}

/** The names in a call's own `select`, whose fields are what the caller came for. */
export function askedNames({ selected }: ResponseOutcome): Set<string> {
  return new Set(selected?.expression.match(/\w+/g));
}

/** An expression that ends by reading on, such as `items[50:]` or `[].name | [50:]`. */
const READING_ON = /^(?:(.*) \| )?((?:[\w.]|"[^"]*"|\[\d+\])*)\[(\d+):\]$/s;

const SLICING = /^(?:[\w.]|"[^"]*")*\[[-\d:]/;

/** The expression that picks `path` and then `ending` from what the result shows. */
function within({ selected }: ResponseOutcome, path: Path, ending: string): string {
  return `${selected ? `${selected.expression} | ` : ''}${jmesPath(path)}${ending}`;
}

function readingOn(outcome: ResponseOutcome, { path, kept }: Cut): string {
  const [, base, place, start] = (path.length === 0 && READING_ON.exec(outcome.selected?.expression ?? '')) || [];
  if (start === undefined) return within(outcome, path, `[${kept}:]`);
  return `${base ? `${base} | ` : ''}${place}[${Number(start) + kept}:]`;
}

function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((holder, key) => (holder as Record<string, unknown> | undefined)?.[key], value);
}

/** The path to the largest part of a value: a list, a text, or an entry of a map. */
function largestPart(value: unknown, room: number): Path {
  const path: Path = [];
  for (let part = value; isObject(part) && sizeOf(part, room) > room; part = valueAt(value, path)) {
    const fields = part;
    const sizes = keysOf(fields)
      .slice(0, MAP_FIELDS)
      .map((key) => ({ key, size: sizeOf(fields[key], room) }));
    path.push(sizes.reduce((best, each) => (each.size > best.size ? each : best)).key);
  }
  return path;
}

type Quote = (expression: string) => string;

/** What identifies an item, and one field that it lost. */
function exampleFields(item: unknown, detail?: Detail): string[] {
  const keys = isObject(item)
    ? keysOf(item)
        .slice(0, MAP_FIELDS)
        .filter((key) => /^[A-Za-z_]\w{0,30}$/.test(key))
    : [];
  const [identity = keys[0]] = identityOf(objectOf(item), keys);
  const lost = detail ? [...detail.texts, ...detail.objects, ...detail.links] : [];
  const other = [...lost, ...keys].find((key) => key !== identity && keys.includes(key));
  return identity && other ? [identity, other] : [];
}

/** How to see the detail that items lost. */
function detailStep(outcome: ResponseOutcome, value: unknown, { detail }: Fitted, room: number, quote: Quote): string {
  const path = largestPart(value, room);
  const part = valueAt(value, path);
  if (!Array.isArray(part)) return `For one part in full, call again with ${quote(within(outcome, path, ''))}.`;
  const sample = part.slice(0, SAMPLED_ITEMS);
  const count = Math.floor((room * 0.8 * sample.length) / sizeOf(sample, room * SAMPLED_ITEMS));
  const whole = quote(within(outcome, path, count > 1 ? `[0:${count}]` : '[0]'));
  const names = exampleFields(part[0], detail).map((name) => `${name}: ${name}`);
  const fields = names.length > 0 && quote(within(outcome, path, `[].{${names.join(', ')}}`));
  return `For items in full, call again with ${whole}${fields ? `, or name the fields that you need, as in ${fields}` : ''}.`;
}

/** How to see what a cut left out. An object has no slice, so its entries are taken as a list. */
function cutStep(outcome: ResponseOutcome, cut: Cut, quote: Quote): string {
  if (cut.unit !== 'fields') return `To read on, call again with ${quote(readingOn(outcome, cut))}.`;
  const entries = within(outcome, [], `items(${jmesPath(cut.path) || '@'}) | [${cut.kept}:]`);
  return `To read on, call again with ${quote(entries)}.`;
}

/** The call's `select` without its slices: those were for this page alone, and the next starts at its first item. */
function nextSelect(tool: Tool, { selected }: ResponseOutcome): string | undefined {
  const stages = selected?.expression.split(' | ') ?? [];
  const end = stages.findIndex((stage) => SLICING.test(stage));
  const expression = stages.slice(0, end < 0 ? undefined : end).join(' | ');
  // A pipe inside brackets is no stage of the whole, and its halves are no expressions.
  const isWhole = end < 0 || expression.split(/[([{]/).length === expression.split(/[)\]}]/).length;
  const select = (isWhole ? expression : selected?.expression) || (defaultSelect(tool) && '@');
  return select === defaultSelect(tool) ? undefined : select;
}

function pageNote(next: NextPage, tool: Tool, outcome: ResponseOutcome, { args, via }: Asked, lead: string): string {
  const name = selectArgument(tool);
  const { [name ?? '']: _, ...rest } = next.arguments;
  const select = nextSelect(tool, outcome);
  const whole =
    via === 'search' ? { name: tool.name, arguments: rest, select } : { ...rest, ...(name && { [name]: select }) };
  const text = printExact(whole);
  const certainty = next.isCertain ? '' : ', if there is one';
  if (text.length <= LONGEST_REPEATED_ARGUMENTS) return `${lead}${certainty}: call again with ${text}`;
  return `${lead}${certainty}: call again with these arguments changed: ${printExact(difference(args, rest))}`;
}

function difference(before: unknown, after: Record<string, unknown>): Record<string, unknown> {
  const entries = Object.entries(after).filter(([key, value]) => value !== own(objectOf(before), key));
  return Object.fromEntries(
    entries.map(([key, value]) => [key, isObject(value) ? difference(own(objectOf(before), key), value) : value]),
  );
}

/** What a result lacks, if it was `fitted` into `limit` characters, and how to get that and the next page. */
export function nextSteps(outcome: ResponseOutcome, tool: Tool, asked: Asked, fitted?: Fitted, limit = 0): string[] {
  const paged = (lead: string, shown?: number) => {
    const next = nextPage(tool, asked.args, outcome, shown);
    return next ? [pageNote(next, tool, outcome, asked, lead)] : [];
  };
  if (!fitted || !isShortened(fitted)) return paged('Next page');
  if (outcome.write) return cutNotes(fitted, limit, 'Do not repeat this write to see more: use a tool that reads.');
  if (!succeeded(outcome) || outcome.status >= 300) return cutNotes(fitted, limit, '');

  const value = outcome.body.kind === 'json' ? outcome.body.value : undefined;
  const items = itemsOf(value);
  const dropped = fitted.cuts.find(({ path, unit }) => unit === 'items' && valueAt(value, path) === items);
  const name = asked.via === 'search' ? 'select' : selectArgument(tool);
  if (!name) {
    const rest = dropped ? paged('The rest', dropped.kept) : paged('Next page');
    const caution = dropped && rest.length === 0 ? ' A cursor or next link would skip the items that are cut.' : '';
    const step = dropped && rest.length > 0 ? '' : `Ask for less: a smaller page, a filter or one item.${caution}`;
    return [...rest, ...cutNotes(fitted, limit, step)];
  }
  const quote: Quote = (expression) => `${name}: ${JSON.stringify(expression)}`;
  const cut = dropped?.kept ? dropped : fitted.cuts.find(({ kept }) => kept > 0);
  const steps = [cut && cutStep(outcome, cut, quote)];
  const isAllSaid = cut && (!fitted.detail || cut.unit === 'characters');
  if (!isAllSaid) steps.push(detailStep(outcome, value, fitted, limit, quote));
  const [summary = '', ...rest] = cutNotes(fitted, limit, steps.filter(Boolean).join(' '));
  return [summary, ...paged(cut ? 'After the rest of this page, the next page' : 'Next page'), ...rest];
}
