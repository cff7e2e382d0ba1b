import type { RequestId } from '@modelcontextprotocol/server';
import { parseJson } from '../base/json.ts';

// A request has one member that can be large, `params`. Its id therefore stands among the scalars before that or
// after it, and can be read from the two ends of a message that is too large, or too broken, to parse.

/** How much of each end is read. */
export const EDGE_BYTES = 512;

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const MEMBER = String.raw`\s*${STRING}\s*:\s*(?:${STRING}|[\w.+-]+)\s*`;
const HEAD = new RegExp(String.raw`^\s*\{(${MEMBER}(?:,${MEMBER})*)[,}]`);
const TAIL = new RegExp(String.raw`,(${MEMBER}(?:,${MEMBER})*)\}\s*$`);
const UTF8 = new TextDecoder();

export function isRequestId(id: unknown): id is RequestId {
  return typeof id === 'string' || Number.isSafeInteger(id);
}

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
