import { create } from 'zustand';
import type { Upstream } from '../../../lib/hosting/api-types.ts';
import { engine } from '../engine/engine.ts';
import { publishEndpoint } from '../state/endpoints.ts';
import { usePlayground } from '../state/store.ts';
import { synced } from '../state/sync.ts';
import type { Destination, LoggedMessage, Sent } from '../worker/calls.ts';
import type { RpcRequest } from '../worker/console.ts';

const KEPT_MESSAGES = 200;

/** All that is needed to send a request, or to send it again. */
export interface Plan {
  request: RpcRequest;
  upstream: Upstream;
  status?: number;
  writes: boolean;
  standIns: Record<string, string>;
  /** The credential headers that the tool has fields for. The server refuses one that its document no longer names. */
  headers: string[];
}

export interface LogEntry extends LoggedMessage {
  id: number;
  upstream: Upstream;
  replay?: Plan;
}

interface TryState {
  upstream: Upstream;
  /** Values by header. They are for the origins that were named when they were typed, and no others. */
  credentials?: { origins: string; values: Record<string, string> };
  last?: { sent: Sent; plan: Plan };
  log: LogEntry[];
}

/** Kept in memory only: nothing here is stored, linked or exported. */
export const useTry = create<TryState>(() => ({ upstream: 'sample', log: [] }));

usePlayground.subscribe((state, before) => {
  if (state.project !== before.project) useTry.setState(useTry.getInitialState(), true);
});

export function credentialsFor(
  origins: readonly string[],
  { credentials } = useTry.getState(),
): Record<string, string> {
  return credentials?.origins === origins.join(' ') ? credentials.values : {};
}

async function routeOf({ upstream, status, standIns, headers }: Plan): Promise<[Destination, Record<string, string>]> {
  if (upstream === 'sample') return [{ upstream, status }, standIns];
  const { id } = await publishEndpoint('live');
  const typed = Object.entries(credentialsFor(await engine().origins()));
  return [{ upstream, path: `/mcp/${id}` }, Object.fromEntries(typed.filter(([header]) => headers.includes(header)))];
}

let nextId = 0;

export async function send(plan: Plan): Promise<void> {
  const { project } = usePlayground.getState();
  useTry.setState({ last: undefined });
  await synced();
  const sent = await engine().send(plan.request, ...(await routeOf(plan)));
  if (usePlayground.getState().project !== project) return;
  const entries = sent.log.map((message) => ({
    ...message,
    id: nextId++,
    upstream: plan.upstream,
    replay: message.replayable ? plan : undefined,
  }));
  useTry.setState(({ log }) => ({ last: { sent, plan }, log: [...log, ...entries].slice(-KEPT_MESSAGES) }));
}
