import type { Problem, ProblemCode } from '../../../lib/hosting/api-types.ts';
import { SERVER_DOWN } from './outage.ts';

export class ApiError extends Error {
  override name = 'ApiError';
  readonly code: ProblemCode;

  constructor({ code, detail }: Pick<Problem, 'code' | 'detail'>) {
    super(detail);
    this.code = code;
  }
}

interface ApiRequest {
  method?: string;
  token?: string;
  /** A Blob holds JSON that the worker has already written. */
  body?: object | Blob;
  signal?: AbortSignal;
  /** Lets the request outlive the page. */
  keepalive?: boolean;
}

/** Calls this page's own server. Throws an ApiError whose message is fit to show. */
export async function callApi<T = void>(path: string, { token, body, ...init }: ApiRequest = {}): Promise<T> {
  function lost(error: unknown): never {
    if (init.signal?.aborted) throw error;
    throw new ApiError({ code: 'unavailable', detail: `${SERVER_DOWN} Try again when it is back.` });
  }
  const response = await fetch(path, {
    ...init,
    headers: {
      ...(body && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(lost);
  if (response.ok) return response.status === 204 ? (undefined as T) : response.json().catch(lost);
  throw await failureOf(response);
}

export async function failureOf(response: Response): Promise<ApiError> {
  if (response.headers.get('content-type')?.includes('problem+json')) return new ApiError(await response.json());
  // Such as a proxy's answer while the server behind it is down.
  const advice = response.status >= 500 ? ' Try again in a moment.' : '';
  return new ApiError({
    code: 'internal',
    detail: `This page's server answered with HTTP ${response.status}.${advice}`,
  });
}
