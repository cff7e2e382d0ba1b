import type { RequestOptions } from 'node:http';
import { splitUrl } from '../base/url.ts';
import type { Transport } from '../call/transport.ts';
import { clientFor, type Destination, destinationOf, exchange, POOL_OPTIONS } from './exchange.ts';

interface Route {
  destination: Destination;
  connection: RequestOptions;
}

/** Redirects can name any number of origins. */
const MAX_ROUTES = 100;

async function routeTo(origin: string): Promise<Route> {
  const destination = destinationOf(origin);
  const mayUseProxy = Object.keys(process.env).some((name) => /^(https?|all)_proxy$/i.test(name));
  const proxied = mayUseProxy ? (await import('./proxy.ts')).throughProxy(origin, destination) : undefined;
  const connection = proxied ?? { agent: new (clientFor(destination.protocol).Agent)(POOL_OPTIONS) };
  return { destination, connection };
}

/** Reaches any address, for a server that its own operator configured. It honours the usual proxy variables. */
export function createDirectTransport(): Transport {
  const routes = new Map<string, Promise<Route>>();
  return async (request, context) => {
    const { origin } = splitUrl(request.url);
    let route = routes.get(origin);
    if (!route) {
      if (routes.size >= MAX_ROUTES) routes.clear();
      route = routeTo(origin);
      routes.set(origin, route);
    }
    const { destination, connection } = await route;
    return exchange(request, context, destination, connection);
  };
}
