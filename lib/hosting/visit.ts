import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Log } from '../network/log.ts';
import { causeOf } from './refusal.ts';
import type { Visit } from './routes/context.ts';
import type { Lease } from './transfer-budget.ts';

const ID_PREFIX_LENGTH = 6;

/** Follows a request until its answer has been sent or its client has gone, then frees what it held and logs it. */
export function openVisit(
  incoming: IncomingMessage,
  outgoing: ServerResponse,
  client: string,
  lease: Lease,
  log: Log,
): Visit {
  const startedAt = performance.now();
  const visit: Visit = {
    incoming,
    client,
    lease,
    onClose: (action) => void (outgoing.closed ? action() : outgoing.once('close', action)),
  };
  visit.onClose(() => {
    lease.release();
    const status = outgoing.headersSent ? outgoing.statusCode : undefined;
    const path = withoutIds(incoming.url ?? '');
    if (status === 200 && path === '/api/health') return;
    const ms = Math.round((performance.now() - startedAt) * 10) / 10;
    const refusal = status ? visit.refusal : undefined;
    // An import's 502 is another server's fault, and its message holds a user's URL.
    const failed = status !== undefined && status >= 500 && refusal?.code !== 'import-failed';
    const error = failed ? (causeOf(refusal) ?? refusal?.message) : undefined;
    const fields = { method: incoming.method, path, status, ms, code: refusal?.code, error };
    log[failed ? 'error' : 'info'](status ? 'request' : 'client left', fields);
  });
  return visit;
}

/** Anything long enough to be an id is cut, wherever a client put it. */
function withoutIds(url: string): string {
  const path = url.split('?', 1)[0] as string;
  return path.replace(/[^/]{12,}/g, (id) => `${id.slice(0, ID_PREFIX_LENGTH)}...`).slice(0, 100);
}
