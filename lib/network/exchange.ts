import type { Agent, ClientRequest, RequestOptions } from 'node:http';
import type { Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { hostInUrl, hostOf, portOf, splitUrl } from '../base/url.ts';
import {
  type HttpRequest,
  type HttpResponse,
  type TransportContext,
  TransportError,
  timedOut,
} from '../call/transport.ts';
import { isReservedHeader } from '../settings/reserved-headers.ts';
import { VERSION } from '../settings/version.ts';
import { networkError } from './network-error.ts';
import { readResponse, type Snapshot } from './read-response.ts';

export type Protocol = 'http:' | 'https:';

export interface Destination {
  protocol: Protocol;
  /** In lower case; an IPv6 address has no brackets, and every spelling of an IPv4 address is dotted decimal. */
  host: string;
  port: number;
}

/** How to get a socket. */
export interface Connection extends RequestOptions {
  /** Judges the server in Node's place, before any of the request is written. Gives the reason to refuse it. */
  checkPeer?: (socket: TLSSocket) => string | undefined;
}

/** Servers commonly drop an idle connection after five seconds; closing first avoids writing into a dead one. */
export const POOL_OPTIONS = { keepAlive: true, timeout: 4000 };

/** Node's own limit of 16 KB is less than some APIs send in cookies and policies. */
const MAX_HEADER_BYTES = 64 * 1024;

/** node:http loads far sooner than undici, and does nearly as little per request. TLS loads on first use. */
export function clientFor(protocol: Protocol) {
  return protocol === 'https:' ? process.getBuiltinModule('node:https') : process.getBuiltinModule('node:http');
}

export function hostAndPort({ host, port }: Pick<Destination, 'host' | 'port'>): string {
  return `${hostInUrl(host)}:${port}`;
}

export function destinationOf(url: string): Destination {
  const { origin } = splitUrl(url);
  const parsed = URL.parse(origin);
  if (parsed?.protocol !== 'http:' && parsed?.protocol !== 'https:') {
    throw new TransportError('Only http and https URLs can be reached.', { sent: false, retryable: false });
  }
  return { protocol: parsed.protocol, host: hostOf(parsed), port: portOf(parsed) };
}

/** The headers that are sent, but for `Host` and `Connection`, which Node adds. */
export function wireHeaders(request: HttpRequest, body: Uint8Array | undefined): Record<string, string> {
  const headers: Record<string, string> = { 'user-agent': `toolwright/${VERSION}` };
  for (const [name, value] of Object.entries(request.headers)) {
    // Node writes each character of a header as one byte, so other scripts go as their UTF-8 bytes.
    if (!isReservedHeader(name))
      headers[name] = /[\x80-\uffff]/.test(value) ? Buffer.from(value).toString('latin1') : value;
  }
  // A range of a compressed body cannot be decompressed.
  headers['accept-encoding'] = 'range' in headers ? 'identity' : 'gzip, br';
  if (body) headers['content-length'] = String(body.length);
  return headers;
}

/** Whether a request may have left: its socket got as far as being connected, and secured if it is to be. */
function watchConnection(outgoing: ClientRequest, protocol: Protocol): () => boolean {
  if (outgoing.reusedSocket) return () => true;
  let connected = false;
  outgoing.once('socket', (socket: Socket) => {
    // A proxy's agent hands over a socket that is connected already.
    if ((!socket.connecting && protocol === 'http:') || outgoing.reusedSocket) connected = true;
    else {
      socket.once(protocol === 'https:' ? 'secureConnect' : 'connect', () => {
        connected = true;
      });
    }
  });
  return () => connected;
}

/** Node sets one of these two when the handshake ends, which for a pooled socket is long ago. */
function whenSecured(outgoing: ClientRequest, listener: (socket: TLSSocket) => void): void {
  outgoing.once('socket', (socket: TLSSocket) => {
    if (socket.authorized || socket.authorizationError) listener(socket);
    else socket.once('secureConnect', () => listener(socket));
  });
}

/** A server that has dropped one idle connection has probably dropped them all. */
function closeIdleSockets({ agent }: RequestOptions, { host, port }: Destination): void {
  for (const [name, sockets = []] of Object.entries((agent as Agent | undefined)?.freeSockets ?? {})) {
    if (name.startsWith(`${host}:${port}:`)) for (const socket of [...sockets]) socket.destroy();
  }
}

/** One request and its response. */
export function exchange(
  request: HttpRequest,
  context: TransportContext,
  destination: Destination,
  connection: Connection,
  mayRepeat = !request.isWrite && (request.method === 'GET' || context.operation?.safe === true),
): Promise<HttpResponse> {
  const { signal } = context;
  const { protocol, host, port } = destination;
  return new Promise((resolve, reject) => {
    if (signal?.aborted) throw networkError(signal.reason, hostAndPort(destination), false);
    const { method } = request;
    const body = typeof request.body === 'string' ? Buffer.from(request.body) : request.body;
    const path = splitUrl(request.url).target;
    const outgoing = clientFor(protocol).request({
      maxHeaderSize: MAX_HEADER_BYTES,
      host,
      port,
      method,
      path,
      headers: wireHeaders(request, body),
      // Last, since V8 gives an object that starts with a spread a new shape each time.
      ...connection,
    });
    const mayHaveLeft = watchConnection(outgoing, protocol);
    const hasLeft = () => outgoing.writableEnded && mayHaveLeft();
    let snapshot: Snapshot | undefined;
    let settled = false;

    const settle = (result: HttpResponse | Promise<HttpResponse> | Error, reusable = false) => {
      if (settled) return;
      settled = true;
      signal?.removeEventListener('abort', onAbort);
      if (!reusable) outgoing.destroy();
      if (result instanceof Error) reject(networkError(result, hostAndPort(destination), hasLeft()));
      else resolve(result);
    };
    const onAbort = () =>
      settle(timedOut(signal) ? (snapshot?.('timeout') ?? new Error('it timed out')) : new Error('it was cancelled'));

    signal?.addEventListener('abort', onAbort);
    outgoing.on('response', (message) => {
      snapshot = readResponse(message, context, (end) => settle(end, !(end instanceof Error || end.incomplete)));
    });
    outgoing.on('error', (error: NodeJS.ErrnoException) => {
      // The server closed an idle connection just as it was taken up again, so a read goes once more, on a new one.
      const isStale = !settled && !snapshot && outgoing.reusedSocket && error.code === 'ECONNRESET';
      if (isStale) closeIdleSockets(connection, destination);
      settle(isStale && mayRepeat ? exchange(request, context, destination, connection, false) : error);
    });
    outgoing.on('close', () => snapshot ?? settle(new Error('the connection was closed without a response')));
    const { checkPeer } = connection;
    if (!checkPeer) return void outgoing.end(body);
    whenSecured(outgoing, (socket) => {
      const refusal = checkPeer(socket);
      if (refusal) settle(new Error(refusal));
      else if (!settled) outgoing.end(body);
    });
  });
}
