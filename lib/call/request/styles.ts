import { printExact } from '../../base/exact-json.ts';
import { isObject } from '../../base/json.ts';

// The style table of OpenAPI 3.1.1, section 4.8.12.

export interface Styled {
  name: string;
  style: string;
  explode: boolean;
}

export type Encode = (text: string) => string;
export type Pair = [name: string, value: string];

const DELIMITERS: Record<string, string> = { spaceDelimited: ' ', pipeDelimited: '|', tabDelimited: '\t' };

export const verbatim: Encode = (text) => text;

/** Encodes all but the unreserved characters of RFC 3986. */
export const percentEncode: Encode = (text) =>
  /^[\w.~-]*$/.test(text)
    ? text
    : encodeURIComponent(text).replace(/[!'()*]/g, (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`);

/** `allowReserved`, less what would end the value or be read as another character: `# [ ] & = +`. */
export const encodeKeepingReserved: Encode = (text) =>
  text.replace(/%(?![\da-f]{2})|[^\w.~:/?@!$'()*,;%-]+/gi, percentEncode);

/** Styles have no form for a value nested in a list or an object, so it goes as JSON. */
export function scalarText(value: unknown): string {
  if (typeof value === 'string') return value;
  return value === null ? '' : printExact(value);
}

/** RFC 6570 section 2.3 counts a null member as undefined. */
function membersOf(value: object): [string, unknown][] {
  return Object.entries(value).filter(([, member]) => member !== null && member !== undefined);
}

/** The encoded pieces of a value: its items, or its keys and values. */
function piecesOf(value: unknown, explode: boolean, encode: Encode): string[] {
  if (typeof value !== 'object' || value === null) return [encode(scalarText(value))];
  return membersOf(value).map(([key, member]) => {
    const text = encode(scalarText(member));
    return Array.isArray(value) ? text : `${encode(key)}${explode ? '=' : ','}${text}`;
  });
}

function delimiterOf(style: string, encode: Encode): string {
  return Object.hasOwn(DELIMITERS, style) ? encode(DELIMITERS[style] ?? '') : ',';
}

/** A path or header value. */
export function expand({ name, style, explode }: Styled, value: unknown, encode: Encode): string {
  const pieces = piecesOf(value, explode, encode);
  if (style === 'label') return `.${pieces.join(explode ? '.' : ',')}`;
  if (style !== 'matrix') return pieces.join(delimiterOf(style, encode));
  if (explode && isObject(value)) return `;${pieces.join(';')}`;
  const prefix = `;${percentEncode(name)}=`;
  return prefix + pieces.join(explode ? prefix : ',');
}

/** `a[b][0]=c`, as Stripe and most frameworks read it. An empty value clears the field there. */
function bracketed(name: string, value: unknown, encode: Encode): Pair[] {
  if (typeof value !== 'object' || value === null) return [[name, encode(scalarText(value))]];
  const members = Object.entries(value).filter(([, member]) => member !== undefined);
  if (members.length === 0) return [[name, '']];
  return members.flatMap(([key, member]) => bracketed(`${name}[${key}]`, member, encode));
}

/** The pairs of a query parameter, cookie or form field. Values are encoded, and names are not yet. */
export function pairsOf({ name, style, explode }: Styled, value: unknown, encode: Encode): Pair[] {
  if (style === 'deepObject' || typeof value !== 'object' || value === null) return bracketed(name, value, encode);
  const members = membersOf(value);
  if (members.length === 0) return [];
  if (!explode) {
    const flat = Array.isArray(value) ? value : members.flat();
    return [[name, piecesOf(flat, false, encode).join(delimiterOf(style, encode))]];
  }
  if (Array.isArray(value)) return piecesOf(value, true, encode).map((piece) => [name, piece]);
  return members.flatMap(([key, member]) =>
    Array.isArray(member) ? pairsOf({ name: key, style, explode }, member, encode) : bracketed(key, member, encode),
  );
}

export function queryText(pairs: Pair[]): string {
  return pairs.map(([name, value]) => `${percentEncode(name)}=${value}`).join('&');
}
