/** How the worker is kept in step with the page: plain data and pure transitions. `sync-runner.ts` does the waiting. */
import type { DocumentProblem, Overview } from '../worker/views.ts';
import type { Draft, PlaygroundState, Step } from './store.ts';
import { checked, typedHere } from './typed.ts';

const MAX_CRASHES = 3;

type Change = Partial<PlaygroundState>;

/** Undefined when the worker has all that the page has. */
export function nextStep(state: PlaygroundState): Step | undefined {
  const { draft, settings, overlays } = state;
  const { tried, good, held } = state.sync;
  const apply: Step | undefined = good && held && { kind: 'apply', revision: good.revision, settings, overlays };
  // The worker keeps a loaded text only until the next one, unless it is applied.
  if (apply && !held?.settings) return apply;
  if (draft && draft.revision !== tried) return { kind: 'load', draft };
  if (!held) return good && { kind: 'load', draft: good };
  if (held.settings !== settings || held.overlays !== overlays) return apply;
  const typed = typedHere(state).find(({ status }) => status === 'submitted');
  return typed && { kind: 'check', typed, settings };
}

export function loaded({ sync, draft: shown }: PlaygroundState, draft: Draft, problem?: DocumentProblem): Change {
  const isShown = draft.revision === shown?.revision;
  const tried = isShown ? draft.revision : sync.tried;
  const verdict = isShown && { documentProblem: problem };
  if (problem && draft === sync.good) return { sync: { tried, crashes: 0 }, overview: undefined, ...verdict };
  // An outdated text of a new draft is of no use: nobody has asked yet whether the settings are meant for it.
  const isUsable = !problem && (isShown || draft.id === sync.good?.id);
  return { sync: { ...sync, tried, ...(isUsable && { good: draft, held: {} }) }, ...verdict };
}

export function applied(
  { sync }: PlaygroundState,
  { settings, overlays }: Step & { kind: 'apply' },
  overview: Overview,
) {
  return { sync: { ...sync, held: { settings, overlays } }, overview };
}

/** A document with settings of its own leaves nothing of the previous one to fall back on. */
export function opening({ sync }: PlaygroundState, inheritsSettings: boolean): Change {
  return { sync: { ...(inheritsSettings && sync), tried: undefined, crashes: 0 } };
}

export function retried({ sync }: PlaygroundState): Change {
  return { sync: { ...sync, tried: undefined, crashes: 0 } };
}

export function restarted({ sync }: PlaygroundState): Change {
  return { sync: { ...sync, held: undefined, step: undefined } };
}

export function crashed(state: PlaygroundState): Change {
  const counted = { ...state, sync: { ...state.sync, crashes: state.sync.crashes + 1 } };
  return counted.sync.crashes < MAX_CRASHES
    ? restarted(counted)
    : gaveUp(counted, 'The engine keeps stopping on this document. It may need more memory than this tab has.');
}

/** Stops trying the present text. An earlier one stays in the preview, unless it may be the cause. */
export function gaveUp(state: PlaygroundState, message: string): Change {
  const { sync, draft, documentProblem } = state;
  const tried = draft?.revision;
  const good = sync.held && !documentProblem && sync.good?.revision !== tried ? sync.good : undefined;
  return {
    sync: { tried, good, crashes: sync.crashes },
    documentProblem: { message, retry: true },
    ...(!good && { overview: undefined }),
    // Typed text that ends the worker must not end the next one too.
    ...(sync.step?.kind === 'check' && checked(state, sync.step.typed, { problem: message })),
  };
}
