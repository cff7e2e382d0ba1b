import { localhostAllowedHostnames, validateHostHeader, validateOriginHeader } from '@modelcontextprotocol/server';
import { problemResponse } from './problem.ts';

export interface GuardOptions {
  /** Host names, without ports, that the server answers to besides loopback's. `*` is any. */
  hosts?: readonly string[];
  /** Host names of web pages that may call besides loopback's and those in `hosts`. */
  origins?: readonly string[];
  /** Ends the refusal: how this server's operator allows another name. */
  remedy?: string;
}

/** Keeps other sites' pages away from a server, by DNS rebinding (Host) or directly (Origin). */
export function createRequestGuard(options: GuardOptions = {}): (request: Request) => Response | undefined {
  const hosts = [...localhostAllowedHostnames(), ...(options.hosts ?? [])];
  const origins = [...hosts, ...(options.origins ?? [])].filter((name) => name !== '*');
  const anyHost = hosts.includes('*');
  const refuse = (message: string) => problemResponse(403, `${message}. ${options.remedy ?? ''}`.trim());
  let lastGoodHost: string | null | undefined;

  return ({ headers }) => {
    const host = headers.get('host');
    if (!anyHost && host !== lastGoodHost) {
      const verdict = validateHostHeader(host, hosts);
      if (!verdict.ok) return refuse(verdict.message);
      lastGoodHost = host;
    }
    const verdict = validateOriginHeader(headers.get('origin'), origins);
    return verdict.ok ? undefined : refuse(verdict.message);
  };
}
