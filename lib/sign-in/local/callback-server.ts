/** Where a provider sends the browser back to: a port on this machine (RFC 8252 section 7.3). */
import { once } from 'node:events';
import { createServer, type RequestListener, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { messageOf, UsageError } from '../../base/errors.ts';
import { hostOf, parseUrl } from '../../base/url.ts';
import { unlessAborted } from '../../call/deadline.ts';
import { endPage, sendPage } from './pages.ts';

/** A fixed port, since many providers compare the whole URI though the RFC lets a client pick any. */
export const DEFAULT_REDIRECT_URI = 'http://127.0.0.1:8719/callback';

export function checkRedirectUri(text: string): void {
  if (/^http:\/\/(127\.0\.0\.1|localhost|\[::1\])(:\d+)?(\/[^#\s]*)?$/.test(text) && URL.canParse(text)) return;
  throw new UsageError(
    `The redirect URI must be on this machine, like ${DEFAULT_REDIRECT_URI} or http://localhost:8080/.`,
  );
}

export async function listenOn(host: string, port: number, listener: RequestListener): Promise<Server> {
  const server = createServer(listener);
  await once(server.listen(port, host), 'listening');
  return server;
}

export const portOfServer = (server: Server) => (server.address() as AddressInfo).port;

/** Answers that are under way still go out. A browser's spare connections would keep the process alive. */
export function closeServer(server: Server): void {
  server.close();
  setTimeout(() => server.closeAllConnections(), 500).unref();
}

/** A browser may take `localhost` for either address, so no other program may be left to answer at one of them. */
async function listenAt(url: URL, port: number, listener: RequestListener): Promise<[Server, ...Server[]]> {
  if (url.hostname !== 'localhost') return [await listenOn(hostOf(url), port, listener)];
  const first = await listenOn('127.0.0.1', port, listener);
  try {
    return [first, await listenOn('::1', portOfServer(first), listener)];
  } catch (error) {
    // Any other error says that this machine has no IPv6.
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') return [first];
    first.close();
    throw error;
  }
}

/** Listens at a redirect URI, on any free port if it names none. */
export async function listenForCallback(wanted: string) {
  const url = new URL(wanted);
  let awaited: { state: string; take(callback: URLSearchParams): void } | undefined;
  let waitingBrowser: ServerResponse | undefined;

  /** Anything but the first answer to this sign-in is turned away, and the wait goes on. */
  function offer(address: string): boolean {
    const given = parseUrl(address, url.origin);
    if (!awaited || given?.pathname !== url.pathname || given.searchParams.get('state') !== awaited.state) return false;
    awaited.take(given.searchParams);
    awaited = undefined;
    return true;
  }

  const listener: RequestListener = (request, response) => {
    if (request.method === 'GET' && offer(request.url ?? '')) waitingBrowser = response;
    else
      sendPage(
        response,
        endPage('This is no answer to the sign-in that is waiting. It may be from an older one.'),
        400,
      );
  };
  const port = Number(/:(\d+)(\/|$)/.exec(wanted)?.[1] ?? 0);
  const servers = await listenAt(url, port, listener).catch((error) => {
    if (wanted === DEFAULT_REDIRECT_URI) return listenAt(url, 0, listener);
    const cause = error.code === 'EADDRINUSE' ? 'another program has that port' : messageOf(error);
    throw new Error(`Cannot listen at ${wanted}: ${cause}. Stop it, or give another --redirect-uri.`);
  });

  return {
    /** As it was written but for the port, since providers compare it as text. */
    redirectUri: wanted.replace(/^(http:\/\/[^/]+?)(:\d+)?(?=\/|$)/, `$1:${portOfServer(servers[0])}`),
    offer,
    expect(state: string, signal: AbortSignal): Promise<URLSearchParams> {
      const taken = new Promise<URLSearchParams>((take) => {
        awaited = { state, take };
      });
      return unlessAborted(taken, signal);
    },
    /** Tells the browser how it ended, which is known only once the tokens are stored. */
    close(failure?: string) {
      if (waitingBrowser) sendPage(waitingBrowser, endPage(failure), failure ? 400 : 200);
      servers.forEach(closeServer);
    },
  };
}

export type CallbackServer = Awaited<ReturnType<typeof listenForCallback>>;
