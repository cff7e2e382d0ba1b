import { filterValues } from '../base/json.ts';
import { parseWebUrl, withoutQuery } from '../base/url.ts';
import {
  type HttpRequest,
  type HttpResponse,
  isTransportError,
  type Transport,
  type TransportContext,
  TransportError,
} from './transport.ts';

export interface RedirectContext extends TransportContext {
  /** Sends each request with credentials, until a redirect leaves the first origin. */
  sendAuthorized?: Transport;
  /** Whether a piece of a URL holds a credential, as when a server repeats the query in its Location. */
  holdsSecret?: (text: string) => boolean;
}

export interface FinalResponse extends HttpResponse {
  /** The last request's. */
  url: string;
  method: string;
  leftOrigin: boolean;
}

const MAX_REDIRECTS = 10;
const REDIRECTS = new Set([301, 302, 303, 307, 308]);
/** Any other header may be a credential, and stays with its origin. */
export const HARMLESS_HEADERS =
  /^(accept|accept-language|content-type|user-agent|range|if-none-match|if-modified-since)$/;

function isRetrieval(method: string): boolean {
  return method === 'GET' || method === 'HEAD';
}

function targetOf(response: HttpResponse, { url: from, method, isWrite }: HttpRequest): URL | undefined {
  const { location } = response.headers;
  // Where a GET writes, the GET that follows a 301 or 302 could be the same write again.
  if (isWrite && isRetrieval(method) && response.status < 303) return undefined;
  return REDIRECTS.has(response.status) && location !== undefined ? parseWebUrl(location, from) : undefined;
}

/**
 * The Fetch standard's rules (section 4.4), except that a 301 or 302 turns every write into a GET. Fetch would repeat a
 * PUT, PATCH or DELETE at the new address, although many servers answer 302 when they have done the work.
 */
function redirected(request: HttpRequest, status: number, url: string, leftOrigin: boolean): HttpRequest {
  const becomesGet =
    status === 303
      ? request.isWrite || request.method !== 'HEAD'
      : status < 303 && (request.isWrite || request.method === 'POST');
  const headers = filterValues(
    request.headers,
    (_, name) => (!leftOrigin || HARMLESS_HEADERS.test(name)) && !(becomesGet && name.startsWith('content-')),
  );
  return { ...(becomesGet ? { method: 'GET' } : request), url, headers };
}

/** Sends a request and follows its redirects, one exchange at a time, so that a guard sees each. */
export async function sendFollowing(
  first: HttpRequest,
  transport: Transport,
  { sendAuthorized = transport, holdsSecret, ...context }: RedirectContext = {},
): Promise<FinalResponse> {
  let request = first;
  let leftOrigin = false;
  /** Where a GET that writes has been sent. Fetching its result from there would write again. */
  const written = new Set<string>();
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    let response: HttpResponse;
    try {
      response = await (leftOrigin ? transport(request, { ...context, leftOrigin }) : sendAuthorized(request, context));
    } catch (error) {
      if (hops === 0 || !isTransportError(error)) throw error;
      const { message, retryable } = error;
      throw new TransportError(`The request was redirected. ${message}`, { sent: true, retryable });
    }
    const target = targetOf(response, request);
    leftOrigin ||= target !== undefined && target.origin !== new URL(first.url).origin;
    if (request.isWrite && isRetrieval(request.method)) written.add(withoutQuery(new URL(request.url).href));
    const address = target ? target.origin + target.pathname : '';
    const movesWrite = request.isWrite && response.status > 303;
    if (!target || (written.has(address) && !movesWrite) || (leftOrigin && holdsSecret?.(address))) {
      const { status, headers, body, incomplete } = response;
      return { status, headers, body, incomplete, url: request.url, method: request.method, leftOrigin };
    }
    const pairs = target.search.slice(1).split('&');
    const query = (leftOrigin ? pairs.filter((pair) => !holdsSecret?.(pair)) : pairs).join('&');
    request = redirected(request, response.status, address + (query && `?${query}`), leftOrigin);
  }
  throw new TransportError(`The server redirected more than ${MAX_REDIRECTS} times.`, { sent: true, retryable: false });
}
