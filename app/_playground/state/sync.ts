/** Keeps the worker in step with the store. It loads the text, and then applies the settings and overlays. */
import pLimit from 'p-limit';
import { toast } from 'sonner';
import { messageOf } from '../../../lib/base/errors.ts';
import { engine, onEngineCrash, restartEngine } from '../engine/engine.ts';
import { formatBytes } from '../ui/numbers.ts';
import { isAbort, showError } from '../ui/toast.ts';
import { countTokens } from './costs.ts';
import { isCodeMissing, serverIsBack } from './outage.ts';
import { type Draft, inOrder, isEdited, type PlaygroundState, usePlayground } from './store.ts';

const MAX_CRASHES = 3;
const { getState, setState } = usePlayground;
const syncing = pLimit(1);

/** Resolves once the worker has the present text, settings and overlays. */
export function synced(): Promise<void> {
  return syncing(async () => {
    for (let step = nextStep(getState()); step; step = nextStep(getState())) await step();
    if (getState().work?.cancel === cancel) setState({ work: undefined });
  });
}

function nextStep({ draft, settings, overlays, sync: { tried, good, held } }: PlaygroundState) {
  if (draft && draft.revision !== tried) return () => load(draft);
  if (good && !held) return () => load(good);
  if (good && (held?.settings !== settings || held.overlays !== overlays)) return () => apply(good);
  return undefined;
}

/** Drops an outdated answer or failure, such as that of a worker that was ended. `nextStep` then asks again. */
async function attempt<T>(work: Promise<T>, take?: (answer: T, state: PlaygroundState) => void): Promise<void> {
  const { sync } = getState();
  await work.then(
    (answer) => getState().sync === sync && take?.(answer, getState()),
    (error) => getState().sync === sync && giveUp(`Toolwright failed on this document: ${messageOf(error)}`),
  );
}

async function load(draft: Draft): Promise<void> {
  setState({ work: { label: `Reading ${formatBytes(draft.text.length)}`, cancel } });
  await attempt(engine().load(draft), (problem, { sync, draft: shown }) => {
    const isShown = draft.revision === shown?.revision;
    const tried = isShown ? draft.revision : sync.tried;
    const verdict = isShown && { documentProblem: problem };
    // An outdated first text is of no use: it was not recognised, so its API's settings are not known.
    const isUsable = !problem && (isShown || sync.good);
    if (problem && draft === sync.good) setState({ sync: { tried, crashes: 0 }, overview: undefined, ...verdict });
    else setState({ sync: { ...sync, tried, ...(isUsable && { good: draft, held: {} }) }, ...verdict });
  });
  const { sync, draft: shown } = getState();
  if (sync.good !== draft || !sync.held) return;
  setState({ work: { label: 'Making tools', cancel } });
  if (draft.revision === shown?.revision) await attempt(recognise());
}

function apply({ revision }: Draft): Promise<void> {
  const { settings, overlays } = getState();
  return attempt(engine().apply(settings, revision, overlays), (overview, { sync }) =>
    setState({ sync: { ...sync, held: { settings, overlays } }, overview }),
  );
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
  setState(({ sync }) => ({ sync: { ...sync, held: undefined } }));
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
