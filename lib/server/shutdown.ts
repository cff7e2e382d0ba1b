import type { Log } from '../network/log.ts';

/** Counts the work in flight, so that a shutdown can wait for it. */
export function createInFlight() {
  let count = 0;
  let onIdle: (() => void) | undefined;
  const finished = () => {
    if (--count === 0) onIdle?.();
  };
  return {
    track<T>(work: Promise<T>): Promise<T> {
      count++;
      work.then(finished, finished);
      return work;
    },
    /** Resolves once nothing is in flight, or at the deadline, to the number still running. */
    drain: (timeoutMs: number) =>
      new Promise<number>((resolve) => {
        const deadline = setTimeout(() => resolve(count), timeoutMs);
        // A turn of the event loop lets messages already read start, and finished ones be written.
        onIdle = () =>
          setImmediate(() => {
            if (count > 0) return;
            clearTimeout(deadline);
            resolve(0);
          });
        onIdle();
      }),
  };
}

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
