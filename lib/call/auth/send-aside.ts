import { startDeadline } from '../deadline.ts';
import { type HttpRequest, type HttpResponse, type Transport, timedOut } from '../transport.ts';

export interface AsideIo {
  transport: Transport;
  signal?: AbortSignal;
  /** Seconds for each request. */
  timeout?: number;
}

const DEFAULT_TIMEOUT_S = 30;
const MAX_ANSWER_BYTES = 256 * 1024;

/** A request for a credential, apart from any call. No redirect is followed: its secrets are for its URL alone. */
export async function sendAside(request: HttpRequest, io: AsideIo): Promise<HttpResponse> {
  const timeout = io.timeout ?? DEFAULT_TIMEOUT_S;
  io.signal?.throwIfAborted();
  const { signal, release } = startDeadline(timeout, io.signal);
  try {
    return await io.transport(request, { signal, maxBytes: MAX_ANSWER_BYTES });
  } catch (error) {
    throw timedOut(signal) ? new Error(`it did not answer within ${timeout} s.`) : error;
  } finally {
    release();
  }
}
