import { essence } from '../base/media-type.ts';
import { parseWebUrl, percentDecoded, withoutQuery } from '../base/url.ts';
import { type FinalResponse, sendFollowing } from '../call/redirects.ts';
import type { Transport } from '../call/transport.ts';
import { DocumentError, type LoadedDocument, type LoadOptions } from '../document/document.ts';
import { checkSize, MAX_DOCUMENT_BYTES } from '../document/limits.ts';
import { loadFile } from '../document/load-file.ts';
import { downloadRemedy } from '../document/remedies.ts';

const TIMEOUT_MS = 120_000;
const ACCEPT = 'application/json, application/yaml, */*;q=0.5';

export interface FetchOptions
  extends Pick<LoadOptions, 'overlays' | 'reportsOverlayErrors' | 'onMainFile' | 'onJoined'> {
  /** Sent to the URL's own origin only. */
  headers?: Record<string, string>;
  /** Of an earlier download: the answer is undefined if the document is still the same. */
  etag?: string;
  signal?: AbortSignal;
  /** What to say of a 401 or 403 from the URL's own origin. */
  deniedAdvice?: string;
}

export interface FetchedDocument extends LoadedDocument {
  /** Of the main file. */
  text: string;
  etag?: string;
}

/** Downloads a document, and the files that it refers to on the origin that served it. */
export function fetchDocument(
  url: string | URL,
  transport: Transport,
  options?: FetchOptions & { etag?: undefined },
): Promise<FetchedDocument>;
export function fetchDocument(
  url: string | URL,
  transport: Transport,
  options: FetchOptions,
): Promise<FetchedDocument | undefined>;
export async function fetchDocument(
  url: string | URL,
  transport: Transport,
  options: FetchOptions = {},
): Promise<FetchedDocument | undefined> {
  const asked = parseWebUrl(url);
  if (!asked) throw new DocumentError('unreadable', 'A document URL must be a whole http or https URL.');
  const { etag, overlays, reportsOverlayErrors, onMainFile, onJoined } = options;
  const headers = { ...basicAuthorization(asked), ...options.headers };
  const signal = options.signal ?? AbortSignal.timeout(TIMEOUT_MS);
  const send: Transport = (request, context) => {
    const own = new URL(request.url).origin === asked.origin ? headers : undefined;
    return transport({ ...request, headers: { ...request.headers, ...own } }, { ...context, signal });
  };

  const response = await download(asked, send, etag ? { 'if-none-match': etag } : {});
  if (etag && response.status === 304) return undefined;
  // RFC 3986, section 5.1.3: the base of relative URLs is where the redirects ended.
  const location = new URL(response.url);
  const advice =
    location.origin === asked.origin
      ? options.deniedAdvice
      : `${asked.origin} redirected there, and no header follows to another origin. If the document is there, give that URL.`;
  let hasParts = false;
  const sendWithinOrigin: Transport = (request, context) => {
    if (new URL(request.url).origin === location.origin) return send(request, context);
    throw new Error(`It redirects away from ${location.origin}.`);
  };
  const loadReference = async (part: URL) => {
    if (part.origin !== location.origin) throw new Error(`Only files on ${location.origin} are fetched.`);
    hasParts = true;
    return bodyOf(await download(part, sendWithinOrigin, {}), advice);
  };
  const bytes = bodyOf(response, advice);
  const loading = { location, loadReference, overlays, reportsOverlayErrors, onMainFile, onJoined };
  const loaded = await loadFile(bytes, loading).catch((error) => {
    throw error.code === 'not-openapi' && ledToWebPage(asked, response)
      ? webPageError(response, options.deniedAdvice)
      : error;
  });
  signal.throwIfAborted();
  // The main file's tag says nothing about its parts.
  return { ...loaded, etag: hasParts ? undefined : response.headers.etag };
}

function download(url: URL, transport: Transport, headers: Record<string, string>): Promise<FinalResponse> {
  const request = {
    method: 'GET',
    url: url.origin + url.pathname + url.search,
    headers: { accept: ACCEPT, ...headers },
  };
  return sendFollowing(request, transport, { maxBytes: MAX_DOCUMENT_BYTES });
}

function bodyOf({ url, status, body, incomplete }: FinalResponse, deniedAdvice?: string): Uint8Array {
  const name = withoutQuery(url);
  if (status < 200 || status > 299) {
    throw new DocumentError(
      'unreadable',
      `${name} answered with HTTP ${status}. ${downloadRemedy(status, deniedAdvice)}`,
    );
  }
  if (incomplete === 'size') checkSize(Number.POSITIVE_INFINITY);
  if (incomplete) throw new DocumentError('unreadable', `${name} took too long to download.`);
  return body;
}

/** Many servers answer a stranger with a redirect to their sign-in form, in place of a 401. */
function ledToWebPage(asked: URL, { url, headers }: FinalResponse): boolean {
  const isElsewhere = withoutQuery(url) !== withoutQuery(asked.href);
  return isElsewhere && essence(headers['content-type'] ?? '') === 'text/html';
}

function webPageError({ url }: FinalResponse, deniedAdvice?: string): DocumentError {
  const remedy = downloadRemedy(401, deniedAdvice);
  return new DocumentError(
    'unreadable',
    `This redirects to ${withoutQuery(url)}, which is a web page. If it is documentation, use the JSON or YAML file that it links to. If it asks for a sign-in: ${remedy}`,
  );
}

function basicAuthorization({ username, password }: URL): Record<string, string> {
  if (!username && !password) return {};
  const login = `${percentDecoded(username)}:${percentDecoded(password)}`;
  return { authorization: `Basic ${Buffer.from(login).toString('base64')}` };
}
