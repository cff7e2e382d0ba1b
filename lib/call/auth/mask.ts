import { endOfString } from '../../base/exact-json.ts';
import { Refusal } from '../outcome.ts';
import { percentEncode } from '../request/styles.ts';
import type { HttpRequest } from '../transport.ts';

/** Stands for a credential in a response. No one writes it by chance, so a write that holds it can be refused. */
export const MASK = 'REDACTED_BY_TOOLWRIGHT';

export const MASK_NOTE = `The response held the call's credential, which reads ${MASK} here. That is not the real value: do not write it back.`;

/** Shorter text is everywhere in ordinary data, and is no secret. */
const SHORTEST_SECRET = 4;
/** Below this length a secret is masked only as a whole word. */
const DISTINCTIVE_LENGTH = 12;
/** A pattern for a secret below this length has little to backtrack over. */
const SHORT_PATTERN = 8;
/** A secret such as `postgres` or `1234`, which ordinary data may equal by chance. */
const ORDINARY = /^([A-Za-z][a-z]{0,14}|[A-Z]{1,15}|\d{1,10})$/;

const CREDENTIAL_WORDS = 'pass(?:word|wd|phrase|code)?|pwd|pin|secret|token|key|auth(?:orization)?|credential|bearer';
/** What comes between a name and its value in JSON, XML, a query or a sentence. */
const SEPARATOR = String.raw`(?:[\s"'\\:=>[]|%3[AD]|%2[02]|&quot;){1,40}`;
/** The last character of an escape, as in `%3D` or `\n`, is no part of the next word. */
const WORD_BEFORE = /(?<=[A-Za-z0-9])(?<!%(?:25)?[\dA-Fa-f]{2}|\\[nrt]|\\u[\dA-Fa-f]{4})/y;
const WORD_AFTER = /[A-Za-z0-9]/y;
/** As in `postgres_db` or `1234.56`. */
const JOINED_BEFORE = /(?<=[A-Za-z0-9][-_.])/y;
const JOINED_AFTER = /[-_.][A-Za-z0-9]/y;
const JSON_LITERAL = /[\w.+-]*/y;
const IN_JSON_LITERAL = /(?<=[\w.+-])/y;

/**
 * Where an ordinary word or number counts as the secret: `named` after a credential's name, as in `"password": "1234"`,
 * and `anywhere` for text that has no names to judge by. Any other secret is masked wherever it stands.
 */
export type Reach = 'named' | 'anywhere';

export interface Mask {
  text(text: string, reach: Reach): string;
  /** Takes valid JSON and keeps it valid. */
  json(text: string, reach: Reach): string;
}

type Counts = (text: string, at: number) => boolean;

function matchesAt(pattern: RegExp, text: string, at: number): boolean {
  pattern.lastIndex = at;
  return pattern.test(text);
}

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
function formsOf(secret: string): (string | RegExp)[] {
  const backtracks = secret.includes('\\') || secret.includes(secret.slice(0, SHORT_PATTERN), 1);
  return /[^A-Za-z0-9]/.test(secret) && (secret.length < SHORT_PATTERN || !backtracks)
    ? [new RegExp([...secret].map(spellings).join(''), 'g')]
    : [...new Set([JSON.stringify(secret).slice(1, -1), percentEncode(secret), secret])];
}

interface Secret {
  value: string;
  /** Letters and digits survive every escaping, so most texts are cleared by one search for these. */
  anchor: string;
  isOrdinary: boolean;
  forms?: (string | RegExp)[];
}

function secretOf(value: string): Secret {
  const anchor = value.split(/[^A-Za-z0-9]+/).reduce((best, run) => (run.length > best.length ? run : best));
  return { value, anchor, isOrdinary: ORDINARY.test(value) };
}

function isEcho({ value, isOrdinary }: Secret, text: string, start: number, end: number, counts: Counts): boolean {
  if (!isOrdinary && value.length >= DISTINCTIVE_LENGTH) return true;
  if (matchesAt(WORD_BEFORE, text, start) || matchesAt(WORD_AFTER, text, end)) return false;
  if (!isOrdinary) return true;
  return !matchesAt(JOINED_BEFORE, text, start) && !matchesAt(JOINED_AFTER, text, end) && counts(text, start);
}

function maskText(text: string, secret: Secret, counts: Counts): string {
  if (!text.includes(secret.anchor)) return text;
  secret.forms ??= formsOf(secret.value);
  return secret.forms.reduce<string>(
    (rest, form) =>
      rest.replaceAll(form, (found, at) => (isEcho(secret, rest, at, at + found.length, counts) ? MASK : found)),
    text,
  );
}

/** The number, `true`, `false` or `null` around `at`. */
function literalAt(json: string, at: number): [start: number, end: number] {
  let start = at;
  while (matchesAt(IN_JSON_LITERAL, json, start)) start--;
  matchesAt(JSON_LITERAL, json, at);
  return [start, Math.max(JSON_LITERAL.lastIndex, at + 1)];
}

/** Calls `visit` with the bounds of each string or literal that holds `anchor`, in one pass. */
function eachToken(json: string, anchor: string, visit: (start: number, end: number) => void): void {
  let at = json.indexOf(anchor);
  let quote = json.indexOf('"');
  while (at !== -1 && at < json.length) {
    const isString = quote !== -1 && quote <= at;
    const [start, end] = isString ? [quote, endOfString(json, quote)] : literalAt(json, at);
    if (isString) quote = json.indexOf('"', end);
    if (end <= at) continue;
    visit(start, end);
    at = json.indexOf(anchor, end);
  }
}

/** Only a token that holds the secret is rewritten, so every other keeps its spelling. */
function maskJson(json: string, secret: Secret, counts: Counts, isNamed: Counts): string {
  const pieces: string[] = [];
  let copied = 0;
  eachToken(json, secret.anchor, (start, end) => {
    const isString = json[start] === '"';
    const token = json.slice(start, end);
    const value: string = !isString ? token : token.includes('\\') ? JSON.parse(token) : token.slice(1, -1);
    let shown = value;
    if (isString) {
      shown = maskText(value, secret, (text, offset) => counts(text, offset) || (!offset && isNamed(json, start)));
    } else if (value === secret.value && (!secret.isOrdinary || isNamed(json, start))) shown = MASK;
    if (shown === value) return;
    pieces.push(json.slice(copied, start), JSON.stringify(shown));
    copied = end;
  });
  return pieces.length > 0 ? pieces.join('') + json.slice(copied) : json;
}

/** `names` are the headers, parameters and cookies that carried the secrets. */
export function createMask(values: readonly string[], names: readonly string[] = []): Mask {
  const longestFirst = values.filter((value) => value.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  const secrets = longestFirst.map(secretOf);
  let nameBefore: RegExp | undefined;
  const isNamed: Counts = (text, at) => {
    if (!nameBefore) {
      const words = [CREDENTIAL_WORDS, ...names.map((name) => name.replace(/[^A-Za-z0-9]/g, '.'))].join('|');
      // Also "the key is 1234" and `{ "name": "key", "value": "1234" }`.
      nameBefore = new RegExp(`(?<=(?:${words})s?(?: is|",\\s{0,40}"value)?${SEPARATOR})`, 'iy');
    }
    return matchesAt(nameBefore, text, at);
  };
  const counts = { named: isNamed, anywhere: () => true };
  return {
    text: (text, reach) => secrets.reduce((rest, secret) => maskText(rest, secret, counts[reach]), text),
    json: (text, reach) => secrets.reduce((rest, secret) => maskJson(rest, secret, counts[reach], isNamed), text),
  };
}

/** A script may have changed the case of what it read. */
const MASK_PATTERN = new RegExp(MASK, 'i');

function placeOfMask({ url, headers, body = '' }: HttpRequest): string | undefined {
  if (MASK_PATTERN.test(typeof body === 'string' ? body : new TextDecoder().decode(body))) return 'body';
  if (MASK_PATTERN.test(url)) return 'URL';
  const header = Object.entries(headers).find(([, value]) => MASK_PATTERN.test(value));
  return header && `${header[0]} header`;
}

/** What was read with a mask in it and is written back would replace the real value. */
export function refuseMaskedWrite(request: HttpRequest): void {
  const place = placeOfMask(request);
  if (!place) return;
  throw new Refusal(
    `The request's ${place} holds ${MASK}, which stands for a credential in an earlier response and would overwrite the real value. Leave that field out, or give it a new value.`,
  );
}
