import { toast } from 'sonner';
import { messageOf } from '../../../lib/base/errors.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import { engine, onEngineCrash, restartEngine } from '../engine/engine.ts';
import { formatBytes } from '../ui/numbers.ts';
import { isAbort } from '../ui/toast.ts';
import { countTokens } from './costs.ts';
import { recognise } from './recognise.ts';
import { type Draft, usePlayground } from './store.ts';

const MAX_CRASHES = 3;
const { getState, setState } = usePlayground;

/** What the running worker has been given. */
let held: { draft?: Draft; settings?: Settings; overlays?: unknown } = {};
let lastGood: Draft | undefined;
/** The revision that the worker last tried to load, whether or not that worked. */
let attempted: string | undefined;
let crashes = 0;
let running: Promise<void> | undefined;

export function expectNewDocument({ inheritsSettings }: { inheritsSettings: boolean }): void {
  attempted = undefined;
  if (inheritsSettings) return;
  lastGood = undefined;
  held = {};
}

/** Resolves once the worker has the present text and settings. */
export function synced(): Promise<void> {
  running ??= syncWorker().finally(() => {
    running = undefined;
    if (nextStep()) void synced();
  });
  return running;
}

/** Await this before anything leaves the page: it throws unless the preview stands for all that is on screen. */
export async function settled(): Promise<void> {
  await synced();
  const { overview, documentProblem } = getState();
  if (!overview || documentProblem) throw new Error('The document has an error. Fix it first.');
}

async function syncWorker(): Promise<void> {
  for (let step = nextStep(); step; step = nextStep()) {
    try {
      await step();
    } catch (error) {
      if (isAbort(error)) continue;
      giveUp(`Toolwright failed on this document: ${messageOf(error)}`);
    }
  }
  if (getState().work?.cancel === cancel) setState({ work: undefined });
}

function nextStep(): (() => Promise<void>) | undefined {
  const { draft, settings, overlays } = getState();
  if (draft && draft.revision !== attempted) return () => read(draft);
  const good = lastGood;
  if (good && !held.draft) return () => read(good);
  if (held.draft && (held.settings !== settings || held.overlays !== overlays)) return () => apply(settings);
  return undefined;
}

async function read(draft: Draft): Promise<void> {
  const isPresent = () => getState().draft?.revision === draft.revision;
  setState({ work: { label: `Reading ${formatBytes(draft.text.length)}`, cancel } });
  const result = await engine().load(draft);
  if (!isPresent() && getState().draft?.id !== draft.id && lastGood !== draft) return;
  if (isPresent()) attempted = draft.revision;
  if ('problem' in result) {
    if (isPresent()) setState({ documentProblem: result.problem });
    return;
  }
  if (isPresent()) await recognise(result);
  lastGood = draft;
  held = { draft };
  setState({ work: { label: 'Making tools', cancel }, ...(isPresent() && { documentProblem: undefined }) });
  await apply(getState().settings);
}

async function apply(settings: Settings): Promise<void> {
  const target = held;
  const { overlays } = getState();
  const overview = await engine().apply(settings, held.draft?.revision, overlays);
  if (held !== target) return;
  Object.assign(held, { settings, overlays });
  setState({ overview });
  void countTokens(overview);
}

function giveUp(message: string): void {
  const { draft } = getState();
  attempted = draft?.revision;
  if (lastGood?.revision === attempted || !held.draft || getState().documentProblem) {
    lastGood = undefined;
    setState({ overview: undefined });
  }
  held = {};
  setState({ documentProblem: { message, retry: true } });
}

function cancel(): void {
  giveUp('Reading was cancelled.');
  restartEngine();
}

/** Shows that the worker is busy with a task. Cancelling ends the worker, and a new one gets the draft back. */
export async function withProgress<T>(label: string, task: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const abort = new AbortController();
  const work = {
    label,
    cancel() {
      abort.abort();
      restartEngine();
      held = {};
      void synced();
    },
  };
  setState({ work });
  try {
    return await task(abort.signal);
  } finally {
    if (getState().work === work) setState({ work: undefined });
  }
}

export function retry(): void {
  crashes = 0;
  attempted = undefined;
  void synced();
}

export function startSync(): () => void {
  onEngineCrash(() => {
    if (++crashes >= MAX_CRASHES)
      giveUp('The engine keeps stopping on this document. It may need more memory than this tab has.');
    else toast('The engine stopped and was restarted. Nothing was lost.', { id: 'crash' });
    held = {};
    void synced();
  });
  void synced();
  return usePlayground.subscribe((state, before) => {
    if (state.draft === before.draft && state.settings === before.settings && state.overlays === before.overlays)
      return;
    crashes = 0;
    void synced();
  });
}
