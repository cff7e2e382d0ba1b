// Which of a tool's arguments choose a page, and how to read and set them.

import { objectOf, own, put } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { normalizedName } from '../../base/text.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { propertiesOf, type Schema } from '../../schema/keywords.ts';
import { expand } from '../../schema/references.ts';
import { typesOf } from '../../schema/types.ts';
import { unquoted } from '../arguments/json-text.ts';

export type Arguments = Record<string, unknown>;

export function wholeNumber(value: unknown): number | undefined {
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

/** A single value that the caller may set. What is fixed, omitted or a credential is no Input. */
export interface Input {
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

function inputOf(path: Input['path'], label: string, schema: Schema, wireName?: string): Input {
  const name = normalizedName(label);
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

export const inputsOf = oncePer((tool: Tool): Input[] => {
  const { schema, resolve, parameters, body } = tool.plan();
  const fieldsOf = (holder: Schema = {}) =>
    Object.entries(propertiesOf(expand(holder, resolve))).map(([key, field]) => [key, expand(field, resolve)] as const);
  const schemas = new Map(fieldsOf(schema));
  const inParameters = parameters.flatMap(({ name, in: place, value, style, source }) => {
    if (value.from !== 'argument' || (place !== 'query' && place !== 'header')) return [];
    const { argument } = value;
    const own = schemas.get(argument) ?? {};
    if (place === 'header') return [inputOf([argument], name.replace(/^x-(ms-)?/i, ''), own)];
    if (style !== 'deepObject' || !own.properties)
      return [{ ...inputOf([argument], name, own, name), isRequired: source.required === true }];
    return fieldsOf(own).map(([key, field]) => inputOf([argument, key], name + key, field, `${name}[${key}]`));
  });
  const inBody = body?.listed
    ? fieldsOf(schemas.get('body')).map(([key, field]) => inputOf(['body', key], key, field))
    : [];
  return [...inParameters, ...inBody];
});

export function isPosition({ role }: Input): boolean {
  return role !== undefined && role !== 'size';
}

/** The page size that the settings send, which is no argument. */
export function fixedSize(tool: Tool): number | undefined {
  const size = tool
    .plan()
    .parameters.find(({ name, value }) => value.from === 'fixed' && ROLES.size.test(normalizedName(name)));
  return size?.value.from === 'fixed' ? wholeNumber(size.value.value) : undefined;
}

/** An undefined value takes the argument away. */
export type Changes = [Input, unknown][];

export function withChanges(args: Arguments, changes: Changes): Arguments {
  const next = { ...args };
  for (const [{ path, isNumber, schema }, value] of changes) {
    const [argument, field] = path;
    const holder = field === undefined ? next : { ...objectOf(own(next, argument)) };
    if (field !== undefined) put(next, argument, holder);
    const isText = typesOf(schema).includes('string');
    if (value === undefined) delete holder[field ?? argument];
    else put(holder, field ?? argument, isNumber ? (wholeNumber(value) ?? value) : isText ? String(value) : value);
  }
  return next;
}

/** Models also give the arguments, or an object among them, as JSON text. */
export function argumentsOf(args: unknown, inputs: Input[]): Arguments {
  const parsed = (value: unknown) => objectOf(typeof value === 'string' ? unquoted(value) : value);
  const fields: Arguments = { ...parsed(args) };
  for (const { path } of inputs) {
    const holder = path.length > 1 && own(fields, path[0]);
    if (typeof holder === 'string') put<unknown>(fields, path[0], parsed(holder));
  }
  return fields;
}
