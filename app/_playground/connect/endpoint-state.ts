/** What state an endpoint is in, and what follows from that. */
import { valueKey } from '../../../lib/base/json.ts';
import { counted } from '../../../lib/base/wording.ts';
import type { Upstream } from '../../../lib/hosting/api-types.ts';
import type { Content, Endpoint } from '../state/endpoints.ts';

export const UPSTREAMS = { live: 'Live', sample: 'Sample' };

/** Longer than the longest call, so that a tab that still has the endpoint loses nothing by its deletion. */
const ABANDONED_MS = 2 * 3600_000;

/** What the server last said of an endpoint. */
export type Presence = 'running' | 'expired' | 'deleted' | 'unknown';

/**
 * A running endpoint of the open API is `current`, `stale` or `moved`. A moved one cannot be updated: the API now has an
 * origin that the endpoint may not call, since its clients' credentials are for the origins that it was made with.
 */
export type EndpointState = Presence | 'checking' | 'current' | 'stale' | 'moved';

export interface EndpointView {
  endpoint: Endpoint;
  state: EndpointState;
}

/** The open API, as it is on screen. */
export interface Wanted extends Content {
  project: string;
  origins: string[];
}

function serves(endpoint: Content, wanted: Content): boolean {
  const isSameText = endpoint.revision === wanted.revision && endpoint.overlays === wanted.overlays;
  const isSameDocument = wanted.documentHash !== undefined && endpoint.documentHash === wanted.documentHash;
  return (isSameText || isSameDocument) && valueKey(endpoint.settings) === valueKey(wanted.settings);
}

export function stateOf(endpoint: Endpoint, presence: Presence | undefined, wanted: Wanted): EndpointState {
  if (presence !== 'running' || endpoint.project !== wanted.project) return presence ?? 'checking';
  if (serves(endpoint, wanted)) return 'current';
  const mayCall = endpoint.upstream === 'sample' || wanted.origins.every((origin) => endpoint.origins.includes(origin));
  return mayCall ? 'stale' : 'moved';
}

export const isGone = (state: EndpointState | undefined) => state === 'expired' || state === 'deleted';

/** Whether it serves the open API, or may once it is updated or the server answers. */
export const isUsable = (state: EndpointState | undefined) =>
  state !== undefined && state !== 'moved' && !isGone(state);

/** What is chosen for an endpoint when it is made. */
export interface Kind {
  upstream: Upstream;
  signIn?: boolean;
}

export const kindOf = ({ upstream, signIn }: Endpoint): Kind => ({ upstream, signIn: signIn !== undefined });

export function isOfKind(endpoint: Endpoint, { upstream, signIn = false }: Kind): boolean {
  return endpoint.upstream === upstream && kindOf(endpoint).signIn === signIn;
}

/** The endpoint that Connect writes configs for: the newest that is usable, or else the newest. */
export function mainEndpoint(views: EndpointView[], kind: Kind): EndpointView | undefined {
  const ofKind = views.filter(({ endpoint }) => isOfKind(endpoint, kind));
  return ofKind.find(({ state }) => isUsable(state)) ?? ofKind[0];
}

/** The endpoint that most needs the person's attention. A moved one that has a successor needs none. */
export function mostUrgent(views: EndpointView[]): EndpointView | undefined {
  return (
    views.find(({ state }) => state === 'stale') ??
    views.find(({ state }) => isGone(state) || state === 'unknown') ??
    views.find((view) => view.state === 'moved' && view === mainEndpoint(views, kindOf(view.endpoint)))
  );
}

export function updateLabel(views: EndpointView[]): string {
  const { length } = views.filter(({ state }) => state === 'stale');
  return length > 1 ? `Update ${length} endpoints` : 'Update endpoint';
}

const NOT_UPDATED: Partial<Record<EndpointState, string>> = {
  stale: 'still serves an earlier version',
  moved: 'was made for another host, so it still serves an earlier version',
  expired: 'has expired',
  deleted: 'no longer exists',
  unknown: 'could not be reached',
};

/** What to say after an update, from the states that it left. It names every endpoint that is not current. */
export function updateReport(views: EndpointView[]): { isComplete: boolean; text: string } {
  const current = views.filter(({ state }) => state === 'current').length;
  const others = views.flatMap(({ endpoint, state }) =>
    NOT_UPDATED[state] ? `A ${UPSTREAMS[endpoint.upstream]} endpoint ${NOT_UPDATED[state]}.` : [],
  );
  const updated =
    current === 1
      ? `${others.length > 0 ? 'One' : 'The'} endpoint now serves your changes, at the same URL.`
      : `${counted(current, 'endpoint')} now serve your changes, at the same URLs.`;
  return { isComplete: others.length === 0, text: [...(current > 0 ? [updated] : []), ...others].join(' ') };
}

/** Try's endpoints that their tabs could not delete, as after a crash. */
export function abandoned(endpoints: Endpoint[], now: number): Endpoint[] {
  return endpoints.filter(({ triedAt = now }) => now - triedAt > ABANDONED_MS);
}
