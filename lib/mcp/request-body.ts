import { isLongDecimal, mayHoldExact, parseExact } from '../base/exact-json.ts';
import { isObject, objectOf, parseJson } from '../base/json.ts';
import { type BudgetLease, ORDINARY_BYTES } from '../call/transfer-budget.ts';

/** An upload of the largest stated size as base64, with room for the other arguments. */
export const MAX_MESSAGE_BYTES = 48 * 1024 * 1024;
/** For the requests that are being read or answered. Past it, a large one is refused: waiting would hold up others. */
export const REQUEST_BUDGET_BYTES = 2 * MAX_MESSAGE_BYTES;
export const BUSY = 'The server is busy with other large requests, so this one was not run. Send it again soon.';
/** What the SDK's transports use for refusals that JSON-RPC has no code for. */
export const SERVER_ERROR = -32000;

/** A request's text, or the status that refuses it: 413 past the limit, and 503 when the lease has no room. */
export async function readText(request: Request, maxBytes: number, lease?: BudgetLease): Promise<string | 413 | 503> {
  const declared = Number(request.headers.get('content-length') ?? Number.NaN);
  if (declared > maxBytes) return 413;
  // HTTP servers hold a body to its declared length, and reading it whole costs far less than a stream.
  if (declared <= (lease ? ORDINARY_BYTES : maxBytes)) return request.text();
  // Firefox, where the page's own client sends these requests, has no `Request.body`.
  if (!request.body) return request.text();
  const reader = request.body.getReader();
  const decoder = new TextDecoder();
  let [text, size] = ['', 0];
  for (let chunk = await reader.read(); chunk.value; chunk = await reader.read()) {
    size += chunk.value.length;
    if (size > maxBytes) return 413;
    if (lease && !lease.tryAdd(chunk.value.length)) return 503;
    text += decoder.decode(chunk.value, { stream: true });
  }
  return text + decoder.decode();
}

/**
 * A JSON-RPC message or batch, in which a call's arguments keep every digit of a long decimal. A large integer stays a
 * double, and is refused later: it cannot be told from one that the client has rounded. Undefined if it is not JSON.
 */
export function parseMessage(text: string): unknown {
  const parsed = parseJson(text);
  if (parsed === undefined || !mayHoldExact(text)) return parsed;
  const exact = [parseExact(text, isLongDecimal)].flat();
  for (const [index, message] of [parsed].flat().entries()) {
    const { params } = objectOf(message);
    const args = objectOf(objectOf(exact[index]).params).arguments;
    if (isObject(params) && isObject(args)) Object.assign(params, { arguments: args });
  }
  return parsed;
}
