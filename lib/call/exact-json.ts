// Node 20 has neither JSON.rawJSON nor a reviver's source text. Large integers therefore pass the native parser and
// printer as strings: a parser written in JavaScript would hold the event loop for seconds on a large response.

/** Sixteen digits where a JSON number may begin. It also matches inside strings, which only costs a closer look. */
const MAYBE_LARGE = /(?:^|[\s:,[])-?\d{16}/;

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

function quoteLargeIntegers(text: string, prefix: string): string {
  const pieces: string[] = [];
  let copied = 0;
  for (let at = 0; at < text.length; ) {
    const start = at;
    const first = text.charAt(at++);
    if (first === '"') at = endOfString(text, start);
    if (first !== '-' && (first < '0' || first > '9')) continue;
    while (at < text.length && isInNumber(text.charAt(at))) at++;
    const token = at - start > 15 ? text.slice(start, at) : '';
    if (!token || !/^-?[1-9]\d{15,999}$/.test(token) || Number.isSafeInteger(Number(token))) continue;
    pieces.push(text.slice(copied, start), `"${prefix}${token}"`);
    copied = at;
  }
  return pieces.join('') + text.slice(copied);
}

/** Data cannot imitate a mark that it cannot guess. */
function freshMark(): string {
  return `#${crypto.getRandomValues(new Uint32Array(2)).join('#')}#`;
}

/** Parses JSON; integers that JavaScript cannot hold become strings. */
export function parseQuoting(text: string): unknown {
  return JSON.parse(MAYBE_LARGE.test(text) ? quoteLargeIntegers(text, '') : text);
}

/** Parses JSON; integers that JavaScript cannot hold become bigints. */
export function parseExact(text: string): unknown {
  if (!MAYBE_LARGE.test(text)) return JSON.parse(text);
  const mark = freshMark();
  const revive = (value: unknown): unknown => {
    if (typeof value === 'string') return value.startsWith(mark) ? BigInt(value.slice(mark.length)) : value;
    if (typeof value !== 'object' || value === null) return value;
    const fields = value as Record<string, unknown>;
    for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) fields[key] = revive(fields[key]);
    return value;
  };
  return revive(JSON.parse(quoteLargeIntegers(text, mark)));
}

/** Prints JSON, with each bigint as a number. */
export function printExact(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    const mark = freshMark();
    const text = JSON.stringify(value, (_key, field) => (typeof field === 'bigint' ? `${mark}${field}` : field));
    return text.replace(new RegExp(`"${mark}(-?\\d+)"`, 'g'), '$1');
  }
}

/** JSON.stringify and every recursive walk overflow the stack on values far deeper than this. */
export const MAX_NESTING = 200;

export function nestsTooDeep(value: unknown, levels = MAX_NESTING): boolean {
  if (typeof value !== 'object' || value === null) return false;
  if (levels === 0) return true;
  return (Array.isArray(value) ? value : Object.values(value)).some((child) => nestsTooDeep(child, levels - 1));
}
