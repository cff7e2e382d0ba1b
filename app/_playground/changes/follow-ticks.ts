import { inOrder, usePlayground } from '../state/store.ts';
import { decided, markOf } from './review.ts';

function acceptTicked(): void {
  const { overview, review, settings, sync } = usePlayground.getState();
  // With a problem, the rows come from other settings.
  if (!review || !overview || sync.held?.settings !== settings || overview.settingsProblems.length > 0) return;
  const accepted = overview.rows.filter(({ key, on }) => on && markOf(review, key)).map(({ key }) => key);
  if (accepted.length === 0) return;
  // The tick has made its step in the history already.
  const { pause, resume } = usePlayground.temporal.getState();
  pause();
  usePlayground.setState({ review: decided(review, accepted) });
  resume();
}

/** Ticking an operation accepts it, in whichever way it was ticked. */
export function followTicks(): () => void {
  return usePlayground.subscribe(
    ({ overview, review }, before) => review && overview !== before.overview && inOrder(acceptTicked),
  );
}
