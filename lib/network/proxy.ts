import type { Agent } from 'node:http';
import type { SecureContext } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { TransportError } from '../call/transport.ts';
import { POOL_OPTIONS } from './exchange.ts';

/** The agent for an origin that HTTP_PROXY, HTTPS_PROXY or ALL_PROXY covers and NO_PROXY does not. */
export function proxyAgentFor(origin: string, tls: { secureContext?: SecureContext }): Agent | undefined {
  const proxy = getProxyForUrl(origin);
  if (!proxy) return undefined;
  if (!/^https?:$/.test(URL.parse(proxy)?.protocol ?? '')) {
    // The variable may hold a password, so it is not repeated.
    throw new TransportError('The proxy variable must be an http or https URL.', { sent: false, passing: false });
  }
  const options = { keepAlive: POOL_OPTIONS.keepAlive, ...tls };
  return /^https:/i.test(origin) ? new HttpsProxyAgent(proxy, options) : new HttpProxyAgent(proxy, options);
}
