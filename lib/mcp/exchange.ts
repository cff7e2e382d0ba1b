import { withoutQuery } from '../base/url.ts';
import type { Outcome } from '../call/outcome.ts';
import type { HttpRequest } from '../call/transport.ts';
import type { WriteStatus } from '../call/write-status.ts';
import type { Tool } from '../mapping/catalog.ts';

/** A call whose `_meta` sets this key to true gets its `Exchange[]` under the same key of the result's `_meta`. */
export const EXCHANGES_KEY = 'toolwright/exchanges';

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
  };
  write?: WriteStatus;
  status?: number;
  headers?: Record<string, string>;
}

function wholeRequest({ body, ...head }: HttpRequest): Exchange['request'] {
  const request: Exchange['request'] = head;
  if (typeof body === 'string') request.body = body.slice(0, MAX_BODY_CHARS);
  if (body !== undefined && body !== request.body) request.bodyLength = body.length;
  return request;
}

/** A request as HTTP text, with the whole URL. */
export function requestText({ method, url, headers, body, bodyLength }: Exchange['request']): string {
  const fields = Object.entries(headers).map(([name, value]) => `${name}: ${value}`);
  const rest = bodyLength === undefined ? '' : body ? `… (${bodyLength} characters in all)` : `(${bodyLength} bytes)`;
  const content = `${body ?? ''}${rest}`;
  return [`${method} ${url}`, ...fields, ...(content ? ['', content] : [])].join('\n');
}

/** Empty when nothing was sent. */
export function exchangesOf({ name: tool }: Tool, outcome: Outcome, seesRequests = false): Exchange[] {
  if (outcome.kind === 'refused') return [];
  const { method, url } = outcome.request;
  // The query, headers and body hold what the operator set, which is not for every caller to read.
  const request = seesRequests ? wholeRequest(outcome.request) : { method, url: withoutQuery(url), headers: {} };
  const exchange = { tool, request, write: outcome.write };
  return [outcome.kind === 'failed' ? exchange : { ...exchange, status: outcome.status, headers: outcome.headers }];
}
