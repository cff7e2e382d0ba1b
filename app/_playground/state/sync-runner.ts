import type { StoreApi } from 'zustand';
import { messageOf } from '../../../lib/base/errors.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import type { Engine } from '../engine/engine.ts';
import { unlessSame, withoutBlanks } from '../settings/changes.ts';
import { formatBytes } from '../ui/numbers.ts';
import type { Checked } from '../worker/settings-text.ts';
import type { Overview } from '../worker/views.ts';
import type { Draft, PlaygroundState, Step } from './store.ts';
import { applied, gaveUp, loaded, nextStep, restarted } from './sync-machine.ts';
import { checked, labelOf, refusedEdit, submitted, typedHere } from './typed.ts';

const DOCUMENT_ERROR = 'The document has an error. Fix it first.';

interface Parts {
  store: StoreApi<PlaygroundState>;
  engine(): Pick<Engine, 'load' | 'apply' | 'readTyped'>;
  restartEngine(): void;
  recognise(): Promise<void>;
}

/** An edit may change the review in the same step. */
type Edited = Checked & Pick<PlaygroundState, 'review'>;

export type Settled = PlaygroundState & { draft: Draft; overview: Overview };

/** Why nothing may leave the page, if that is so. */
export function blockerOf(state: PlaygroundState): string | undefined {
  const refused = refusedEdit(state);
  if (refused) return `Your edit of ${labelOf(refused.field)} was not applied. Fix it or take it back first.`;
  return state.documentProblem && DOCUMENT_ERROR;
}

/** Takes the machine's steps, and then the edits that wait, one at a time. */
export function createSync({ store, engine, restartEngine, recognise }: Parts) {
  const { getState, setState } = store;
  const edits: (() => Promise<void>)[] = [];
  let running: Promise<void> | undefined;

  /** Resolves once the worker has the present text and settings, and no edit is waiting. */
  function synced(): Promise<void> {
    // Starts in a microtask, so that several changes in a row are seen together.
    running ??= Promise.resolve().then(async () => {
      for (let task = nextTask(); task; task = nextTask()) await task();
      running = undefined;
      const { work, typed } = getState();
      if (work?.cancel === cancel) setState({ work: undefined });
      const left = typed.filter(({ status }) => status !== 'applied');
      if (left.length < typed.length) setState({ typed: left });
    });
    return running;
  }

  function nextTask(): (() => Promise<void>) | undefined {
    const step = nextStep(getState());
    return step ? () => take(step) : edits.shift();
  }

  async function take(step: Step): Promise<void> {
    const isCurrent = () => getState().sync.step === step;
    setState(({ sync }) => ({ sync: { ...sync, step } }));
    try {
      if (step.kind === 'load') {
        setState({ work: { label: `Reading ${formatBytes(step.draft.text.length)}`, cancel } });
        const problem = await engine().load(step.draft);
        if (!isCurrent()) return;
        setState((state) => loaded(state, step.draft, problem));
        if (problem) return;
        setState({ work: { label: 'Making tools', cancel } });
        if (getState().draft?.revision === step.draft.revision) await recognise();
      } else if (step.kind === 'apply') {
        const overview = await engine().apply(step.settings, step.revision, step.overlays);
        if (isCurrent()) setState((state) => applied(state, step, overview));
      } else {
        const verdict = await engine().readTyped(step.settings, step.typed);
        // If the settings changed meanwhile, the text stays submitted and is checked again.
        if (isCurrent() && getState().settings === step.settings)
          setState((state) => checked(state, step.typed, verdict));
      }
    } catch (error) {
      const problem = messageOf(error);
      // A step that a restart cut short is taken again.
      if (!isCurrent()) return;
      setState((state) =>
        step.kind === 'check'
          ? checked(state, step.typed, { problem })
          : gaveUp(state, `Toolwright failed on this document: ${problem}`),
      );
    }
  }

  function cancel(): void {
    setState((state) => gaveUp(state, 'Reading was cancelled.'));
    restartEngine();
  }

  /**
   * Changes the settings once the worker has validated the change, and resolves to its objection, if any.
   * Each edit starts from the result of the last, so `check` may run twice. It must not wait for `synced`.
   */
  async function editSettings(check: (settings: Settings) => Promise<Edited>): Promise<string | undefined> {
    const { draft, project } = getState();
    const isWanted = () => getState().draft?.id === draft?.id && getState().project === project;
    const verdict = new Promise<string | undefined>((resolve, reject) => {
      async function attempt(): Promise<void> {
        const { settings, review } = getState();
        const result = isWanted() && (await check(settings));
        if (!result || !isWanted()) return resolve(undefined);
        if ('problem' in result) return resolve(result.problem);
        if (getState().settings !== settings || getState().review !== review) return void edits.unshift(edit);
        setState({ settings: unlessSame(settings, withoutBlanks(result.settings)), review: result.review ?? review });
        resolve(undefined);
      }
      const edit = () => attempt().catch(reject);
      edits.push(edit);
      void synced();
    });
    setState({ lastEdit: verdict.catch(() => undefined) });
    const problem = await verdict;
    await synced();
    return problem;
  }

  /** Await this before anything leaves the page: it throws unless the preview stands for all that is on screen. */
  async function settled(): Promise<Settled> {
    getState().flushText?.();
    setState((state) => submitted(state));
    do await synced();
    while (running);
    const state = getState();
    const { draft, overview } = state;
    const blocker = blockerOf(state);
    if (blocker || !draft || !overview) throw new Error(blocker ?? DOCUMENT_ERROR);
    // Text that was begun during the wait may be half an address.
    assertUnchanged(state);
    return { ...state, draft, overview };
  }

  /** For an action that had to wait after `settled`, and must not act on what is no longer on screen. */
  function assertUnchanged(before: PlaygroundState): void {
    const state = getState();
    if (isEdited(state, before) || state.flushText || typedHere(state).length > 0)
      throw new Error('The document or its settings changed in the meantime, so this was stopped. Try again.');
  }

  /** Shows that the worker is busy with a task. Cancelling ends the worker, and a new one gets the draft back. */
  async function withProgress<T>(label: string, task: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const abort = new AbortController();
    const work = {
      label,
      cancel() {
        abort.abort();
        restartEngine();
        setState(restarted);
      },
    };
    setState({ work });
    try {
      return await task(abort.signal);
    } finally {
      if (getState().work === work) setState({ work: undefined });
    }
  }

  function start(): () => void {
    void synced();
    return store.subscribe((state, before) => {
      if (state.sync.crashes > 0 && isEdited(state, before)) setState({ sync: { ...state.sync, crashes: 0 } });
      if (nextStep(state)) void synced();
    });
  }

  return { start, synced, settled, assertUnchanged, editSettings, withProgress };
}

function isEdited(state: PlaygroundState, before: PlaygroundState): boolean {
  return (['draft', 'settings', 'overlays', 'project'] as const).some((key) => state[key] !== before[key]);
}
