import { printExact } from '../../base/exact-json.ts';
import { isObject, type JsonObject, objectOf, own, parseJson, textOf } from '../../base/json.ts';
import { isJsonType } from '../../base/media-type.ts';
import { encodeKeepingReserved, type Pair, pairsOf, percentEncode, queryText, type Styled } from './styles.ts';

/** A field's style, if its Encoding Object sets one. Otherwise its content type decides (OpenAPI 3.1.1, 4.8.15.1.2). */
export function styleOf(name: string, encoding: JsonObject): Styled | undefined {
  if (encoding.style === undefined && encoding.explode === undefined && encoding.allowReserved === undefined) {
    return undefined;
  }
  const style = textOf(encoding.style) ?? 'form';
  return { name, style, explode: typeof encoding.explode === 'boolean' ? encoding.explode : style === 'form' };
}

export function encodingOf(media: JsonObject, name: string): JsonObject {
  return objectOf(own(objectOf(media.encoding), name));
}

/** A string under a JSON type gets its quotes, unless it is the JSON text of an object or a list already. */
export function needsQuotes(value: unknown, contentType = ''): boolean {
  if (typeof value !== 'string' || !isJsonType(contentType.split(',')[0] ?? '')) return false;
  return !/^\s*[{[]/.test(value) || parseJson(value) === undefined;
}

/** Whether a form field that has no style is one JSON text. */
export function goesAsJson(value: unknown, encoding: JsonObject): boolean {
  const type = textOf(encoding.contentType) ?? '';
  return isObject(value) || (typeof value === 'object' && isJsonType(type)) || needsQuotes(value, type);
}

function fieldPairs(name: string, value: unknown, media: JsonObject): Pair[] {
  const encoding = encodingOf(media, name);
  const styled = styleOf(name, encoding);
  if (styled) return pairsOf(styled, value, encoding.allowReserved === true ? encodeKeepingReserved : percentEncode);
  if (goesAsJson(value, encoding)) return [[name, percentEncode(printExact(value))]];
  return pairsOf({ name, style: 'form', explode: true }, value, percentEncode);
}

/** `application/x-www-form-urlencoded`, by the Media Type Object's `encoding`. A string is taken as encoded already. */
export function formText(value: unknown, media: JsonObject): string {
  if (!isObject(value)) return typeof value === 'string' ? value : printExact(value);
  const fields = Object.entries(value).filter(([, field]) => field !== undefined);
  return queryText(fields.flatMap(([name, field]) => fieldPairs(name, field, media)));
}
