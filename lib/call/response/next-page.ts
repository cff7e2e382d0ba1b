// Works out the arguments that fetch the page after a response, from what APIs commonly say of their lists.

import { isObject, objectOf, own, put } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { propertiesOf, type Schema } from '../../schema/keywords.ts';
import { expand } from '../../schema/references.ts';
import { typesOf } from '../../schema/types.ts';
import { unquoted } from '../arguments/conform.ts';
import { MASK } from '../auth/mask.ts';
import { type Outcome, type ResponseOutcome, succeeded } from '../outcome.ts';
import { isWrite } from '../write-status.ts';
import { keysOf, MAP_FIELDS } from './cut.ts';

type Arguments = Record<string, unknown>;

export interface NextPage {
  arguments: Arguments;
  /** False when only a full page suggests that there is another, which may then be empty. */
  isCertain: boolean;
}

// Names are compared in lower case, without punctuation.
const ROLES = {
  size: /^(limit|perpage|page(size|len|limit)|size|count|max(results|items|records|keys|count)?|top|take|first|rows)$/,
  page: /^(page|page(number|num|no|index)|currentpage)$/,
  offset: /^((page)?offset|skip|start(at|index)?|from)$/,
  cursor:
    /cursor$|^(next|page|nextpage|continuation|pagination|paging|skip)(token|key)$|^(next|continue|continuation|marker|bookmark|maxid|scrollid|(starting|start|page)?after(id)?)$/,
};
type Role = keyof typeof ROLES;

const AFTER_ID = /after(id)?$/;
const NEXT_LINK = /^(odata|links?|paging|pagination|meta)?next(page)?(url|uri|link|href)?$/;
const NEXT_CURSOR = /^(next|end)(page)?(cursor|token|marker|key|continuationtoken|after)?$/;
const HAS_MORE =
  /^(has(more|next)(pages?|results|items)?|more(results|itemsincollection)?|(is)?truncatedlist|istruncated)$/;
const IS_LAST = /^(islast(page)?|last)$/;
const TOTAL = /^(total(count|results|items|records|elements|entries|size)?|odatacount)$/;
const TOTAL_PAGES = /^(totalpages|pagecount|lastpage|pages)$/;
const MAX_FACT_DEPTH = 3;
const MAX_FACTS = 500;
const LONGEST_CURSOR = 8000;

const squashed = (name: string) => name.toLowerCase().replace(/[^a-z0-9]/g, '');

/** A single value that the caller may set. What is fixed, omitted or a credential has none. */
interface Slot {
  /** As it stands in a URL's query. */
  wireName?: string;
  name: string;
  /** The argument, and the field within it. */
  path: [string] | [string, string];
  schema: Schema;
  isNumber: boolean;
  role?: Role;
}

function slotOf(path: Slot['path'], label: string, schema: Schema, wireName?: string): Slot {
  const name = squashed(label);
  const isNumber = typesOf(schema).some((type) => type === 'integer' || type === 'number');
  const role = (Object.keys(ROLES) as Role[]).find((each) => ROLES[each].test(name));
  // As text, `from` and `start` are dates or senders. Some `from` numbers are too, which `byCount` finds out.
  const counts = isNumber || /^[01]$/.test(String(schema.default));
  const isMistaken = /^(from|start|first)/.test(name) && role !== 'cursor' && !counts;
  return { path, name, schema, wireName, isNumber, role: isMistaken ? undefined : role };
}

const slotsOf = oncePer((tool: Tool): Slot[] => {
  const { schema, resolve, parameters, body } = tool.plan();
  const fieldsOf = (holder: Schema = {}) =>
    Object.entries(propertiesOf(expand(holder, resolve))).map(([key, field]) => [key, expand(field, resolve)] as const);
  const schemas = new Map(fieldsOf(schema));
  const inParameters = parameters.flatMap(({ name, in: place, value, style }) => {
    if (value.from !== 'argument' || (place !== 'query' && place !== 'header')) return [];
    const { argument } = value;
    const own = schemas.get(argument) ?? {};
    if (place === 'header') return [slotOf([argument], name.replace(/^x-(ms-)?/i, ''), own)];
    if (style !== 'deepObject' || !own.properties) return [slotOf([argument], name, own, name)];
    return fieldsOf(own).map(([key, field]) => slotOf([argument, key], name + key, field, `${name}[${key}]`));
  });
  const inBody = body?.listed
    ? fieldsOf(schemas.get('body')).map(([key, field]) => slotOf(['body', key], key, field))
    : [];
  return [...inParameters, ...inBody];
});

/** The list that a response is a page of: the body itself, or the longest one near its top. */
export function itemsOf(body: unknown, levels = MAX_FACT_DEPTH): unknown[] | undefined {
  if (Array.isArray(body)) return body;
  if (!isObject(body) || levels === 0) return undefined;
  let longest: unknown[] | undefined;
  for (const key of keysOf(body).slice(0, MAP_FIELDS)) {
    const items = /^_?links$/.test(key) ? undefined : itemsOf(body[key], levels - 1);
    if (items && items.length > (longest?.length ?? -1)) longest = items;
  }
  return longest;
}

/** The headers and the single values around the list, nearest first. `paging.next.after` is known as `nextafter`. */
function factsOf(headers: Record<string, string>, body: unknown): Map<string, unknown> {
  const facts = new Map<string, unknown>();
  for (const [name, value] of Object.entries(headers)) facts.set(squashed(name.replace(/^x-(ms-)?/, '')), value);
  const holders = isObject(body) ? [{ fields: body, prefix: '', depth: 1 }] : [];
  for (const { fields, prefix, depth } of holders) {
    for (const key of keysOf(fields).slice(0, MAP_FIELDS)) {
      const [name, value] = [prefix + squashed(key), fields[key]];
      if (Array.isArray(value) && /^_?links$/.test(key)) {
        const href = objectOf(value.find((link) => objectOf(link).rel === 'next')).href;
        if (href) facts.set('nexthref', href);
      } else if (isObject(value)) {
        // What an object with an id says is about that thing, and not about the list.
        const isAbout = depth < MAX_FACT_DEPTH && holders.length < MAX_FACTS && value.id === undefined;
        if (isAbout)
          holders.push({ fields: value, prefix: /^next(page)?$/.test(name) ? 'next' : '', depth: depth + 1 });
      } else if (!Array.isArray(value) && !facts.has(name)) facts.set(name, value);
    }
  }
  return facts;
}

interface Page {
  slots: Slot[];
  args: Arguments;
  facts: Map<string, unknown>;
  items?: unknown[];
  /** Whether the response says that more follows. */
  hasMore?: boolean;
}

/** An undefined value takes the argument away. */
type Changes = [Slot, unknown][];

function fact({ facts }: Pick<Page, 'facts'>, pattern: RegExp, test: (value: unknown) => boolean): unknown {
  for (const [name, value] of facts) if (pattern.test(name) && test(value)) return value;
  return undefined;
}

function whole(value: unknown): number | undefined {
  return /^(string|number)$/.test(typeof value) && /^\d{1,15}$/.test(String(value)) ? Number(value) : undefined;
}

const isFlag = (value: unknown) => typeof value === 'boolean';
const isWhole = (value: unknown) => whole(value) !== undefined;

function given({ args }: Page, { path: [argument, field] }: Slot): unknown {
  const value = own(args, argument);
  return (field === undefined ? value : own(objectOf(value), field)) ?? undefined;
}

function isUsable(value: unknown): value is string | number {
  if (typeof value !== 'string') return typeof value === 'number';
  return value !== '' && value.length <= LONGEST_CURSOR && !value.includes(MASK);
}

function isPosition({ role }: Slot): boolean {
  return role !== undefined && role !== 'size';
}

/** RFC 8288 section 3. */
function linkTo(relation: RegExp, header = ''): string | undefined {
  for (const [, target, parameters = ''] of header.matchAll(/<([^<>]*)>([^<]*)/g)) {
    const [, quoted, bare] = /;\s*rel\s*=\s*(?:"([^"]*)"|([^\s;,]+))/i.exec(parameters) ?? [];
    if ((quoted ?? bare ?? '').split(' ').some((name) => relation.test(name))) return target;
  }
  return undefined;
}

const queryOf = (url: string) => new URLSearchParams(/\?([^#]*)/.exec(url)?.[1]);

/** Only the query counts: GitHub links to the same list under another path. */
function byLink(page: Page, link: string, sentUrl: string): Changes | undefined {
  const [next, sent] = [queryOf(link), queryOf(sentUrl)];
  const changes: Changes = [];
  for (const slot of page.slots) {
    const { wireName } = slot;
    if (wireName === undefined || typesOf(slot.schema).includes('array')) continue;
    const value = next.get(wireName);
    if (value === sent.get(wireName)) continue;
    if (isUsable(value)) changes.push([slot, value]);
    else if (value === null && isPosition(slot)) changes.push([slot, undefined]);
  }
  // A link may also spell out defaults, and its cursor may be no argument. Those alone would fetch this page again.
  const isMapped = (name: string) => page.slots.some(({ wireName }) => wireName === name);
  const isAllMapped = [...next].every(([name, value]) => isMapped(name) || sent.has(name) || value.includes(MASK));
  const isPinned = [...next].some(([name, value]) => !isMapped(name) && sent.get(name) !== value && isWhole(value));
  const moves = ([slot, value]: Changes[number]) =>
    value !== undefined && (isPosition(slot) || (isAllMapped && !isPinned && slot.role !== 'size'));
  return changes.some(moves) ? changes : undefined;
}

/** Null when the response says that the list ends here. */
function byCursor(page: Page): Changes | null | undefined {
  const { slots, facts, items, hasMore } = page;
  const positions = slots.filter(isPosition);
  const cursors = positions.filter(({ role, isNumber }) => role === 'cursor' || (role === 'page' && !isNumber));
  const lastId = objectOf(items?.at(-1)).id;
  const isNew = (slot: Slot, value: unknown) => isUsable(value) && String(value) !== String(given(page, slot));
  const named = positions.map((slot) => [
    slot,
    facts.get(slot.name.startsWith('next') ? slot.name : `next${slot.name}`),
  ]);
  const anyNext = fact(page, NEXT_CURSOR, (value) => !isFlag(value) && !/^(https?:\/)?\/.*\?/.test(String(value)));
  const preferred = cursors.find(({ name }) => !/before|prev/.test(name));
  const explicit = [...named, ...(preferred ? [[preferred, anyNext]] : [])].filter(([, value]) => value !== undefined);
  // Under the argument's own name, a number is where this page starts, and anything else where the next one does.
  const same = positions.map((slot) => [slot, facts.get(slot.name)]).filter(([, value]) => !isWhole(value));
  const afterId = hasMore ? cursors.filter(({ name }) => AFTER_ID.test(name)).map((slot) => [slot, lastId]) : [];
  const candidates = [...explicit, ...same, ...afterId] as Changes;
  const found = candidates.find(([slot, value]) => isNew(slot, value) && String(value) !== '0');
  if (found) return [found];
  return explicit.length > 0 && !hasMore ? null : undefined;
}

/** Where a page starts, as its page number or offset shows. */
function positionOf(page: Page) {
  const { slots, facts } = page;
  const counting = slots.filter(({ role }) => role === 'page' || role === 'offset');
  const slot = counting.find((each) => given(page, each) !== undefined) ?? counting[0];
  const sizeSlot = slots.find(({ role }) => role === 'size');
  if (!slot || slots.some((each) => each.role === 'cursor' && given(page, each) !== undefined)) return undefined;
  const { default: preset, minimum } = slot.schema;
  const first = Math.min(whole(preset) ?? whole(minimum) ?? (slot.role === 'page' ? 1 : 0), 1);
  const at = whole(given(page, slot) ?? whole(facts.get(slot.name)) ?? first);
  // A `from` that is a time is far larger than any list that is read by offset.
  if (at === undefined || at > 1e8) return undefined;
  const size = sizeSlot && whole(given(page, sizeSlot) ?? sizeSlot.schema.default);
  return { slot, sizeSlot, at, passed: Math.max(at - first, 0), size };
}

function byCount(page: Page): { changes: Changes; isCertain: boolean } | undefined {
  const position = positionOf(page);
  const length = page.items?.length;
  if (!position || !length) return undefined;
  const { slot, at, passed, size } = position;
  const total = whole(fact(page, TOTAL, isWhole));
  const pages = whole(fact(page, TOTAL_PAGES, isWhole));
  let { hasMore } = page;
  if (slot.role === 'offset') hasMore ??= total === undefined ? undefined : passed + length < total;
  else if (pages !== undefined) hasMore ??= passed + 1 < pages;
  else if (total !== undefined) {
    // A server may give fewer than the size that was asked for, so a short page is no proof of the end.
    if ((passed + 1) * length >= total || passed * (size ?? length) + length === total) hasMore ??= false;
    else if (passed === 0 || length === size) hasMore ??= true;
  }
  if (!(hasMore ?? (total !== undefined || length === size))) return undefined;
  return { changes: [[slot, at + (slot.role === 'page' ? 1 : length)]], isCertain: hasMore === true };
}

/** Goes on after the first `shown` items. It may repeat some of them, and skips none. */
function resuming(page: Page, shown: number): Changes | undefined {
  const position = positionOf(page);
  const sizeSlot = page.slots.find(({ role }) => role === 'size');
  if (position?.slot.role === 'offset') return [[position.slot, position.at + shown]];
  if (!sizeSlot || shown === 0) return undefined;
  const { length = 0 } = page.items ?? [];
  // A short later page may be the last or the server's limit, so where it starts is not known.
  if (!position?.slot.isNumber || (position.passed > 0 && position.size !== length)) {
    return position?.passed ? undefined : [[sizeSlot, shown]];
  }
  const start = position.passed * length;
  let size = shown;
  while (start % size !== 0) size--;
  return [
    [position.slot, position.at - position.passed + start / size + 1],
    [sizeSlot, size],
  ];
}

function changed(args: Arguments, changes: Changes): Arguments {
  const next = { ...args };
  for (const [{ path, isNumber, schema }, value] of changes) {
    const [argument, field] = path;
    const holder = field === undefined ? next : { ...objectOf(own(next, argument)) };
    if (field !== undefined) put(next, argument, holder);
    const isText = typesOf(schema).includes('string');
    if (value === undefined) delete holder[field ?? argument];
    else put(holder, field ?? argument, isNumber ? (whole(value) ?? value) : isText ? String(value) : value);
  }
  return next;
}

function pageOf(slots: Slot[], args: unknown, { headers, body, selected }: ResponseOutcome): Page {
  const from = selected?.from ?? body;
  const value = from.kind === 'json' ? from.value : undefined;
  const known = { facts: factsOf(headers, value) };
  const isLast = fact(known, IS_LAST, isFlag);
  const hasMore = fact(known, HAS_MORE, isFlag) ?? (isLast === undefined ? undefined : !isLast);
  const fields = objectOf(typeof args === 'string' ? unquoted(args) : args);
  return { slots, args: fields, ...known, items: itemsOf(value), hasMore: hasMore as boolean | undefined };
}

/**
 * The arguments of the page after this one: `args` with their cursor, page or offset moved on. Undefined at the end
 * of the list, for a write, and where no argument of the tool leads there. For a reader who has seen only the first
 * `shown` items, they lead to the rest of this page first.
 */
export function nextPage(tool: Tool, args: unknown, outcome: Outcome, shown?: number): NextPage | undefined {
  if (outcome.kind !== 'response' || isWrite(tool) || !succeeded(outcome) || outcome.incomplete) return undefined;
  const slots = slotsOf(tool);
  // Most tools end here, so their calls pay nothing for this.
  if (outcome.headers.link === undefined && !slots.some(isPosition)) return undefined;
  const page = pageOf(slots, args, outcome);
  const result = (changes?: Changes | null, isCertain = true) =>
    changes ? { arguments: changed(page.args, changes), isCertain } : undefined;
  if (shown !== undefined && shown < (page.items?.length ?? 0)) return result(resuming(page, shown));
  if (page.hasMore === false) return undefined;

  const { link: header } = outcome.headers;
  const link = linkTo(/^next$/i, header) ?? fact(page, NEXT_LINK, (value) => /^[^\s?]*\?[^\s=]*=/.test(String(value)));
  if (link === undefined && linkTo(/^(prev(ious)?|first|last)$/i, header)) return undefined;
  const linked = link === undefined ? undefined : byLink(page, String(link), outcome.request.url);
  const changes = linked ?? byCursor(page);
  if (changes !== undefined) return result(changes);
  if (link !== undefined) page.hasMore = true;
  else if (fact(page, NEXT_LINK, (value) => value === null) === null) return undefined;
  const counted = byCount(page);
  return result(counted?.changes, counted?.isCertain);
}
