// Works out the arguments that fetch the page after a response, from what APIs commonly say of their lists.

import { objectOf, own } from '../../base/json.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { typesOf } from '../../schema/types.ts';
import { MASK } from '../auth/mask.ts';
import { type Outcome, type ResponseOutcome, succeeded } from '../outcome.ts';
import { itemsOf } from '../response/items.ts';
import { isWrite } from '../write-status.ts';
import {
  type Arguments,
  argumentsOf,
  type Changes,
  fixedSize,
  type Input,
  inputsOf,
  isPosition,
  wholeNumber,
  withChanges,
} from './page-arguments.ts';
import { metadataOf, nextLink, TOTAL } from './page-info.ts';

export interface NextPage {
  arguments: Arguments;
  /** False when only a full page suggests that there is another, which may then be empty. */
  isCertain: boolean;
}

const AFTER_ID = /after(id)?$/;
const BEFORE_ID = /^(ending)?before(id)?$/;
/** APIs give these on their last page too. */
const PLAIN_CURSOR = /^(after|cursor)$/;
const PAGE_NUMBER = /^(number|page(number|index)?|currentpage)$/;
const FROM_ZERO =
  /\b(zero|0)[- ](based|indexed)|\b(start|begin|count|first)[\w ]{0,20} (at|from|with|is) \W?(0|zero)\b/i;
const NEXT_LINK = /^(odata|links?|paging|pagination|meta)?next(page)?(url|uri|link|href)?$/;
const NEXT_CURSOR = /^(next|end)(page)?(cursor|token|marker|key|continuationtoken|after)?$/;
const HAS_MORE =
  /^(has(more|next)(pages?|results|items)?|more(results|itemsincollection)?|(is)?truncatedlist|istruncated)$/;
const IS_LAST = /^(islast(page)?|last)$/;
const TOTAL_PAGES = /^(totalpages|pagecount|lastpage|pages)$/;
const LONGEST_CURSOR = 8000;

interface Page {
  inputs: Input[];
  args: Arguments;
  metadata: Map<string, unknown>;
  items?: unknown[];
  fixedSize?: number;
  /** Whether the response says that more follows. */
  hasMore?: boolean;
}

/** What to change in the arguments to get the next page. */
interface Move {
  changes: Changes;
  isCertain: boolean;
}

function findMetadata(
  { metadata }: Pick<Page, 'metadata'>,
  pattern: RegExp,
  test: (value: unknown) => boolean,
): unknown {
  for (const [name, value] of metadata) if (pattern.test(name) && test(value)) return value;
  return undefined;
}

const isFlag = (value: unknown) => typeof value === 'boolean';
const isWholeNumber = (value: unknown) => wholeNumber(value) !== undefined;

function given({ args }: Page, { path: [argument, field] }: Input): unknown {
  const value = own(args, argument);
  return (field === undefined ? value : own(objectOf(value), field)) ?? undefined;
}

function isUsable(value: unknown): value is string | number {
  if (typeof value !== 'string') return typeof value === 'number';
  return value !== '' && value.length <= LONGEST_CURSOR && !value.includes(MASK);
}

const queryOf = (url: string) => new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);

/** Only the query counts: GitHub links to the same list under another path. */
function byLink(page: Page, link: string, sentUrl: string): Changes | undefined {
  const [next, sent] = [queryOf(link), queryOf(sentUrl)];
  const isMapped = (name: string) => page.inputs.some(({ wireName }) => wireName === name);
  const isAllMapped = [...next].every(([name, value]) => isMapped(name) || sent.has(name) || value.includes(MASK));
  // A cursor can hold the filters, and the API may then refuse them beside it.
  const holdsFilters =
    isAllMapped && page.inputs.some(({ role, wireName = '' }) => role === 'cursor' && next.has(wireName));
  const changes: Changes = [];
  for (const input of page.inputs) {
    const { wireName } = input;
    if (wireName === undefined || typesOf(input.schema).includes('array')) continue;
    const value = next.get(wireName);
    if (value === sent.get(wireName)) continue;
    const isOutdated = isPosition(input) || (holdsFilters && !input.role && !input.isRequired);
    if (isUsable(value)) changes.push([input, value]);
    else if (value === null && isOutdated) changes.push([input, undefined]);
  }
  // A link may also spell out defaults, and its cursor may be no argument. Those alone would fetch this page again.
  const movesElsewhere = [...next].some(
    ([name, value]) => !isMapped(name) && sent.get(name) !== value && isWholeNumber(value),
  );
  const moves = ([input, value]: Changes[number]) =>
    value !== undefined && (isPosition(input) || (isAllMapped && !movesElsewhere && input.role !== 'size'));
  return changes.some(moves) ? changes : undefined;
}

/** By a cursor that the response gives. Null when it says that the list ends here. */
function byCursor(page: Page): Move | null | undefined {
  const { inputs, metadata, items, hasMore } = page;
  const positions = inputs.filter(isPosition);
  const cursors = positions.filter(({ role, isNumber }) => role === 'cursor' || (role === 'page' && !isNumber));
  const isNew = ([input, value]: Changes[number]) =>
    isUsable(value) && String(value) !== String(given(page, input)) && String(value) !== '0';
  const offered: Changes = positions.map((input) => [
    input,
    metadata.get(input.name.startsWith('next') ? input.name : `next${input.name}`),
  ]);
  const anyNext = findMetadata(
    page,
    NEXT_CURSOR,
    (value) => !isFlag(value) && !/^(https?:\/)?\/.*\?/.test(String(value)),
  );
  const preferred = cursors.find(({ name }) => !/before|prev/.test(name));
  if (preferred) offered.push([preferred, anyNext]);
  const named = offered.find(isNew);
  if (named) return { changes: [named], isCertain: true };
  // Under the argument's own name, a number is where this page starts, and anything else where the next one does.
  const underOwnName: Changes = positions.map((input) => [input, metadata.get(input.name)]);
  const same = underOwnName.find((change) => !isWholeNumber(change[1]) && isNew(change));
  if (!same) return offered.some(([, value]) => value !== undefined) && !hasMore ? null : undefined;
  const isCertain = hasMore === true || !PLAIN_CURSOR.test(same[0].name);
  return isCertain || items?.length ? { changes: [same], isCertain } : null;
}

/** By the item at the page's edge: its id, or its sort values where the call goes by those. */
function byItem(page: Page): Move | undefined {
  const { inputs, items = [], hasMore } = page;
  const after = inputs.find(({ name, role }) => role === 'cursor' && AFTER_ID.test(name));
  if (!after) return undefined;
  const { id, sort } = objectOf(items.at(-1));
  if (Array.isArray(given(page, after))) {
    return Array.isArray(sort) ? { changes: [[after, sort]], isCertain: hasMore === true } : undefined;
  }
  // A caller who reads backwards is told whether more comes before.
  const before = inputs.find((input) => BEFORE_ID.test(input.name) && given(page, input) !== undefined);
  const [input, edge] = before && given(page, after) === undefined ? [before, objectOf(items[0]).id] : [after, id];
  const moves = hasMore && isUsable(edge) && String(edge) !== String(given(page, input));
  return moves ? { changes: [[input, edge]], isCertain: true } : undefined;
}

/** A page's number or offset (`at`), and how many pages or items come before it (`passed`). */
function positionOf(page: Page) {
  const { inputs, metadata } = page;
  const counting = inputs.filter(({ role }) => role === 'page' || role === 'offset');
  const input = counting.find((each) => given(page, each) !== undefined) ?? counting[0];
  const sizeInput = inputs.find(({ role }) => role === 'size');
  if (!input || inputs.some((each) => each.role === 'cursor' && given(page, each) !== undefined)) return undefined;
  const { default: preset, minimum, description } = input.schema;
  const asked = given(page, input);
  const reported = wholeNumber(
    input.role === 'page' ? findMetadata(page, PAGE_NUMBER, isWholeNumber) : metadata.get(input.name),
  );
  const usual = input.role === 'page' && !FROM_ZERO.test(String(description)) ? 1 : 0;
  const declared = Math.min(wholeNumber(preset) ?? wholeNumber(minimum) ?? usual, 1);
  // A call without a position gets the first page, so any number above 1 is about something else.
  const at = asked === undefined ? Math.min(reported ?? declared, 1) : wholeNumber(asked);
  // A `from` that is a time is far larger than any list that is read by offset.
  if (at === undefined || at > 1e8) return undefined;
  const size = sizeInput ? wholeNumber(given(page, sizeInput) ?? sizeInput.schema.default) : page.fixedSize;
  // A `startIndex` counts from 1 in SCIM and from 0 elsewhere. Positions such as 11 and 21 show the first.
  const first = input.name === 'startindex' && at % (page.items?.length ?? 0) === 1 ? 1 : declared;
  return { input, at, passed: asked === undefined ? 0 : Math.max(at - first, 0), size };
}

/** By the next page number or offset, if a total or a full page suggests that there is more. */
function byCount(page: Page): Move | undefined {
  const position = positionOf(page);
  const length = page.items?.length;
  if (!position || !length) return undefined;
  const { input, at, passed, size } = position;
  const total = wholeNumber(findMetadata(page, TOTAL, (value) => (wholeNumber(value) ?? 0) >= length));
  const pages = wholeNumber(findMetadata(page, TOTAL_PAGES, isWholeNumber));
  let { hasMore } = page;
  if (input.role === 'offset') hasMore ??= total === undefined ? undefined : passed + length < total;
  else if (pages !== undefined) hasMore ??= passed + 1 < pages;
  else if (total !== undefined) {
    // A server may give fewer than the size that was asked for, so a short page is no proof of the end.
    if ((passed + 1) * length >= total || passed * (size ?? length) + length === total) hasMore ??= false;
    else if (passed === 0 || length === size) hasMore ??= true;
  }
  if (!(hasMore ?? (total !== undefined || length === size))) return undefined;
  return { changes: [[input, at + (input.role === 'page' ? 1 : length)]], isCertain: hasMore === true };
}

/** Goes on after the first `shown` items. It may repeat some of them, and skips none. */
function resumeAfter(page: Page, shown: number): Changes | undefined {
  const position = positionOf(page);
  const sizeInput = page.inputs.find(({ role }) => role === 'size');
  if (position?.input.role === 'offset') return [[position.input, position.at + shown]];
  if (!sizeInput || shown === 0) return undefined;
  const { length = 0 } = page.items ?? [];
  // A short later page may be the last or the server's limit, so where it starts is not known.
  if (!position?.input.isNumber || (position.passed > 0 && position.size !== length)) {
    return position?.passed ? undefined : [[sizeInput, shown]];
  }
  const start = position.passed * length;
  let size = shown;
  while (start % size !== 0) size--;
  return [
    [position.input, position.at - position.passed + start / size + 1],
    [sizeInput, size],
  ];
}

function pageOf(tool: Tool, args: unknown, { headers, body, selected }: ResponseOutcome): Page {
  const from = selected?.from ?? body;
  const value = from.kind === 'json' ? from.value : undefined;
  const items = itemsOf(value);
  const known = {
    inputs: inputsOf(tool),
    fixedSize: fixedSize(tool),
    items,
    metadata: metadataOf(headers, value, items),
  };
  const isLast = findMetadata(known, IS_LAST, isFlag);
  const hasMore = findMetadata(known, HAS_MORE, isFlag) ?? (isLast === undefined ? undefined : !isLast);
  return { args: argumentsOf(args, known.inputs), ...known, hasMore: hasMore as boolean | undefined };
}

function certain(changes?: Changes): Move | undefined {
  return changes && { changes, isCertain: true };
}

/** Tries a link, a cursor, the last item and a count, in that order. */
function moveToNext(page: Page, { headers, request }: ResponseOutcome): Move | null | undefined {
  if (page.hasMore === false) return undefined;
  const inBody = () =>
    findMetadata(page, NEXT_LINK, (value) => /^[^\s?]*\?[^\s=]*=/.test(String(value))) as string | undefined;
  const link = nextLink(headers.link) ?? inBody();
  if (link === undefined && /rel="?(next|prev|first|last)/i.test(headers.link ?? '')) return undefined;
  const move = (link === undefined ? undefined : certain(byLink(page, link, request.url))) ?? byCursor(page);
  if (move !== undefined) return move;
  if (link === undefined) {
    return findMetadata(page, NEXT_LINK, (value) => value === null) === null
      ? undefined
      : (byItem(page) ?? byCount(page));
  }
  // Where the link moves by a parameter that the tool lacks, the API may well ignore a page or an offset.
  const sent = queryOf(request.url);
  const movesByQuery = [...queryOf(link)].some(([name, value]) => sent.get(name) !== value && !value.includes(MASK));
  return movesByQuery ? byItem(page) : byCount({ ...page, hasMore: true });
}

/**
 * The arguments of the page after this one: `args` with their cursor, page or offset moved on. Undefined at the end
 * of the list, for a write, and where no argument of the tool leads there. For a reader who has seen only the first
 * `shown` items, they lead to the rest of this page first.
 */
export function nextPage(tool: Tool, args: unknown, outcome: Outcome, shown?: number): NextPage | undefined {
  if (outcome.kind !== 'response' || isWrite(tool) || !succeeded(outcome) || outcome.incomplete) return undefined;
  // Most calls end here.
  if (outcome.headers.link === undefined && !inputsOf(tool).some(isPosition)) return undefined;
  const page = pageOf(tool, args, outcome);
  const isPartlyShown = shown !== undefined && shown < (page.items?.length ?? 0);
  const move = isPartlyShown ? certain(resumeAfter(page, shown)) : moveToNext(page, outcome);
  return move ? { arguments: withChanges(page.args, move.changes), isCertain: move.isCertain } : undefined;
}
