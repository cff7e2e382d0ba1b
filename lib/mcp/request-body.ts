import { isLongDecimal, mayHoldExact, parseExact } from '../base/exact-json.ts';
import { isObject, objectOf, parseJson } from '../base/json.ts';
import { ALWAYS_GRANTED_BYTES, type BudgetLease } from '../call/transfer-budget.ts';

/** An upload of the largest stated size as base64, with room for the other arguments. */
export const MAX_MESSAGE_BYTES = 48 * 1024 * 1024;
/** For the large requests that are being read or answered. Responses have a budget of their own. */
export const REQUEST_BUDGET_BYTES = 16 * 1024 * 1024;

/** A request's text, or undefined once it passes the limit. With a lease, a large one is read as room allows. */
export async function readText(request: Request, maxBytes: number, lease?: BudgetLease): Promise<string | undefined> {
  const declared = Number(request.headers.get('content-length') ?? Number.NaN);
  if (declared > maxBytes) return undefined;
  // HTTP servers hold a body to its declared length, and reading it whole costs far less than a stream.
  if (declared <= (lease ? ALWAYS_GRANTED_BYTES : maxBytes)) return request.text();
  const reader = request.body?.getReader();
  const decoder = new TextDecoder();
  let [text, size] = ['', 0];
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    size += chunk.value.length;
    if (size > maxBytes) return undefined;
    text += decoder.decode(chunk.value, { stream: true });
    await lease?.add(chunk.value.length);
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
