// Which of a tool's arguments choose a page, and how to read and set them.

import { objectOf, own, put } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { propertiesOf, type Schema } from '../../schema/keywords.ts';
import { expand } from '../../schema/references.ts';
import { typesOf } from '../../schema/types.ts';
import { unquoted } from '../arguments/json-text.ts';

export type Arguments = Record<string, unknown>;

export const squashed = (name: string) => name.toLowerCase().replace(/[^a-z0-9]/g, '');

export function whole(value: unknown): number | undefined {
  return /^(string|number)$/.test(typeof value) && /^\d{1,15}$/.test(String(value)) ? Number(value) : undefined;
}

// Names are compared in lower case, without punctuation.
const ROLES = {
  size: /^(limit|perpage|page(size|len|limit)|size|count|max(results|items|records|keys|count)?|top|take|first|rows)$/,
  page: /^(page|page(number|num|no|index)|currentpage)$/,
  offset: /^((page)?offset|skip|start(at|index)?|from)$/,
  cursor:
    /cursor$|^(next|page|nextpage|continuation|pagination|paging|skip)(token|key)$|^(next|continue|continuation|marker|bookmark|maxid|scrollid|(starting|start|page|search)?after(id)?|pageinfo)$/,
};

type Role = keyof typeof ROLES;

/** A single value that the caller may set. What is fixed, omitted or a credential has none. */
export interface Slot {
  /** As it stands in a URL's query. */
  wireName?: string;
  name: string;
  /** The argument, and the field within it. */
  path: [string] | [string, string];
  schema: Schema;
  isNumber: boolean;
  isRequired?: boolean;
  role?: Role;
}

function slotOf(path: Slot['path'], label: string, schema: Schema, wireName?: string): Slot {
  const name = squashed(label);
  const isNumber = typesOf(schema).some((type) => type === 'integer' || type === 'number');
  const role = (Object.keys(ROLES) as Role[]).find((each) => ROLES[each].test(name));
  // As text, `from` and `start` are dates or senders. Some `from` numbers are too, which `byCount` finds out.
  const counts = isNumber || /^[01]$/.test(String(schema.default));
  const isMistaken = /^(from|start|first)/.test(name) && role !== 'cursor' && !counts;
  return { path, name, schema, wireName, isNumber, role: isMistaken || isTime(schema) ? undefined : role };
}

function isTime({ format }: Schema): boolean {
  return format === 'date' || format === 'date-time';
}

export const slotsOf = oncePer((tool: Tool): Slot[] => {
  const { schema, resolve, parameters, body } = tool.plan();
  const fieldsOf = (holder: Schema = {}) =>
    Object.entries(propertiesOf(expand(holder, resolve))).map(([key, field]) => [key, expand(field, resolve)] as const);
  const schemas = new Map(fieldsOf(schema));
  const inParameters = parameters.flatMap(({ name, in: place, value, style, source }) => {
    if (value.from !== 'argument' || (place !== 'query' && place !== 'header')) return [];
    const { argument } = value;
    const own = schemas.get(argument) ?? {};
    if (place === 'header') return [slotOf([argument], name.replace(/^x-(ms-)?/i, ''), own)];
    if (style !== 'deepObject' || !own.properties)
      return [{ ...slotOf([argument], name, own, name), isRequired: source.required === true }];
    return fieldsOf(own).map(([key, field]) => slotOf([argument, key], name + key, field, `${name}[${key}]`));
  });
  const inBody = body?.listed
    ? fieldsOf(schemas.get('body')).map(([key, field]) => slotOf(['body', key], key, field))
    : [];
  return [...inParameters, ...inBody];
});

export function isPosition({ role }: Slot): boolean {
  return role !== undefined && role !== 'size';
}

/** The page size that the settings send, which is no argument. */
export function fixedSize(tool: Tool): number | undefined {
  const size = tool
    .plan()
    .parameters.find(({ name, value }) => value.from === 'fixed' && ROLES.size.test(squashed(name)));
  return size?.value.from === 'fixed' ? whole(size.value.value) : undefined;
}

/** An undefined value takes the argument away. */
export type Changes = [Slot, unknown][];

export function changed(args: Arguments, changes: Changes): Arguments {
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

/** Models also give the arguments, or an object among them, as JSON text. */
export function argumentsOf(args: unknown, slots: Slot[]): Arguments {
  const parsed = (value: unknown) => objectOf(typeof value === 'string' ? unquoted(value) : value);
  const fields: Arguments = { ...parsed(args) };
  for (const { path } of slots) {
    const holder = path.length > 1 && own(fields, path[0]);
    if (typeof holder === 'string') put<unknown>(fields, path[0], parsed(holder));
  }
  return fields;
}
