import { withoutQuery } from '../base/url.ts';
import type { Outcome } from '../call/outcome.ts';
import type { BodyPart, HttpRequest } from '../call/transport.ts';
import type { WriteStatus } from '../call/write-status.ts';
import type { Tool } from '../mapping/catalog.ts';

/** A call whose `_meta` sets this key to true gets its `Exchange[]` under the same key of the result's `_meta`. */
export const EXCHANGES_KEY = 'toolwright/exchanges';

/** A call's first request can be repeated from what is shown. A script may make many more, and those are cut sooner. */
const MAX_FIRST_BODY_CHARS = 1_000_000;
const MAX_BODY_CHARS = 16_000;

/** What one operation sent, with credentials masked, and the head of the answer if one came. */
export interface Exchange {
  tool: string;
  request: {
    method: string;
    url: string;
    headers: Record<string, string>;
    /** The start of a text body. */
    body?: string;
    /** The whole body's length, given when `body` is cut or the body is bytes. */
    bodyLength?: number;
    /** What an upload is made of. */
    parts?: BodyPart[];
  };
  write?: WriteStatus;
  status?: number;
  headers?: Record<string, string>;
}

function wholeRequest({ body, parts, ...head }: HttpRequest, maxChars: number): Exchange['request'] {
  const request: Exchange['request'] = head;
  if (typeof body === 'string') request.body = body.slice(0, maxChars);
  if (body !== undefined && body !== request.body) request.bodyLength = body.length;
  if (!parts) return request;
  const size = (some: BodyPart[]) => JSON.stringify(some).length;
  const withoutFileText = parts.map((part) => (part.filename === undefined ? part : { ...part, text: undefined }));
  const fitting = [parts, withoutFileText].find((some) => size(some) <= maxChars);
  return fitting ? { ...request, parts: fitting } : request;
}

/** A multipart body's pieces in order: its framing as text, and each part in the place of its content. */
export function bodyPieces({ headers, parts = [] }: Exchange['request']): (string | BodyPart)[] {
  if (parts[0] && !parts[0].headers) return parts;
  const boundary = `--${headers['content-type']?.split('boundary=').at(-1)}`;
  const framed = parts.flatMap((part) => [`${boundary}\r\n${part.headers?.join('\r\n')}\r\n\r\n`, part, '\r\n']);
  return [...framed, `${boundary}--\r\n`];
}

function pieceText(piece: string | BodyPart): string {
  if (typeof piece === 'string') return piece.replaceAll('\r\n', '\n');
  return piece.text ?? `(${piece.bytes} bytes${piece.filename ? ` of ${piece.filename}` : ''})`;
}

function bodyText(request: Exchange['request']): string {
  const { body, bodyLength, parts } = request;
  if (bodyLength === undefined) return body ?? '';
  if (parts) return bodyPieces(request).map(pieceText).join('');
  return body ? `${body}… (${bodyLength} characters in all)` : `(${bodyLength} bytes)`;
}

/** A request as HTTP text, with the whole URL. */
export function requestText(request: Exchange['request']): string {
  const fields = Object.entries(request.headers).map(([name, value]) => `${name}: ${value}`);
  const content = bodyText(request);
  return [`${request.method} ${request.url}`, ...fields, ...(content ? ['', content] : [])].join('\n');
}

/** Empty when nothing was sent. */
export function exchangesOf({ name: tool }: Tool, outcome: Outcome, seesRequests = false, isFirst = false): Exchange[] {
  if (outcome.kind === 'refused') return [];
  const { method, url } = outcome.request;
  // The query, headers and body hold what the operator set, which is not for every caller to read.
  const request = seesRequests
    ? wholeRequest(outcome.request, isFirst ? MAX_FIRST_BODY_CHARS : MAX_BODY_CHARS)
    : { method, url: withoutQuery(url), headers: {} };
  const exchange = { tool, request, write: outcome.write };
  return [outcome.kind === 'failed' ? exchange : { ...exchange, status: outcome.status, headers: outcome.headers }];
}
