import { isIPv4 } from 'node:net';
import { hostOf } from '../base/url.ts';

export interface AllowedHost {
  host: string;
  /** Absent for every port. */
  port?: number;
}

/** `example.com.` is the same host as `example.com`. */
export function withoutFinalDot(host: string): string {
  return host.replace(/\.$/, '');
}

/** Reads `HOST`, `HOST:PORT` or `[IPv6]:PORT`. An origin such as `http://localhost:8000` means its host and port. */
export function parseAllowedHost(entry: string): AllowedHost {
  const text = entry.trim();
  const bracketed = /^[\da-f]*:[\da-f]*:[\da-f:.]*$/i.test(text) ? `[${text}]` : text;
  const [, scheme, name, digits] =
    /^(?:(https?):\/\/)?(\[[^\]]+\]|[^\s:/?#@*,\\]+)(?::(\d+))?\/?$/i.exec(bracketed) ?? [];
  const url = name ? URL.parse(`http://${name}`) : null;
  const port = digits ? Number(digits) : scheme ? { http: 80, https: 443 }[scheme.toLowerCase()] : undefined;
  if (!url || port === 0 || (port ?? 0) > 65535) {
    throw new Error(`Cannot allow ${JSON.stringify(entry)}: expected HOST or HOST:PORT, such as localhost:8000.`);
  }
  return { host: withoutFinalDot(hostOf(url)), ...(port && { port }) };
}

export function allowsHost(entries: readonly AllowedHost[], host: string, port: number): boolean {
  return entries.some((entry) => entry.host === host && (entry.port ?? port) === port);
}

export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));
}
