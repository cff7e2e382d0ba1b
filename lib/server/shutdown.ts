import type { Log } from '../network/log.ts';

const DRAIN_MS = 30_000;

export interface Running {
  /** Settles if the client goes away. */
  ended?: Promise<unknown>;
  /** Takes no new call and waits for those in flight. Gives the number that it had to cut. */
  stop(timeoutMs: number): Promise<number>;
}

/** Serves until a signal or the client's leaving, then drains and exits. A second signal exits at once. */
export async function drainAtEnd(running: Running, log: Log, timeoutMs = DRAIN_MS): Promise<never> {
  const signal = () => new Promise((resolve) => process.once('SIGTERM', resolve).once('SIGINT', resolve));
  const signalled = signal().then((name) => {
    log.info('draining', { signal: name });
    void signal().then(() => process.exit(1));
  });
  await Promise.race([signalled, running.ended ?? signalled]);
  const unfinished = await running.stop(timeoutMs);
  if (unfinished > 0) log.warn('calls were cut at the drain timeout', { unfinished });
  process.exit(0);
}
