import { type Json, type JsonObject, objectOf } from '../../base/json.ts';

const WORDS = new Map<string, Json>([
  ...['', '~', 'null', 'Null', 'NULL'].map((word) => [word, null] as const),
  ...['true', 'True', 'TRUE'].map((word) => [word, true] as const),
  ...['false', 'False', 'FALSE'].map((word) => [word, false] as const),
]);
const NUMBER = /^(?:[-+]?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?|0x[\da-fA-F]+|0o[0-7]+)$/;

/** YAML 1.2's core schema, less what JSON cannot hold: `.inf`, and digits with a leading zero, such as a postcode. */
export function plainValue(text: string): Json {
  const word = text.length <= 5 ? WORDS.get(text) : undefined;
  if (word !== undefined) return word;
  return NUMBER.test(text) && Number.isFinite(Number(text)) ? Number(text) : text;
}

/** Whether reading the text as a value lost how it was written, as with `1.10` or a 64-bit id. */
export function isRespelled(text: string, value: Json): boolean {
  return typeof value !== 'string' && String(value) !== text && text !== '' && text !== '~';
}

const TEXT_FIELD = /^(openapi|swagger|info\/version)$|(^|\/)(operationId|summary|title|pattern|tags\/\d+)$/;
const SERVER_VARIABLE = /(^|\/)servers\/\d+\/variables\//;

/** Places where OpenAPI has only strings. */
export function isTextField(keys: string[]): boolean {
  const path = keys.join('/');
  return TEXT_FIELD.test(path) || SERVER_VARIABLE.test(path);
}

/** Keywords whose values have their schema's type. */
export const TYPED_KEYWORDS = new Set(['const', 'default', 'enum', 'example', 'examples', 'x-example']);

/** For a schema, or for a parameter that has one. */
export function holdsOnlyStrings(owner: JsonObject): boolean {
  const types = [owner.type ?? objectOf(owner.schema).type].flat();
  return types.includes('string') && types.every((type) => type === 'string' || type === 'null');
}
