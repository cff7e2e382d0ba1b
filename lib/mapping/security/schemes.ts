import { type JsonObject, objectOf, textOf } from '../../base/json.ts';
import { memoize, oncePer } from '../../base/once.ts';
import { resolved } from '../../base/pointer.ts';
import { parseWebUrl } from '../../base/url.ts';
import type { Document } from '../../document/document.ts';
import { isHeaderName } from '../../settings/reserved-headers.ts';
import { SESSION_FORM } from '../../settings/schema.ts';
import type { OAuthFlow, OAuthFlowName, OAuthScheme, SecurityRequirement, SecurityScheme } from '../catalog.ts';
import { wireKey } from '../inputs/declared-parameters.ts';
import { plainText } from '../plain-text.ts';

/** OpenAPI's name for each flow, and for the URL at which it starts. */
const FLOWS = {
  browser: ['authorizationCode', 'authorizationUrl'],
  device: ['deviceAuthorization', 'deviceAuthorizationUrl'],
  password: ['password'],
} as const;

/** The flows for which `read` finds every URL that they need. */
function wholeFlows(read: (name: OAuthFlowName) => Partial<OAuthFlow>): Pick<OAuthScheme, 'flows'> {
  const entries = (Object.keys(FLOWS) as OAuthFlowName[]).flatMap((name) => {
    const flow = read(name);
    return flow.tokenUrl && (flow.startUrl || name === 'password') ? [[name, flow]] : [];
  });
  return { flows: entries.length > 0 ? Object.fromEntries(entries) : undefined };
}

function readOAuth(source: JsonObject): Omit<OAuthScheme, 'name'> {
  const flows = objectOf(source.flows);
  const tokenUrls = (flow?: JsonObject) => ({ tokenUrl: textOf(flow?.tokenUrl), refreshUrl: textOf(flow?.refreshUrl) });
  return {
    type: 'oauth',
    ...tokenUrls([flows.clientCredentials, ...Object.values(flows)].map(objectOf).find((each) => each.tokenUrl)),
    clientCredentials: flows.clientCredentials !== undefined,
    ...wholeFlows((name) => {
      const [key, start] = FLOWS[name];
      const flow = objectOf(flows[key]);
      return { startUrl: start && textOf(flow[start]), ...tokenUrls(flow) };
    }),
    discoveryUrl: textOf(source.openIdConnectUrl) || textOf(source.oauth2MetadataUrl),
  };
}

/** What follows the colon of an OAuth form under `auth`: its URLs, and then its scopes. */
function addedOAuth(name: string, kind: string, words: string[]): SecurityRequirement {
  const scheme: OAuthScheme = { name, type: 'oauth', clientCredentials: kind === 'oauth2' };
  if (kind === 'openid') return { scheme: { ...scheme, discoveryUrl: words[0] }, scopes: words.slice(1) };
  const flow = ADDED_FLOWS[kind];
  const startUrl = flow && flow !== 'password' ? words.shift() : undefined;
  const [tokenUrl, ...scopes] = words;
  return { scheme: { ...scheme, tokenUrl, flows: flow && { [flow]: { startUrl, tokenUrl } } }, scopes };
}

const ADDED_FLOWS: Record<string, OAuthFlowName> = {
  'oauth2-code': 'browser',
  'oauth2-device': 'device',
  'oauth2-password': 'password',
};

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
    case 'openidconnect':
      return { ...base, ...readOAuth(source) };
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
    if (kind === 'session') {
      const [, operation = '', userField, passwordField] = SESSION_FORM.exec(form) ?? [];
      const login = { operation, userField, passwordField };
      return { scheme: { name, type: 'apiKey', in: 'header', parameter: 'Cookie', login }, scopes: [] };
    }
    if (kind === 'bearer' || kind === 'basic') return { scheme: { name, type: 'http', scheme: kind }, scopes: [] };
    return addedOAuth(name, kind, detail.split(' '));
  }),
);

/** The place in a request that a scheme writes. */
export function slotOf(scheme: SecurityScheme): string {
  return scheme.type === 'apiKey' ? wireKey(scheme.in, scheme.parameter) : wireKey('header', 'authorization');
}

/** Every operation asks, and most have the same server. */
const absoluteFor = oncePer((scheme: OAuthScheme) => memoize((server) => absoluteOAuth(scheme, server || undefined)));

export function withAbsoluteUrls(scheme: SecurityScheme, server: string | undefined): SecurityScheme {
  return scheme.type === 'oauth' ? absoluteFor(scheme)(server ?? '') : scheme;
}

/** The URLs at which a person's sign-in starts or ends. */
export function signInUrls({ flows = {}, discoveryUrl }: OAuthScheme): string[] {
  const urls = Object.values(flows).flatMap(({ startUrl, tokenUrl, refreshUrl }) => [startUrl, tokenUrl, refreshUrl]);
  return [...urls, discoveryUrl].flatMap((url) => url ?? []);
}

function absoluteOAuth(scheme: OAuthScheme, server: string | undefined): OAuthScheme {
  const absolute = (text: string | undefined) => {
    const url = text && !text.includes('{') ? parseWebUrl(text, server && `${server}/`) : undefined;
    return url && url.origin + url.pathname + url.search;
  };
  const tokenUrls = (from?: Partial<OAuthFlow>) => ({
    tokenUrl: absolute(from?.tokenUrl),
    refreshUrl: absolute(from?.refreshUrl),
  });
  return {
    ...scheme,
    ...tokenUrls(scheme),
    ...wholeFlows((name) => ({
      startUrl: absolute(scheme.flows?.[name]?.startUrl),
      ...tokenUrls(scheme.flows?.[name]),
    })),
    discoveryUrl: absolute(scheme.discoveryUrl),
  };
}
