import { isObject, put } from '../document/json.ts';
import type { Schema } from '../mapping/catalog.ts';

/** `not` and `if` are absent: their schemas hold no reference, and loosening one would tighten the whole. */
const SHAPES = new Map<string, 'one' | 'list' | 'named'>([
  ['properties', 'named'],
  ['patternProperties', 'named'],
  ['dependentSchemas', 'named'],
  ['anyOf', 'list'],
  ['oneOf', 'list'],
  ['allOf', 'list'],
  ['prefixItems', 'list'],
  ['items', 'one'],
  ['additionalProperties', 'one'],
  ['propertyNames', 'one'],
  ['contains', 'one'],
  ['then', 'one'],
  ['else', 'one'],
]);

export const COMPOSITIONS = ['anyOf', 'oneOf', 'allOf'] as const;

export function shapeOf(keyword: string): 'one' | 'list' | 'named' | undefined {
  return SHAPES.get(keyword);
}

/** Maps the direct subschemas of a translated schema. It gives the same object back when none changed. */
export function mapSubschemas(
  schema: Schema,
  change: (subschema: Schema, keyword: string, name?: string) => Schema,
): Schema {
  let copy: Schema | undefined;
  for (const keyword in schema) {
    const shape = SHAPES.get(keyword);
    const value = schema[keyword];
    if (!shape || typeof value !== 'object' || value === null) continue;
    let next: Schema | Schema[] = value as Schema | Schema[];
    if (Array.isArray(value)) {
      const list = (value as Schema[]).map((member) => change(member, keyword));
      if (list.some((member, index) => member !== value[index])) next = list;
    } else if (shape === 'one') next = change(value, keyword);
    else {
      for (const name in value) {
        const member = change(value[name] as Schema, keyword, name);
        if (member === value[name]) continue;
        if (next === value) next = { ...value };
        put(next as Schema, name, member);
      }
    }
    if (next === value) continue;
    copy ??= { ...schema };
    copy[keyword] = next;
  }
  return copy ?? schema;
}

export function propertiesOf(schema: Schema): Record<string, Schema> {
  return isObject(schema.properties) ? (schema.properties as Record<string, Schema>) : {};
}

export function typesOf(schema: Schema): string[] {
  if (typeof schema.type === 'string') return [schema.type];
  return Array.isArray(schema.type) ? (schema.type as string[]) : [];
}

/** A list of types as the `type` keyword spells it. */
export function typeKeyword(types: string[]): string | string[] {
  const distinct = [...new Set(types)];
  return distinct.length === 1 ? (distinct[0] as string) : distinct;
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
