import { messageOf } from '../base/errors.ts';
import { mapValues } from '../base/json.ts';
import { REDACTED } from '../call/auth/authorization.ts';
import { HARMLESS_HEADERS } from '../call/redirects.ts';
import type { HttpRequest, Transport, TransportContext } from '../call/transport.ts';
import type { Log } from './log.ts';

/** Outside a call, as for a token or a document, nothing says which value is the secret, so none is shown. */
export function shownRequest(request: HttpRequest, { redact }: TransportContext): HttpRequest {
  if (redact) return redact(request);
  const url = request.url.replace(/(?<=\?).*/s, (query) => query.replace(/([^&=]+=)?[^&]+/g, `$1${REDACTED}`));
  const headers = mapValues(request.headers, (value, name) => (HARMLESS_HEADERS.test(name) ? value : REDACTED));
  return { method: request.method, url, headers };
}

/** Logs each exchange when it ends. A body may hold anything, such as a new password, so only its size is given. */
export function withRequestLog(transport: Transport, log: Log): Transport {
  return async (request, context) => {
    const start = performance.now();
    const { body, ...head } = request;
    const report = (ending: object) => {
      const { method, url, headers } = shownRequest(head, context);
      const bodyBytes = body === undefined ? undefined : Buffer.byteLength(body);
      const [operation, ms] = [context.operation?.key, Math.round(performance.now() - start)];
      log.debug('request', { operation, method, url, headers, bodyBytes, ...ending, ms });
    };
    try {
      const response = await transport(request, context);
      report({ status: response.status });
      return response;
    } catch (error) {
      report({ cause: messageOf(error) });
      throw error;
    }
  };
}
