import type { Agent, ClientRequest, IncomingMessage, RequestOptions } from 'node:http';
import type { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { endsEarly } from '../base/exact-json.ts';
import { isJsonType } from '../base/media-type.ts';
import { hostInUrl, hostOf, portOf, splitUrl } from '../base/url.ts';
import {
  type HttpRequest,
  type HttpResponse,
  MAX_RESPONSE_BYTES,
  type TransportContext,
  TransportError,
  timedOut,
} from '../call/transport.ts';
import { isReservedHeader } from '../settings/reserved-headers.ts';
import { VERSION } from '../settings/version.ts';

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

/** Gives the response with what has arrived so far. */
type Snapshot = (incomplete?: HttpResponse['incomplete']) => HttpResponse;

function decompressed(message: IncomingMessage): Readable {
  const encoding = message.headers['content-encoding']?.toLowerCase() ?? '';
  if (!/^(br|(x-)?gzip|deflate)$/.test(encoding)) return message;
  const zlib = process.getBuiltinModule('node:zlib');
  return message.pipe(encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip());
}

/** With neither a length nor chunks, a cut connection looks like the end of the body. Only JSON shows which it was. */
function isCutJson({ headers }: IncomingMessage, body: Uint8Array): boolean {
  if (headers['content-length'] !== undefined || headers['transfer-encoding'] !== undefined) return false;
  return isJsonType(headers['content-type'] ?? '') && endsEarly(new TextDecoder().decode(body));
}

function cutOff(): Error {
  return Object.assign(new Error('The body is truncated.'), { code: 'TRUNCATED' });
}

function headersOf({ headers }: IncomingMessage): Record<string, string> {
  const cookies = headers['set-cookie'];
  return (cookies ? { ...headers, 'set-cookie': cookies.join(', ') } : headers) as Record<string, string>;
}

/** Collects a body until it ends or passes `maxBytes` decoded bytes. */
function readResponse(message: IncomingMessage, context: TransportContext, onEnd: (end: HttpResponse | Error) => void) {
  const { maxBytes = MAX_RESPONSE_BYTES, onBytes } = context;
  const chunks: Buffer[] = [];
  let size = 0;
  const snapshot: Snapshot = (incomplete) => {
    const body = Buffer.concat(chunks, Math.min(size, maxBytes));
    return { status: message.statusCode ?? 0, headers: headersOf(message), body, ...(incomplete && { incomplete }) };
  };
  const source = decompressed(message);
  source.on('data', (chunk: Buffer) => {
    if (size > maxBytes) return;
    try {
      const room = onBytes?.(chunk.length);
      if (room instanceof Promise) {
        source.pause();
        void room.then(() => source.resume());
      }
    } catch (error) {
      source.destroy(error as Error);
      return;
    }
    chunks.push(chunk);
    size += chunk.length;
    if (size <= maxBytes) return;
    onEnd(snapshot('size'));
    source.destroy();
  });
  source.on('end', () => {
    const response = snapshot();
    // The socket's listeners keep this closure, and would keep a second copy of the body.
    chunks.length = 0;
    size = 0;
    onEnd(isCutJson(message, response.body) ? cutOff() : response);
  });
  message.on('error', onEnd);
  if (source !== message) {
    source.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'Z_BUF_ERROR') onEnd(error);
      // The answer to HEAD, or a 204, names its encoding and has no bytes.
      else onEnd(message.readableDidRead ? cutOff() : snapshot());
    });
  }
  return snapshot;
}

const UNTRUSTED = /SELF_SIGNED|UNABLE_TO_(VERIFY|GET_ISSUER)|CERT_UNTRUSTED/;
const CAUSES: Record<string, string> = {
  ECONNREFUSED: 'the connection was refused; check that the server is running and the URL is right',
  ENOTFOUND: 'the name was not found in DNS',
  EAI_AGAIN: 'the name could not be looked up in DNS',
  ECONNRESET: 'the connection was closed before the response was complete',
  TRUNCATED: 'the body of the response stops before its end',
  EPIPE: 'the connection was closed while the request was being sent',
  ETIMEDOUT: 'the connection timed out',
  EHOSTUNREACH: 'there is no route to the host',
  ENETUNREACH: 'the network is unreachable',
};

/** What a server says when it gets no client certificate, or one that it does not take. */
const CLIENT_ALERT = /alert (certificate \w+|(bad|unsupported) certificate|unknown ca|access denied)/;
const USE_PIN =
  "to trust this one certificate, name its PEM file or SHA-256 fingerprint in the source's `pinnedCertificate` (--pinned-certificate)";
const USE_CLIENT_CERTIFICATE = "the source's `clientCertificate` and `clientKey` (--client-certificate, --client-key)";

function causeOf(code: string, message: string): string {
  const alert = CLIENT_ALERT.exec(message)?.[1];
  if (alert) return `it wants a client certificate that it trusts (${alert}); set or check ${USE_CLIENT_CERTIFICATE}`;
  // Before TLS 1.3, this is all that a server says of a missing one.
  if (message.includes('alert handshake failure')) {
    return `it refused the TLS handshake; if it wants a client certificate, set ${USE_CLIENT_CERTIFICATE}`;
  }
  if (UNTRUSTED.test(code)) {
    return `its TLS certificate is not trusted (${message}); for a private CA, name its PEM file in NODE_EXTRA_CA_CERTS; ${USE_PIN}`;
  }
  if (code === 'ERR_TLS_CERT_ALTNAME_INVALID') {
    return `its TLS certificate names another host (${message.trim()}); call it by that name, or, ${USE_PIN}`;
  }
  if (code.includes('CERT')) return `its TLS certificate was refused (${message}); have it replaced, or, ${USE_PIN}`;
  if (code === 'EPROTO' || /^ERR_(SSL|TLS)/.test(code))
    return 'the TLS handshake failed; the server may speak plain HTTP';
  if (code.startsWith('HPE_')) return `the response is not valid HTTP (${message})`;
  if (/^(Z_|ERR__ERROR_)/.test(code)) return `the response could not be decompressed (${message})`;
  return CAUSES[code] ?? message;
}

/** `host` includes its port, and `sent` says whether the request may have left. */
export function networkError(error: NodeJS.ErrnoException, host: string, sent: boolean): TransportError {
  const code = typeof error.code === 'string' ? error.code : '';
  const message = `The request to ${host} failed: ${causeOf(code, error.message)}${code ? ` (${code})` : ''}.`;
  return new TransportError(message, { sent, retryable: code in CAUSES && code !== 'ENOTFOUND' });
}
