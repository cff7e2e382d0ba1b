import { messageOf } from '../../base/errors.ts';
import { type JsonObject, listOf, textOf } from '../../base/json.ts';
import { parseWebUrl } from '../../base/url.ts';
import { oneLine } from '../../base/wording.ts';
import type { OAuthFlowName, OAuthScheme } from '../../mapping/catalog.ts';
import type { OAuthProvider } from '../outcome.ts';
import { exchange, OAuthError, type OAuthIo } from './oauth-request.ts';

export type Providers = Partial<Record<OAuthFlowName, OAuthProvider>>;

const OPENID_PATH = '/.well-known/openid-configuration';
const WELL_KNOWN = /\/\.well-known\/(openid-configuration|oauth-authorization-server)/;
const BY_HAND = 'To do without it, give the URLs in the `auth` setting, as `oauth2-code:AUTHORIZATION_URL TOKEN_URL`.';

/** The `audience` and `resource` in a URL's query, which providers read from a request's own parameters. */
export function targetsIn(url: string | undefined): [string, string][] {
  return url ? [...new URL(url).searchParams].filter(([name]) => name === 'audience' || name === 'resource') : [];
}

/** Metadata may speak only for the issuer at whose address it stands (RFC 8414 section 3.3). */
function isIssuerOf(url: URL, issuer: string): boolean {
  const named = parseWebUrl(issuer);
  if (named?.origin !== url.origin) return false;
  if (!WELL_KNOWN.test(url.pathname)) return true;
  const steps = (path: string) => path.split('/').filter(Boolean);
  const [expected, given] = [steps(url.pathname.replace(WELL_KNOWN, '')), steps(named.pathname)];
  // Entra's metadata for all tenants has `{tenantid}` in place of one step.
  return expected.length === given.length && given.every((step, at) => step === expected[at] || /^%7B/.test(step));
}

async function readMetadata(url: URL, io: OAuthIo): Promise<JsonObject> {
  const failure = (cause: string, temporary = false) =>
    new OAuthError(`The OAuth metadata at ${url.origin}${url.pathname} cannot be used: ${cause}`, { temporary });
  const { status, fields } = await exchange(url.href, undefined, undefined, io).catch((error) => {
    io.signal?.throwIfAborted();
    throw failure(messageOf(error), true);
  });
  const issuer = status === 200 ? textOf(fields.issuer) : undefined;
  // Many documents give the issuer in place of its metadata.
  if (!issuer && !WELL_KNOWN.test(url.pathname))
    return readMetadata(new URL(url.origin + url.pathname.replace(/\/?$/, OPENID_PATH)), io);
  if (!issuer) throw failure(`${status === 200 ? 'it names no issuer' : `HTTP ${status}`}. ${BY_HAND}`, status >= 500);
  if (!isIssuerOf(url, issuer)) throw failure(`it is for another issuer, ${oneLine(issuer, 200)}. ${BY_HAND}`);
  return fields;
}

async function discover(discoveryUrl: string, io: OAuthIo): Promise<Providers> {
  const url = new URL(discoveryUrl);
  const metadata = await readMetadata(url, io);
  const endpoint = (name: string) => {
    const found = parseWebUrl(textOf(metadata[`${name}_endpoint`]) ?? '');
    // What came over HTTPS cannot send a secret over HTTP.
    return found && (found.protocol === 'https:' || url.protocol === 'http:') ? found.href : undefined;
  };
  const lists = (name: string, value: string) => listOf(metadata[`${name}_supported`]).includes(value);
  const takesSecret = (way: string) => lists('token_endpoint_auth_methods', `client_secret_${way}`);
  const [issuer, tokenUrl] = [String(metadata.issuer), endpoint('token')];
  if (!tokenUrl) throw new OAuthError(`The OAuth metadata of ${url.host} names no safe token endpoint. ${BY_HAND}`);
  const provider: OAuthProvider = {
    tokenUrl,
    revocationUrl: endpoint('revocation'),
    ...(!issuer.includes('{') && {
      issuer,
      sendsIssuer: metadata.authorization_response_iss_parameter_supported === true,
    }),
    protocolScopes: ['openid', 'offline_access'].filter((scope) => lists('scopes', scope)),
    profileScopes: ['profile', 'email'].filter((scope) => lists('scopes', scope)),
    userInfoUrl: endpoint('userinfo'),
    secretInBody: takesSecret('post') && !takesSecret('basic'),
    targets: targetsIn(discoveryUrl),
  };
  const [browser, device] = [endpoint('authorization'), endpoint('device_authorization')];
  return {
    ...(browser && { browser: { ...provider, startUrl: browser } }),
    ...(device && { device: { ...provider, startUrl: device } }),
  };
}

/** A provider for each flow of a scheme. It sends a request only if the scheme has a discovery URL. */
export async function providersOf({ flows = {}, discoveryUrl }: OAuthScheme, io: OAuthIo): Promise<Providers> {
  const providers = discoveryUrl ? await discover(discoveryUrl, io) : {};
  const found = providers.browser ?? providers.device;
  for (const [name, flow] of Object.entries(flows)) {
    // The document's own URLs win. Metadata that is about another token URL says nothing of them.
    const isSame = found && new URL(found.tokenUrl).origin === new URL(flow.tokenUrl).origin;
    providers[name as OAuthFlowName] = { ...(isSame && found), startUrl: undefined, ...flow };
  }
  return providers;
}

/** Every origin that a sign-in with this provider opens or sends a secret to. */
export function providerOrigins(provider: OAuthProvider): string[] {
  const urls = [
    provider.startUrl,
    provider.tokenUrl,
    provider.refreshUrl,
    provider.revocationUrl,
    provider.userInfoUrl,
  ];
  return [...new Set(urls.flatMap((url) => (url ? new URL(url).origin : [])))];
}
