import { create } from 'zustand';
import type { Upstream } from '../../../lib/hosting/api-types.ts';
import { usePlayground } from '../state/store.ts';
import type { LoggedMessage } from '../worker/calls.ts';
import type { RpcRequest } from '../worker/console.ts';

/** All that is needed to send a request, or to send it again. */
export interface Plan {
  /** Whose call it is: a tool's key, or the method of a request that calls none. */
  key: string;
  request: RpcRequest;
  upstream: Upstream;
  status?: number;
  writes: boolean;
  /** The origins that the person agreed to send a live write to. */
  confirmed?: string[];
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
  /** The tool of search or code mode that is tried in place of the chosen operation, whose key is `beside`. */
  picked: { name?: string; beside?: string };
  log: LogEntry[];
}

/** Kept in memory only: nothing here is stored, linked or exported. */
export const useTry = create<TryState>(() => ({ upstream: 'sample', picked: {}, log: [] }));

/** Live is chosen for one API. A new version is another API until it is recognised, and then gets the choice back. */
const upstreams = new Map<string, Upstream>();

usePlayground.subscribe(({ project }, before) => {
  if (project === before.project) return;
  upstreams.set(before.project, useTry.getState().upstream);
  useTry.setState({ ...useTry.getInitialState(), upstream: upstreams.get(project) ?? 'sample' });
});

export const isLiveWrite = ({ upstream, writes }: Plan) => upstream === 'live' && writes;
