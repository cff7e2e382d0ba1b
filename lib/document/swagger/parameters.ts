import type { Document } from '../document.ts';
import { isObject, type Json, type JsonObject, objectOf, own } from '../json.ts';
import { dereference } from '../pointer.ts';

const DELIMITED: Record<string, string> = { ssv: 'spaceDelimited', pipes: 'pipeDelimited', tsv: 'tabDelimited' };

/** What becomes of an entry of a `parameters` list: it stays one, joins the request body, or cannot be used. */
export function roleOf(swagger: Document, entry: Json | undefined): 'parameter' | 'body' | 'formData' | 'invalid' {
  if (!isObject(entry)) return 'invalid';
  const parameter = dereference(swagger, entry)?.value;
  // Mapping reports a reference that dangles.
  if (!parameter) return 'parameter';
  if (!parameter.in || '$ref' in parameter) return 'invalid';
  return parameter.in === 'body' || parameter.in === 'formData' ? parameter.in : 'parameter';
}

/** `collectionFormat` as a style. Swagger's default is csv, where OpenAPI 3's repeats the name. */
export function styleOf(parameter: JsonObject): JsonObject | undefined {
  if (parameter.type !== 'array') return undefined;
  const format = String(parameter.collectionFormat);
  const isForm = parameter.in === 'query' || parameter.in === 'formData';
  return { style: own(DELIMITED, format) ?? (isForm ? 'form' : 'simple'), explode: isForm && format === 'multi' };
}

/** Spells out what the upgrader would drop; it keeps the OpenAPI 3 fields that it finds. */
export function prepareParameter(parameter: JsonObject): JsonObject {
  if (typeof parameter.$ref === 'string') return parameter;
  const { 'x-example': example, ...fields } = parameter;
  return { ...fields, ...styleOf(parameter), ...(example !== undefined && { example }) };
}

/** Arrays of arrays have a second delimiter, which OpenAPI 3 cannot express. */
export function isNestedArray(parameter: JsonObject): boolean {
  return objectOf(parameter.items).type === 'array';
}
