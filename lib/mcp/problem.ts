import { STATUS_CODES } from 'node:http';
import type { Problem, ProblemCode } from '../hosting/api-types.ts';

/** An error outside JSON-RPC, as RFC 9457 describes it. */
export function problemResponse(status: number, detail: string, headers?: Record<string, string>): Response {
  return new Response(JSON.stringify({ status, detail }), {
    status,
    headers: { 'content-type': 'application/problem+json', ...headers },
  });
}

const STATUS: Record<ProblemCode, number> = {
  'bad-request': 400,
  unauthorized: 401,
  forbidden: 403,
  'blocked-host': 403,
  'not-found': 404,
  'method-not-allowed': 405,
  'origins-fixed': 409,
  expired: 410,
  'too-large': 413,
  'storage-full': 413,
  'too-costly': 413,
  'unsupported-media-type': 415,
  'invalid-document': 422,
  'invalid-settings': 422,
  'rate-limited': 429,
  internal: 500,
  'import-failed': 502,
  unavailable: 503,
};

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
    const problem: Problem = { title: STATUS_CODES[status] ?? '', status, code: this.code, detail: this.message };
    return new Response(JSON.stringify(problem), {
      status,
      headers: { 'content-type': 'application/problem+json', ...this.headers },
    });
  }
}

export function tooBusy(detail: string, retrySeconds = 1): HttpError {
  return new HttpError('rate-limited', `${detail} Try again in ${retrySeconds} s.`, {
    headers: { 'retry-after': String(retrySeconds) },
  });
}

/** For the problems of parts that `toolwright serve` uses too, which have no `code`. */
export async function refusalFrom(problem: Response): Promise<HttpError> {
  const code = (Object.keys(STATUS) as ProblemCode[]).find((each) => STATUS[each] === problem.status);
  return new HttpError(code ?? 'internal', (await problem.json()).detail);
}

export function asHttpError(error: unknown): HttpError {
  if (error instanceof HttpError) return error;
  return new HttpError('internal', 'The server failed to answer. Its log has the cause.', { cause: error });
}

/** An error for the log, as its code and message alone: drivers hang row data and connection settings on theirs. */
export function causeOf(error: unknown): string | undefined {
  if (error instanceof HttpError) return causeOf(error.cause);
  if (!(error instanceof Error)) return error === undefined ? undefined : String(error);
  return [(error as NodeJS.ErrnoException).code, error.message].filter(Boolean).join(': ');
}
