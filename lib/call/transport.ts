import type { Operation } from '../mapping/catalog.ts';

export interface HttpRequest {
  method: string;
  /** Absolute and already encoded: a transport sends its path and query as they are. */
  url: string;
  /** Names are lower case. */
  headers: Record<string, string>;
  body?: string | Uint8Array;
}

export interface HttpResponse {
  status: number;
  /** Names are lower case; repeated fields are joined with commas. */
  headers: Record<string, string>;
  /** Decompressed. */
  body: Uint8Array;
  /** Why the body is only the start of what the server had. */
  incomplete?: 'size' | 'timeout';
}

export interface TransportContext {
  /** Absent for token requests and document downloads. */
  operation?: Operation;
  signal?: AbortSignal;
  /** Where reading stops, in decoded bytes. */
  maxBytes?: number;
}

/** Makes one exchange and follows no redirect, so that a guard sees every hop. */
export type Transport = (request: HttpRequest, context: TransportContext) => Promise<HttpResponse>;
