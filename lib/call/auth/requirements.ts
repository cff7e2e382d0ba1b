import { toBase64 } from '@exodus/bytes/base64.js';
import { splitUrl } from '../../base/url.ts';
import { oneLine } from '../../base/wording.ts';
import { loginOf, type SecurityRequirement, type SecurityScheme, type Tool } from '../../mapping/catalog.ts';
import {
  credentialFormat,
  credentialHeader,
  credentialParts,
  credentialPlace,
  credentialVariable,
  hasClientProof,
  oauthClientOf,
  passwordUrl,
  safestFirst,
  schemeDescription,
} from '../credential-names.ts';
import type {
  CredentialLookup,
  CredentialPart,
  JwtExchange,
  OAuthClient,
  OAuthProvider,
  StoredCredential,
} from '../outcome.ts';

/** A token request that needs no person. */
export interface TokenGrant {
  provider: OAuthProvider;
  client: OAuthClient;
  scopes: string[];
  /** With none of these, the client asks in its own name. */
  exchange?: JwtExchange;
  refreshToken?: string;
  user?: UserLogin;
}

export interface UserLogin {
  username: string;
  password: string;
}

/** A scheme with what the caller has for it: the secret itself, the means to get a token or a session, or a sign-in. */
export interface HeldCredential {
  scheme: SecurityScheme;
  credential: string | TokenGrant | UserLogin | StoredLogin;
}

/** For a cookie session, `user` takes the place of `read`: each process makes its own session. */
export type StoredLogin = StoredCredential & { user?: UserLogin };

export function isStored({ credential }: HeldCredential): boolean {
  return typeof credential === 'object' && 'read' in credential;
}

function tokenGrant({ scheme, scopes }: SecurityRequirement, lookup: CredentialLookup, namespace?: string) {
  if (scheme.type !== 'oauth') return undefined;
  const part = (name: CredentialPart) => lookup(scheme.name, name, namespace);
  const client = oauthClientOf(lookup, scheme.name, namespace);
  const grant = (tokenUrl: string | undefined, more?: Partial<TokenGrant>): TokenGrant | undefined =>
    tokenUrl ? { provider: { tokenUrl }, client, scopes, ...more } : undefined;
  if (lookup.exchange) return client.clientId ? grant(scheme.tokenUrl, { exchange: lookup.exchange }) : undefined;
  const refreshToken = part('refreshToken');
  if (refreshToken) return grant(scheme.refreshUrl ?? scheme.tokenUrl, { refreshToken });
  const [username, password] = passwordUrl(scheme) ? [part('username'), part('password')] : [];
  if (username && password) return grant(passwordUrl(scheme), { user: { username, password } });
  // Half of a user's login must not turn into the client's own, wider account.
  if (username || password) return undefined;
  const isEnough = scheme.clientCredentials && client.clientId && hasClientProof(client);
  return isEnough ? grant(scheme.tokenUrl) : undefined;
}

function sessionLogin(scheme: SecurityScheme, lookup: CredentialLookup, namespace?: string): UserLogin | undefined {
  if (!loginOf(scheme)) return undefined;
  const [username, password] = [lookup(scheme.name, 'username', namespace), lookup(scheme.name, 'password', namespace)];
  return username && password ? { username, password } : undefined;
}

function storedFor({ name }: SecurityScheme, tool: Tool, lookup: CredentialLookup): StoredCredential | undefined {
  const stored = lookup.stored?.(name, tool);
  const { server } = tool.plan();
  return stored && 'url' in server && isAmong(server.url, stored.origins) ? stored : undefined;
}

export function isAmong(url: string, origins: readonly string[]): boolean {
  // Most URLs spell their origin as a parser would, and need no parsing.
  return origins.includes(splitUrl(url).origin) || origins.includes(new URL(url).origin);
}

function heldFor(
  requirement: SecurityRequirement,
  tool: Tool,
  lookup: CredentialLookup | undefined,
  withStored = true,
): HeldCredential[] {
  if (!lookup) return [];
  const { scheme } = requirement;
  const { namespace } = tool.catalog.settings;
  const granted = () => {
    const grant = tokenGrant(requirement, lookup, namespace);
    // Signing in takes the client's id and secret too, so those alone do not mean that calls go in the client's name.
    const isClientsOwn = grant && !(grant.exchange ?? grant.refreshToken ?? grant.user);
    return (isClientsOwn && storedFor(scheme, tool, lookup)) || grant;
  };
  const credential =
    lookup(scheme.name, 'value', namespace) ??
    granted() ??
    sessionLogin(scheme, lookup, namespace) ??
    (withStored ? storedFor(scheme, tool, lookup) : undefined);
  return credential ? [{ scheme, credential }] : [];
}

/**
 * The first alternative that the caller can meet in full, or else the one that it comes nearest to. A credential
 * that was set by name beats a sign-in, which may be long forgotten.
 */
export function heldCredentials(tool: Tool, lookup: CredentialLookup | undefined): HeldCredential[] {
  let nearest: HeldCredential[] = [];
  for (const withStored of lookup?.stored ? [false, true] : [false]) {
    for (const alternative of tool.plan().security) {
      const held = alternative.flatMap((requirement) => heldFor(requirement, tool, lookup, withStored));
      if (held.length > 0 && held.length === alternative.length) return held;
      if (held.length > nearest.length) nearest = held;
    }
  }
  return nearest;
}

/** Whether the tool takes a credential, and the lookup can meet none of its alternatives in full. */
export function lacksCredential(tool: Tool, lookup: CredentialLookup | undefined): boolean {
  const { security } = tool.plan();
  const isMet = (all: SecurityRequirement[]) => all.every((one) => heldFor(one, tool, lookup).length > 0);
  return security.length > 0 && !security.some(isMet);
}

function placeOf(scheme: SecurityScheme, part: CredentialPart, tool: Tool, lookup?: CredentialLookup): string {
  const { namespace } = tool.catalog.settings;
  const variable = credentialVariable(scheme.name, part, namespace);
  return lookup?.hint?.(scheme.name, part, namespace) ?? `${variable} (header ${credentialHeader(scheme.name, part)})`;
}

function howToSet(scheme: SecurityScheme, tool: Tool, lookup: CredentialLookup | undefined): string {
  const place = (part: CredentialPart) => placeOf(scheme, part, tool, lookup);
  const direct = `${place('value')} to ${credentialFormat(scheme)}`;
  const parts = credentialParts(scheme);
  if (parts.length === 1) return direct;
  const pairs: CredentialPart[][] = [
    ['username', 'password'],
    ['clientId', parts.includes('refreshToken') ? 'refreshToken' : 'clientSecret'],
  ];
  const offered = pairs.filter((pair) => pair.every((part) => parts.includes(part)));
  return `${direct} (or ${offered.map((pair) => pair.map(place).join(' and ')).join(', or ')})`;
}

/** A document may describe any number of schemes, and a model reads all of this. */
const MAX_DESCRIBED = 8;

function aboutSchemes(schemes: SecurityScheme[]): string[] {
  const distinct = [...new Map(schemes.map((scheme) => [scheme.name, scheme])).values()];
  return distinct.slice(0, MAX_DESCRIBED).map((scheme) => {
    const description = schemeDescription(scheme);
    return `\`${oneLine(scheme.name, 80)}\` goes ${credentialPlace(scheme)}.${description && ` The document says: ${description}`}`;
  });
}

/** What to do about a 401 or 403. */
export function credentialAdvice(tool: Tool, lookup: CredentialLookup | undefined): string {
  const schemesOf = (list: { scheme: SecurityScheme }[]) => list.map(({ scheme }) => scheme);
  const alternatives = safestFirst(
    tool.plan().security.filter((alternative) => alternative.length > 0),
    schemesOf,
  );
  if (alternatives.length === 0) {
    return 'The document names no credential for this operation. If it needs one, declare it with the `auth` setting.';
  }
  const missing = alternatives.map((all) => all.filter((one) => heldFor(one, tool, lookup).length === 0));
  if (missing.some((requirements) => requirements.length === 0)) {
    const held = heldCredentials(tool, lookup);
    const sent = schemesOf(held);
    const signIn = held.some(isStored) && lookup?.signInAdvice?.(tool);
    const names = sent.map(({ name }) => `\`${name}\``).join(' and ');
    return [
      `The credential for ${names} was sent. It may be wrong, expired or not allowed to do this.${signIn ? ` ${signIn}` : ''}`,
      ...aboutSchemes(sent),
    ].join('\n');
  }
  const ways = missing.map((all) => all.map(({ scheme }) => howToSet(scheme, tool, lookup)).join(', and '));
  const signIn = lookup?.signInAdvice?.(tool);
  return [
    `A credential is missing. ${signIn ? `${signIn} Or set` : 'Set'} ${[...new Set(ways)].join('; or ')}.`,
    ...aboutSchemes(schemesOf(missing.flat())),
  ].join('\n');
}

export function basicToken(userAndPassword: string): string {
  return toBase64(new TextEncoder().encode(userAndPassword));
}
