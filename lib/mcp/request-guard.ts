import { localhostAllowedHostnames, validateHostHeader, validateOriginHeader } from '@modelcontextprotocol/server';
import { hostInUrl } from '../base/url.ts';
import { HttpError } from './problem.ts';

interface GuardOptions {
  /** Host names or addresses, without ports, that the server answers to besides loopback's. `*` is any. */
  hosts: readonly string[];
  /** Host names of web pages that may call besides loopback's and those in `hosts`. */
  origins?: readonly string[];
  /** Ends the refusal: how this server's operator allows another name. */
  remedy: string;
}

/** Keeps other sites' pages away from a server, by DNS rebinding (Host) or directly (Origin). Throws a 403. */
export function createRequestGuard(options: GuardOptions): (request: Request) => void {
  const hosts = [...localhostAllowedHostnames(), ...options.hosts.map(hostInUrl)];
  const origins = [...hosts, ...(options.origins ?? [])].filter((name) => name !== '*');
  const anyHost = hosts.includes('*');
  const refuse = (message: string) => new HttpError('forbidden', `${message}. ${options.remedy}`);
  let lastGoodHost: string | null | undefined;

  return ({ headers }) => {
    const host = headers.get('host');
    if (!anyHost && host !== lastGoodHost) {
      const verdict = validateHostHeader(host, hosts);
      if (!verdict.ok) throw refuse(verdict.message);
      lastGoodHost = host;
    }
    const verdict = validateOriginHeader(headers.get('origin'), origins);
    if (!verdict.ok) throw refuse(verdict.message);
  };
}
