/** The requests that make, change and delete one endpoint. Each keeps the browser's list in step. */
import { create } from 'zustand';
import { valueKey } from '../../../lib/base/json.ts';
import type { CreatedEndpoint, EndpointInfo, OAuthClientRequest, Upstream } from '../../../lib/hosting/api-types.ts';
import { engine } from '../engine/engine.ts';
import { ApiError, callApi } from '../state/api.ts';
import type { Settled } from '../state/edits.ts';
import { assertUnchanged } from '../state/edits.ts';
import { type Content, changeEndpoints, type Endpoint } from '../state/endpoints.ts';
import { overlaysStamp } from '../state/overlays.ts';
import type { PlaygroundState } from '../state/store.ts';
import { isGone, type Presence, type Wanted } from './endpoint-state.ts';

const CHECK_TIMEOUT_MS = 10_000;

/** By endpoint id. It is not stored, since it may change while the page is closed. */
export const usePresence = create<Record<string, Presence>>(() => ({}));

export function contentOf({ draft, settings, overlays }: PlaygroundState): Content {
  return { revision: draft?.revision ?? '', settings, overlays: overlaysStamp(overlays) };
}

export async function wantedBy(state: Settled): Promise<Wanted> {
  const [documentHash, origins] = await Promise.all([engine().documentHash(), engine().origins()]);
  return { ...contentOf(state), documentHash, origins, project: state.project };
}

function presenceAfter(error: unknown): Presence {
  const code = error instanceof ApiError && error.code;
  if (code === 'expired') return code;
  return code === 'not-found' ? 'deleted' : 'unknown';
}

export async function checkEndpoint(endpoint: Endpoint): Promise<Presence> {
  const { id, token } = endpoint;
  const request = callApi<EndpointInfo>(`/api/endpoints/${id}`, {
    token,
    signal: AbortSignal.timeout(CHECK_TIMEOUT_MS),
  });
  const presence = await request.then(
    (info) => noteSignIn(endpoint, info).then(() => 'running' as const),
    presenceAfter,
  );
  usePresence.setState({ [id]: presence });
  return presence;
}

/** A request's body, and what to note of the endpoint once the server has taken it. */
async function uploadOf(state: Settled, upstream: Upstream, signIn?: boolean) {
  const body = await engine().endpointRequest(state.settings, upstream, signIn || undefined);
  const documentHash = await engine().documentHash();
  assertUnchanged(state);
  return { body, content: { ...contentOf(state), documentHash, title: state.overview.title } };
}

export function noteEndpoint({ id }: Endpoint, change: Partial<Endpoint>): Promise<void> {
  return changeEndpoints((endpoints) => endpoints.map((each) => (each.id === id ? { ...each, ...change } : each)));
}

async function noteSignIn(endpoint: Endpoint, { signIn }: EndpointInfo): Promise<void> {
  if (signIn && valueKey(signIn) !== valueKey(endpoint.signIn)) await noteEndpoint(endpoint, { signIn });
}

export async function postEndpoint(
  state: Settled,
  upstream: Upstream,
  triedAt?: number,
  signIn?: boolean,
): Promise<Endpoint> {
  const { body, content } = await uploadOf(state, upstream, signIn);
  const created = await callApi<CreatedEndpoint>('/api/endpoints', { method: 'POST', body });
  const endpoint = { ...created, ...content, project: state.project, createdAt: Date.now(), triedAt };
  usePresence.setState({ [endpoint.id]: 'running' });
  await changeEndpoints((endpoints) => [endpoint, ...endpoints]);
  return endpoint;
}

/** Replaces what the endpoint serves. It never makes another, so the URL stays. */
export async function putEndpoint(endpoint: Endpoint, state: Settled): Promise<void> {
  const { body, content } = await uploadOf(state, endpoint.upstream);
  // If the answer is lost, nobody knows what the endpoint serves, so it must not count as current after an undo.
  await noteEndpoint(endpoint, { revision: '', documentHash: undefined });
  const { id, token } = endpoint;
  const { signIn } = await callApi<EndpointInfo>(`/api/endpoints/${id}`, { method: 'PUT', token, body });
  await noteEndpoint(endpoint, { ...content, signIn });
}

export async function putOAuthClient(endpoint: Endpoint, body: OAuthClientRequest): Promise<void> {
  const { id, token } = endpoint;
  await noteSignIn(endpoint, await callApi(`/api/endpoints/${id}/oauth-client`, { method: 'PUT', token, body }));
}

export function signEveryoneOut({ id, token }: Endpoint): Promise<void> {
  return callApi(`/api/endpoints/${id}/sign-ins`, { method: 'DELETE', token });
}

export async function deleteEndpoint({ id, token }: Endpoint): Promise<void> {
  await callApi(`/api/endpoints/${id}`, { method: 'DELETE', token, keepalive: true }).catch((error) => {
    if (!isGone(presenceAfter(error))) throw error;
  });
  await changeEndpoints((endpoints) => endpoints.filter((endpoint) => endpoint.id !== id));
}
