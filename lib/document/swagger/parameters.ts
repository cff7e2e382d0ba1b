import { filterValues, isObject, type Json, type JsonObject, mapValues, objectOf, own } from '../../base/json.ts';
import { dereference } from '../../base/pointer.ts';
import type { Document } from '../document.ts';

const DELIMITED: Record<string, string> = { ssv: 'spaceDelimited', pipes: 'pipeDelimited', tsv: 'tabDelimited' };
/** What Swagger writes on a parameter, a header or a form field, and OpenAPI 3 in its `schema`. */
const SCHEMA_FIELDS = `type format default items maximum exclusiveMaximum minimum exclusiveMinimum maxLength minLength
  pattern maxItems minItems uniqueItems enum multipleOf x-nullable`.split(/\s+/);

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

export function schemaOf(parameter: JsonObject): JsonObject {
  return Object.fromEntries(SCHEMA_FIELDS.filter((key) => key in parameter).map((key) => [key, parameter[key]]));
}

/** Example Objects, from a map that may hold bare values too. */
export function namedExamples(examples: JsonObject): JsonObject | undefined {
  const isExample = (it: JsonObject) =>
    ('value' in it || 'externalValue' in it) &&
    Object.keys(it).every((key) => /^(summary|description|value|externalValue)$/.test(key));
  if (Object.keys(examples).length === 0) return undefined;
  return { examples: mapValues(examples, (value) => (isExample(objectOf(value)) ? value : { value })) };
}

/** A response's header is a parameter without `name` and `in`. */
export function upgradeParameter(entry: Json | undefined): JsonObject {
  const parameter = objectOf(entry);
  if (typeof parameter.$ref === 'string') return { $ref: parameter.$ref };
  const { 'x-example': example, 'x-examples': examples, collectionFormat: _, ...fields } = parameter;
  return {
    schema: schemaOf(fields),
    ...filterValues(fields, (_, key) => !SCHEMA_FIELDS.includes(key)),
    ...styleOf(parameter),
    ...(example !== undefined && { example }),
    ...namedExamples(objectOf(examples)),
  };
}
