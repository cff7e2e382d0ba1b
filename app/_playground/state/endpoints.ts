import { create } from 'zustand';
import { persist } from 'zustand/middleware';
import type { CreatedEndpoint, Upstream } from '../../../lib/hosting/api-types.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import { engine } from '../engine/engine.ts';
import { ApiError, callApi } from './api.ts';
import { overlaysStamp } from './overlays.ts';
import { type PlaygroundState, usePlayground } from './store.ts';
import { settled } from './sync.ts';

export interface Endpoint extends CreatedEndpoint {
  title: string;
  createdAt: number;
  project: string;
  /** What it serves. */
  revision: string;
  settings: Settings;
  overlays?: string;
}

/** Every endpoint made in this browser, newest first. Try and Connect share the open draft's. */
export const useEndpoints = create<{ endpoints: Endpoint[] }>()(
  persist(() => ({ endpoints: [] as Endpoint[] }), { name: 'toolwright-endpoints', version: 1 }),
);

function findEndpoint(endpoints: Endpoint[], project: string, upstream?: Upstream): Endpoint | undefined {
  return endpoints.find(
    (endpoint) => endpoint.project === project && endpoint.upstream === (upstream ?? endpoint.upstream),
  );
}

function isOutdated(endpoint: Endpoint, { draft, settings, overlays }: PlaygroundState): boolean {
  return (
    endpoint.overlays !== overlaysStamp(overlays) ||
    endpoint.revision !== draft?.revision ||
    JSON.stringify(endpoint.settings) !== JSON.stringify(settings)
  );
}

/** The open draft's endpoint, and whether the draft has changed since it was sent. */
export function useEndpoint(upstream?: Upstream): { endpoint?: Endpoint; outdated: boolean } {
  const project = usePlayground((state) => state.project);
  const endpoint = useEndpoints((state) => findEndpoint(state.endpoints, project, upstream));
  return { endpoint, outdated: usePlayground((state) => endpoint !== undefined && isOutdated(endpoint, state)) };
}

/** Reads storage first: another tab may have added an endpoint, whose token must not be lost. */
async function changeEndpoints(change: (endpoints: Endpoint[]) => Endpoint[]): Promise<void> {
  await useEndpoints.persist.rehydrate();
  useEndpoints.setState(({ endpoints }) => ({ endpoints: change(endpoints) }));
}

const without = (id: string) => (endpoints: Endpoint[]) => endpoints.filter((endpoint) => endpoint.id !== id);
const isGone = (error: unknown) =>
  error instanceof ApiError && (error.code === 'not-found' || error.code === 'expired');

/** Keeps the endpoint's URL if it can: undefined when it is gone, or may not reach the origins that are now needed. */
async function refresh(endpoint: Endpoint, body: Blob | undefined): Promise<Endpoint | undefined> {
  try {
    const request = { method: body ? 'PUT' : 'GET', token: endpoint.token, body };
    return { ...endpoint, ...(await callApi<object>(`/api/endpoints/${endpoint.id}`, request)) };
  } catch (error) {
    if (isGone(error)) await changeEndpoints(without(endpoint.id));
    else if (!(error instanceof ApiError && error.code === 'origins-fixed')) throw error;
    return undefined;
  }
}

/** Sends the document to this page's server, unless the draft's endpoint already serves it as it is. */
export async function publishEndpoint(upstream: Upstream): Promise<Endpoint> {
  await settled();
  const state = usePlayground.getState();
  const { draft, settings, project, overview } = state;
  if (!draft || !overview) throw new Error('No document is open.');
  const body = () => engine().endpointRequest(settings, upstream);
  const known = findEndpoint(useEndpoints.getState().endpoints, project, upstream);
  const served = (known && (await refresh(known, isOutdated(known, state) ? await body() : undefined))) ?? {
    ...(await callApi<CreatedEndpoint>('/api/endpoints', { method: 'POST', body: await body() })),
    createdAt: Date.now(),
  };
  const endpoint = {
    ...served,
    title: overview.title,
    project,
    revision: draft.revision,
    settings,
    overlays: overlaysStamp(state.overlays),
  };
  await changeEndpoints((endpoints) => [endpoint, ...without(endpoint.id)(endpoints)]);
  return endpoint;
}

export async function deleteEndpoint({ id, token }: Endpoint): Promise<void> {
  await callApi(`/api/endpoints/${id}`, { method: 'DELETE', token }).catch((error) => {
    if (!isGone(error)) throw error;
  });
  await changeEndpoints(without(id));
}
