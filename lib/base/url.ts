/** `URL.parse`, which browsers have only had since 2024. */
export function parseUrl(text: string | URL, base?: string): URL | undefined {
  return URL.canParse(text, base) ? new URL(text, base) : undefined;
}

/** Undefined unless it is a valid http or https URL. */
export function parseWebUrl(text: string | URL, base?: string): URL | undefined {
  const url = parseUrl(text, base);
  return isWebUrl(url) ? url : undefined;
}

export function isWebUrl(url: URL | undefined): url is URL {
  return url?.protocol === 'http:' || url?.protocol === 'https:';
}

/** Tells a URL from a file path by its scheme alone. */
export function isUrl(location: string): boolean {
  return /^https?:\/\//i.test(location);
}

/** Splits an absolute URL after its authority. `new URL` would encode the path again and resolve its dots. */
export function splitUrl(url: string): { origin: string; target: string } {
  const origin = /^[^/]*\/\/[^/?#\\]*/.exec(url)?.[0] ?? '';
  const target = url.slice(origin.length);
  return { origin, target: target.startsWith('/') ? target : `/${target}` };
}

/** A URL as it may be shown to anyone: a query can hold a token, or a value that the operator fixed. */
export function withoutQuery(url: string): string {
  return url.replace(/\?.*/s, '');
}

export function withoutQueryOrFragment(url: string): string {
  return url.replace(/[?#].*/s, '');
}

/** What follows the last `/` of a path. */
export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** A file's path as it stands in a URL. */
export function encodePath(path: string): string {
  return path.split('/').map(encodeURIComponent).join('/');
}

/** A URL and a Host header hold an IPv6 address in brackets. */
export function hostInUrl(host: string): string {
  return host.includes(':') && !host.startsWith('[') ? `[${host}]` : host;
}

/** The host without those brackets. */
export function hostOf(url: URL): string {
  return url.hostname.replace(/^\[|\]$/g, '');
}

export function portOf({ port, protocol }: URL): number {
  return Number(port || (protocol === 'https:' ? 443 : 80));
}

/** Percent-decoded, or as it stands when it is not validly encoded. */
export function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
