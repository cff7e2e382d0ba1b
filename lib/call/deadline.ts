export interface Deadline {
  /** Ends when time runs out or the caller cancels. */
  signal: AbortSignal;
  /** Milliseconds. */
  remaining(): number;
  /** Stops the clock until the promise is fulfilled. */
  suspend(until: Promise<void>): void;
  release(): void;
}

/** `AbortSignal.timeout` and `AbortSignal.any` would keep a timer and a listener alive long after each call. */
export function startDeadline(seconds: number, cancel: AbortSignal | undefined): Deadline {
  const controller = new AbortController();
  const expire = () => controller.abort(new DOMException('Timed out', 'TimeoutError'));
  let end = Date.now() + seconds * 1000;
  let timer = setTimeout(expire, seconds * 1000);
  let running = true;
  let released = false;
  const onCancel = () => controller.abort();
  cancel?.addEventListener('abort', onCancel);
  return {
    signal: controller.signal,
    remaining: () => end - Date.now(),
    suspend(until) {
      if (!running) return;
      running = false;
      const left = end - Date.now();
      clearTimeout(timer);
      void until.then(() => {
        if (released) return;
        running = true;
        end = Date.now() + left;
        timer = setTimeout(expire, left);
      });
    },
    release() {
      released = true;
      clearTimeout(timer);
      cancel?.removeEventListener('abort', onCancel);
    },
  };
}

/** Stops waiting when the signal ends; the work itself goes on. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal.reason);
    if (signal.aborted) onAbort();
    signal.addEventListener('abort', onAbort);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort));
  });
}
