import type { RequestId } from '@modelcontextprotocol/server';
import { objectOf, parseJson } from '../base/json.ts';

// Before 2026-07-28 a client cancels with a notification, in an HTTP request of its own that names only the call's id.
// Every client counts its ids from 0, so `initialize` is answered with a random session id, which the client must
// repeat in each request. It only tells clients apart: nothing is stored under it, and it never expires.

export const SESSION_HEADER = 'mcp-session-id';

/** Shorter ones were not made here, and two callers might have chosen the same. */
const SESSION_ID = /^[\da-f-]{36}(?=\.|$)/;
const MAX_EARLY = 1000;
/** A client that resumes its session counts from 0 again, so a notification that came too late must not linger. */
const EARLY_MS = 10_000;
const MAX_KEY_LENGTH = 300;

/** The random part of the id. The rest is the client's traits. */
export function sessionOf(headers: Headers): string | undefined {
  const session = headers.get(SESSION_HEADER);
  return session ? SESSION_ID.exec(session)?.[0] : undefined;
}

export function isRequestId(id: unknown): id is RequestId {
  return typeof id === 'string' || Number.isSafeInteger(id);
}

/** The id that a message cancels, if it is `notifications/cancelled`. */
export function cancelledBy(message: unknown): RequestId | undefined {
  const { method, params } = objectOf(message);
  const id = method === 'notifications/cancelled' ? objectOf(params).requestId : undefined;
  return isRequestId(id) ? id : undefined;
}

export type Cancellations = ReturnType<typeof createCancellations>;

/** The requests in flight that a later notification can stop. */
export function createCancellations() {
  const running = new Map<string, () => void>();
  /** A notification can overtake its request, which has another connection and may be large. Each has its expiry. */
  const early = new Map<string, number>();
  const keyOf = (session: string, id: RequestId) => `${session} ${typeof id} ${id}`;

  return {
    /** Calls `stop` when the request is cancelled, at once if it has been. Returns a callback that ends the watch. */
    watch(session: string, id: RequestId, stop: () => void): () => void {
      const key = keyOf(session, id);
      if (Date.now() < (early.get(key) ?? 0)) stop();
      else running.set(key, stop);
      return () => void running.delete(key);
    },
    /** Whether the request was in flight. */
    cancel(session: string, id: RequestId): boolean {
      const key = keyOf(session, id);
      const stop = running.get(key);
      if (stop) stop();
      else if (key.length <= MAX_KEY_LENGTH) early.set(key, Date.now() + EARLY_MS);
      if (early.size > MAX_EARLY) early.delete(early.keys().next().value as string);
      return stop !== undefined;
    },
  };
}

/** A cancelled request gets no JSON-RPC response, but its HTTP request has to end. */
export function noAnswer(): Response {
  return new Response(null, { status: 202 });
}

// A request has one member that can be large, `params`. Its id therefore stands among the scalars before that or
// after it, and can be read from the two ends of a message that is too large, or too broken, to parse.

/** How much of each end is read. */
export const EDGE_BYTES = 512;

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const MEMBER = String.raw`\s*${STRING}\s*:\s*(?:${STRING}|[\w.+-]+)\s*`;
const HEAD = new RegExp(String.raw`^\s*\{(${MEMBER}(?:,${MEMBER})*)[,}]`);
const TAIL = new RegExp(String.raw`,(${MEMBER}(?:,${MEMBER})*)\}\s*$`);
const UTF8 = new TextDecoder();

function membersOf(edge: Uint8Array, pattern: RegExp): { id?: unknown; jsonrpc?: unknown } {
  return parseJson(`{${pattern.exec(UTF8.decode(edge))?.[1] ?? ''}}`) ?? {};
}

/** The id of a request from its first and last bytes. One that is `broken` may end inside its arguments. */
export function requestIdOf(head: Uint8Array, tail: Uint8Array, broken = false): RequestId | undefined {
  const first = membersOf(head.subarray(0, EDGE_BYTES), HEAD);
  if (isRequestId(first.id)) return first.id;
  const last = membersOf(tail.subarray(-EDGE_BYTES), TAIL);
  // An argument named `id` must not pass for the id of another call in flight.
  return isRequestId(last.id) && (!broken || last.jsonrpc === '2.0') ? last.id : undefined;
}
