import statuses from 'statuses';

const STATUS = {
  'bad-request': 400,
  unauthorized: 401, // No token
  forbidden: 403, // A wrong or stale token, Host or Origin
  'blocked-host': 403, // The egress guard refused an import
  'not-found': 404,
  'method-not-allowed': 405,
  'origins-fixed': 409, // Make a new endpoint instead
  expired: 410,
  'too-large': 413,
  'storage-full': 413, // The operator's total
  'too-costly': 413, // The work ran past its time or memory limit
  'unsupported-media-type': 415,
  'invalid-document': 422,
  'invalid-settings': 422,
  'rate-limited': 429,
  internal: 500,
  'import-failed': 502,
  unavailable: 503,
} as const;

export type ProblemCode = keyof typeof STATUS;

/** Every error outside JSON-RPC, as `application/problem+json` (RFC 9457). */
export interface Problem {
  title: string;
  status: number;
  code: ProblemCode;
  /** What happened and what to do, fit to show as it is. */
  detail: string;
}

/** An error whose message is meant for the client. Its cause is for the log alone. */
export class HttpError extends Error {
  override name = 'HttpError';
  readonly code: ProblemCode;
  readonly headers: Record<string, string>;

  constructor(code: ProblemCode, detail: string, options: { headers?: Record<string, string>; cause?: unknown } = {}) {
    super(detail, options);
    this.code = code;
    this.headers = options.headers ?? {};
  }

  toResponse(): Response {
    const status = STATUS[this.code];
    const problem: Problem = { title: statuses(status), status, code: this.code, detail: this.message };
    return new Response(JSON.stringify(problem), {
      status,
      headers: { 'content-type': 'application/problem+json', ...this.headers },
    });
  }
}

/** Keeps the message of an unforeseen error from the client. */
export function asHttpError(cause: unknown): HttpError {
  if (cause instanceof HttpError) return cause;
  return new HttpError('internal', 'The server failed to answer. Its log has the cause.', { cause });
}

export function tooBusy(detail: string, retrySeconds = 1): HttpError {
  return new HttpError('rate-limited', `${detail} Try again in ${retrySeconds} s.`, {
    headers: { 'retry-after': String(retrySeconds) },
  });
}

/** An error for the log, as its code and message alone: drivers hang row data and connection settings on theirs. */
export function causeOf(error: unknown): string | undefined {
  if (error instanceof HttpError) return causeOf(error.cause);
  if (!(error instanceof Error)) return error === undefined ? undefined : String(error);
  return [(error as { code?: string }).code, error.message].filter(Boolean).join(': ');
}
