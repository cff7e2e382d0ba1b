import { isObject, type Json, listOf, objectOf, own, put } from '../../document/json.ts';
import type { Schema } from '../../schema/keywords.ts';
import { typesOf } from '../../schema/types.ts';

export interface Flattening {
  resolve(reference: string): unknown;
  budget: { steps: number };
}

export interface Shape {
  /** The schema with its `$ref` and `allOf` members laid together. */
  schema: Schema;
  /** The unions among them that are still to be decided. */
  unions: Json[][];
}

const MAX_MEMBERS = 200;
const LOWER_BOUNDS = new Set(['minimum', 'minLength', 'minItems', 'minProperties']);
const UPPER_BOUNDS = new Set(['maximum', 'maxLength', 'maxItems', 'maxProperties']);

function widthOf(value: unknown): number {
  return typeof value === 'object' && value !== null ? Object.keys(value).length : 1;
}

function mergedProperties(first: Json, second: Json): Json {
  const merged = { ...objectOf(first) };
  for (const [name, schema = {}] of Object.entries(objectOf(second))) {
    const earlier = own(merged, name);
    put(merged, name, earlier === undefined ? schema : { allOf: [earlier, schema] });
  }
  return merged;
}

function mergedKeyword(keyword: string, first: Json, second: Json): Json {
  if (keyword === 'properties') return mergedProperties(first, second);
  if (keyword === 'required') return [...listOf(first), ...listOf(second)];
  if (keyword === 'items') return { allOf: [first, second] };
  if (keyword === 'enum') return listOf(first).filter(Set.prototype.has, new Set(listOf(second)));
  if (keyword === 'type') return first === 'number' || typesOf({ type: first }).length > 1 ? second : first;
  if (LOWER_BOUNDS.has(keyword)) return Math.max(Number(first), Number(second));
  return UPPER_BOUNDS.has(keyword) ? Math.min(Number(first), Number(second)) : first;
}

/** `seen` holds the members that are in already, as when a subtype's `allOf` leads back to its parent's `oneOf`. */
export function shapeOf(start: unknown, { resolve, budget }: Flattening, seen: Set<unknown>): Shape {
  const shape: Shape = { schema: {}, unions: [] };
  const members = [start];
  for (const member of members) {
    if (!isObject(member) || seen.has(member) || seen.size > MAX_MEMBERS || budget.steps < 0) continue;
    seen.add(member);
    const { $ref, allOf, anyOf, oneOf, ...keywords } = member;
    if (typeof $ref === 'string') members.push(resolve($ref));
    members.push(...listOf(allOf).slice(0, MAX_MEMBERS));
    shape.unions.push(...[listOf(anyOf), listOf(oneOf)].filter((branches) => branches.length > 0));
    for (const [keyword, value] of Object.entries(keywords)) {
      const earlier = own(shape.schema, keyword);
      budget.steps -= earlier === undefined ? 1 : widthOf(earlier) + widthOf(value);
      if (value === undefined) continue;
      put(shape.schema, keyword, earlier === undefined ? value : mergedKeyword(keyword, earlier, value));
    }
  }
  return shape;
}

/** The type to make a sample of, which a schema may only imply. */
export function typeToSample(schema: Schema): string | undefined {
  const types = typesOf(schema);
  if (types.length > 0) return types.find((type) => type !== 'null') ?? 'null';
  if (schema.properties || schema.additionalProperties || Array.isArray(schema.required)) return 'object';
  if (schema.items || schema.prefixItems) return 'array';
  return schema.minimum === undefined && schema.maximum === undefined ? undefined : 'number';
}
