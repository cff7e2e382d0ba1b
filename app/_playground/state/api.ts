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
}

/** Calls this page's own server. Throws an ApiError whose message is fit to show. */
export async function callApi<T = void>(path: string, { method, token, body, signal }: ApiRequest = {}): Promise<T> {
  const response = await fetch(path, {
    method,
    signal,
    headers: {
      ...(body && { 'content-type': 'application/json' }),
      ...(token && { authorization: `Bearer ${token}` }),
    },
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch((error) => {
    if (signal?.aborted) throw error;
    throw new ApiError({ code: 'unavailable', detail: `${SERVER_DOWN} The preview works without it.` });
  });
  if (response.ok) return response.status === 204 ? (undefined as T) : response.json();
  if (response.headers.get('content-type')?.includes('problem+json')) throw new ApiError(await response.json());
  throw new ApiError({ code: 'internal', detail: `The server answered ${response.status} ${response.statusText}.` });
}
