// What a schema looks like as a form: which controls can hold its values.

import { distinct, type Json, listOf, objectOf, own, textOf } from '../../../../lib/base/json.ts';
import { memoize, once } from '../../../../lib/base/once.ts';
import { flatten } from '../../../../lib/schema/all-of.ts';
import { isNullable, itemKeywords } from '../../../../lib/schema/dialects.ts';
import { isFileSchema } from '../../../../lib/schema/files.ts';
import { allowedValues, propertiesOf, type Schema } from '../../../../lib/schema/keywords.ts';
import { resolverFor } from '../../../../lib/schema/references.ts';
import { impliedType, typesOf } from '../../../../lib/schema/types.ts';

/** Unions within unions multiply, and a hostile document must not stall the page. */
const MAX_BRANCH_VISITS = 2000;

/** All the strings, numbers and booleans of a union share one control. With no `types` it is a choice of `values`. */
export interface ScalarControl {
  kind: 'scalar';
  title: string;
  /** In the schema's order. `any` stands for a schema that names none. */
  types: string[];
  values: Json[];
  /** What the document calls a value, where each has a titled branch. */
  labels: Map<Json, string>;
}

export interface ObjectControl {
  kind: 'object';
  title: string;
  names: string[];
  required: string[];
  /** Whether the form offers to add keys. */
  isOpen: boolean;
  field(name: string): Shape;
}

export interface ListControl {
  kind: 'list';
  title: string;
  /** How many of the first items have a schema of their own, so that their places matter. */
  tupleLength: number;
  maxItems: number;
  item(index: number): Shape;
}

export type Control = ScalarControl | ObjectControl | ListControl | { kind: 'file'; title: string };

export interface Shape {
  /** Several for a union. Null is never one of them. */
  controls: [Control, ...Control[]];
  isNullable: boolean;
  schema: Schema;
}

type Resolve = (reference: string) => unknown;

interface Branch {
  schema: Schema;
  type: string;
  title?: string;
}

/** One branch for each type and each member of a union, merged with what stands around it. */
function allBranches(start: unknown, resolve: Resolve): Branch[] {
  let visits = 0;
  function visit(given: unknown, seen: Set<unknown>, title?: string): Branch[] {
    if (++visits > MAX_BRANCH_VISITS) return [];
    const { schema: flat, parts } = flatten(given, resolve, seen);
    const { allOf, anyOf, oneOf, ...schema } = flat;
    const nulls = parts.some(isNullable) ? [{ schema: {}, type: 'null' }] : [];
    const [union, ...others] = parts.flatMap((part) => [part.anyOf, part.oneOf].filter(Array.isArray));
    if (!union) return [...typesIn(schema).map((type) => ({ schema, type, title })), ...nulls];
    const members = union.flatMap((member) => {
      const { title, $ref } = objectOf(member);
      const merged = { allOf: [member, schema, ...others.map((anyOf) => ({ anyOf }))] };
      return member === false ? [] : visit(merged, new Set(seen), textOf(title) ?? definitionName($ref));
    });
    return [...members, ...nulls];
  }
  return visit(start, new Set());
}

/** Without the hash that tells a changed copy of a component from the original. */
function definitionName(reference: unknown): string | undefined {
  return textOf(reference)?.replace(/^.*\/|_[0-9a-f]{6}$/g, '');
}

function typesIn(schema: Schema): string[] {
  if (allowedValues(schema)) return ['enum'];
  const types = typesOf(schema);
  return types.length > 0 ? types : [impliedType(schema) ?? 'any'];
}

function valuesIn({ schema, type }: Branch): Json[] {
  return type === 'null' ? [null] : type === 'boolean' ? [true, false] : (allowedValues(schema) ?? []);
}

function scalarControl(branches: Branch[]): ScalarControl {
  const values = distinct(branches.flatMap(valuesIn).filter((value) => value !== null));
  const named = [...new Set(branches.map(({ type }) => type))].filter((type) => type !== 'null');
  const types = named.filter((type) => type !== 'enum' && type !== 'boolean');
  // Beside a type, the empty string has a button of its own and needs no mention.
  const mentioned = values.some((value) => value !== '') ? named : types;
  return {
    kind: 'scalar',
    title: mentioned.join(' or ') || (values.length > 0 ? 'empty text' : 'null'),
    types,
    values,
    labels: new Map(
      branches.flatMap(({ schema, title }) => (title && schema.const !== undefined ? [[schema.const, title]] : [])),
    ),
  };
}

/** Such as `{ kind: cat, name }`, which tells a union's branches apart better than their numbers. */
function objectTitle(names: string[], properties: Record<string, Schema>, resolve: Resolve): string {
  const fields = names.slice(0, 3).map((name) => {
    const [only, another] = allowedValues(flatten(own(properties, name), resolve).schema) ?? [];
    return textOf(only) && another === undefined ? `${name}: ${only}` : name;
  });
  return fields.length > 0 ? `{ ${fields.join(', ')} }` : 'object';
}

function objectControl({ schema, title }: Branch, resolve: Resolve): ObjectControl {
  const properties = propertiesOf(schema);
  const required = listOf(schema.required).map(String);
  const names = [...new Set([...Object.keys(properties), ...required])];
  const { additionalProperties, patternProperties } = schema;
  const patterned = Object.values(objectOf(patternProperties));
  const others = once(() =>
    shapeIn(
      patterned.length > 0 ? { anyOf: [...patterned, additionalProperties ?? false] } : additionalProperties,
      resolve,
    ),
  );
  const declared = memoize((name) => shapeIn(properties[name], resolve));
  return {
    kind: 'object',
    title: title ?? objectTitle(required.length > 0 ? required : names, properties, resolve),
    names,
    required,
    isOpen: patterned.length > 0 || Boolean(additionalProperties ?? Object.keys(properties).length === 0),
    field: (name) => (own(properties, name) === undefined ? others() : declared(name)),
  };
}

function listControl({ schema, title }: Branch, resolve: Resolve): ListControl {
  const [tupleKey, restKey] = itemKeywords(schema);
  const first = listOf(schema[tupleKey]).map((item) => once(() => shapeIn(item, resolve)));
  const rest = once(() => shapeIn(schema[restKey], resolve));
  const [itemType] = typesOf(objectOf(schema[restKey]));
  return {
    kind: 'list',
    title: title ?? (itemType ? `array of ${itemType}` : 'array'),
    tupleLength: first.length,
    maxItems: schema[restKey] === false ? first.length : Number(schema.maxItems ?? Infinity),
    item: (index) => (first[index] ?? rest)(),
  };
}

function nestedControl(branch: Branch, resolve: Resolve): Control {
  if (branch.type === 'array') return listControl(branch, resolve);
  return isFileSchema(branch.schema) ? { kind: 'file', title: 'file' } : objectControl(branch, resolve);
}

function shapeIn(schema: unknown, resolve: Resolve): Shape {
  const branches = allBranches(schema, resolve);
  const isNested = ({ type }: Branch) => type === 'object' || type === 'array';
  const scalar = scalarControl(branches.filter((branch) => !isNested(branch)));
  const controls = branches.filter(isNested).map((branch) => nestedControl(branch, resolve));
  const place = branches.findIndex((branch) => !isNested(branch) && branch.type !== 'null');
  if (scalar.types.length + scalar.values.length > 0) controls.splice(place, 0, scalar);
  const [first = scalar, ...rest] = controls;
  const [only, another] = branches.filter(({ type }) => type !== 'null');
  return {
    controls: [first, ...rest],
    isNullable: branches.some((branch) => valuesIn(branch).includes(null)),
    schema: { ...(!another && only?.schema), ...flatten(schema, resolve).schema },
  };
}

/** `root` holds what references point to. Fields and items are read on first use, so a recursive schema is finite. */
export function shapeOf(schema: Schema, root = schema): Shape {
  return shapeIn(schema, resolverFor(root));
}
