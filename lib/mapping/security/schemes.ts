import { type JsonObject, objectOf, textOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { resolved } from '../../base/pointer.ts';
import { parseWebUrl } from '../../base/url.ts';
import type { Document } from '../../document/document.ts';
import { isHeaderName } from '../../settings/reserved-headers.ts';
import type { SecurityRequirement, SecurityScheme } from '../catalog.ts';
import { wireKey } from '../inputs/declared-parameters.ts';
import { plainText } from '../plain-text.ts';

function readScheme(name: string, source: JsonObject): SecurityScheme | undefined {
  const description = plainText(textOf(source.description) ?? '');
  const base = { name, ...(description && { description }) };
  if (/sigv4|^awsS3$/i.test(textOf(source['x-amazon-apigateway-authtype']) ?? '')) return { ...base, type: 'aws' };
  switch (textOf(source.type)?.toLowerCase()) {
    case 'apikey': {
      const [location, parameter] = [textOf(source.in)?.toLowerCase(), textOf(source.name)?.trim()];
      // Swagger 2.0 has no bearer scheme, so some authors write the start of the header as its name.
      const scheme = location === 'header' && /^authorization:?\s+([a-z]+)(\s|$)/i.exec(parameter ?? '')?.[1];
      if (scheme) return readScheme(name, { ...source, type: 'http', scheme });
      const usable = location === 'query' || location === 'cookie' || location === 'header';
      if (!usable || !parameter || (location === 'header' && !isHeaderName(parameter))) return undefined;
      return { ...base, type: 'apiKey', in: location, parameter };
    }
    case 'http': {
      const written = textOf(source.scheme) ?? 'bearer';
      // RFC 9110 ignores a scheme's case, but many servers compare their own, such as `ApiKey`, as text.
      const scheme = /^(basic|bearer)$/i.test(written) ? written.toLowerCase() : written;
      return isHeaderName(scheme) ? { ...base, type: 'http', scheme } : undefined;
    }
    case 'basic':
      return { ...base, type: 'http', scheme: 'basic' };
    case 'oauth2':
    case 'openidconnect': {
      const flows = objectOf(source.flows);
      const flow = [flows.clientCredentials, ...Object.values(flows)].map(objectOf).find((each) => each.tokenUrl);
      const [tokenUrl, refreshUrl] = [textOf(flow?.tokenUrl), textOf(flow?.refreshUrl)];
      return { ...base, type: 'oauth', tokenUrl, refreshUrl, clientCredentials: flows.clientCredentials !== undefined };
    }
    default:
      return undefined;
  }
}

/** The document's schemes by name; undefined for one that cannot be applied. Token URLs may still be relative. */
export const declaredSchemes = oncePer((document: Document) => {
  const entries = Object.entries(objectOf(objectOf(document.components).securitySchemes));
  return new Map(entries.map(([name, value]) => [name, readScheme(name, resolved(document, value))]));
});

/** The `auth` setting, whose forms its schema has checked. */
export const addedSchemes = oncePer((auth: Record<string, string>) =>
  Object.entries(auth).map(([name, form]): SecurityRequirement => {
    const [kind = '', ...parts] = form.split(':');
    const detail = parts.join(':');
    if (kind === 'header' || kind === 'query' || kind === 'cookie') {
      return { scheme: { name, type: 'apiKey', in: kind, parameter: detail }, scopes: [] };
    }
    if (kind === 'aws') return { scheme: { name, type: 'aws', service: parts[0], region: parts[1] }, scopes: [] };
    if (kind !== 'oauth2') return { scheme: { name, type: 'http', scheme: kind }, scopes: [] };
    const [tokenUrl, ...scopes] = detail.split(' ');
    return { scheme: { name, type: 'oauth', tokenUrl, clientCredentials: true }, scopes };
  }),
);

/** The place in a request that a scheme writes. */
export function slotOf(scheme: SecurityScheme): string {
  return scheme.type === 'apiKey' ? wireKey(scheme.in, scheme.parameter) : wireKey('header', 'authorization');
}

export function withAbsoluteUrls(scheme: SecurityScheme, server: string | undefined): SecurityScheme {
  if (scheme.type !== 'oauth') return scheme;
  const absolute = (text: string | undefined) => {
    const url = text && !text.includes('{') ? parseWebUrl(text, server && `${server}/`) : undefined;
    return url && url.origin + url.pathname + url.search;
  };
  return { ...scheme, tokenUrl: absolute(scheme.tokenUrl), refreshUrl: absolute(scheme.refreshUrl) };
}
