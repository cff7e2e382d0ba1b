/** Each tool's last call. It is kept here, so that it goes on while other tabs, tools and APIs are shown. */
import { toast } from 'sonner';
import { create } from 'zustand';
import { createJSONStorage, persist } from 'zustand/middleware';
import { messageOf } from '../../../lib/base/errors.ts';
import { textOf } from '../../../lib/base/json.ts';
import { engine } from '../engine/engine.ts';
import { renewSignIns } from '../sign-in/sign-ins.ts';
import { assertUnchanged, settled } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { hostsOf } from '../ui/hosts.ts';
import { isAbort } from '../ui/toast.ts';
import type { Destination, Sent } from '../worker/calls.ts';
import { credentialHeaders } from './credentials.ts';
import { withTryEndpoint } from './try-endpoint.ts';
import { isLiveWrite, type Plan, useTry } from './try-state.ts';

const KEPT_MESSAGES = 200;
/** An answer can hold megabytes. */
const KEPT_ANSWERS = 20;

export interface Call {
  project: string;
  key: string;
  name: string;
  /** Present while it runs. */
  cancel?(): void;
  answer?: { sent: Sent; plan: Plan };
  /** Why there is no answer. */
  error?: string;
  /** A live write that has left the page, and whose outcome is not known. */
  mayHaveWritten?: boolean;
}

interface CallsState {
  calls: Call[];
  /** The key of the call that is on screen. */
  shown?: string;
}

/** A reload ends every call. All that outlasts it is the names of the tools whose writes it left in doubt. */
export const useCalls = create<CallsState>()(
  persist((): CallsState => ({ calls: [] }), {
    name: 'toolwright-writes',
    version: 1,
    storage: createJSONStorage(() => sessionStorage),
    partialize: ({ calls }) => ({
      calls: calls.flatMap(
        ({ project, key, name, mayHaveWritten, error = 'The page was reloaded during the call.' }) =>
          mayHaveWritten ? { project, key, name, mayHaveWritten, error } : [],
      ),
    }),
  }),
);

export function findCall(calls: Call[], project: string, key: string): Call | undefined {
  return calls.find((call) => call.project === project && call.key === key);
}

function record(call: Call): void {
  useCalls.setState(({ calls }) => {
    const all = [call, ...calls.filter((other) => other !== findCall(calls, call.project, call.key))];
    return { calls: all.filter((each, index) => index < KEPT_ANSWERS || each.cancel || each.mayHaveWritten) };
  });
}

export function dismissCall(call: Call): void {
  useCalls.setState(({ calls }) => ({ calls: calls.filter((other) => other !== call) }));
}

let nextId = 0;

/** Does nothing while the tool's last call is running. A failure is recorded with the call, and not thrown. */
export async function send(plan: Plan): Promise<void> {
  const { project } = usePlayground.getState();
  if (findCall(useCalls.getState().calls, project, plan.key)?.cancel) return;
  const call = { project, key: plan.key, name: textOf(plan.request.params?.name) ?? plan.request.method };
  const id = nextId++;
  let stage: 'preparing' | 'cancelled' | 'sending' = 'preparing';

  function cancel(): void {
    if (stage === 'sending') return void engine().cancelSending(id);
    stage = 'cancelled';
    record({ ...call, error: 'Cancelled. Nothing was sent.' });
  }

  record({ ...call, cancel });
  const ending = await deliver(plan, project, (destination, headers) => {
    if (stage === 'cancelled') throw new Error('Cancelled.');
    stage = 'sending';
    record({ ...call, cancel, mayHaveWritten: isLiveWrite(plan) });
    return engine().send(plan.request, destination, headers, id);
  }).then(
    (sent) => answered(sent, plan, project),
    (error) => ({
      error: isAbort(error) ? 'The call was interrupted: the page had to restart its engine.' : messageOf(error),
      mayHaveWritten: stage === 'sending' && isLiveWrite(plan),
    }),
  );
  if ((stage as string) === 'cancelled') return;
  record({ ...call, ...ending });
  const isShown = useCalls.getState().shown === plan.key && usePlayground.getState().project === project;
  if (!isLiveWrite(plan) || isShown) return;
  if (ending.mayHaveWritten)
    toast.warning(`${call.name} got no answer. The write may have happened.`, { duration: 15_000 });
  else toast(`The call to ${call.name} has ended. Try shows how it went.`);
}

type Ask = (destination: Destination, headers: Record<string, string>) => Promise<Sent>;

/** Sends to the server that is on screen, with that server's credentials, or not at all. */
async function deliver(plan: Plan, project: string, ask: Ask): Promise<Sent> {
  const state = { ...(await settled()), project };
  const askIfUnchanged: Ask = (...args) => {
    assertUnchanged(state);
    return ask(...args);
  };
  if (plan.upstream === 'sample') return askIfUnchanged({ upstream: 'sample', status: plan.status }, plan.standIns);
  const origins = await engine().origins();
  if (plan.writes && plan.confirmed?.join(' ') !== origins.join(' '))
    throw new Error(`Calls now go to ${hostsOf(origins)}, which you did not confirm. Nothing was sent.`);
  assertUnchanged(state);
  await renewSignIns(state, origins, plan.headers);
  const headers = credentialHeaders(project, origins, plan.headers);
  return withTryEndpoint(state, (path) =>
    askIfUnchanged({ upstream: 'live', path, isConfirmed: plan.writes }, headers),
  );
}

function answered(sent: Sent, plan: Plan, project: string): Partial<Call> {
  const entries = sent.log.map((message) => ({
    ...message,
    id: nextId++,
    upstream: plan.upstream,
    replay: message.replayable ? plan : undefined,
  }));
  if (usePlayground.getState().project === project)
    useTry.setState(({ log }) => ({ log: [...log, ...entries].slice(-KEPT_MESSAGES) }));
  if (sent.error) return { error: sent.error, mayHaveWritten: isLiveWrite(plan) && sent.mayHaveRun };
  return { answer: { sent, plan } };
}
