import { essence, FORM, isJsonType } from '../../base/media-type.ts';
import { Refusal } from '../outcome.ts';
import { type Entry, entriesOf, refuseReserved, refuseReservedInJson } from '../request/reserved-names.ts';
import type { HttpRequest } from '../transport.ts';

function bodyEntries({ parts, body }: HttpRequest, type: string): Entry[] {
  if (type === FORM) return entriesOf(textOf(body));
  if (type === 'multipart/form-data' && body?.length && !parts?.some(({ name }) => name !== undefined)) {
    throw new Refusal('`body`: a multipart body that is given whole cannot be checked. Give its fields one by one.');
  }
  return (parts ?? []).flatMap(({ name, text }) => (name === undefined ? [] : [[name, text ?? null]]));
}

const textOf = (body: HttpRequest['body']) => (typeof body === 'string' ? body : new TextDecoder().decode(body));

/**
 * Sets the headers that say who is calling. An API may read the same name from another place first, as Gitea reads
 * `sudo` from the query or a form, so a request that gives it another value anywhere is refused.
 */
export function withClaims(request: HttpRequest, claims: Record<string, string> | undefined): HttpRequest {
  if (!claims) return request;
  const headers = { ...request.headers, ...claims };
  const reserved = Object.entries(claims).map(([name, value]) => ({ name, value }));
  const type = essence(headers['content-type'] ?? '');
  const entries = [
    ...Object.entries(headers),
    ...entriesOf(/\?(.*)/s.exec(request.url)?.[1] ?? ''),
    ...entriesOf(headers.cookie ?? ''),
    ...bodyEntries(request, type),
  ];
  refuseReserved(entries, reserved, 'This request');
  if (isJsonType(type)) refuseReservedInJson(textOf(request.body), reserved, '`body`');
  return { ...request, headers };
}
