import type { Hono } from 'hono';
import { corsFor, createHttpApp } from '../network/http-app.ts';
import type { Features } from './api-types.ts';
import type { AppEnv, Services } from './routes/context.ts';
import { endpointRoutes } from './routes/endpoints.ts';
import { hostRoutes } from './routes/hosts.ts';
import { importRoutes } from './routes/import.ts';
import { mcpRoutes } from './routes/mcp.ts';
import { shareRoutes } from './routes/shares.ts';
import { signInRoutes } from './routes/sign-in.ts';

/** Everything under /api, /mcp and /.well-known. */
export function createApp(services: Services, guard: (request: Request) => void): Hono<AppEnv> {
  const app = createHttpApp<AppEnv>('There is no such route.', (error, c) => {
    c.env.refusal = error;
  });

  // Before the Host check: a load balancer probes a replica by its address.
  app.get('/api/health', async (c) => {
    await services.store.ping();
    return c.json({ status: 'ok' });
  });
  app.route('/', signInRoutes(services, guard));
  app.use((c, next) => {
    guard(c.req.raw);
    c.env.onClose(services.quotas.enterServer(c.env.client));
    return next();
  });
  // An origin that got this far has passed the guard, such as an MCP inspector on another local port.
  const cors = corsFor(() => true, {
    allowMethods: ['POST'],
    exposeHeaders: ['Retry-After', 'Mcp-Session-Id', 'WWW-Authenticate'],
  });
  app.use('/mcp/*', cors);

  app.route('/mcp', mcpRoutes(services));
  app.get('/api/features', (c) => c.json({ signIn: services.signIns.isAvailable } satisfies Features));
  app.route('/api/endpoints', endpointRoutes(services));
  app.route('/api/shares', shareRoutes(services));
  app.route('/api/import', importRoutes(services));
  app.route('/api/hosts', hostRoutes(services));
  return app;
}
