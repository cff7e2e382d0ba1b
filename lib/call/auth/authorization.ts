import { mapValues } from '../../base/json.ts';
import { percentDecoded } from '../../base/url.ts';
import type { SecurityScheme, Tool } from '../../mapping/catalog.ts';
import { looksLikeCredential } from '../../settings/credential-names.ts';
import { authorizationWord } from '../credential-names.ts';
import { unlessAborted } from '../deadline.ts';
import { type CallContext, Refusal, type StoredCredential } from '../outcome.ts';
import { setCookie, setHeader } from '../request/headers.ts';
import { percentEncode } from '../request/styles.ts';
import type { HttpRequest, HttpResponse } from '../transport.ts';
import { withClaims } from './claim-headers.ts';
import { createMask, MASK, type Mask } from './mask.ts';
import {
  basicToken,
  credentialAdvice,
  type HeldCredential,
  heldCredentials,
  isAmong,
  lacksCredential,
  type UserLogin,
} from './requirements.ts';

interface Placement {
  in: 'header' | 'query' | 'cookie';
  name: string;
  /** What goes before the secret, such as `Bearer `. */
  prefix: string;
  secret: string;
}

/** The credentials of one call. */
export interface Authorization {
  placements: Placement[];
  /** Every text that must not come back in a result. */
  secrets: string[];
  sign?: (request: HttpRequest) => Promise<HttpRequest>;
  /** Present when a token came from the cache, where it may have been revoked. */
  forgetTokens?: () => void;
  /** Takes the cookies that a response sets, and says whether it shows that the session has ended. */
  endsSession?: (request: HttpRequest, response: HttpResponse) => boolean;
  /** The headers that say who is calling. They replace any other of their name. */
  claims?: Record<string, string>;
  /** Set when there were credentials, but not for this origin. */
  withheld?: boolean;
}

/** Stands for a credential in a request that is shown. */
export const REDACTED = 'REDACTED';

const SIGNED = `AWS4-HMAC-SHA256 ${REDACTED}`;

export const NO_AUTHORIZATION: Authorization = { placements: [], secrets: [] };

function place(auth: Authorization, placement: Placement): void {
  auth.placements.push(placement);
  // A key such as `token abc123` may come back without its first word.
  auth.secrets.push(placement.secret.replace(/^[A-Za-z]+ +/, ''));
}

function placeBasic(auth: Authorization, credential: string): void {
  const [, user = '', password = ''] = /^([^:]*):?(.*)$/s.exec(credential) ?? [];
  // Where the password is empty or a dummy, the user name is the key.
  auth.secrets.push(...(password.length < 2 ? [user] : [password, credential]));
  place(auth, { in: 'header', name: 'authorization', prefix: 'Basic ', secret: basicToken(`${user}:${password}`) });
}

function placeSecret(auth: Authorization, scheme: SecurityScheme, secret: string, tool: Tool): void {
  if (scheme.type === 'apiKey') {
    place(auth, { in: scheme.in, name: scheme.parameter, prefix: '', secret });
    if (scheme.login) auth.secrets.push(...secret.split(/(?:^|;)[^=;]*=/));
  } else if (scheme.type === 'aws') {
    auth.secrets.push(...secret.split(':'));
    auth.sign = async (request) => (await import('../aws/sign.ts')).signForAws(request, scheme, secret, tool.catalog);
  } else if (scheme.type === 'http' && scheme.scheme === 'basic') {
    placeBasic(auth, secret);
  } else {
    const prefix = `${authorizationWord(scheme)} `;
    const bare = secret.toLowerCase().startsWith(prefix.toLowerCase()) ? secret.slice(prefix.length) : secret;
    place(auth, { in: 'header', name: 'authorization', prefix, secret: bare });
  }
}

function mayReceive(url: string, { origins }: CallContext): boolean {
  return !origins || isAmong(url, origins);
}

async function readHeld(
  auth: Authorization,
  { scheme, credential }: { scheme: SecurityScheme; credential: Exclude<HeldCredential['credential'], string> },
  { tool, url }: { tool: Tool; url: string },
  context: CallContext,
): ReturnType<StoredCredential['read']> {
  async function sessionOf(user: UserLogin, advice?: string) {
    const { cookieSession } = await import('./cookie-session.ts');
    const { onResponse, ...session } = await cookieSession(
      scheme,
      user,
      { catalog: tool.catalog, url, advice },
      context,
    );
    auth.endsSession = (request, response) => onResponse(request, response, auth.secrets);
    return session;
  }
  if ('username' in credential) return sessionOf(credential);
  if ('read' in credential) {
    const { user } = credential;
    return user ? sessionOf(user, context.credentials?.signInAdvice?.(tool)) : credential.read(context.transport);
  }
  if (!mayReceive(credential.provider.tokenUrl, context)) {
    throw new Refusal(`The token URL of \`${scheme.name}\` has moved to an origin that may not have its credentials.`);
  }
  const { accessToken } = await import('./token-cache.ts');
  return accessToken(credential, context, tool.catalog.settings.timeout);
}

function placeRead(
  auth: Authorization,
  scheme: SecurityScheme,
  { value, secrets = [], forget }: Awaited<ReturnType<StoredCredential['read']>>,
  tool: Tool,
): void {
  auth.secrets.push(...secrets);
  const forgetEarlier = auth.forgetTokens;
  if (forget) {
    auth.forgetTokens = () => {
      forgetEarlier?.();
      forget();
    };
  }
  // A session may have no cookie for this path.
  if (value) placeSecret(auth, scheme, value, tool);
}

export async function authorizationFor(
  tool: Tool,
  url: string,
  context: CallContext,
  signal: AbortSignal,
): Promise<Authorization> {
  const { credentials } = context;
  const claims = credentials?.claimHeaders?.();
  if (credentials?.required && lacksCredential(tool, credentials)) {
    throw new Refusal(`This server takes only a caller's own credential. ${credentialAdvice(tool, credentials)}`);
  }
  const held = heldCredentials(tool, credentials);
  const forwarded = Object.entries(context.forwardedHeaders ?? {});
  const hasNone = held.length === 0 && forwarded.length === 0 && !claims;
  if (hasNone && !context.secrets) return NO_AUTHORIZATION;
  const auth: Authorization = { placements: [], secrets: [...(context.secrets ?? [])] };
  if (!hasNone && !mayReceive(url, context)) return { ...auth, withheld: true };
  for (const [name, secret] of forwarded) {
    const placement: Placement = { in: 'header', name, prefix: '', secret };
    // A tenant's or a user's name is ordinary data in a response.
    if (looksLikeCredential(name, { onWire: true, value: secret })) place(auth, placement);
    else auth.placements.push(placement);
  }
  for (const { scheme, credential } of held) {
    if (typeof credential === 'string') placeSecret(auth, scheme, credential, tool);
    else {
      const reading = readHeld(auth, { scheme, credential }, { tool, url }, context);
      placeRead(auth, scheme, await unlessAborted(reading, signal), tool);
    }
  }
  auth.claims = claims;
  return auth;
}

export function maskFor({ secrets, placements }: Authorization): Mask {
  const names = placements.flatMap(({ name, secret }) => (secrets.includes(secret) ? [name] : []));
  return createMask(secrets, names);
}

function withQueryPair(url: string, name: string, value: string): string {
  const [, base, query = ''] = /^([^?]*)\??(.*)$/s.exec(url) ?? [];
  const others = query.split('&').filter((pair) => pair !== '' && !pair.startsWith(`${name}=`));
  return `${base}?${[...others, `${name}=${value}`].join('&')}`;
}

function withPlacements(request: HttpRequest, placements: Placement[], mask?: string): HttpRequest {
  if (placements.length === 0) return request;
  const headers = { ...request.headers };
  let { url } = request;
  for (const { in: location, name, prefix, secret } of placements) {
    const value = prefix + (mask ?? secret);
    if (location === 'query') url = withQueryPair(url, percentEncode(name), percentEncode(value));
    else (location === 'cookie' ? setCookie : setHeader)(headers, name, value, `The credential in ${name}`);
  }
  return { ...request, url, headers };
}

export function authorized(request: HttpRequest, auth: Authorization): HttpRequest | Promise<HttpRequest> {
  const placed = withClaims(withPlacements(request, auth.placements), auth.claims);
  return auth.sign ? auth.sign(placed) : placed;
}

/** A document's server URL can hold a key that no scheme declares. */
function withoutQueryKeys(request: HttpRequest): HttpRequest {
  const start = request.url.indexOf('?');
  if (start === -1) return request;
  const query = request.url
    .slice(start)
    .replace(/(?<=^\?|&)([^&=]+)=[^&]*/g, (pair, name) =>
      looksLikeCredential(name, { onWire: true }) ? `${name}=${REDACTED}` : pair,
    );
  return { ...request, url: request.url.slice(0, start) + query };
}

/** The request as it may be shown: each credential is in its place, masked. */
export function displayed(request: HttpRequest, auth: Authorization): HttpRequest {
  const shown = withPlacements(withoutQueryKeys(request), auth.placements, REDACTED);
  if (!auth.sign && !auth.claims) return shown;
  return { ...shown, headers: { ...shown.headers, ...auth.claims, ...(auth.sign && { authorization: SIGNED }) } };
}

/**
 * The same for a request as it went: signed, or made from a redirect, which may repeat a credential anywhere or
 * bring one of its own.
 */
export function redacted(request: HttpRequest, auth: Authorization): HttpRequest {
  const mask = maskFor(auth);
  const masked = (text: string) => mask.text(text, 'named').replaceAll(MASK, REDACTED);
  const shown = (location: Placement['in'], name: string, value: string) => {
    const placed = auth.placements.find((one) => one.in === location && isNamed(one, name));
    if (placed) return placed.prefix + REDACTED;
    if (name === 'authorization' && auth.sign) return SIGNED;
    return looksLikeCredential(name, { onWire: true, value }) ? REDACTED : masked(value);
  };
  const shownPairs = (location: Placement['in'], text: string, pair: RegExp) =>
    text.replace(pair, (_, name, value) => `${name}=${shown(location, name, value)}`);

  const [, address = '', query = ''] = /^([^?]*)(.*)$/s.exec(request.url) ?? [];
  const isWholeCookie = auth.placements.some((one) => one.in === 'header' && isNamed(one, 'cookie'));
  const headers = mapValues(request.headers, (value, name) =>
    name === 'cookie' && !isWholeCookie
      ? shownPairs('cookie', value, /(?<=^|; )([^;=]+)=([^;]*)/g)
      : shown('header', name, value),
  );
  const url = masked(address + shownPairs('query', query, /(?<=^\?|&)([^&=]+)=([^&]*)/g));
  const body = typeof request.body === 'string' ? masked(request.body) : request.body;
  const parts = request.parts?.map((part) => ({ ...part, text: part.text && masked(part.text) }));
  return { ...request, url, headers, body, parts };
}

function isNamed({ name }: Placement, wireName: string): boolean {
  return name.toLowerCase() === percentDecoded(wireName).toLowerCase();
}
