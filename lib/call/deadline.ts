import { type HttpResponse, isTransportError } from './transport.ts';

export interface Deadline {
  /** Ends when time runs out or the caller cancels. */
  signal: AbortSignal;
  /** Milliseconds. */
  remaining(): number;
  release(): void;
}

/** `AbortSignal.timeout` and `AbortSignal.any` would keep a timer and a listener alive long after each call. */
export function startDeadline(seconds: number, cancel: AbortSignal | undefined): Deadline {
  const controller = new AbortController();
  const expire = () => controller.abort(new DOMException('Timed out', 'TimeoutError'));
  const end = Date.now() + seconds * 1000;
  const timer = setTimeout(expire, seconds * 1000);
  const onCancel = () => controller.abort();
  cancel?.addEventListener('abort', onCancel);
  return {
    signal: controller.signal,
    remaining: () => end - Date.now(),
    release() {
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

/** Rejects when the signal ends first. */
export function pause(milliseconds: number, signal = new AbortController().signal): Promise<unknown> {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const elapsed = new Promise((resolve) => {
    timer = setTimeout(resolve, milliseconds);
  });
  return unlessAborted(elapsed, signal).finally(() => clearTimeout(timer));
}

const RETRYABLE_STATUSES = new Set([408, 429, 502, 503, 504]);
const FIRST_BACKOFF_MS = 250;

/** Retry-After is seconds or a date (RFC 9110 section 10.2.3). */
function askedDelay(retryAfter: string | undefined): number | undefined {
  if (!retryAfter) return undefined;
  const delay = /^[\d.]+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now();
  return Number.isNaN(delay) ? undefined : Math.max(0, delay);
}

/** Waits before another attempt, unless the wait would outlast the call. */
async function waited(attempt: number, asked: number | undefined, deadline: Deadline): Promise<boolean> {
  const delay = asked ?? FIRST_BACKOFF_MS * 2 ** attempt * (0.5 + Math.random() / 2);
  if (deadline.signal.aborted || delay >= deadline.remaining()) return false;
  await pause(delay, deadline.signal);
  return true;
}

export async function withRetries<T extends HttpResponse>(
  send: () => Promise<T>,
  retries: number,
  deadline: Deadline,
): Promise<T> {
  for (let attempt = 0; attempt < retries; attempt++) {
    try {
      const response = await send();
      if (!RETRYABLE_STATUSES.has(response.status)) return response;
      if (!(await waited(attempt, askedDelay(response.headers['retry-after']), deadline))) return response;
    } catch (error) {
      if (!(isTransportError(error) && error.retryable && (await waited(attempt, undefined, deadline)))) throw error;
    }
  }
  return send();
}
