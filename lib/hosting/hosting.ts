import type { IncomingMessage, RequestListener, ServerResponse } from 'node:http';
import { getRequestListener } from '@hono/node-server';
import { withoutQuery } from '../base/url.ts';
import { causeOf } from '../mcp/problem.ts';
import { createRequestGuard } from '../mcp/request-guard.ts';
import { hashOf } from '../network/bearer-token.ts';
import type { Log } from '../network/log.ts';
import { createApp } from './app.ts';
import { createEgress } from './egress.ts';
import { createEndpointDirectory } from './endpoint-directory.ts';
import type { Environment } from './environment.ts';
import { createQuotas } from './quotas.ts';
import type { RequestState, Services } from './routes/context.ts';
import { API_HEADERS, pageHeaders } from './security-headers.ts';
import { createSignIns } from './sign-in.ts';
import { createDatabase } from './store/database.ts';
import { createRecordStores } from './store/records.ts';
import { createStore } from './store/store.ts';
import { loggedId, newToken } from './tokens.ts';
import { createHostedBudget, type Lease } from './transfer-budget.ts';
import { createPool } from './workers/pool.ts';

const SWEEP_MS = 10 * 60_000;
/** A client that reads nothing of its answer for this long loses it, and what it held is freed. */
const STALLED_READER_MS = 60_000;

interface HostingOptions {
  environment: Environment;
  log: Log;
  /** Answers everything outside /api, /mcp and /.well-known. */
  pages: RequestListener;
  /** The address that the server listens on, which it also answers to. */
  host?: string;
  dev?: boolean;
}

/** The playground's server side, as one node:http listener. */
export function createHosting({ environment, log, pages, host, dev = false }: HostingOptions) {
  const { limits, publicUrl, clientOf } = environment;
  const egress = createEgress(environment.allowHosts, publicUrl !== undefined);
  const launchToken = publicUrl ? undefined : newToken();
  const database = createDatabase(environment);
  const store = createStore(database, limits);
  const newLease = createHostedBudget(limits);
  const services: Services = {
    limits,
    publicUrl,
    launchTokenHash: launchToken && hashOf(launchToken),
    store,
    endpoints: createEndpointDirectory(store, limits),
    quotas: createQuotas(store, limits),
    pool: createPool(limits, newLease, log),
    signIns: createSignIns(environment, createRecordStores(database, limits), egress.transport, log),
    egress,
  };

  const guard = createRequestGuard({
    hosts: [publicUrl?.hostname, host].filter((name) => name !== undefined),
    remedy: 'Set TOOLWRIGHT_PUBLIC_URL to the address that people use.',
  });
  const app = createApp(services, guard);
  const states = new WeakMap<object, RequestState>();
  const api = getRequestListener(async (request, { incoming, outgoing }) => {
    const response = await app.fetch(request, states.get(incoming));
    outgoing.setTimeout(STALLED_READER_MS);
    return response;
  });

  const headersOfPages = pageHeaders({ dev, https: publicUrl?.protocol === 'https:' });
  const sweep = () =>
    services.endpoints.sweep().catch((error) => log.error('database unavailable', { error: causeOf(error) }));
  const sweeper = setInterval(sweep, SWEEP_MS).unref();
  void sweep();

  return {
    /** Absent on a public server. */
    launchToken,
    listener(incoming: IncomingMessage, outgoing: ServerResponse) {
      const isApi = /^\/(api|mcp|\.well-known)(\/|\?|$)/.test(incoming.url ?? '');
      for (const [name, value] of Object.entries(isApi ? API_HEADERS : headersOfPages)) outgoing.setHeader(name, value);
      if (incoming.url?.startsWith('/s/')) outgoing.setHeader('x-robots-tag', 'noindex');
      if (!isApi) return pages(incoming, outgoing);
      states.set(incoming, trackRequest(incoming, outgoing, clientOf(incoming), newLease(), log));
      api(incoming, outgoing);
    },
    /** Call it once the listener has drained. Gives the number of jobs that it cut. */
    async close(): Promise<number> {
      clearInterval(sweeper);
      const cut = services.pool.close();
      await database.close();
      return cut;
    },
  };
}

/** Follows a request until its answer has been sent or its client has gone, then frees what it held and logs it. */
function trackRequest(incoming: IncomingMessage, outgoing: ServerResponse, client: string, lease: Lease, log: Log) {
  const startedAt = performance.now();
  const whenClosed = (action: () => void) => void (outgoing.closed ? action() : outgoing.once('close', action));
  const state: RequestState = {
    incoming,
    client,
    lease,
    onClose: (action) => whenClosed(() => (state.work ? state.work.then(action, action) : action())),
  };
  state.onClose(() => lease.release());
  whenClosed(() => {
    const status = outgoing.headersSent ? outgoing.statusCode : undefined;
    const path = withoutIds(incoming.url ?? '');
    if (status === 200 && path === '/api/health') return;
    const ms = Math.round((performance.now() - startedAt) * 10) / 10;
    const refusal = status ? state.refusal : undefined;
    // An event stream has said 200 before it fails. An import's 502 is another server's fault, and holds a user's URL.
    const failed = refusal?.code === 'internal' || ((status ?? 0) >= 500 && refusal?.code !== 'import-failed');
    const error = failed ? (causeOf(refusal) ?? refusal?.message) : undefined;
    const fields = { method: incoming.method, path, status, ms, code: refusal?.code, error };
    log[failed ? 'error' : 'info'](status ? 'request' : 'client left', fields);
  });
  return state;
}

/** Anything long enough to be an id is cut, wherever a client put it. */
function withoutIds(url: string): string {
  const path = withoutQuery(url);
  return path.replace(/[^/]{12,}/g, loggedId).slice(0, 100);
}
