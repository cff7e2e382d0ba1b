import { latin1toString } from '@exodus/bytes/single-byte.js';
import { endOfString } from '../../base/exact-json.ts';
import { nameWords } from '../../base/text.ts';
import { looksLikeCredential } from '../../settings/credential-names.ts';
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
/** A secret such as `postgres` or `1234`, which ordinary data may equal by chance. No word has five consonants in a row. */
const ORDINARY = /^(?!.*[^aeiouyAEIOUY\d]{5})([A-Za-z][a-z]{0,7}|[A-Z]{1,8}|\d{1,6})$/;
/** One such as `dev-key` or `admin123`, which may be part of an ordinary name. */
const WORDS = /^([A-Za-z][a-z]*|[A-Z]+)([-_.][A-Za-z]+)*[-_.]?\d{0,4}$/;

/** What comes between a name and its value in JSON, XML, a query or a sentence. */
const SEPARATOR = String.raw`(?:[\s"'\\:=>[]|%3[AD]|%2[02]|&quot;){1,40}`;
const EARLIER_ITEMS = String.raw`"\s{0,40}:\s{0,40}\[(?:\s{0,40}(?:"[^"]{0,200}"|[\d.]{1,40}),){1,20}\s{0,40}"?`;
/** The words that name a value, also in `{ "name": "key", "value": "1234" }` and for a later item of a list. */
const NAME_BEFORE = new RegExp(
  String.raw`(?<=([\w% -]{1,60})(?:${EARLIER_ITEMS}|(?:",\s{0,40}"value)?${SEPARATOR}))`,
  'iy',
);
/** How far back a credential's name may stand, as in "Invalid API key provided: 1234". */
const NAMING_WORDS = 3;
/** As in `token_count` or `auth_user`, which hold something other than the credential. */
const ABOUT_CREDENTIAL = /^(id|name|user|username|owner|type|count|length|size)$/;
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
export type MaskPolicy = 'named' | 'anywhere';

export interface Mask {
  text(text: string, policy: MaskPolicy): string;
  /** Takes valid JSON and keeps it valid. */
  json(text: string, policy: MaskPolicy): string;
}

type IsSecretAt = (text: string, at: number) => boolean;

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
  /** Whether it cannot be part of a longer word by chance, as `postgres:postgres` is of `postgres:postgres16`. */
  isDistinctive: boolean;
  forms?: (string | RegExp)[];
}

function secretOf(value: string): Secret {
  const anchor = value.split(/[^A-Za-z0-9]+/).reduce((best, run) => (run.length > best.length ? run : best));
  const isDistinctive = value.length >= DISTINCTIVE_LENGTH && !value.split(':', 3).every((part) => ORDINARY.test(part));
  return { value, anchor, isOrdinary: ORDINARY.test(value), isDistinctive };
}

function isEcho(secret: Secret, text: string, start: number, end: number, isSecretAt: IsSecretAt): boolean {
  if (secret.isDistinctive) return true;
  if (matchesAt(WORD_BEFORE, text, start) || matchesAt(WORD_AFTER, text, end)) return false;
  const isJoined = matchesAt(JOINED_BEFORE, text, start) || matchesAt(JOINED_AFTER, text, end);
  return secret.isOrdinary ? !isJoined && isSecretAt(text, start) : !(isJoined && WORDS.test(secret.value));
}

function maskText(text: string, secret: Secret, isSecretAt: IsSecretAt): string {
  if (!text.includes(secret.anchor)) return text;
  secret.forms ??= formsOf(secret.value);
  return secret.forms.reduce<string>(
    (rest, form) =>
      rest.replaceAll(form, (found, at) => (isEcho(secret, rest, at, at + found.length, isSecretAt) ? MASK : found)),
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
function maskJson(json: string, secret: Secret, isSecretAt: IsSecretAt, isNamed: IsSecretAt): string {
  const pieces: string[] = [];
  let copied = 0;
  eachToken(json, secret.anchor, (start, end) => {
    const isString = json[start] === '"';
    const token = json.slice(start, end);
    const value: string = !isString ? token : token.includes('\\') ? JSON.parse(token) : token.slice(1, -1);
    let shown = value;
    if (isString) {
      shown = maskText(value, secret, (text, offset) => isSecretAt(text, offset) || (!offset && isNamed(json, start)));
    } else if (value === secret.value && (!secret.isOrdinary || isNamed(json, start))) shown = MASK;
    if (shown === value) return;
    pieces.push(json.slice(copied, start), JSON.stringify(shown));
    copied = end;
  });
  return pieces.length > 0 ? pieces.join('') + json.slice(copied) : json;
}

function wordsOf(name: string): string[] {
  return nameWords(name.replace(/%[\dA-F]{2}/gi, ' '));
}

function namesCredential(name: string, carriers: readonly string[]): boolean {
  const words = wordsOf(name);
  if (carriers.some((carrier) => ` ${words.join(' ')}`.endsWith(` ${wordsOf(carrier).join(' ')}`))) return true;
  if (ABOUT_CREDENTIAL.test(words.at(-1) ?? '')) return false;
  return words.some((word, index) => {
    if (index < words.length - NAMING_WORDS) return false;
    // The word before it tells an `api_key` from a `sort_key`.
    if (/^keys?$/.test(word)) return looksLikeCredential(`${words[index - 1] ?? ''} key`, { onWire: true });
    return word === 'pin' || looksLikeCredential(word) || looksLikeCredential(word.replace(/s$/, ''));
  });
}

/** `names` are the headers, parameters and cookies that carried the secrets. */
export function createMask(values: readonly string[], names: readonly string[] = []): Mask {
  const longestFirst = values.filter((value) => value.length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  const secrets = longestFirst.map(secretOf);
  const isNamed: IsSecretAt = (text, at) => {
    NAME_BEFORE.lastIndex = at;
    const name = NAME_BEFORE.exec(text)?.[1];
    return name !== undefined && namesCredential(name, names);
  };
  const policies = { named: isNamed, anywhere: () => true };
  return {
    text: (text, policy) => secrets.reduce((rest, secret) => maskText(rest, secret, policies[policy]), text),
    json: (text, policy) => secrets.reduce((rest, secret) => maskJson(rest, secret, policies[policy], isNamed), text),
  };
}

/** A script may have changed the case of what it read. */
const MASK_PATTERN = new RegExp(MASK, 'i');

function placeOfMask({ url, headers, body = '' }: HttpRequest): string | undefined {
  // The mask is ASCII, and reading a file's bytes as Latin-1 is twenty times as fast as reading them as UTF-8.
  if (MASK_PATTERN.test(typeof body === 'string' ? body : latin1toString(body))) return 'body';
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
