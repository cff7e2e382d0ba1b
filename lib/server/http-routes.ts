import type { HttpBindings } from '@hono/node-server';
import { validateOriginHeader } from '@modelcontextprotocol/server';
import type { Context } from 'hono';
import { messageOf } from '../base/errors.ts';
import type { FetchHandler } from '../mcp/fetch-handler.ts';
import type { Caller } from '../mcp/gateway.ts';
import { HttpError } from '../mcp/problem.ts';
import { streamWhenSlow } from '../mcp/progress.ts';
import { createRequestGuard } from '../mcp/request-guard.ts';
import { isLoopback } from '../network/allowed-hosts.ts';
import { bearerOf } from '../network/bearer-token.ts';
import { createClientFinder } from '../network/client-address.ts';
import { corsFor, createHttpApp } from '../network/http-app.ts';
import type { Log } from '../network/log.ts';
import type { ServerOptions } from '../settings/config.ts';
import { type Access, SERVER_TOKEN, staticToken } from './access.ts';
import { compileCallers, type HeaderUsers } from './http-caller.ts';
import type { LiveSources } from './live-sources.ts';

const ADMIN_TOKEN = 'TOOLWRIGHT_ADMIN_TOKEN';
const CORS = { allowMethods: ['GET', 'POST'], exposeHeaders: ['www-authenticate', 'mcp-session-id'], maxAge: 600 };

type NodeEnv = { Bindings: HttpBindings };

interface Parts {
  options: ServerOptions & { host: string };
  live: LiveSources;
  mcp: FetchHandler;
  access: Access;
  metrics?: { route(request: Request): Promise<Response> };
  isDraining(): boolean;
  /** Makes a shutdown wait for work that outlasts the head of its answer. */
  track(work: Promise<Response>): Promise<Response>;
  log: Log;
}

export function createRoutes({ options, live, mcp, access, metrics, isDraining, track, log }: Parts) {
  const { allowedOrigins, publicUrl } = options;
  const guard = createRequestGuard({
    hosts: hostsOf(options, access),
    origins: allowedOrigins,
    remedy: 'The operator can allow it with --allowed-hosts or --allowed-origins.',
  });
  const adminToken = readAdminToken();
  const trustedProxies = process.env.TOOLWRIGHT_TRUSTED_PROXIES;
  const addressOf = createClientFinder(trustedProxies);
  const resourceOf = (request: Request) => publicUrl ?? new URL('/mcp', request.url).href;
  const headerUsers: HeaderUsers = new Map();
  const awaited = () => [...live.unavailable].flatMap(({ setup }) => setup.config.namespace ?? []);
  let callerOf = compileCallers(live.current().sources, headerUsers, awaited());
  live.onSwap(({ sources }) => {
    callerOf = compileCallers(sources, headerUsers, awaited());
  });

  const logFailure = (cause: unknown) => log.error('request failed', { cause: messageOf(cause) });

  const admit = (request: Request, token: string | undefined) =>
    access.admit(token, () => resourceOf(request), live.current().sources);

  async function serve({ req: { raw: request }, env }: Context<NodeEnv>, route: 'fetch' | 'search'): Promise<Response> {
    const token = access.authenticates ? bearerOf(request) : undefined;
    const { claims, asSignedIn } = await admit(request, token);
    const plain = callerOf(request.headers, Object.keys(env.incoming.headers), claims, token);
    const caller = asSignedIn?.(plain) ?? plain;
    const identity = { ...caller.identity, address: addressOf(env.incoming) };
    let work: Promise<Response> | undefined;
    const start = (onCall: Caller['onCall']) => {
      work = mcp[route](request, live.current().gateway, { ...caller, identity, onCall });
      return work;
    };
    const response = await streamWhenSlow(request, start, logFailure);
    if (work) void track(work);
    return response;
  }

  const app = createHttpApp<NodeEnv>('Nothing is here. MCP is at /mcp.', ({ code, cause }, { req }) => {
    if (code === 'internal' && !req.raw.signal.aborted) logFailure(cause);
  });

  // Probes come by IP address and without a token, so they go before the guard.
  app.all('/healthz', (c) => c.json({ status: 'ok' }));
  app.use((_, next) => {
    if (!isDraining()) return next();
    throw new HttpError('unavailable', 'The server is shutting down.', { headers: { connection: 'close' } });
  });
  app.all('/readyz', (c) => {
    if (live.current().sources.length === 0) throw new HttpError('unavailable', 'There is no source to serve.');
    // Anyone may ask, so the cause and the URL's path are in the log alone.
    const unavailable = [...live.unavailable].map(({ setup: { config }, since }) => ({
      source: config.namespace ?? URL.parse(config.document)?.origin,
      since,
    }));
    return c.json({ status: 'ready', ...(unavailable.length > 0 && { unavailable }) });
  });

  const { jwt, signIn } = access;
  if (signIn) {
    // Pages of any origin may sign in, so only the host is checked. A proxy may put /mcp before the well-known paths.
    const paths = ['/mcp/oauth/*', '/.well-known/*', '/mcp/.well-known/*'];
    app.on(['GET', 'POST', 'OPTIONS'], paths, ({ req: { raw: request }, env }) => {
      guard({ headers: new Headers({ host: request.headers.get('host') ?? '' }) } as Request);
      // Behind a proxy that is not trusted, everyone has the proxy's address.
      const address = publicUrl && !trustedProxies ? undefined : addressOf(env.incoming);
      return signIn.handle(request, resourceOf(request), live.current().sources, address);
    });
  }

  if (allowedOrigins?.length) app.use(corsFor((origin) => validateOriginHeader(origin, allowedOrigins).ok, CORS));
  app.use((c, next) => {
    // Scrapers come by IP address too.
    if (c.req.path !== '/metrics' || !access.authenticates) guard(c.req.raw);
    return next();
  });

  app.all('/mcp', (c) => serve(c, 'fetch'));
  app.post('/mcp/search', (c) => serve(c, 'search'));
  // A caller without a token is told that, whatever its method.
  app.all('/mcp/search', async (c) => {
    await admit(c.req.raw, bearerOf(c.req.raw));
    return c.notFound();
  });
  if (metrics) app.all('/metrics', (c) => metrics.route(c.req.raw));
  if (jwt) app.all('/.well-known/oauth-protected-resource/*', (c) => c.json(jwt.metadata(resourceOf(c.req.raw))));
  if (adminToken) {
    app.use('/admin/sources/:namespace', (c, next) => {
      adminToken.require(bearerOf(c.req.raw));
      return next();
    });
    app.on(['PUT', 'DELETE'], '/admin/sources/:namespace', async (c) =>
      (await import('./admin.ts')).adminRoute(c.req.raw, c.req.param('namespace'), live, log),
    );
  }
  return app;
}

/** Rebinding gains a page nothing where a token is needed, so such a server on the network answers to any name. */
function hostsOf({ host, publicUrl, allowedHosts }: Parts['options'], access: Access): string[] {
  const others = allowedHosts ?? (access.authenticates && !isLoopback(host) ? ['*'] : []);
  return [host, ...(publicUrl ? [new URL(publicUrl).hostname] : []), ...others];
}

function readAdminToken() {
  const token = staticToken(ADMIN_TOKEN);
  if (token?.matches(process.env[SERVER_TOKEN]?.trim())) {
    throw new Error(`${ADMIN_TOKEN} must differ from ${SERVER_TOKEN}, or every caller could replace the sources.`);
  }
  return token;
}
