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

/** The Content-Type decides how a body is read. */
export function readBody(response: HttpResponse, mask: Mask): { body: ResponseBody; isMasked?: boolean } {
  if (response.body.length === 0) return { body: { kind: 'empty' } };
  const type = essence(response.headers['content-type'] ?? '');
  const text = bodyText(response, type);
  if (text === undefined)
    return { body: { kind: 'binary', bytes: response.body, mediaType: type || 'application/octet-stream' } };
  const body = parsed(text, type);
  // An error is where an API quotes a bad credential, in any words, and it is no data to write back.
  const hasNames = response.status < 400 && (body.kind === 'json' || isXmlType(type) || type.includes('json'));
  const shown = (body.kind === 'json' ? mask.json : mask.text)(text, hasNames ? 'named' : 'anywhere');
  return shown === text ? { body } : { body: parsed(shown, type), isMasked: true };
}
