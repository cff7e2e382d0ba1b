/** How settings change, and the gate for all that leaves the page. Both take their turn in `inOrder`. */
import { messageOf } from '../../../lib/base/errors.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import { engine } from '../engine/engine.ts';
import { withoutBlanks } from '../settings/changes.ts';
import { showError } from '../ui/toast.ts';
import type { Overview } from '../worker/views.ts';
import { type Draft, inOrder, isEdited, type PlaygroundState, usePlayground } from './store.ts';
import { synced } from './sync.ts';
import { labelOf, refusedEdit, submitted, type Typed, typedHere } from './typed.ts';

/** In session storage: it is written at once, and refused text, which may hold a secret, goes with the browser tab. */
const TYPED_KEY = 'toolwright-typed-v1';
const DOCUMENT_ERROR = 'The document has an error. Fix it first.';
const { getState, setState } = usePlayground;

type Edit = Partial<Pick<PlaygroundState, 'settings' | 'overlays' | 'review' | 'arrival'>> | { problem: string };
export type Settled = PlaygroundState & { draft: Draft; overview: Overview };

/** Runs `task` in its turn, once the worker has all that came before. If the worker restarts under it, it runs again. */
export function whenSynced<T>(task: (state: PlaygroundState) => T | Promise<T>): Promise<T> {
  return inOrder(async () => {
    for (;;) {
      await synced();
      try {
        return await task(getState());
      } catch (error) {
        const { good, held } = getState().sync;
        if (held || !good) throw error;
      }
    }
  });
}

/** Makes one step of the history. Resolves to the objection that `change` gave, if any, once the preview has caught up. */
export async function edit(change: (state: PlaygroundState) => Edit | Promise<Edit>): Promise<string | undefined> {
  const madeOn = getState();
  const problem = await whenSynced(async (state) => {
    // Another API was opening when the edit was made, and it is not meant for that one.
    if (state.project !== madeOn.project && state.draft?.revision !== madeOn.draft?.revision) return undefined;
    const result = await change(state);
    if ('problem' in result) return result.problem;
    const settings = withoutBlanks(result.settings ?? state.settings);
    // The same object tells the worker and the history that nothing has changed.
    const isSame = JSON.stringify(settings) === JSON.stringify(state.settings);
    setState({ ...result, settings: isSame ? state.settings : settings });
    return undefined;
  });
  await synced();
  return problem;
}

/** Sets some keys; `undefined` takes one back to its default. */
export function changeSettings(change: Settings): void {
  edit(({ settings }) => ({ settings: { ...settings, ...change } })).catch(showError);
}

/** Text that has been typed over or taken back by its turn is left out. */
async function applyTyped(typed: Typed): Promise<void> {
  const isDue = () => typedHere(getState()).includes(typed);
  const replace = (old: Typed, ...next: Typed[]) =>
    setState((state) => ({ typed: state.typed.flatMap((each) => (each === old ? next : each)) }));
  let applied: Typed | undefined;
  const refuse = (problem: string) => replace(typed, { ...typed, status: 'refused', problem });
  await edit(async ({ settings, overview }) => {
    const verdict = overview && isDue() && (await engine().readTyped(settings, typed));
    if (!verdict || !isDue()) return {};
    if ('problem' in verdict) {
      refuse(verdict.problem);
      return {};
    }
    applied = { ...typed, status: 'applied', problem: undefined, base: verdict.base };
    replace(typed, applied);
    return { settings: verdict.settings };
  }).catch((error) => refuse(getState().documentProblem?.message ?? messageOf(error)));
  if (applied) replace(applied);
}

/** Applies typed text once it is submitted, and keeps it through a reload, which counts as leaving its field. */
export function followTyped(): () => void {
  try {
    const stored: Typed[] = JSON.parse(sessionStorage.getItem(TYPED_KEY) ?? '[]');
    setState({ typed: stored.map((each) => (each.status === 'refused' ? each : { ...each, status: 'submitted' })) });
  } catch {
    // Where storage is blocked, saving the draft says so.
  }
  return usePlayground.subscribe((state, before) => {
    if (state.typed === before.typed && state.overview === before.overview) return;
    for (const typed of typedHere(state)) if (typed.status === 'submitted') void applyTyped(typed);
    try {
      sessionStorage.setItem(TYPED_KEY, JSON.stringify(getState().typed));
    } catch {
      // As above.
    }
  });
}

function blockerOf(state: PlaygroundState): string | undefined {
  const refused = refusedEdit(state);
  if (refused) return `Your edit of ${labelOf(refused.field)} was not applied. Fix it or take it back first.`;
  return state.documentProblem && DOCUMENT_ERROR;
}

/** What `settled` would throw, for buttons to show that they are blocked. */
export function useBlocked(): string | undefined {
  return usePlayground(blockerOf);
}

/** Like `whenSynced`, but it submits what is being typed, and throws unless the preview stands for all that is on screen. */
export function whenSettled<T>(task: (state: Settled) => T | Promise<T>): Promise<T> {
  setState((state) => submitted(state));
  return whenSynced((state) => {
    const { draft, overview } = state;
    const blocker = blockerOf(state);
    if (blocker || !draft || !overview) throw new Error(blocker ?? DOCUMENT_ERROR);
    // Text that was begun during the wait may be half an address.
    assertUnchanged(state);
    return task({ ...state, draft, overview });
  });
}

/** Await this before anything leaves the page. */
export const settled = () => whenSettled((state) => state);

/** For an action that had to wait after `settled`, and must not act on what is no longer on screen. */
export function assertUnchanged(before: PlaygroundState): void {
  const state = getState();
  if (isEdited(state, before) || state.flushText || typedHere(state).some(({ status }) => status !== 'applied'))
    throw new Error('The document or its settings changed in the meantime, so this was stopped. Try again.');
}
