import { Hono } from 'hono';
import { cors } from 'hono/cors';
import { asHttpError, HttpError, refusalFrom } from '../mcp/problem.ts';
import type { Routed, Services } from './routes/context.ts';
import { endpointRoutes } from './routes/endpoints.ts';
import { hostRoutes } from './routes/hosts.ts';
import { importRoutes } from './routes/import.ts';
import { mcpRoutes } from './routes/mcp.ts';
import { shareRoutes } from './routes/shares.ts';

export type Guard = (request: Request) => Response | undefined;

/** Everything under /api and /mcp. */
export function createApp(services: Services, guard: Guard): Hono<Routed> {
  const app = new Hono<Routed>({ strict: false });

  // Before the Host check: a load balancer probes a replica by its address.
  app.get('/api/health', async (c) => {
    await services.store.ping();
    return c.json({ status: 'ok' });
  });
  app.use(async (c, next) => {
    const refused = guard(c.req.raw);
    if (refused) throw await refusalFrom(refused);
    c.env.onClose(services.quotas.enterServer(c.env.client));
    await next();
  });
  // An origin that got this far has passed the guard, such as an MCP inspector on another local port.
  const allowOrigin = cors({
    origin: (origin) => origin,
    allowMethods: ['POST'],
    exposeHeaders: ['Retry-After', 'Mcp-Session-Id'],
  });
  app.use('/mcp/*', (c, next) => (c.req.header('origin') ? allowOrigin(c, next) : next()));

  app.route('/mcp', mcpRoutes(services));
  app.route('/api/endpoints', endpointRoutes(services));
  app.route('/api/shares', shareRoutes(services));
  app.route('/api/import', importRoutes(services));
  app.route('/api/hosts', hostRoutes(services));

  app.notFound((c) => {
    const allow = ['GET', 'POST', 'PUT', 'DELETE']
      .filter((method) => app.router.match(method, c.req.path)[0].some(([[, route]]) => route.method === method))
      .join(', ');
    if (!allow) return new HttpError('not-found', 'There is no such route.').toResponse();
    return new HttpError('method-not-allowed', `This route takes ${allow}.`, { headers: { allow } }).toResponse();
  });
  app.onError((error, c) => {
    c.env.refusal = asHttpError(error);
    return c.env.refusal.toResponse();
  });
  return app;
}
