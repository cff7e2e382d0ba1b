import { messageOf } from '../base/errors.ts';
import { createFetchHandler } from '../mcp/fetch-handler.ts';
import { problemResponse } from '../mcp/problem.ts';
import type { Log } from '../network/log.ts';
import { listen, toNodeListener } from '../network/node-server.ts';
import type { LoadedSource } from '../node/load-source.ts';
import type { ServerOptions } from '../settings/config.ts';
import { createAccess } from './access.ts';
import { withCors } from './cors.ts';
import { createRoutes } from './http-routes.ts';
import { listDiffers } from './list-change.ts';
import type { LiveSources } from './live-sources.ts';
import { compileRoles } from './roles.ts';
import type { Running } from './shutdown.ts';
import { createInFlight } from './shutdown.ts';

/** Time for finished answers to leave their sockets. */
const FLUSH_MS = 2000;
const PROBE = /^\/(healthz|readyz)\/?(?:\?|$)/;

/** Checks the operator's options before any document is read. */
export async function prepareHttp(given: ServerOptions, log: Log) {
  const options = { host: '127.0.0.1', port: 8080, ...given };
  const access = await createAccess(options, log);
  const metrics = options.metrics ? (await import('./metrics.ts')).createMetrics(access) : undefined;

  function checkSources(sources: LoadedSource[]): void {
    if (compileRoles(sources) && !access.jwt) throw new Error('`roles` read JWT claims, so they need --jwks-url.');
  }

  async function start(live: LiveSources): Promise<Running> {
    const mcp = createFetchHandler({ listChanged: true });
    live.onSwap((now, before) => listDiffers(now, before) && mcp.notifyToolsChanged());
    const routes = withCors(createRoutes({ options, live, mcp, access, metrics, log }), options.allowedOrigins);
    const requests = createInFlight();
    let draining = false;

    // Probes come by IP address and without a token, and learn nothing but this.
    const answer = (request: Request, { url = '' }: { url?: string }) => {
      const probe = PROBE.exec(url)?.[1];
      if (probe === 'healthz') return Response.json({ status: 'ok' });
      if (draining) return problemResponse(503, 'The server is shutting down.', { connection: 'close' });
      if (probe !== 'readyz') return requests.track(routes(request));
      return live.current().sources.length > 0
        ? Response.json({ status: 'ready' })
        : problemResponse(503, 'There is no source to serve.');
    };
    const onError = (error: unknown) => log.error('request failed', { cause: messageOf(error) });
    const listening = await listen(toNodeListener(answer, onError), options);
    log.info('listening', { url: `${listening.origin}/mcp`, authenticates: access.authenticates });

    return {
      async stop(timeoutMs) {
        draining = true;
        const unfinished = await requests.drain(timeoutMs);
        await mcp.close();
        await listening.close(unfinished > 0 ? 0 : FLUSH_MS);
        return unfinished;
      },
    };
  }

  return { observe: metrics?.observe, checkSources, start };
}
