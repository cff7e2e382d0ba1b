import { oncePer } from '../base/once.ts';
import { splitUrl } from '../base/url.ts';
import type { TlsOptions, Transport } from '../call/transport.ts';
import { type Connection, clientFor, type Destination, destinationOf, exchange, POOL_OPTIONS } from './exchange.ts';
import { tlsConnection } from './tls.ts';

interface Route {
  destination: Destination;
  connection: Connection;
}

/** Redirects can name any number of origins. */
const MAX_ROUTES = 100;

async function routeTo(origin: string, tls: TlsOptions | undefined): Promise<Route> {
  const destination = destinationOf(origin);
  const mayUseProxy = Object.keys(process.env).some((name) => /^(https?|all)_proxy$/i.test(name));
  const proxied = mayUseProxy ? (await import('./proxy.ts')).throughProxy(origin, destination) : undefined;
  // A resumed session shows no certificate, so a pin could not be checked. A proxy's agent resumes none.
  const pool = tls?.pin ? { ...POOL_OPTIONS, maxCachedSessions: 0 } : POOL_OPTIONS;
  const connection = proxied ?? { agent: new (clientFor(destination.protocol).Agent)(pool) };
  return {
    destination,
    connection: tls && destination.protocol === 'https:' ? { ...connection, ...tlsConnection(tls) } : connection,
  };
}

/** Reaches any address, for a server that its own operator configured. It honours the usual proxy variables. */
export function createDirectTransport(): Transport {
  const usual = new Map<string, Promise<Route>>();
  // Apart, so that no request takes a socket that was trusted, or identified, for another source.
  const routesFor = oncePer((_: TlsOptions): typeof usual => new Map());
  return async (request, context) => {
    const { tls } = context;
    const routes = tls ? routesFor(tls) : usual;
    const { origin } = splitUrl(request.url);
    let route = routes.get(origin);
    if (!route) {
      if (routes.size >= MAX_ROUTES) routes.clear();
      route = routeTo(origin, tls);
      routes.set(origin, route);
    }
    const { destination, connection } = await route;
    return exchange(request, context, destination, connection);
  };
}
