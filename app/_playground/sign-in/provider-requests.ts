/** Requests to an OAuth provider. They go through Try's endpoint, since few token URLs let a page read their answer. */
import type { OAuthIo } from '../../../lib/call/auth/oauth-request.ts';
import type { Transport } from '../../../lib/call/transport.ts';
import type { RelayedAnswer } from '../../../lib/hosting/api-types.ts';
import { ApiError, callApi } from '../state/api.ts';
import type { Settled } from '../state/edits.ts';
import { useEndpoints } from '../state/endpoints.ts';
import { withTryEndpoint } from '../try/try-endpoint.ts';

/** For a token URL that only the provider's metadata names, at an origin to which the server relays nothing. */
const direct: Transport = async ({ url, method, headers, body }, { signal }) => {
  const init = { method, headers, body: body as string, signal, credentials: 'omit', redirect: 'error' } as const;
  const response = await fetch(url, init).catch(() => {
    throw new Error('it cannot be reached from a web page. Name it as the `tokenUrl` of the security scheme.');
  });
  return { status: response.status, headers: {}, body: new Uint8Array(await response.arrayBuffer()) };
};

function relayThrough(path: string): Transport {
  const { id, token } = useEndpoints.getState().endpoints.find((each) => path.endsWith(each.id)) ?? {};
  return async (request, context) => {
    const init = { method: 'POST', token, body: request, signal: context.signal };
    const answer = await callApi<RelayedAnswer>(`/api/endpoints/${id}/token-request`, init).catch((error) => {
      if (!(error instanceof ApiError && error.code === 'origins-fixed')) throw error;
    });
    if (!answer) return direct(request, context);
    if ('failure' in answer) throw new Error(answer.failure);
    return { ...answer, headers: {}, body: new TextEncoder().encode(answer.body) };
  };
}

export function withProvider<T>(state: Settled, work: (io: OAuthIo) => Promise<T>, signal?: AbortSignal): Promise<T> {
  return withTryEndpoint(state, (path) => work({ transport: relayThrough(path), signal }));
}
