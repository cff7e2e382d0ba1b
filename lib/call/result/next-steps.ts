// The notes that say what a result lacks, and the call that gets it.

import { printExact } from '../../base/exact-json.ts';
import { jmesPathKey } from '../../base/jmespath.ts';
import { isObject, objectOf, own } from '../../base/json.ts';
import { oneLine } from '../../base/wording.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { defaultSelect, selectArgument } from '../../mapping/select-argument.ts';
import type { Path } from '../arguments/problem.ts';
import { type ResponseOutcome, succeeded } from '../outcome.ts';
import { type NextPage, nextPage } from '../paging/next-page.ts';
import { cachedKeys, identityOf, itemsOf, MAP_FIELDS } from '../response/items.ts';
import { type Cut, type Detail, type Fitted, isShortened } from '../shorten/cut.ts';
import { jsonLength } from '../shorten/json-length.ts';

/** How the model made the call, which is how it will make the next. */
export interface ModelCall {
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
  return path.map((key, at) => (typeof key === 'number' ? `[${key}]` : (at ? '.' : '') + jmesPathKey(key))).join('');
}

function placeText(path: Path): string {
  return path.length ? `\`${oneLine(jmesPath(path), 100)}\`` : 'the result';
}

function describeCut({ path, kept, total, unit }: Cut): string {
  return `${placeText(path)} shows ${kept} of ${total} ${unit}`;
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
  const what = cuts.length > 0 ? cuts.slice(0, LISTED_CUTS).map(describeCut).join('; ') + more : 'every item is here';
  return [
    `Cut to ${limit} characters: ${what}. ${step}`.trimEnd(),
    `${detail ? `${detailText(detail)} ` : ''}"…" marks what is cut, so do not write it back.`,
    ...(shared ? [`Every item shown also has ${shared}`] : []),
  ];
}

/** The names in a call's own `select`, whose fields are what the caller came for. */
export function selectedNames({ selected }: ResponseOutcome): Set<string> {
  return new Set(selected?.expression.match(/\w+/g));
}

/** An expression that ends in a slice, such as `items[50:]`, `[].name | [50:]` or `items[0:10].{id: id}`. */
const ENDS_IN_SLICE = /^((?:.* \| )?(?:[\w.]|"[^"]*"|\[\d+\])*)\[(\d*):(\d*)\](\.\{[^|{}]*\})?$/s;

const SLICING = /^(?:[\w.]|"[^"]*")*\[[-\d:]/;

/** The expression that picks `path` and then `ending` from what the result shows. */
function within({ selected }: ResponseOutcome, path: Path, ending: string): string {
  return `${selected ? `${selected.expression} | ` : ''}${jmesPath(path)}${ending}`;
}

function sliceIn({ selected }: ResponseOutcome) {
  const [, list, start, end, fields = ''] = ENDS_IN_SLICE.exec(selected?.expression ?? '') ?? [];
  return list === undefined ? undefined : { list, start: Number(start), end: end ? Number(end) : undefined, fields };
}

/** The expression for a slice of what the result shows. A slice of a slice is written as one, so that none grows. */
function sliced(outcome: ResponseOutcome, path: Path, from: number, to?: number): string {
  const outer = path.length === 0 ? sliceIn(outcome) : undefined;
  if (!outer) return within(outcome, path, `[${from}:${to ?? ''}]`);
  const { list, start, end = '', fields } = outer;
  return `${list}[${start + from}:${to === undefined ? end : start + to}]${fields}`;
}

/** The slice after the call's own, where that stops before the end of its list. */
function nextSlice(outcome: ResponseOutcome): string | undefined {
  const { body, selected, write } = outcome;
  const slice = selected && !write ? sliceIn(outcome) : undefined;
  if (!slice?.end || body.kind !== 'json' || !Array.isArray(body.value)) return undefined;
  const { length } = body.value;
  const all = selected?.from.kind === 'json' ? itemsOf(selected.from.value) : undefined;
  const isLast = length === 0 || length < slice.end - slice.start || slice.end === all?.length;
  return isLast ? undefined : sliced(outcome, [], length, 2 * length);
}

function jsonOf({ body }: ResponseOutcome): unknown {
  return body.kind === 'json' ? body.value : undefined;
}

function valueAt(value: unknown, path: Path): unknown {
  return path.reduce((holder, key) => (holder as Record<string, unknown> | undefined)?.[key], value);
}

/** The path to the largest part of a value: a list, a text, or an entry of a map. */
function largestPart(value: unknown, room: number): Path {
  const path: Path = [];
  for (let part = value; isObject(part) && jsonLength(part, room) > room; part = valueAt(value, path)) {
    const fields = part;
    const sizes = cachedKeys(fields)
      .slice(0, MAP_FIELDS)
      .map((key) => ({ key, size: jsonLength(fields[key], room) }));
    path.push(sizes.reduce((best, each) => (each.size > best.size ? each : best)).key);
  }
  return path;
}

/** Writes an expression as the argument that a model would pass: `select: "items[50:]"`. */
type SelectText = (expression: string) => string;

/** What identifies an item, and one field that it lost. */
function exampleFields(item: unknown, detail?: Detail): string[] {
  const keys = isObject(item)
    ? cachedKeys(item)
        .slice(0, MAP_FIELDS)
        .filter((key) => /^[A-Za-z_]\w{0,30}$/.test(key))
    : [];
  const [identity = keys[0]] = identityOf(objectOf(item), keys);
  const lost = detail ? [...detail.texts, ...detail.objects, ...detail.links] : [];
  const other = [...lost, ...keys].find((key) => key !== identity && keys.includes(key));
  return identity && other ? [identity, other] : [];
}

/** How to see the detail that items lost. */
function detailStep(outcome: ResponseOutcome, { detail }: Fitted, room: number, selectText: SelectText): string {
  const value = jsonOf(outcome);
  const path = largestPart(value, room);
  const part = valueAt(value, path);
  if (!Array.isArray(part)) return `For one part in full, call again with ${selectText(within(outcome, path, ''))}.`;
  const sample = part.slice(0, SAMPLED_ITEMS);
  const count = Math.floor((room * 0.8 * sample.length) / jsonLength(sample, room * SAMPLED_ITEMS));
  const whole = selectText(count > 0 ? sliced(outcome, path, 0, count) : within(outcome, path, '[0]'));
  const names = exampleFields(part[0], detail).map((name) => `${name}: ${name}`);
  const fields = names.length > 0 && selectText(within(outcome, path, `[].{${names.join(', ')}}`));
  return `For items in full, call again with ${whole}${fields ? `, or name the fields that you need, as in ${fields}` : ''}.`;
}

/** The expression for what a cut left out. An object has no slice, so its entries are taken as a list. */
function restOf(outcome: ResponseOutcome, { path, kept, unit }: Cut): string {
  if (unit !== 'fields') return sliced(outcome, path, kept);
  return within(outcome, [], `items(${jmesPath(path) || '@'}) | [${kept}:]`);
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

function pageNote(
  next: NextPage,
  tool: Tool,
  outcome: ResponseOutcome,
  { args, via }: ModelCall,
  lead: string,
): string {
  const name = selectArgument(tool);
  const { [name ?? '']: _, ...rest } = next.arguments;
  const callOf = (fields: object, select?: string) =>
    via === 'search' ? { name: tool.name, arguments: fields, select } : { ...fields, ...(name && { [name]: select }) };
  const call = callOf(rest, nextSelect(tool, outcome));
  const text = printExact(call);
  const start = `${lead}${next.isCertain ? '' : ', if there is one'}: call again with`;
  if (text.length <= LONGEST_REPEATED_ARGUMENTS) return `${start} ${text}`;
  const changes = difference(callOf(objectOf(args), outcome.selected?.expression), call);
  return `${start} the same arguments, but for ${printExact(changes)}`;
}

/** What is gone is null, which a call takes for absent. */
function difference(before: Record<string, unknown>, after: Record<string, unknown>): Record<string, unknown> {
  const keys = [...new Set([...Object.keys(before), ...Object.keys(after)])];
  const entries = keys.flatMap((key) => {
    const [old, value] = [own(before, key), own(after, key)];
    return old === value ? [] : [[key, isObject(old) && isObject(value) ? difference(old, value) : (value ?? null)]];
  });
  return Object.fromEntries(entries);
}

/** Undefined for a tool that takes no `select`. */
function selectTextFor(tool: Tool, { via }: ModelCall): SelectText | undefined {
  const name = via === 'search' ? 'select' : selectArgument(tool);
  return name === undefined ? undefined : (expression) => `${name}: ${JSON.stringify(expression)}`;
}

function pageNotes(outcome: ResponseOutcome, tool: Tool, modelCall: ModelCall, lead: string, shown?: number): string[] {
  const next = nextPage(tool, modelCall.args, outcome, shown);
  return next ? [pageNote(next, tool, outcome, modelCall, lead)] : [];
}

const ASK_FOR_LESS = 'Ask for less: a smaller page, a filter or one item.';
const AFTER_THE_REST = 'After the rest of this page, the next page';
const readOn = (call: string) => `To read on, call again with ${call}.`;

/** How to get what follows a result that has all its items. */
export function pagingNotes(outcome: ResponseOutcome, tool: Tool, modelCall: ModelCall): string[] {
  const slice = nextSlice(outcome);
  const selectText = slice && selectTextFor(tool, modelCall);
  if (!selectText) return pageNotes(outcome, tool, modelCall, 'Next page');
  return [`The list goes on. ${readOn(selectText(slice))}`, ...pageNotes(outcome, tool, modelCall, AFTER_THE_REST)];
}

/** What a result lacks, since it was `fitted` into `limit` characters, and how to get that and the next page. */
export function shortenedNotes(
  outcome: ResponseOutcome,
  tool: Tool,
  modelCall: ModelCall,
  fitted: Fitted,
  limit: number,
): string[] {
  if (outcome.write) return cutNotes(fitted, limit, 'Do not repeat this write to see more: use a tool that reads.');
  if (!succeeded(outcome) || outcome.status >= 300) return cutNotes(fitted, limit, '');

  const value = jsonOf(outcome);
  const items = itemsOf(value);
  const dropped = fitted.cuts.find(({ path, unit }) => unit === 'items' && valueAt(value, path) === items);
  const selectText = selectTextFor(tool, modelCall);
  if (!selectText) {
    const rest = pageNotes(outcome, tool, modelCall, dropped ? 'The rest' : 'Next page', dropped?.kept);
    const caution = dropped ? ' A cursor or next link would skip the items that are cut.' : '';
    return [...rest, ...cutNotes(fitted, limit, dropped && rest.length > 0 ? '' : ASK_FOR_LESS + caution)];
  }
  const [cut, other] = [...new Set([dropped, ...fitted.cuts])].filter((each) => each?.kept);
  const steps = [
    cut && readOn(selectText(restOf(outcome, cut))),
    other && `For the rest of ${placeText(other.path)}, use ${selectText(restOf(outcome, other))}.`,
    (!cut || (fitted.detail && cut.unit !== 'characters')) && detailStep(outcome, fitted, limit, selectText),
  ];
  const [summary = '', ...rest] = cutNotes(fitted, limit, steps.filter(Boolean).join(' '));
  const paging =
    cut || dropped ? pageNotes(outcome, tool, modelCall, AFTER_THE_REST) : pagingNotes(outcome, tool, modelCall);
  return [summary, ...paging, ...rest];
}

/** For the `structuredContent` of a shortened result, which an `outputSchema` keeps whole and a client may then cut. */
export function lengthNotes(
  outcome: ResponseOutcome,
  tool: Tool,
  modelCall: ModelCall,
  fitted: Fitted,
  limit: number,
): string[] {
  if (outcome.write || !isShortened(fitted)) return [];
  const selectText = selectTextFor(tool, modelCall);
  return [
    `This is long, and some clients cut it. ${selectText ? detailStep(outcome, fitted, limit, selectText) : ASK_FOR_LESS}`,
  ];
}
