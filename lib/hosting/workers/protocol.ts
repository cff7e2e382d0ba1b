import type { HttpRequest, HttpResponse } from '../../call/transport.ts';
import type { CallRecord } from '../../mcp/call-records.ts';
import type { StartedCall } from '../../mcp/progress.ts';
import type { Upstream } from '../api-types.ts';
import type { Settled, WireError } from './wire-error.ts';

/** Where an endpoint runs: in the worker that all share, or in its own because it is large or runs scripts. */
export type Lane = 'shared' | 'private' | 'script';

/** JSON up to this size parses and maps well within one time slice of the shared worker. */
export const MAX_SHARED_BYTES = 4 * 1024 * 1024;

/** All work whose cost a stranger sets. Bodies cross as bytes: the main process parses none of them. */
export interface Jobs {
  /** Checks the body of a creation or a replacement, and leaves the endpoint in the worker's cache. */
  endpoint: {
    input: {
      body: Uint8Array;
      revision: string;
      maxBytes: number;
      /** What a replacement cannot change. `providerOrigins` is present if callers sign in. */
      fixed?: { origins: string[]; providerOrigins?: string[] };
    };
    output: { content: Uint8Array; upstream: Upstream; origins: string[]; lane: Lane; signIn?: string };
  };
  share: { input: { body: Uint8Array }; output: { content: Uint8Array; withheld: string[] } };
  import: { input: { url: string }; output: { json: Uint8Array } };
  /** The origins of the OAuth providers that an endpoint's document names. */
  providers: { input: { revision: string; origins: string[] }; output: string[] };
  mcp: {
    input: {
      revision: string;
      origins: string[];
      route: 'fetch' | 'search';
      method: string;
      headers: [string, string][];
      body?: Uint8Array;
      /** The start of the endpoint's id, for the log. */
      endpoint: string;
      address: string;
      signedIn?: SignedInCaller;
    };
    output: HttpResponse;
  };
}

export interface SignedInCaller {
  subject: string;
  client: string;
  /** The schemes that they gave a credential for, and who may get each. */
  held: { scheme: string; origins: string[] }[];
}

export type JobKind = keyof Jobs;
export type Job = { [Kind in JobKind]: { kind: Kind; input: Jobs[Kind]['input'] } }[JobKind];

export interface ExchangeRequest {
  kind: 'exchange';
  request: HttpRequest;
  /** The operation's key; absent for token requests and downloads. */
  operation?: string;
  maxBytes?: number;
}

/** For a signed-in caller's key or access token. `refused` is the last one, if the API answered it with 401. */
export interface CredentialRequest {
  kind: 'credential';
  scheme: string;
  refused?: string;
}

/** `secrets` are all that this request has been given: a replayed response may repeat an earlier one. */
export type CredentialAnswer = { value: string; secrets: string[]; canRenew: boolean } | { refusal: string };

export type LoggedCall = CallRecord & { endpoint: string };

/** A worker opens no socket and no database. It asks the main process, which answers with bytes or a response. */
export type IoRequest = { kind: 'content' } | ExchangeRequest | CredentialRequest;
export type IoResult = Uint8Array | HttpResponse | CredentialAnswer;

/**
 * A time slice is the work that a worker does on one of these, until it has nothing left but to wait.
 * The next message is sent only when that slice is over.
 */
export type ToWorker =
  | { type: 'start'; runId: number; job: Job }
  | { type: 'io-result'; ioId: number; result: Settled<IoResult> }
  | { type: 'abort'; runId: number };

export type FromWorker =
  | { type: 'io'; runId: number; ioId: number; request: IoRequest }
  | { type: 'call'; runId: number; call: StartedCall }
  /** It belongs to no run, since a call that waited for approval ends in another than it began in. */
  | { type: 'log'; call: LoggedCall }
  | { type: 'abort-io'; ioId: number; reason: WireError }
  | { type: 'result'; runId: number; result: Settled<unknown> }
  /** Also sent once at start. */
  | { type: 'slice-over' };

/** What a job can ask of the main process. `content` is its endpoint as stored. */
export interface JobContext {
  signal: AbortSignal;
  content(): Promise<Uint8Array>;
  /** The main process sends a call's progress, as it alone is never busy or replaced. */
  onCall(call: StartedCall): void;
  log(call: LoggedCall): void;
  credential(request: CredentialRequest): Promise<CredentialAnswer>;
  exchange(request: ExchangeRequest, signal?: AbortSignal): Promise<HttpResponse>;
}
