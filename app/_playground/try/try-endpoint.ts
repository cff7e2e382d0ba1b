/** Live calls go through an endpoint that belongs to this tab, so that trying never changes what a client gets. */
import pLimit from 'p-limit';
import {
  checkEndpoint,
  deleteEndpoint,
  noteEndpoint,
  postEndpoint,
  putEndpoint,
  wantedBy,
} from '../connect/endpoint-requests.ts';
import { abandoned, stateOf } from '../connect/endpoint-state.ts';
import type { Settled } from '../state/edits.ts';
import { changeEndpoints, type Endpoint, useEndpoints } from '../state/endpoints.ts';
import { SERVER_DOWN } from '../state/outage.ts';
import { usePlayground } from '../state/store.ts';

/** The endpoints of this tab, by id, with the number of calls that are using each. The last is the present one. */
const calls = new Map<string, number>();
const oneAtATime = pLimit(1);

const own = () =>
  [...calls.keys()].flatMap((id) => useEndpoints.getState().endpoints.find((each) => each.id === id) ?? []);

async function discard(endpoint: Endpoint): Promise<void> {
  calls.delete(endpoint.id);
  await deleteEndpoint(endpoint).catch(() => 'It stays in the list, and is deleted later as abandoned.');
}

/** Only the open API's present endpoint is kept for the next call, so a deleted API leaves no copy on the server. */
function discardUnused(): void {
  const present = own().at(-1);
  const kept = present?.project === usePlayground.getState().project ? present.id : undefined;
  for (const endpoint of own()) if (endpoint.id !== kept && calls.get(endpoint.id) === 0) void discard(endpoint);
}

usePlayground.subscribe((state, before) => state.project !== before.project && discardUnused());

addEventListener('pagehide', () => {
  const leaving = own().map(({ id }) => id);
  own().forEach(discard);
  // The page will not see the answers.
  void changeEndpoints((endpoints) => endpoints.filter(({ id }) => !leaving.includes(id)));
});

async function endpointFor(state: Settled): Promise<Endpoint> {
  const known = own().at(-1);
  if (known) {
    const found = stateOf(known, await checkEndpoint(known), await wantedBy(state));
    if (found === 'unknown') throw new Error(`${SERVER_DOWN} Live calls go through it. Samples do not.`);
    if (found === 'current') return known;
    // A call that is under way keeps the endpoint as it found it.
    if (found === 'stale' && calls.get(known.id) === 0) return putEndpoint(known, state).then(() => known);
  }
  // First, since they may be what fills the server.
  await Promise.all(abandoned(useEndpoints.getState().endpoints, Date.now()).map(discard));
  return postEndpoint(state, 'live', Date.now());
}

/** Runs `call` with the path of an endpoint that serves exactly `state`, and goes on doing so until the call ends. */
export async function withTryEndpoint<T>(state: Settled, call: (path: string) => Promise<T>): Promise<T> {
  const count = (id: string, change: number) => calls.set(id, (calls.get(id) ?? 0) + change);
  const { id } = await oneAtATime(async () => {
    const endpoint = await endpointFor(state);
    await noteEndpoint(endpoint, { triedAt: Date.now() });
    count(endpoint.id, 1);
    return endpoint;
  });
  try {
    return await call(`/mcp/${id}`);
  } finally {
    if (calls.has(id)) count(id, -1);
    discardUnused();
  }
}
