import type { Tool } from '../mapping/catalog.ts';
import type { HttpRequest, HttpResponse, Transport } from './transport.ts';

export type CredentialPart = 'value' | 'clientId' | 'clientSecret' | 'refreshToken';

/** Finds one part of one scheme's credential. `namespace` is the source's. */
export type CredentialLookup = (scheme: string, part: CredentialPart, namespace?: string) => string | undefined;

export interface CallContext {
  transport: Transport;
  credentials?: CredentialLookup;
  /** The only origins that get a credential or a forwarded header; the catalog's own when absent. */
  origins?: readonly string[];
  /** The caller's own headers that the operator chose to pass on. They are treated as credentials. */
  forwardedHeaders?: Record<string, string>;
  /** Trace context. */
  traceHeaders?: Record<string, string>;
  /** Present when file arguments may be given as `{ path }`. */
  readFile?: (path: string) => Promise<Uint8Array>;
  signal?: AbortSignal;
}

export type ResponseBody =
  | { kind: 'empty' }
  /** In `value`, integers that JavaScript cannot hold are strings. */
  | { kind: 'json'; text: string; value: unknown }
  | { kind: 'text'; text: string }
  | { kind: 'binary'; bytes: Uint8Array; mediaType: string };

/** What came of a call. Credentials are masked everywhere in it. */
export type Outcome =
  /** Nothing was sent. */
  | { kind: 'refused'; message: string }
  /** No response came. */
  | { kind: 'failed'; message: string; request: HttpRequest }
  | {
      kind: 'response';
      request: HttpRequest;
      status: number;
      headers: Record<string, string>;
      body: ResponseBody;
      incomplete?: HttpResponse['incomplete'];
      /** Advice that follows the body, such as which credential to set. */
      notes: string[];
    };

export type ContentBlock =
  | { type: 'text'; text: string }
  | { type: 'image' | 'audio'; data: string; mimeType: string }
  | { type: 'resource'; resource: { uri: string; mimeType: string; blob: string } };

export type ToolResult = {
  content: ContentBlock[];
  structuredContent?: Record<string, unknown>;
  isError?: boolean;
  _meta?: Record<string, unknown>;
};

export type Invoke = (tool: Tool, args: unknown) => Promise<Outcome>;
