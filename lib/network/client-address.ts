import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import proxyAddress from 'proxy-addr';

/** Who a request counts against. `X-Forwarded-For` is believed only as far back as it runs through these proxies. */
export function createClientFinder(trustedProxies = ''): (incoming: IncomingMessage) => string {
  const trusts = compile(trustedProxies.split(/[\s,]+/).filter(Boolean));
  return (incoming) => networkOf(proxyAddress(incoming, trusts) ?? '');
}

function compile(trustedProxies: string[]): ReturnType<typeof proxyAddress.compile> {
  try {
    return proxyAddress.compile(trustedProxies);
  } catch (error) {
    throw new Error(`TOOLWRIGHT_TRUSTED_PROXIES takes addresses and ranges such as 10.0.0.0/8: ${String(error)}`);
  }
}

/** One subscriber holds a whole /64 of IPv6. Some proxies append the port, which changes with each connection. */
function networkOf(forwarded: string): string {
  const text = forwarded.replace(/^(?:\[(.+)\]|([\d.]+))(?::\d+)?$/, '$1$2');
  if (!ipaddr.isValid(text)) return 'unknown';
  const address = ipaddr.process(text);
  return address instanceof ipaddr.IPv6
    ? `${new ipaddr.IPv6([...address.parts.slice(0, 4), 0, 0, 0, 0])}/64`
    : `${address}`;
}
