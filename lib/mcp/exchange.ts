import type { Outcome } from '../call/outcome.ts';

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
  status?: number;
  headers?: Record<string, string>;
}

/** Undefined when nothing was sent. */
export function exchangeOf(tool: string, outcome: Outcome): Exchange | undefined {
  if (outcome.kind === 'refused') return undefined;
  const { body, ...head } = outcome.request;
  const request: Exchange['request'] = head;
  if (typeof body === 'string') request.body = body.slice(0, MAX_BODY_CHARS);
  if (body !== undefined && body !== request.body) request.bodyLength = body.length;
  if (outcome.kind === 'failed') return { tool, request };
  return { tool, request, status: outcome.status, headers: outcome.headers };
}
