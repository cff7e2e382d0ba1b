import { readRequestBody } from '@modelcontextprotocol/server';

/** An upload of the largest stated size as base64, with room for the other arguments. */
export const MAX_MESSAGE_BYTES = 48 * 1024 * 1024;

/** A request's text, or undefined once it passes the limit. */
export async function readText(request: Request, maxBytes: number): Promise<string | undefined> {
  // HTTP servers hold a body to its declared length, and reading it whole costs far less than a stream.
  const declared = request.headers.get('content-length');
  if (declared !== null) return Number(declared) > maxBytes ? undefined : request.text();
  const body = await readRequestBody(request, maxBytes);
  return body.tooLarge ? undefined : body.text;
}

/** Undefined for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
