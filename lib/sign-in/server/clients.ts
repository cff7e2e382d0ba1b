/** Who asks for access: a client that registered (RFC 7591), or one whose id is the URL of its metadata document. */
import { LRUCache } from 'lru-cache';
import { messageOf } from '../../base/errors.ts';
import { objectOf, parseJson, textOf } from '../../base/json.ts';
import { hostOf, parseUrl } from '../../base/url.ts';
import { oneLine } from '../../base/wording.ts';
import type { Transport } from '../../call/transport.ts';
import { isLoopback } from '../../network/allowed-hosts.ts';
import type { Log } from '../../network/log.ts';
import { ProtocolError } from './protocol.ts';
import type { Sealer } from './sealer.ts';

export interface Client {
  /** Its own words, which nobody has checked. */
  name: string;
  redirectUris: string[];
  /** The host of its metadata document. */
  publisher?: string;
}

const MAX_NAME_LENGTH = 60;
/** A registered client's id holds its redirect URIs, and has to fit in a URL. */
const MAX_REDIRECTS_LENGTH = 1000;
const MAX_DOCUMENT_BYTES = 16 * 1024;
const FETCH_TIMEOUT_MS = 5000;
const MAX_FETCHES = 16;
const MAX_CACHED_LENGTH = 64 * 1024;
const CACHE_SECONDS = { least: 60, usual: 300, most: 3600 };
/** An app's own scheme has a dot (RFC 8252 section 7.1), but for those of these editors. */
const APP_SCHEME = /\.|^(cursor|vscode|vscode-insiders|windsurf|zed):$/;
const UNKNOWN = 'This server does not know the app. Remove the server there and add it again.';

export function isOnThisComputer(redirect: URL): boolean {
  return redirect.protocol !== 'https:' || isLoopback(hostOf(redirect));
}

function isUsableRedirect(uri: unknown): uri is string {
  const url = typeof uri === 'string' && /^[!-~]+$/.test(uri) && !uri.includes('#') ? parseUrl(uri) : undefined;
  if (!url || url.username || url.password) return false;
  if (url.protocol === 'http:') return isLoopback(hostOf(url));
  return url.protocol === 'https:' || APP_SCHEME.test(url.protocol);
}

/** Exactly, but for the port of a loopback address, which an app gets only when it runs (RFC 8252 section 7.3). */
export function mayRedirectTo(redirectUris: string[], uri: string): boolean {
  const withoutPort = (text: string) => text.replace(/^(http:\/\/(?:[^/:[]+|\[::1\])):\d+(?=[/?]|$)/, '$1');
  return isUsableRedirect(uri) && redirectUris.some((known) => withoutPort(known) === withoutPort(uri));
}

function clientOf(metadata: Record<string, unknown>): Client {
  const listed = Array.isArray(metadata.redirect_uris) ? metadata.redirect_uris : [];
  const redirectUris = listed.filter(isUsableRedirect);
  if (redirectUris.length === 0 || redirectUris.join('').length > MAX_REDIRECTS_LENGTH) {
    throw new ProtocolError(
      'invalid_redirect_uri',
      `redirect_uris must list https URLs, loopback URLs or an app's own, such as com.example.app:/done, with no fragment and at most ${MAX_REDIRECTS_LENGTH} characters in all.`,
    );
  }
  return { name: oneLine(textOf(metadata.client_name) ?? '', MAX_NAME_LENGTH), redirectUris };
}

/** A path, and nothing that a URL parser would rewrite, such as a dot segment. */
export function isDocumentUrl(id: string): boolean {
  const url = id.length <= MAX_REDIRECTS_LENGTH ? parseUrl(id) : undefined;
  return url?.protocol === 'https:' && url.pathname !== '/' && id === url.origin + url.pathname + url.search;
}

function secondsToKeep(cacheControl = ''): number {
  const asked = /no-store|no-cache/i.test(cacheControl) ? 0 : /\bmax-age=(\d+)/i.exec(cacheControl)?.[1];
  return Math.min(Math.max(Number(asked ?? CACHE_SECONDS.usual), CACHE_SECONDS.least), CACHE_SECONDS.most);
}

/** Strangers choose what `transport` fetches, so it must be a guarded one. */
export function createClients(sealer: Sealer, transport: Transport | undefined, log: Pick<Log, 'warn'>) {
  const documents = new LRUCache<string, Client>({
    maxSize: MAX_CACHED_LENGTH,
    sizeCalculation: (client, url) => url.length + JSON.stringify(client).length,
  });
  const fetching = new Map<string, Promise<Client>>();

  async function download(url: string) {
    const request = { method: 'GET', url, headers: { accept: 'application/json' } };
    if (!transport) throw new ProtocolError('invalid_client', UNKNOWN);
    try {
      const signal = AbortSignal.timeout(FETCH_TIMEOUT_MS);
      const response = await transport(request, { signal, maxBytes: MAX_DOCUMENT_BYTES });
      if (response.status === 200 && !response.incomplete) return response;
      throw new Error(response.incomplete ? 'It is too long or too slow.' : `It answered ${response.status}.`);
    } catch (error) {
      // The cause would tell a stranger which names exist on this network.
      log.warn("cannot read a client's metadata", { host: new URL(url).host, cause: messageOf(error) });
      throw new ProtocolError(
        'invalid_client',
        `This server could not read the app's description at ${new URL(url).host}. Its log says why.`,
      );
    }
  }

  async function fetchClient(url: string): Promise<Client> {
    const { body, headers } = await download(url);
    const metadata = objectOf(parseJson(new TextDecoder().decode(body)));
    if (metadata.client_id !== url || !textOf(metadata.client_name)) {
      throw new ProtocolError(
        'invalid_client',
        "The app's metadata must have a client_name, and its URL as client_id.",
      );
    }
    const methods = [metadata.token_endpoint_auth_method ?? 'none', metadata.token_endpoint_auth_methods_supported];
    if (!methods.flat().includes('none')) {
      throw new ProtocolError(
        'invalid_client',
        'This server takes public clients only: token_endpoint_auth_method none.',
      );
    }
    const client = { ...clientOf(metadata), publisher: new URL(url).host };
    documents.set(url, client, { ttl: secondsToKeep(headers['cache-control']) * 1000 });
    return client;
  }

  function published(url: string): Client | Promise<Client> {
    const known = documents.get(url) ?? fetching.get(url);
    if (known) return known;
    if (fetching.size >= MAX_FETCHES) throw new ProtocolError('temporarily_unavailable', 'The server is busy.');
    const client = fetchClient(url).finally(() => fetching.delete(url));
    fetching.set(url, client);
    return client;
  }

  async function find(resource: string, id: string): Promise<Client> {
    const client = await (isDocumentUrl(id) ? published(id) : sealer.open<Client>('client', resource, id));
    if (client) return client;
    throw new ProtocolError('invalid_client', UNKNOWN);
  }

  return {
    find,
    /** The id is the sealed registration itself, so nothing is stored. Whatever it asked for, a client is public. */
    async register(resource: string, body: string) {
      const client = clientOf(objectOf(parseJson(body)));
      return {
        client_id: await sealer.seal('client', resource, client),
        client_id_issued_at: Math.floor(Date.now() / 1000),
        client_name: client.name || undefined,
        redirect_uris: client.redirectUris,
        grant_types: ['authorization_code', 'refresh_token'],
        response_types: ['code'],
        token_endpoint_auth_method: 'none',
      };
    },
  };
}

export type Clients = ReturnType<typeof createClients>;
