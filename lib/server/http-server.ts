import { getRequestListener } from '@hono/node-server';
import { createFetchHandler } from '../mcp/fetch-handler.ts';
import type { Log } from '../network/log.ts';
import { listen } from '../network/node-server.ts';
import type { BoundSource } from '../node/credential-bindings.ts';
import type { ServerOptions } from '../settings/config.ts';
import { createAccess } from './access.ts';
import { createRoutes } from './http-routes.ts';
import { listDiffers } from './list-change.ts';
import type { LiveSources } from './live-sources.ts';
import { compileRoles } from './roles.ts';
import { createInFlight, type Running } from './shutdown.ts';

/** Time for finished answers to leave their sockets. */
const FLUSH_MS = 2000;

export type HttpServer = Awaited<ReturnType<typeof prepareHttp>>;

/** Checks the operator's options before any document is read. */
export async function prepareHttp(given: ServerOptions, log: Log) {
  const options = { host: '127.0.0.1', port: 8080, ...given };
  const access = await createAccess(options, log);
  const metrics = options.metrics ? (await import('./metrics.ts')).createMetrics(access) : undefined;

  /** Throws for sources that must not be served. */
  function checkSources(sources: BoundSource[]): void {
    if (compileRoles(sources) && !access.jwt) throw new Error('`roles` read JWT claims, so they need --jwks-url.');
    access.signIn?.check(sources);
  }

  async function start(live: LiveSources): Promise<Running> {
    const mcp = createFetchHandler({ listChanged: true });
    live.onSwap((now, before) => listDiffers(now, before) && mcp.notifyToolsChanged());
    const requests = createInFlight();
    let draining = false;
    const app = createRoutes({
      options,
      live,
      mcp,
      access,
      metrics,
      isDraining: () => draining,
      track: requests.track,
      log,
    });
    // The adapter replaces the global Request and Response with lazy subclasses, which spare a stream per message.
    const listener = getRequestListener((request, env) => requests.track(Promise.resolve(app.fetch(request, env))));
    const listening = await listen(listener, options);
    log.info('listening', { url: `${listening.origin}/mcp`, authenticates: access.authenticates });
    access.signIn?.announce(options.publicUrl ?? `${listening.origin}/mcp`, live.current().sources);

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
