import { lookup } from 'node:dns/promises';
import type { Agent } from 'node:http';
import { isIP, type LookupFunction } from 'node:net';
import ipaddr from 'ipaddr.js';
import { unlessAborted } from '../call/deadline.ts';
import {
  type HttpRequest,
  type HttpResponse,
  type Transport,
  type TransportContext,
  TransportError,
} from '../call/transport.ts';
import { withoutFinalDot } from './allowed-hosts.ts';
import { clientFor, destinationOf, exchange, hostAndPort, POOL_OPTIONS, type Protocol } from './exchange.ts';
import { networkError } from './network-error.ts';

const GLOBAL_UNICAST = ipaddr.IPv6.parseCIDR('2000::/3');
/** Azure's platform address is routed like a public one, but serves each machine its own configuration. */
const PLATFORM_ADDRESS = '168.63.129.16';

/** Every form that wraps an IPv4 address in IPv6 (mapped, NAT64, 6to4, Teredo) is refused with the private ranges. */
export function isPublicAddress(text: string): boolean {
  if (!ipaddr.isValid(text)) return false;
  const address = ipaddr.parse(text);
  if (address.range() !== 'unicast') return false;
  return address instanceof ipaddr.IPv6 ? address.match(GLOBAL_UNICAST) : address.toString() !== PLATFORM_ADDRESS;
}

/** Makes the exchange with one of these addresses, and never looks the name up again. */
export type Dial = (request: HttpRequest, context: TransportContext, addresses: string[]) => Promise<HttpResponse>;

export interface GuardOptions {
  /** Whether the operator lets this host be private. Asked on every request, with the host normalised. */
  isAllowed(host: string, port: number): boolean;
  resolve?: (host: string) => Promise<string[]>;
  dial?: Dial;
}

/** The guard refused a destination. The message does not say what a name resolved to. */
export class EgressError extends TransportError {
  override name = 'EgressError';
  /** `host:port`, as `--allow-host` takes it. */
  readonly target: string;

  constructor(target: string) {
    super(
      `${target} is not a public address, and this server calls only public ones. To allow it, start the server with --allow-host ${target}`,
      { sent: false, retryable: false },
    );
    this.target = target;
  }
}

export async function resolveWithSystem(host: string): Promise<string[]> {
  return (await lookup(host, { all: true })).map(({ address }) => address);
}

/** The addresses at which a URL may be dialled. Throws an EgressError unless all are public or its host is allowed. */
export async function vetOrigin(
  url: string,
  { isAllowed, resolve = resolveWithSystem }: GuardOptions,
): Promise<string[]> {
  const { host: written, port } = destinationOf(url);
  const host = withoutFinalDot(written);
  const target = hostAndPort({ host, port });
  const allowed = isAllowed(host, port);
  // RFC 6761 keeps these names for loopback, whatever a resolver says.
  if (!allowed && /(^|\.)localhost$/.test(host)) throw new EgressError(target);
  const addresses = isIP(host)
    ? [host]
    : await resolve(host).catch((error) => Promise.reject(networkError(error, target, false)));
  if (addresses.length === 0 || (!allowed && !addresses.every(isPublicAddress))) throw new EgressError(target);
  return addresses;
}

function pinnedLookup(addresses: string[]): LookupFunction {
  const all = addresses.map((address) => ({ address, family: isIP(address) }));
  // Node expects an answer after it has set up the socket's listeners.
  return (_host, options, done) =>
    setImmediate(() => (options.all ? done(null, all) : done(null, all[0]?.address ?? '', all[0]?.family)));
}

/** The pools are this guard's own, so each socket in them leads to an address that it passed. No proxy is used. */
function createDial(): Dial {
  const agents: Partial<Record<Protocol, Agent>> = {};
  return (request, context, addresses) => {
    const destination = destinationOf(request.url);
    const { protocol } = destination;
    agents[protocol] ??= new (clientFor(protocol).Agent)(POOL_OPTIONS);
    return exchange(request, context, destination, { agent: agents[protocol], lookup: pinnedLookup(addresses) });
  };
}

/** For URLs that strangers choose: normalises, resolves, classifies, and dials that same address. */
export function createGuardedTransport(options: GuardOptions): Transport {
  const dial = options.dial ?? createDial();
  return async (request, context) => {
    const vetting = vetOrigin(request.url, options);
    return dial(request, context, await (context.signal ? unlessAborted(vetting, context.signal) : vetting));
  };
}
