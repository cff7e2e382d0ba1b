import { decided, markOf } from '../changes/review.ts';
import { engine } from '../engine/engine.ts';
import { edit } from '../state/edits.ts';
import { inOrder, usePlayground } from '../state/store.ts';
import { showError } from '../ui/toast.ts';
import type { Tick } from '../worker/selection.ts';

const { getState, setState } = usePlayground;

/** Updates the checkboxes at once. The worker then writes each change, in order, as `include` and `exclude`. */
export function tick(change: Tick): void {
  const { overview, ticking } = getState();
  const others = change.action === 'only' ? (overview?.rows ?? []).map(({ key }) => [key, false] as const) : [];
  const shown = new Map([...ticking, ...others, ...change.keys.map((key) => [key, change.action !== 'off'] as const)]);
  setState({ ticking: shown });
  edit(async ({ settings }) => {
    const { include, exclude } = settings;
    return { settings: { ...settings, ...(await engine().tick({ include, exclude }, change)) } };
  })
    .catch(showError)
    .finally(() => getState().ticking === shown && setState({ ticking: new Map() }));
}

function acceptTicked(): void {
  const { overview, review, settings, sync } = getState();
  // With a problem, the rows come from other settings.
  if (!review || !overview || sync.held?.settings !== settings || overview.settingsProblems.length > 0) return;
  const accepted = overview.rows.filter(({ key, on }) => on && markOf(review, key)).map(({ key }) => key);
  if (accepted.length === 0) return;
  // The tick has made its step in the history already.
  const { pause, resume } = usePlayground.temporal.getState();
  pause();
  setState({ review: decided(review, accepted) });
  resume();
}

/** Ticking an operation accepts it, in whichever way it was ticked. */
export function followTicks(): () => void {
  return usePlayground.subscribe(
    ({ overview, review }, before) => review && overview !== before.overview && inOrder(acceptTicked),
  );
}
