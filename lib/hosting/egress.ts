import { LRUCache } from 'lru-cache';
import { allowsHost, parseAllowedHost } from '../network/allowed-hosts.ts';
import { createGuardedTransport, EgressError, resolveWithSystem, vetOrigin } from '../network/guarded-transport.ts';
import { queryDns } from '../network/query-dns.ts';

const RESOLVED_MS = 10_000;
const MAX_RESOLVED = 5000;

export type Egress = ReturnType<typeof createEgress>;

/** The one way out of the hosted server, with the list of hosts that may be private. Throws on a malformed entry. */
export function createEgress(allowHosts: string[], isPublicServer: boolean) {
  const allowed = allowHosts.map(parseAllowedHost);
  // Safe to keep: the guard classifies and dials these same addresses.
  const resolved = new LRUCache<string, string[]>({
    max: MAX_RESOLVED,
    ttl: RESOLVED_MS,
    ignoreFetchAbort: true,
    fetchMethod: (host) =>
      isPublicServer && !allowed.some((entry) => entry.host === host) ? queryDns(host) : resolveWithSystem(host),
  });
  const guard = {
    isAllowed: (host: string, port: number) => allowsHost(allowed, host, port),
    resolve: (host: string) => resolved.forceFetch(host),
  };

  return {
    transport: createGuardedTransport(guard),
    allow: (entry: string) => void allowed.push(parseAllowedHost(entry)),
    /** The `host:port` that the guard would refuse. A name that does not resolve is not refused. */
    blocked: (url: string): Promise<string | undefined> =>
      vetOrigin(url, guard).then(
        () => undefined,
        (error) => (error instanceof EgressError ? error.target : undefined),
      ),
  };
}
