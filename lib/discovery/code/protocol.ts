export const LIMITS = {
  seconds: 30,
  cpuSeconds: 5,
  megabytes: 64,
  calls: 100,
  callsAtOnce: 8,
  /** Uses of `search` and `describe`, which run on the server's own thread. */
  lookups: 100,
  codeChars: 256_000,
  /** What one `describe` gives. */
  definitionChars: 1_000_000,
  logChars: 16_000,
  /** The JSON of all calls' arguments together, and of the return value. */
  messageChars: 16_000_000,
};

export const OUT_OF_CPU = `It used more than ${LIMITS.cpuSeconds} s of CPU.`;

export interface ScriptRequest {
  type: 'request';
  id: number;
  method: 'call' | 'search' | 'describe';
  /** The JSON of an array of arguments. */
  json: string;
}

export type ScriptEnd = { type: 'done'; json?: string } | { type: 'failed'; message: string; line?: number };

export type FromWorker =
  | ScriptRequest
  | ScriptEnd
  | { type: 'log'; text: string }
  /** The script's own running time lies between these two. */
  | { type: 'busy' | 'idle' };

export type ToWorker = { type: 'run'; code: string } | { type: 'reply'; id: number; json: string };

export interface ScriptWorker {
  postMessage(message: ToWorker): void;
  terminate(): unknown;
}

/**
 * Starts a fresh worker that hands its messages to `serveScript`. A worker that dies is reported as a `failed`
 * message. The caller terminates it when the script ends or passes a limit.
 */
export type CodeRunner = (onMessage: (message: FromWorker) => void) => ScriptWorker | Promise<ScriptWorker>;
