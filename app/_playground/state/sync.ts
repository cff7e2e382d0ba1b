/** The machine, connected to the page's store and worker. */
import { toast } from 'sonner';
import { messageOf } from '../../../lib/base/errors.ts';
import { engine, onEngineCrash, restartEngine } from '../engine/engine.ts';
import { isAbort, showError } from '../ui/toast.ts';
import { countTokens } from './costs.ts';
import { isCodeMissing, serverIsBack } from './outage.ts';
import { usePlayground } from './store.ts';
import { crashed, retried } from './sync-machine.ts';
import { blockerOf, createSync } from './sync-runner.ts';

const { getState, setState } = usePlayground;
const runner = createSync({ store: usePlayground, engine, restartEngine, recognise });

export const { synced, settled, assertUnchanged, editSettings, withProgress } = runner;

/** A newly opened document may join a stored API, which changes its settings, overlays and project. */
async function recognise(): Promise<void> {
  const { arrival } = getState();
  if (!arrival || arrival.candidates) return;
  try {
    await (await import('../apis/arrival.ts')).placeArrival();
  } catch (error) {
    if (isAbort(error)) throw error;
    // It stays an API of its own until it next loads.
    if (!isCodeMissing(messageOf(error))) return showError(error);
    toast.warning('Until the server is back, this document cannot be matched with your APIs, or get their settings.', {
      id: 'unmatched',
      duration: 15_000,
    });
    void serverIsBack().then(() => getState().arrival === arrival && retry());
  }
}

export function retry(): void {
  setState(retried);
}

/** What `settled` would throw, for buttons to show that they are blocked. */
export function useBlocked(): string | undefined {
  return usePlayground(blockerOf);
}

export function startSync(): () => void {
  onEngineCrash(() => {
    setState(crashed);
    if (!getState().documentProblem?.retry)
      toast('The engine stopped and was restarted. Nothing was lost.', { id: 'crash' });
  });
  const stops = [
    runner.start(),
    usePlayground.subscribe(({ overview }, before) => {
      if (overview && overview !== before.overview) void countTokens(overview);
    }),
    usePlayground.subscribe(({ documentProblem: problem }, before) => {
      if (problem && problem !== before.documentProblem && isCodeMissing(problem.message))
        void serverIsBack().then(() => getState().documentProblem === problem && retry());
    }),
  ];
  return () => {
    for (const stop of stops) stop();
  };
}
