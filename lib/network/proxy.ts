import type { RequestOptions } from 'node:https';
import { checkServerIdentity } from 'node:tls';
import { HttpProxyAgent } from 'http-proxy-agent';
import { HttpsProxyAgent } from 'https-proxy-agent';
import { getProxyForUrl } from 'proxy-from-env';
import { parseWebUrl } from '../base/url.ts';
import { TransportError } from '../call/transport.ts';
import type { Destination } from './exchange.ts';

/** How to reach an origin that HTTP_PROXY, HTTPS_PROXY or ALL_PROXY covers and NO_PROXY does not. */
export function throughProxy(origin: string, { protocol, host }: Destination): RequestOptions | undefined {
  const proxy = getProxyForUrl(origin);
  if (!proxy) return undefined;
  if (!parseWebUrl(proxy)) {
    // The variable may hold a password, so it is not repeated.
    throw new TransportError('The proxy variable must be an http or https URL.', { sent: false, retryable: false });
  }
  const options = { keepAlive: true };
  if (protocol === 'http:') return { agent: new HttpProxyAgent(proxy, options) };
  const agent = new HttpsProxyAgent(proxy, options);
  // For an IP address the agent passes no name on, and Node would check the certificate against `localhost`.
  // The check is the agent's, since newer versions of Node reuse no socket of a request that brings its own.
  agent.options.checkServerIdentity = (_name, certificate) => checkServerIdentity(host, certificate);
  // Without `protocol` the agent files a socket under one name and looks for it under another, and so reuses none.
  return { agent, protocol };
}
