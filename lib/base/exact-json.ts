// Node 20 has neither JSON.rawJSON nor a reviver's source text. Numbers that a double cannot hold therefore pass the
// native parser and printer as strings: a parser written in JavaScript would hold the event loop for seconds on a large
// response.

/**
 * A number that a double cannot hold: a bigint when it is written as an integer, and otherwise a symbol whose
 * description is its text. Both are primitives, so no code that walks a value takes one for an object.
 * Only `printExact` prints them.
 */
export type ExactNumber = bigint | symbol;

export function isExact(value: unknown): value is ExactNumber {
  return typeof value === 'bigint' || typeof value === 'symbol';
}

export function exactNumber(digits: string): ExactNumber {
  return isLargeInteger(digits) ? BigInt(digits) : Symbol(digits);
}

export function digitsOf(value: ExactNumber): string {
  return typeof value === 'symbol' ? (value.description ?? '') : String(value);
}

/** `Number`, which throws on a symbol. */
export function asDouble(value: unknown): number {
  return Number(isExact(value) ? digitsOf(value) : value);
}

/** Sixteen digits, or a huge exponent, where a JSON number may begin. A match in a string only costs a closer look. */
const MAYBE_INEXACT = /(?:^|[\s:,[])-?\d(?:[\d.]{15}|[\d.]{0,14}[eE][+-]?\d{3})/;
const NUMBER = /^-?(0|[1-9]\d*)(?:\.(\d+))?(?:[eE]([+-]?\d+))?$/;
const COLON = /\s*:/y;
/** Making a bigint takes more than linear time, so a longer integer stays text. */
const MAX_BIGINT_DIGITS = 1000;

export function mayHoldExact(text: string): boolean {
  return MAYBE_INEXACT.test(text);
}

/** A number's size as its significant digits times a power of ten, which is the same however it is spelled. */
function scientific(text: string): { digits: string; exponent: number } | undefined {
  const [, whole, fraction = '', exponent = '0'] = NUMBER.exec(text) ?? [];
  if (whole === undefined) return undefined;
  const all = whole + fraction;
  let end = all.length;
  while (all[end - 1] === '0') end--;
  const digits = all.slice(0, end).replace(/^0+/, '');
  return { digits, exponent: digits ? Number(exponent) + whole.length - end : 0 };
}

function isSameNumber(one: string, other: string): boolean {
  const [a, b] = [scientific(one), scientific(other)];
  return a?.digits === b?.digits && a?.exponent === b?.exponent;
}

export function isWhole(value: ExactNumber): boolean {
  return typeof value === 'bigint' || (scientific(digitsOf(value))?.exponent ?? -1) >= 0;
}

/** Whether a number's text is an integer past 2^53. */
export function isLargeInteger(text: string): boolean {
  if (text.length < 16 || text.length > MAX_BIGINT_DIGITS) return false;
  return /^-?[1-9]\d+$/.test(text) && !Number.isSafeInteger(Number(text));
}

/** Whether a number's text is no large integer, and would come back from a double as another number. */
export function isLongDecimal(text: string): boolean {
  if (text.length < 16 && !/e/i.test(text)) return false;
  const printed = String(Number(text));
  return printed !== text && !isLargeInteger(text) && NUMBER.test(text) && !isSameNumber(text, printed);
}

/** Whether a number's text is a double printed with all of its 17 digits, as C's `%.17g` does. */
export function isPrintedDouble(text: string): boolean {
  return !isLargeInteger(text) && isSameNumber(text, Number(text).toPrecision(17));
}

export function needsExact(text: string): boolean {
  return isLargeInteger(text) || isLongDecimal(text);
}

/** The position after the string that opens at `start`. */
export function endOfString(text: string, start: number): number {
  for (let quote = text.indexOf('"', start + 1); quote !== -1; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === '\\') backslashes++;
    if (backslashes % 2 === 0) return quote + 1;
  }
  return text.length;
}

function isInNumber(character: string): boolean {
  return (character >= '0' && character <= '9') || '-+.eE'.includes(character);
}

/** JSON text in which each number that `chosen` picks is a string of `prefix` and that number. */
export function quoteNumbers(text: string, chosen: (number: string) => boolean, prefix: string): string {
  if (!mayHoldExact(text)) return text;
  const pieces: string[] = [];
  let copied = 0;
  for (let at = 0; at < text.length; ) {
    const start = at;
    const first = text.charAt(at++);
    if (first === '"') at = endOfString(text, start);
    if (first !== '-' && (first < '0' || first > '9')) continue;
    while (at < text.length && isInNumber(text.charAt(at))) at++;
    // None is shorter than 1e999.
    if (at - start < 5 || !chosen(text.slice(start, at))) continue;
    // Quotes must not turn malformed JSON, with a number for a key, into good JSON.
    COLON.lastIndex = at;
    if (COLON.test(text)) continue;
    pieces.push(text.slice(copied, start), `"${prefix}${text.slice(start, at)}"`);
    copied = at;
  }
  return pieces.join('') + text.slice(copied);
}

/** Whether JSON text stops inside an object or an array. */
export function endsEarly(text: string): boolean {
  let open = 0;
  for (let at = 0; at < text.length; ) {
    const character = text.charAt(at++);
    if (character === '"') at = endOfString(text, at - 1);
    else if (character === '{' || character === '[') open++;
    else if (character === '}' || character === ']') open--;
  }
  return open > 0;
}

/** Data cannot imitate a mark that it cannot guess. */
export function freshMark(): string {
  return `#${crypto.getRandomValues(new Uint32Array(2)).join('#')}#`;
}

/** Replaces, in place, each value that is no object or array. `path` leads to it, and is only valid during the call. */
export function replaceScalars(
  value: unknown,
  replace: (scalar: unknown, path: readonly (string | number)[]) => unknown,
  path: (string | number)[] = [],
): unknown {
  if (typeof value !== 'object' || value === null) return replace(value, path);
  // No caller takes a value this deep, and its end would overflow the stack.
  if (path.length > 2 * MAX_NESTING) return value;
  const fields = value as Record<string, unknown>;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    path.push(key);
    fields[key] = replaceScalars(fields[key], replace, path);
    path.pop();
  }
  return value;
}

/** Parses JSON; integers past 2^53, or the numbers that `chosen` picks, become strings. */
export function parseQuoting(text: string, chosen = isLargeInteger): unknown {
  return JSON.parse(quoteNumbers(text, chosen, ''));
}

/** Parses JSON; each number that a double cannot hold, or that `chosen` picks, becomes an ExactNumber. */
export function parseExact(text: string, chosen = needsExact): unknown {
  if (!mayHoldExact(text)) return JSON.parse(text);
  const mark = freshMark();
  const quoted = quoteNumbers(text, chosen, mark);
  if (quoted.length === text.length) return JSON.parse(text);
  return replaceScalars(JSON.parse(quoted), (value) => {
    return typeof value === 'string' && value.startsWith(mark) ? exactNumber(value.slice(mark.length)) : value;
  });
}

/** A computed value in the form of a response's body. */
export function jsonBody(value: unknown) {
  const text = printExact(value);
  return { kind: 'json' as const, text, value: holdsExact(value) ? parseQuoting(text) : value };
}

/** A body's value with its numbers as they were sent. */
export function exactValue(body: { text: string; value: unknown; isPlain?: boolean }): unknown {
  return !body.isPlain && mayHoldExact(body.text) ? parseExact(body.text) : body.value;
}

export function holdsExact(value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return isExact(value);
  return (Array.isArray(value) ? value : Object.values(value)).some(holdsExact);
}

/** Prints JSON, with every digit of each ExactNumber. */
export function printExact(value: unknown): string {
  if (isExact(value)) return digitsOf(value);
  if (!holdsExact(value)) return JSON.stringify(value);
  const mark = freshMark();
  const text = JSON.stringify(value, (_key, field) => (isExact(field) ? mark + digitsOf(field) : field));
  return text.replace(new RegExp(`"${mark}([^"]+)"`, 'g'), '$1');
}

/** JSON.stringify and every recursive walk overflow the stack on values far deeper than this. */
export const MAX_NESTING = 200;

export function nestsTooDeep(value: unknown, levels = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  // Every response passes here. Loops take half the time of `Object.values` and `some`.
  if (Array.isArray(value)) {
    for (const item of value) if (typeof item === 'object' && nestsTooDeep(item, levels - 1)) return true;
    return false;
  }
  for (const key in value) if (nestsTooDeep((value as Record<string, unknown>)[key], levels - 1)) return true;
  return false;
}
