import { type Deadline, unlessAborted } from './deadline.ts';
import { type HttpResponse, isTransportError } from './transport.ts';

const PASSING_STATUSES = new Set([408, 429, 502, 503, 504]);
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
  let timer: ReturnType<typeof setTimeout> | undefined;
  const pause = new Promise((resolve) => {
    timer = setTimeout(resolve, delay);
  });
  await unlessAborted(pause, deadline.signal).finally(() => clearTimeout(timer));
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
      if (!PASSING_STATUSES.has(response.status)) return response;
      if (!(await waited(attempt, askedDelay(response.headers['retry-after']), deadline))) return response;
    } catch (error) {
      if (!(isTransportError(error) && error.passing && (await waited(attempt, undefined, deadline)))) throw error;
    }
  }
  return send();
}
