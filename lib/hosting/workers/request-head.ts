import { type HttpRequest, TransportError } from '../../call/transport.ts';

/** Far more than web servers take. Server variables and arrays can make megabytes of it from a small call. */
const MAX_HEAD_LENGTH = 256 * 1024;

/** The main process parses a request's URL and headers, so a worker refuses those that would hold it up. */
export function checkRequestHead({ url, headers }: HttpRequest): void {
  const length = Object.entries(headers).reduce((sum, [name, value]) => sum + name.length + value.length, url.length);
  if (length <= MAX_HEAD_LENGTH) return;
  throw new TransportError(
    `The request's URL and headers have ${length} characters, and the limit is ${MAX_HEAD_LENGTH}. Send shorter values.`,
    { sent: false, retryable: false },
  );
}
