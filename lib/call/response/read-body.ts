import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { mayHoldExact, nestsTooDeep, parseQuoting } from '../../base/exact-json.ts';
import { parseJson } from '../../base/json.ts';
import { essence, isJsonType, isTextType, isXmlType } from '../../base/media-type.ts';
import type { Mask } from '../auth/mask.ts';
import type { ResponseBody } from '../outcome.ts';
import type { HttpResponse } from '../transport.ts';

/** Frameworks append a charset to these too. */
const NEVER_TEXT = /^(image|audio|video|font)\/|^application\/(pdf|zip|octet-stream)$/;
const UTF8 = new TextDecoder();

function lenientText(bytes: Uint8Array, charset: string | undefined): string {
  if (charset === undefined || /^utf-?8$/i.test(charset)) return UTF8.decode(bytes);
  try {
    // Without `stream`, Node 20 reads windows-1252 as ISO 8859-1 and loses the euro sign and curly quotes.
    return new TextDecoder(charset).decode(bytes, { stream: true });
  } catch {
    return UTF8.decode(bytes);
  }
}

function validText(bytes: Uint8Array, charset: string | undefined, isWhole: boolean): string | undefined {
  try {
    return new TextDecoder(charset, { fatal: true }).decode(bytes, { stream: !isWhole });
  } catch {
    return undefined;
  }
}

/** A byte-order mark, then the header, then XML's own declaration: the order of RFC 7303 section 3.2. */
function charsetOf({ body, headers }: HttpResponse, type: string): string | undefined {
  const labelled = /;\s*charset="?([\w.:-]+)/i.exec(headers['content-type'] ?? '')?.[1];
  if (!isTextType(type)) return labelled;
  const prolog = isXmlType(type) ? UTF8.decode(body.subarray(0, 100)) : '';
  return getBOMEncoding(body) ?? labelled ?? /^<\?xml [^>]*encoding=["'](?!utf)([\w.:-]+)/i.exec(prolog)?.[1];
}

function bodyText(response: HttpResponse, type: string): string | undefined {
  const { body, incomplete } = response;
  const charset = charsetOf(response, type);
  if (isTextType(type)) return lenientText(body, charset);
  return type === '' || (charset && !NEVER_TEXT.test(type)) ? validText(body, charset, !incomplete) : undefined;
}

/** Many APIs label their JSON as plain text or HTML, so an object or array counts under any text type. */
function parsed(text: string, type: string): ResponseBody {
  if (!isJsonType(type) && !/^\s*[[{]/.test(text)) return { kind: 'text', text };
  const isPlain = !mayHoldExact(text);
  const value = parseJson(text, isPlain ? JSON.parse : parseQuoting);
  return value === undefined || nestsTooDeep(value) ? { kind: 'text', text } : { kind: 'json', text, value, isPlain };
}

/** Some gateways send `*`, or repeat a range from the request's Accept. That says no more than a missing header. */
function typeOf({ headers }: HttpResponse): string {
  const type = essence(headers['content-type'] ?? '');
  return type.includes('/') && !type.includes('*') ? type : '';
}

const SNIFFED_CHARS = 1024;

/** Servers guess `text/plain` for files that they do not know. Real text loses a few letters in decoding, at most. */
function isGarbled(text: string): boolean {
  const start = text.slice(0, SNIFFED_CHARS);
  return start.includes('\uFFFD') && start.split('\uFFFD').length - 1 > Math.max(start.length / 4, 8);
}

/** Whether writing the text as UTF-8 would give other bytes than those that came. */
function isRecoded(response: HttpResponse, type: string, text: string): boolean {
  if (getBOMEncoding(response.body) || text.includes('\uFFFD')) return true;
  return !/^utf-?8$/i.test(charsetOf(response, type) ?? 'utf-8');
}

/** The Content-Type decides how a body is read. */
export function readBody(response: HttpResponse, mask: Mask): { body: ResponseBody; isMasked?: boolean } {
  if (response.body.length === 0) return { body: { kind: 'empty' } };
  const type = typeOf(response);
  const text = bodyText(response, type);
  const binary = { kind: 'binary', bytes: response.body, mediaType: type || 'application/octet-stream' } as const;
  if (text === undefined) return { body: binary };
  const body = parsed(text, type);
  // An error is where an API quotes a bad credential, in any words, and it is no data to write back.
  const hasNames = response.status < 400 && (body.kind === 'json' || isXmlType(type) || type.includes('json'));
  const shown = (body.kind === 'json' ? mask.json : mask.text)(text, hasNames ? 'named' : 'anywhere');
  if (shown !== text) return { body: parsed(shown, type), isMasked: true };
  if (body.kind !== 'text' || response.status >= 400 || !isRecoded(response, type, text)) return { body };
  return { body: isGarbled(text) && !response.incomplete ? binary : { ...body, original: response.body } };
}
