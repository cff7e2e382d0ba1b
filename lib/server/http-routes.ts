import type { FetchHandler } from '../mcp/fetch-handler.ts';
import { problemResponse } from '../mcp/problem.ts';
import { createRequestGuard } from '../mcp/request-guard.ts';
import { bearerOf, tokenCheck, tokenRefusal } from '../network/bearer-token.ts';
import type { Log } from '../network/log.ts';
import type { ServerOptions } from '../settings/config.ts';
import { type Access, isLoopback, SERVER_TOKEN } from './access.ts';
import { compileCallers, type HeaderUsers } from './http-caller.ts';
import type { LiveSources } from './live-sources.ts';

const ADMIN_TOKEN = 'TOOLWRIGHT_ADMIN_TOKEN';
/** Without a final slash or the query. The adapter has already normalised the URL. */
const PATH = /^https?:\/\/[^/]*([^?#]*?)\/?(?:[?#]|$)/;

interface Parts {
  options: ServerOptions & { host: string };
  live: LiveSources;
  mcp: FetchHandler;
  access: Access;
  metrics?: { route(request: Request): Promise<Response> };
  log: Log;
}

export function createRoutes({ options, live, mcp, access, metrics, log }: Parts) {
  const guard = createRequestGuard({
    hosts: hostsOf(options, access),
    origins: options.allowedOrigins,
    remedy: 'The operator can allow it with --allowed-hosts or --allowed-origins.',
  });
  const isAdmin = adminCheck();
  const resourceOf = (request: Request) => options.publicUrl ?? new URL('/mcp', request.url).href;
  const headerUsers: HeaderUsers = new Map();
  let callerOf = compileCallers(live.current().sources, headerUsers);
  live.onSwap(({ sources }) => {
    callerOf = compileCallers(sources, headerUsers);
  });

  async function serve(request: Request, route: 'fetch' | 'search'): Promise<Response> {
    const claims = await access.admit(request, () => resourceOf(request));
    if (claims instanceof Response) return claims;
    const caller = callerOf(request.headers, claims, access.authenticates ? bearerOf(request) : undefined);
    return mcp[route](request, live.current().gateway, caller);
  }

  return async (request: Request): Promise<Response> => {
    const path = PATH.exec(request.url)?.[1] ?? '';
    // Scrapers come by IP address.
    const refusal = path === '/metrics' && access.authenticates ? undefined : guard(request);
    if (refusal) return refusal;
    if (path === '/mcp') return serve(request, 'fetch');
    if (path === '/mcp/search') return serve(request, 'search');
    if (path === '/metrics' && metrics) return metrics.route(request);
    if (path.startsWith('/.well-known/oauth-protected-resource') && access.jwt) {
      return Response.json(access.jwt.metadata(resourceOf(request)));
    }
    const namespace = /^\/admin\/sources\/([^/]+)$/.exec(path)?.[1];
    if (namespace === undefined || !isAdmin) return problemResponse(404, 'Nothing is here. MCP is at /mcp.');
    if (!isAdmin(bearerOf(request))) return tokenRefusal(ADMIN_TOKEN);
    return (await import('./admin.ts')).adminRoute(request, namespace, live, log);
  };
}

/** Rebinding gains a page nothing where a token is needed, so such a server on the network answers to any name. */
function hostsOf({ host, publicUrl, allowedHosts }: Parts['options'], access: Access): string[] {
  const others = allowedHosts ?? (access.authenticates && !isLoopback(host) ? ['*'] : []);
  return [host, ...(publicUrl ? [new URL(publicUrl).hostname] : []), ...others];
}

function adminCheck() {
  const isAdmin = tokenCheck(ADMIN_TOKEN);
  if (isAdmin?.(process.env[SERVER_TOKEN]?.trim())) {
    throw new Error(`${ADMIN_TOKEN} must differ from ${SERVER_TOKEN}, or every caller could replace the sources.`);
  }
  return isAdmin;
}
