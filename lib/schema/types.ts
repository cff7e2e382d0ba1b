import { isExact, isWhole } from '../base/exact-json.ts';
import { isObject, type Json } from '../base/json.ts';
import type { Schema } from './keywords.ts';

export function typesOf(schema: Schema): string[] {
  if (typeof schema.type === 'string') return [schema.type];
  return Array.isArray(schema.type) ? (schema.type as string[]) : [];
}

/** A list of types as the `type` keyword spells it. */
export function typeKeyword(types: string[]): string | string[] {
  const distinct = [...new Set(types)];
  return distinct.length === 1 ? (distinct[0] as string) : distinct;
}

/** The type that a schema's other keywords suggest, for when it names none. */
export function impliedType(schema: Schema): 'object' | 'array' | undefined {
  if (schema.properties || schema.additionalProperties || Array.isArray(schema.required)) return 'object';
  return schema.items || schema.prefixItems ? 'array' : undefined;
}

/** Whether every value of one type has one of these types. */
export function admits(types: string[], type: string): boolean {
  return types.includes(type) || (type === 'integer' && types.includes('number'));
}

export function typeOfValue(value: Json): string {
  if (value === null) return 'null';
  return Array.isArray(value) ? 'array' : typeof value;
}

export function hasType(value: unknown, types: string[]): boolean {
  return types.some((type) => isOfType(value, type));
}

function isOfType(value: unknown, type: string): boolean {
  switch (type) {
    case 'integer':
      return Number.isInteger(value) || (isExact(value) && isWhole(value));
    case 'number':
      return Number.isFinite(value) || isExact(value);
    case 'array':
      return Array.isArray(value);
    case 'object':
      return isObject(value);
    case 'null':
      return value === null;
    case 'string':
    case 'boolean':
      return typeof value === type;
    default:
      // A type that JSON Schema does not have, such as Swagger's `file`, says nothing.
      return true;
  }
}
