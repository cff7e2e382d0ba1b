import { validateOriginHeader } from '@modelcontextprotocol/server';

type Route = (request: Request) => Promise<Response>;

/** Lets pages on these hosts call and read. With none named, a browser can do neither. */
export function withCors(route: Route, hosts: string[] = []): Route {
  if (hosts.length === 0) return route;
  return async (request) => {
    const origin = request.headers.get('origin');
    if (!origin || !validateOriginHeader(origin, hosts).ok) return route(request);
    const response = request.method === 'OPTIONS' ? preflight(request) : await route(request);
    response.headers.set('access-control-allow-origin', origin);
    response.headers.set('access-control-expose-headers', 'www-authenticate, mcp-session-id');
    response.headers.append('vary', 'origin');
    return response;
  };
}

function preflight({ headers }: Request): Response {
  return new Response(null, {
    status: 204,
    headers: {
      'access-control-allow-methods': 'GET, POST',
      'access-control-allow-headers': headers.get('access-control-request-headers') ?? '',
      'access-control-max-age': '600',
    },
  });
}
