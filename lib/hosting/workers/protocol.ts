import type { HttpRequest, HttpResponse } from '../../call/transport.ts';
import type { Upstream } from '../api-types.ts';
import type { Settled, WireError } from './wire-error.ts';

/** Where an endpoint runs: in the worker that all share, or in its own because it is large or runs scripts. */
export type Lane = 'shared' | 'private' | 'script';

/** JSON up to this size parses and maps well within one turn of the shared worker. */
export const MAX_SHARED_BYTES = 4 * 1024 * 1024;

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: Uint8Array;
}

/** All work whose cost a stranger sets. Bodies cross as bytes: the main process parses none of them. */
export interface Jobs {
  /** Checks the body of a creation or a replacement, and leaves the endpoint warm. */
  endpoint: {
    input: { body: Uint8Array; revision: string; fixedOrigins?: string[] };
    output: { content: Uint8Array; upstream: Upstream; origins: string[]; lane: Lane };
  };
  share: { input: { body: Uint8Array }; output: { content: Uint8Array; withheld: string[] } };
  import: { input: { url: string }; output: { json: Uint8Array } };
  mcp: {
    input: {
      revision: string;
      origins: string[];
      route: 'fetch' | 'search';
      method: string;
      headers: [string, string][];
      body?: Uint8Array;
    };
    output: Reply;
  };
}

export type JobKind = keyof Jobs;
export type Job = { [Kind in JobKind]: { kind: Kind; input: Jobs[Kind]['input'] } }[JobKind];

export interface ExchangeQuestion {
  kind: 'exchange';
  request: HttpRequest;
  /** The operation's key; absent for token requests and downloads. */
  operation?: string;
  maxBytes?: number;
}

/** A worker opens no socket and no database. It asks the main process, which answers with bytes or a response. */
export type Question = { kind: 'content' } | ExchangeQuestion;
export type Answer = Uint8Array | HttpResponse;

/** Each starts a turn, and a worker is sent the next only when that turn is over. */
export type Order =
  | { type: 'start'; run: number; job: Job }
  | { type: 'answer'; question: number; answer: Settled<Answer> }
  | { type: 'abort'; run: number };

export type Notice =
  | { type: 'ask'; run: number; question: number; about: Question }
  | { type: 'withdraw'; question: number; reason: WireError }
  | { type: 'end'; run: number; result: Settled<unknown> }
  /** Also sent once at start. */
  | { type: 'turn-over' };

/** What a job has of the main process. */
export interface JobContext {
  signal: AbortSignal;
  content(): Promise<Uint8Array>;
  exchange(question: ExchangeQuestion, signal?: AbortSignal): Promise<HttpResponse>;
}
