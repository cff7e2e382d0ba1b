import type { Operation } from '../mapping/catalog.ts';

/** One part of a multipart body, or a file that is the whole body. */
export interface BodyPart {
  /** A multipart part's field name and its header lines. */
  name?: string;
  headers?: string[];
  filename?: string;
  contentType?: string;
  bytes: number;
  /** The content, when it was given as text. */
  text?: string;
  /** The local file that was read, which `filename` need not name. */
  path?: string;
}

export interface HttpRequest {
  method: string;
  /** Absolute and already encoded: a transport sends its path and query as they are. */
  url: string;
  /** Names are lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array;
  /** What a body of bytes is made of, for showing it. A transport ignores this. */
  parts?: BodyPart[];
  /** It may change data, whatever its method, so it goes again only if the server says that it did nothing. */
  isWrite?: true;
}

export interface HttpResponse {
  status: number;
  /** Names are lower case; repeated fields are joined with commas. */
  headers: Record<string, string>;
  /** Decompressed. */
  body: Uint8Array;
  /** Why the body is only the start of what the server had. `memory` is a timeout after waiting for room. */
  incomplete?: 'size' | 'timeout' | 'memory';
}

/** What a connection presents and trusts, in place of the defaults. Connections are pooled by this object. */
export interface TlsOptions {
  /** The client's certificate and key, as PEM. */
  client?: { cert: string; key: string };
  /** The SHA-256 fingerprint of the server's certificate, as `AB:CD:...`. */
  pin?: string;
  /** Whether a certificate that passes the usual checks will do as well as the pinned one. */
  trustsAuthorities?: boolean;
}

export interface TransportContext {
  /** Absent for token requests and document downloads. */
  operation?: Operation;
  signal?: AbortSignal;
  /** Where reading stops, in decoded bytes. */
  maxBytes?: number;
  /** Told of each decoded chunk. If it throws, the exchange fails with that error. Reading waits for a promise. */
  onBytes?: (count: number) => unknown;
  /** A request of this call with its credentials masked. */
  redact?: (request: HttpRequest) => HttpRequest;
  /** Set once a redirect has led away from the first origin. */
  leftOrigin?: boolean;
  tls?: TlsOptions;
}

/** Makes one exchange and follows no redirect, so that a guard sees every hop. */
export interface Transport {
  (request: HttpRequest, context: TransportContext): Promise<HttpResponse>;
  /** Set when it sends nothing, so that it can answer for a document that names no server. */
  offline?: true;
}

export const MAX_RESPONSE_BYTES = 32 * 1024 * 1024;

/** No whole response came. The message names the cause, and no part of the URL but its host. */
export class TransportError extends Error {
  override name = 'TransportError';
  /** Whether the server may have received the request. */
  readonly sent: boolean;
  /** Whether another attempt may succeed. */
  readonly retryable: boolean;

  constructor(message: string, facts: { sent: boolean; retryable: boolean }) {
    super(message);
    this.sent = facts.sent;
    this.retryable = facts.retryable;
  }
}

/** By its fields, since a transport may run in another process. */
export function isTransportError(error: unknown): error is TransportError {
  return error instanceof Error && 'sent' in error && 'retryable' in error;
}

/** Whether a signal ended because time ran out, as `AbortSignal.timeout` reports it. */
export function timedOut(signal: AbortSignal | undefined): boolean {
  return signal?.aborted === true && signal.reason?.name === 'TimeoutError';
}
