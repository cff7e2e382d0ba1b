import { percentEncode } from '../request/styles.ts';

export const MASK = 'REDACTED';

/** Shorter text is everywhere in ordinary data, and is no secret. */
const SHORTEST_SECRET = 4;
/** Below this length a secret is masked only as a whole word. */
const DISTINCTIVE_LENGTH = 8;

/** One character as a server may write it back: plain, percent-encoded, or escaped for JSON or HTML. */
function spellings(character: string): string {
  if (/[A-Za-z0-9]/.test(character)) return character;
  const hex = (code: number, width: number) => code.toString(16).padStart(width, '0');
  const anyCase = (digits: string) => digits.replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const units = character.split('').map((unit) => hex(unit.charCodeAt(0), 4));
  const options = [
    [...new TextEncoder().encode(character)].map((byte) => `%(?:25)?${anyCase(hex(byte, 2))}`).join(''),
    units.map((unit) => `\\\\{1,2}u${anyCase(unit)}`).join(''),
    '&#?\\w{2,6};',
    `\\\\{0,3}${units.map((unit) => `\\u${unit}`).join('')}`,
  ];
  return `(?:${options.join('|')}${character === ' ' ? '|\\+' : ''})`;
}

/** The pattern for a secret with backslashes, or one that repeats its own start, would backtrack. */
function needsPattern(secret: string): boolean {
  if (secret.length < DISTINCTIVE_LENGTH) return true;
  return (
    /[^A-Za-z0-9]/.test(secret) && !secret.includes('\\') && !secret.includes(secret.slice(0, DISTINCTIVE_LENGTH), 1)
  );
}

function maskOne(text: string, secret: string): string {
  // Letters and digits survive every escaping, so most texts are cleared by one search and no pattern is built.
  const anchor = secret.split(/[^A-Za-z0-9]+/).reduce((best, run) => (run.length > best.length ? run : best));
  if (!text.includes(anchor)) return text;
  if (!needsPattern(secret)) {
    const forms = new Set([JSON.stringify(secret).slice(1, -1), percentEncode(secret), secret]);
    return [...forms].reduce((rest, form) => rest.replaceAll(form, MASK), text);
  }
  const pattern = [...secret].map(spellings).join('');
  const word =
    secret.length < DISTINCTIVE_LENGTH ? `(?<!(?<!%[\\dA-F]|%)[A-Za-z0-9])${pattern}(?![A-Za-z0-9])` : pattern;
  return text.replace(new RegExp(word, 'g'), MASK);
}

export function masked(text: string, secrets: readonly string[]): string {
  if (secrets.length === 0) return text;
  const longestFirst = secrets.filter((secret) => secret.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  return longestFirst.reduce(maskOne, text);
}
