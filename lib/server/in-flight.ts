export interface InFlight {
  track<T>(work: Promise<T>): Promise<T>;
  /** Resolves once nothing is in flight, or at the deadline, to the number still running. */
  drain(timeoutMs: number): Promise<number>;
}

export function createInFlight(): InFlight {
  let count = 0;
  let onIdle: (() => void) | undefined;
  const finished = () => {
    if (--count === 0) onIdle?.();
  };
  return {
    track(work) {
      count++;
      work.then(finished, finished);
      return work;
    },
    drain: (timeoutMs) =>
      new Promise((resolve) => {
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
