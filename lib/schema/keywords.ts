import { isObject, type Json, type JsonObject, put } from '../base/json.ts';

/** A JSON Schema that is an object. Schemas share nodes: never change one that you did not make. */
export type Schema = JsonObject;

export const FLAGS = ['readOnly', 'writeOnly', 'deprecated'] as const;

/** Our own keyword, never listed: an object's read-only fields, which calls accept. Each has its type if that is numeric. */
export const READ_ONLY = 'x-read-only';

/** Keywords that describe a value without testing it; they may stand beside a `$ref`. */
export const ANNOTATIONS: ReadonlySet<string> = new Set([
  'title',
  'description',
  'default',
  'example',
  'examples',
  ...FLAGS,
]);

/** The keywords that can refuse a value, and those that say how to read one. */
const CONSTRAINTS = new Set(
  `$ref allOf anyOf oneOf not if then else type enum const format pattern contentEncoding contentMediaType
  minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minLength maxLength
  items prefixItems contains minItems maxItems uniqueItems
  properties patternProperties additionalProperties unevaluatedProperties propertyNames
  required dependentRequired dependentSchemas minProperties maxProperties`.split(/\s+/),
);

export function constraintsOf(schema: Schema): string[] {
  return Object.keys(schema).filter((keyword) => CONSTRAINTS.has(keyword));
}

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

/** Gives the target of a `$ref`. */
export type Resolve = (reference: string) => Schema;

/** Makes a change that replaces an enum of over `most` values with a note showing a few. `addNote` words it. */
export function enumShortener(
  most: number,
  shown: number,
  addNote: (rest: Schema, note: string, values: Json[]) => Schema,
) {
  return (schema: Schema): Schema => {
    const values = schema.enum;
    if (!Array.isArray(values) || values.length <= most) return schema;
    const examples = values.slice(0, shown).map((value) => JSON.stringify(value));
    return addNote(without(schema, 'enum'), `${values.length} values, such as ${examples.join(', ')}`, values);
  };
}
