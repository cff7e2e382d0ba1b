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
  if (draft && draft.revision !== tried) return { kind: 'load', draft };
  if (!good) return undefined;
  if (!held) return { kind: 'load', draft: good };
  if (held.settings !== settings || held.overlays !== overlays)
    return { kind: 'apply', revision: good.revision, settings, overlays };
  const typed = typedHere(state).find(({ status }) => status === 'submitted');
  return typed && { kind: 'check', typed, settings };
}

export function loaded({ sync, draft: shown }: PlaygroundState, draft: Draft, problem?: DocumentProblem): Change {
  const isShown = draft.revision === shown?.revision;
  const tried = isShown ? draft.revision : sync.tried;
  const verdict = isShown && { documentProblem: problem };
  if (problem && draft === sync.good) return { sync: { tried, crashes: 0 }, overview: undefined, ...verdict };
  // An outdated first text is of no use: it was not recognised, so its API's settings are not known.
  const isUsable = !problem && (isShown || sync.good);
  return { sync: { ...sync, tried, ...(isUsable && { good: draft, held: {} }) }, ...verdict };
}

export function applied(
  { sync }: PlaygroundState,
  { settings, overlays }: Step & { kind: 'apply' },
  overview: Overview,
) {
  return { sync: { ...sync, held: { settings, overlays } }, overview };
}

/** Another draft leaves nothing of the previous one to fall back on. */
export function draftReplaced(): Change {
  return { sync: { crashes: 0 }, overview: undefined, documentProblem: undefined };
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
