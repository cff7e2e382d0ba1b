import { splitUrl } from '../base/url.ts';
import { oneLine } from '../base/wording.ts';
import { loginOf, type SecurityScheme } from '../mapping/catalog.ts';
import type { CredentialLookup, CredentialPart, OAuthClient } from './outcome.ts';

const SUFFIXES: Record<CredentialPart, string> = {
  value: '',
  clientId: '-Client-Id',
  clientSecret: '-Client-Secret',
  privateKey: '-Private-Key',
  refreshToken: '-Refresh-Token',
  username: '-Username',
  password: '-Password',
};

export function credentialHeader(scheme: string, part: CredentialPart = 'value', namespace?: string): string {
  const name = namespace ? `${namespace}-${scheme}` : scheme;
  return `Toolwright-Credential-${name.replace(/[^A-Za-z0-9]/g, '-')}${SUFFIXES[part]}`;
}

export function credentialVariable(scheme: string, part: CredentialPart = 'value', namespace?: string): string {
  return credentialHeader(scheme, part, namespace).toUpperCase().replaceAll('-', '_');
}

/** What every credential variable of a source starts with. */
export function credentialVariablePrefix(namespace?: string): string {
  return credentialVariable('', 'value', namespace);
}

export const DOCUMENT_HEADER = 'TOOLWRIGHT_DOCUMENT_HEADER';

/** The name that a variable has for one source. */
export function sourceVariable(name: string, { namespace }: { namespace?: string }): string {
  return namespace ? `${name}_${namespace.toUpperCase().replaceAll('-', '_')}` : name;
}

/**
 * Where a call may take a user's password. A flow at another origin than the scheme's token URL is left to `login`,
 * since no lock or stored endpoint has vouched for that origin.
 */
export function passwordUrl(scheme: SecurityScheme): string | undefined {
  if (scheme.type !== 'oauth') return undefined;
  const url = scheme.flows?.password?.tokenUrl;
  return url && splitUrl(url).origin === splitUrl(scheme.tokenUrl ?? '').origin ? url : undefined;
}

/** The parts that forms, exports and advice offer for a scheme: those of its usual ways. */
export function credentialParts(scheme: SecurityScheme): CredentialPart[] {
  if (loginOf(scheme)) return ['value', 'username', 'password'];
  if (scheme.type !== 'oauth' || !(scheme.tokenUrl ?? scheme.refreshUrl)) return ['value'];
  const user: CredentialPart[] = passwordUrl(scheme) ? ['username', 'password'] : [];
  if (scheme.clientCredentials) return ['value', 'clientId', 'clientSecret', ...user];
  return user.length > 0 ? ['value', ...user] : ['value', 'clientId', 'clientSecret', 'refreshToken'];
}

/** Every part that a call reads for a scheme. */
export function acceptedParts(scheme: SecurityScheme): CredentialPart[] {
  const offered = credentialParts(scheme);
  if (scheme.type !== 'oauth' || offered.length === 1) return offered;
  return [...new Set<CredentialPart>([...offered, ...CLIENT_PARTS, 'refreshToken'])];
}

export const CLIENT_PARTS = ['clientId', 'clientSecret', 'privateKey'] as const;

/** The OAuth client that a lookup holds for a scheme. */
export function oauthClientOf(lookup: CredentialLookup | undefined, scheme: string, namespace?: string): OAuthClient {
  const [clientId, clientSecret, privateKey] = CLIENT_PARTS.map((part) => lookup?.(scheme, part, namespace));
  return { clientId, clientSecret, privateKey };
}

export function hasClientProof({ clientSecret, privateKey }: OAuthClient): boolean {
  return Boolean(clientSecret ?? privateKey);
}

/** What the `value` part of a scheme holds. */
export function credentialFormat(scheme: SecurityScheme): string {
  if (scheme.type === 'aws') return 'ACCESS_KEY_ID:SECRET_ACCESS_KEY[:SESSION_TOKEN]';
  if (scheme.type === 'apiKey') return scheme.login ? "a session's cookies" : 'the API key';
  if (scheme.type === 'oauth') return 'an access token';
  return scheme.scheme === 'basic' ? 'user:password' : 'the token';
}

/** The word before a credential in `Authorization`. */
export function authorizationWord(scheme: SecurityScheme): string {
  const word = scheme.type === 'http' ? scheme.scheme : 'bearer';
  // OpenAPI writes schemes in lower case, as in `bearer`, so that spelling says nothing.
  return word.replace(/^[a-z](?=[^A-Z]*$)/, (letter) => letter.toUpperCase());
}

/** Where in a request a scheme's credential goes. The document chooses the names, so they are kept to one line. */
export function credentialPlace(scheme: SecurityScheme): string {
  if (scheme.type === 'aws') return 'as a signature in the Authorization header';
  if (scheme.type === 'apiKey') {
    return `unchanged in the ${oneLine(scheme.parameter, 80)} ${scheme.in === 'query' ? 'query parameter' : scheme.in}`;
  }
  return `in the Authorization header, after "${oneLine(authorizationWord(scheme), 80)}"`;
}

const PLACES = ['header', 'cookie', 'query'];

/** For offering a choice: headers come first, since a query string ends up in logs. */
export function safestFirst<T>(choices: readonly T[], schemesOf: (choice: T) => SecurityScheme[]): T[] {
  const rank = (choice: T) =>
    Math.max(...schemesOf(choice).map((scheme) => PLACES.indexOf(scheme.type === 'apiKey' ? scheme.in : 'header')));
  return [...choices].sort((a, b) => rank(a) - rank(b));
}

/** What the document says of a scheme, on one line. */
export function schemeDescription({ description = '' }: SecurityScheme): string {
  return oneLine(description, 400);
}

/** A variable that nobody filled in, alone or as in `Bearer ${TOKEN}` or `user:<PASSWORD>`. */
const PLACEHOLDER = /^([^:]*: *)?(\w+ +)?(\$\{.*\}|<[A-Z0-9_]+>)$/;

/** Clients pass on a variable that nobody filled in as an empty string or as its placeholder. */
export function isPlaceholder(value: string | null | undefined): boolean {
  const text = value?.trim();
  return !text || PLACEHOLDER.test(text);
}

export function environmentCredentials(env: Record<string, string | undefined>): CredentialLookup {
  const lookup: CredentialLookup = (...key) => {
    const value = env[credentialVariable(...key)];
    return isPlaceholder(value) ? undefined : value?.trim();
  };
  lookup.hint = (...key) => `the environment variable ${credentialVariable(...key)}`;
  lookup.owner = 'server';
  return lookup;
}
