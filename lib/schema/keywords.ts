import { isObject, type Json, type JsonObject, put } from '../document/json.ts';

/** A translated JSON Schema. Nodes are shared between tools: never change one. */
export type Schema = JsonObject;

export const FLAGS = ['readOnly', 'writeOnly', 'deprecated'] as const;

/** Keywords that describe a value without testing it; they may stand beside a `$ref`. */
export const ANNOTATIONS: ReadonlySet<string> = new Set([
  'title',
  'description',
  'default',
  'example',
  'examples',
  ...FLAGS,
]);

export const COMPOSITIONS = ['anyOf', 'oneOf', 'allOf'] as const;

export function propertiesOf(schema: Schema): Record<string, Schema> {
  return isObject(schema.properties) ? (schema.properties as Record<string, Schema>) : {};
}

export function branchesOf(schema: Schema, keyword: (typeof COMPOSITIONS)[number]): Schema[] {
  return Array.isArray(schema[keyword]) ? (schema[keyword] as Schema[]) : [];
}

export function without(schema: Schema, ...keywords: string[]): Schema {
  const rest: Schema = {};
  for (const keyword in schema) if (!keywords.includes(keyword)) put(rest, keyword, schema[keyword]);
  return rest;
}

/** The same branches under `anyOf`, for when they may have come to overlap. */
export function relaxOneOf(schema: Schema): Schema {
  if (!schema.oneOf) return schema;
  const { oneOf, ...rest } = schema;
  if (!rest.anyOf) return { ...rest, anyOf: oneOf };
  return { ...rest, allOf: [...branchesOf(rest, 'allOf'), { anyOf: oneOf }] };
}

/** The values that `const` or `enum` allows, when there is one. */
export function allowedValues(schema: Schema): Json[] | undefined {
  if (schema.const !== undefined) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}

export type Resolve = (reference: string) => Schema;
