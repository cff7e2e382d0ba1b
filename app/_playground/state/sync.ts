/** Keeps the worker in step with the store. `nextStep` says what it lacks, and `take` gives it that. */
import pLimit from 'p-limit';
import { toast } from 'sonner';
import { messageOf } from '../../../lib/base/errors.ts';
import { engine, onEngineCrash, restartEngine } from '../engine/engine.ts';
import { formatBytes } from '../ui/numbers.ts';
import { isAbort, showError } from '../ui/toast.ts';
import type { DocumentProblem } from '../worker/views.ts';
import { countTokens } from './costs.ts';
import { isCodeMissing, serverIsBack } from './outage.ts';
import { type Draft, inOrder, isEdited, type PlaygroundState, type Step, usePlayground } from './store.ts';

const MAX_CRASHES = 3;
const { getState, setState } = usePlayground;
const syncing = pLimit(1);

/** Resolves once the worker has the present text, settings and overlays. */
export function synced(): Promise<void> {
  return syncing(async () => {
    for (let step = nextStep(getState()); step; step = nextStep(getState())) await take(step);
    if (getState().work?.cancel === cancel) setState({ work: undefined });
  });
}

function nextStep({ draft, settings, overlays, sync: { tried, good, held } }: PlaygroundState): Step | undefined {
  if (draft && draft.revision !== tried) return { kind: 'load', draft };
  if (good && !held) return { kind: 'load', draft: good };
  if (good && (held?.settings !== settings || held.overlays !== overlays))
    return { kind: 'apply', revision: good.revision, settings, overlays };
  return undefined;
}

async function take(step: Step): Promise<void> {
  const isCurrent = () => getState().sync.step === step;
  setState(({ sync }) => ({ sync: { ...sync, step } }));
  try {
    if (step.kind === 'apply') {
      const overview = await engine().apply(step.settings, step.revision, step.overlays);
      if (isCurrent()) setState(({ sync }) => ({ sync: { ...sync, held: step }, overview }));
      return;
    }
    setState({ work: { label: `Reading ${formatBytes(step.draft.text.length)}`, cancel } });
    const problem = await engine().load(step.draft);
    if (!isCurrent()) return;
    setState((state) => loaded(state, step.draft, problem));
    if (problem) return;
    setState({ work: { label: 'Making tools', cancel } });
    if (getState().draft?.revision === step.draft.revision) await recognise();
  } catch (error) {
    // A step that a restart cut short is taken again.
    if (isCurrent()) giveUp(`Toolwright failed on this document: ${messageOf(error)}`);
  }
}

function loaded({ sync, draft: shown }: PlaygroundState, draft: Draft, problem?: DocumentProblem) {
  const isShown = draft.revision === shown?.revision;
  const tried = isShown ? draft.revision : sync.tried;
  const verdict = isShown && { documentProblem: problem };
  if (problem && draft === sync.good) return { sync: { tried, crashes: 0 }, overview: undefined, ...verdict };
  // An outdated first text is of no use: it was not recognised, so its API's settings are not known.
  const isUsable = !problem && (isShown || sync.good);
  return { sync: { ...sync, tried, ...(isUsable && { good: draft, held: {} }) }, ...verdict };
}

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

/** Stops trying the present text. An earlier one stays in the preview, unless it may be the cause. */
function giveUp(message: string): void {
  const { sync, draft, documentProblem } = getState();
  const tried = draft?.revision;
  const good = sync.held && !documentProblem && sync.good?.revision !== tried ? sync.good : undefined;
  setState({
    sync: { tried, good, crashes: sync.crashes },
    documentProblem: { message, retry: true },
    ...(!good && { overview: undefined }),
  });
}

/** It waits its turn, since loading a text again may change the settings under an edit. */
export function retry(): void {
  void inOrder(() => setState(({ sync }) => ({ sync: { ...sync, tried: undefined, crashes: 0 } })));
}

function cancel(): void {
  giveUp('Reading was cancelled.');
  restartEngine();
}

function forgetWorker(): void {
  setState(({ sync }) => ({ sync: { ...sync, held: undefined, step: undefined } }));
}

function crashed(): void {
  setState(({ sync }) => ({ sync: { ...sync, crashes: sync.crashes + 1 } }));
  if (getState().sync.crashes < MAX_CRASHES) forgetWorker();
  else giveUp('The engine keeps stopping on this document. It may need more memory than this tab has.');
  if (!getState().documentProblem?.retry)
    toast('The engine stopped and was restarted. Nothing was lost.', { id: 'crash' });
}

/** Shows that the worker is busy with a task. Cancelling ends the worker, and a new one gets the draft back. */
export async function withProgress<T>(label: string, task: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const abort = new AbortController();
  const work = {
    label,
    cancel() {
      abort.abort();
      restartEngine();
      forgetWorker();
    },
  };
  setState({ work });
  try {
    return await task(abort.signal);
  } finally {
    if (getState().work === work) setState({ work: undefined });
  }
}

export function startSync(): () => void {
  onEngineCrash(crashed);
  return usePlayground.subscribe((state, before) => {
    if (state.sync.crashes > 0 && isEdited(state, before)) setState({ sync: { ...state.sync, crashes: 0 } });
    if (state.overview && state.overview !== before.overview) void countTokens(state.overview);
    const { documentProblem: problem } = state;
    if (problem && problem !== before.documentProblem && isCodeMissing(problem.message))
      void serverIsBack().then(() => getState().documentProblem === problem && retry());
    if (nextStep(state)) void synced();
  });
}
