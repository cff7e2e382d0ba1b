/** The ways to get, renew and give up OAuth tokens. Each throws OAuthError. Load it with `await import()`. */
import * as oauth from 'oauth4webapi';
import { messageOf } from '../../base/errors.ts';
import { textOf } from '../../base/json.ts';
import { parseWebUrl } from '../../base/url.ts';
import { oneLine } from '../../base/wording.ts';
import { pause } from '../deadline.ts';
import type { JwtExchange, OAuthClient, OAuthProvider } from '../outcome.ts';
import { targetsIn } from './oauth-discovery.ts';
import { askProvider, OAuthError, type OAuthIo, partiesOf, secondsOf, type Tokens, tokensOf } from './oauth-request.ts';

type Fields = Record<string, string | undefined>;

const SECRET_FIELDS = [
  'code',
  'code_verifier',
  'device_code',
  'refresh_token',
  'password',
  'subject_token',
  'assertion',
];
const AGAIN = 'Check the client id and secret, and sign in again.';

/** The fields that have a value, and the provider's `audience` and `resource`. */
function parametersOf({ tokenUrl, targets = [] }: OAuthProvider, fields: Fields): URLSearchParams {
  const given = Object.entries(fields).flatMap(([name, value]) => (value ? [[name, value]] : []));
  const distinct = new Map([...targets, ...targetsIn(tokenUrl)].map((pair) => [pair.join('='), pair]));
  return new URLSearchParams([...given, ...distinct.values()]);
}

async function grant(provider: OAuthProvider, client: OAuthClient, fields: Fields, advice: string, io: OAuthIo) {
  const [parties, parameters] = [partiesOf(provider, client), parametersOf(provider, fields)];
  const answer = await askProvider(
    provider,
    client,
    {
      url: provider.tokenUrl,
      write: (authentication, options) =>
        oauth.genericTokenEndpointRequest(...parties, authentication, fields.grant_type ?? '', parameters, options),
      expects: 'access_token',
      secrets: SECRET_FIELDS.flatMap((name) => fields[name] ?? []),
      failure: 'No OAuth token came from',
      advice,
    },
    io,
  );
  return tokensOf(answer);
}

export function clientTokens(provider: OAuthProvider, client: OAuthClient, scopes: string[], io: OAuthIo) {
  const fields = { grant_type: 'client_credentials', scope: scopes.join(' ') };
  return grant(
    provider,
    client,
    fields,
    `Check the client id and ${client.privateKey ? 'private key' : 'secret'}.`,
    io,
  );
}

export function passwordTokens(
  provider: OAuthProvider,
  client: OAuthClient,
  { username, password, scopes }: { username: string; password: string; scopes: string[] },
  io: OAuthIo,
): Promise<Tokens> {
  const fields = { grant_type: 'password', username, password, scope: scopes.join(' ') };
  return grant(provider, client, fields, 'Check the user name and password.', io);
}

/** The result always holds the refresh token to use next: a new one, or else this one. */
export async function refreshTokens(provider: OAuthProvider, client: OAuthClient, refreshToken: string, io: OAuthIo) {
  const { tokenUrl, refreshUrl = tokenUrl, targets = [] } = provider;
  const tokens = await grant(
    { ...provider, tokenUrl: refreshUrl, targets: [...targets, ...targetsIn(tokenUrl)] },
    client,
    { grant_type: 'refresh_token', refresh_token: refreshToken },
    'Check the client id, client secret and refresh token.',
    io,
  );
  return { ...tokens, refreshToken: tokens.refreshToken ?? refreshToken };
}

/** Trades a caller's JWT for a token: by token exchange (RFC 8693), or as an assertion (RFC 7523). */
export function exchangedTokens(
  provider: OAuthProvider,
  client: OAuthClient,
  { kind, jwt, parameters }: JwtExchange,
  scopes: string[],
  io: OAuthIo,
): Promise<Tokens> {
  const fields = {
    grant_type: `urn:ietf:params:oauth:grant-type:${kind}`,
    scope: scopes.join(' '),
    ...(kind === 'token-exchange' && { subject_token_type: 'urn:ietf:params:oauth:token-type:access_token' }),
    ...parameters,
    [kind === 'jwt-bearer' ? 'assertion' : 'subject_token']: jwt,
  };
  return grant(provider, client, fields, "The provider must let this server's client act for the caller.", io);
}

export interface SignInRequest {
  scopes: string[];
  /** False when the token will not be kept, so that no refresh token is asked for. */
  offline?: boolean;
}

function scopesFor({ protocolScopes = [] }: OAuthProvider, { scopes, offline = true }: SignInRequest): string[] {
  return [...new Set([...protocolScopes.filter((scope) => offline || scope !== 'offline_access'), ...scopes])];
}

function startUrlOf({ startUrl }: OAuthProvider, { clientId }: OAuthClient): string {
  if (!startUrl) throw new OAuthError('This provider has no URL at which to start this kind of sign-in.');
  if (!clientId) throw new OAuthError(`Signing in at ${new URL(startUrl).host} takes the id of an OAuth client there.`);
  return startUrl;
}

/** What to keep, as a secret, until the browser comes back. */
export interface PendingAuthorization {
  state: string;
  verifier: string;
  redirectUri: string;
}

/** The URL to open in the person's browser. A `state` of your own must be as hard to guess as the default. */
export async function startAuthorization(
  provider: OAuthProvider,
  client: OAuthClient,
  request: SignInRequest & { redirectUri: string; state?: string },
): Promise<{ url: string; pending: PendingAuthorization }> {
  const { redirectUri, state = oauth.generateRandomState() } = request;
  const url = new URL(startUrlOf(provider, client));
  const [verifier, scopes] = [oauth.generateRandomCodeVerifier(), scopesFor(provider, request)];
  const parameters = parametersOf(provider, {
    response_type: 'code',
    client_id: client.clientId,
    redirect_uri: redirectUri,
    scope: scopes.join(' '),
    state,
    code_challenge: await oauth.calculatePKCECodeChallenge(verifier),
    code_challenge_method: 'S256',
    // Without it, a provider ignores `offline_access` (OpenID Connect Core section 11).
    prompt: scopes.includes('offline_access') && !url.searchParams.has('prompt') ? 'consent' : undefined,
  });
  for (const name of parameters.keys()) url.searchParams.delete(name);
  for (const [name, value] of parameters) url.searchParams.append(name, value);
  return { url: url.href, pending: { state, verifier, redirectUri } };
}

function codeIn(provider: OAuthProvider, client: OAuthClient, state: string, callback: URLSearchParams): string {
  const parameters = new URLSearchParams(callback);
  if (!provider.issuer) parameters.delete('iss');
  try {
    const codes = oauth.validateAuthResponse(...partiesOf(provider, client), parameters, state).getAll('code');
    if (codes.length === 1 && codes[0]) return codes[0];
    throw new Error('it needs one code');
  } catch (error) {
    if (!(error instanceof oauth.AuthorizationResponseError)) {
      throw new OAuthError(`This is not the provider's answer to this sign-in: ${messageOf(error)}. Sign in again.`);
    }
    const reason = oneLine([error.error, error.error_description].filter(Boolean).join(', '), 600);
    throw new OAuthError(`The provider refused the sign-in: ${reason}`, { code: error.error });
  }
}

/** Checks the callback's state, issuer and error, and trades its code. */
export async function finishAuthorization(
  provider: OAuthProvider,
  client: OAuthClient,
  { state, verifier, redirectUri }: PendingAuthorization,
  callback: URLSearchParams,
  io: OAuthIo,
): Promise<Tokens> {
  const code = codeIn(provider, client, state, callback);
  const fields = { grant_type: 'authorization_code', code, redirect_uri: redirectUri, code_verifier: verifier };
  return grant(provider, client, fields, AGAIN, io);
}

export interface DeviceAuthorization {
  /** What the person types at `url`. `completeUrl` has it filled in. */
  userCode: string;
  url: string;
  completeUrl?: string;
  deviceCode: string;
  expiresAt: number;
  /** Seconds between polls. */
  interval: number;
}

/** RFC 8628 section 3.5: the wait between polls, and what `slow_down` adds to it. */
const POLL_S = 5;
const DEVICE_LIFETIME_S = 900;

export async function startDevice(
  provider: OAuthProvider,
  client: OAuthClient,
  request: SignInRequest,
  io: OAuthIo,
): Promise<DeviceAuthorization> {
  const parameters = parametersOf(provider, { scope: scopesFor(provider, request).join(' ') });
  const answer = await askProvider(
    provider,
    client,
    {
      url: startUrlOf(provider, client),
      write: (authentication, options) =>
        oauth.deviceAuthorizationRequest(...partiesOf(provider, client), authentication, parameters, options),
      expects: 'device_code',
      secrets: [],
      failure: 'No device code came from',
      advice: 'Check the client id, and that the client may use the device flow.',
    },
    io,
  );
  const webUrl = (name: string) => parseWebUrl(textOf(answer[name]) ?? '')?.href;
  // Google still uses a draft's name.
  const [url, userCode] = [webUrl('verification_uri') ?? webUrl('verification_url'), textOf(answer.user_code)];
  if (!url || !userCode) throw new OAuthError('The provider gave no code to type, or no web page to type it at.');
  return {
    userCode: oneLine(userCode, 80),
    url,
    completeUrl: webUrl('verification_uri_complete'),
    deviceCode: String(answer.device_code),
    expiresAt: Date.now() + (secondsOf(answer.expires_in) ?? DEVICE_LIFETIME_S) * 1000,
    interval: secondsOf(answer.interval) ?? POLL_S,
  };
}

/** Waits until the person has answered, the code has expired or the signal ends. */
export async function pollDevice(
  provider: OAuthProvider,
  client: OAuthClient,
  { deviceCode, expiresAt, interval }: DeviceAuthorization,
  io: OAuthIo,
): Promise<Tokens> {
  const fields = { grant_type: 'urn:ietf:params:oauth:grant-type:device_code', device_code: deviceCode };
  let wait = interval;
  while (Date.now() + wait * 1000 < expiresAt) {
    await pause(wait * 1000, io.signal);
    try {
      return await grant(provider, client, fields, 'Sign in again.', io);
    } catch (error) {
      if (!(error instanceof OAuthError)) throw error;
      if (error.code === 'slow_down' || error.temporary) wait += POLL_S;
      else if (error.code !== 'authorization_pending') throw error;
    }
  }
  throw new OAuthError('The code expired before the sign-in was approved. Sign in again.', { code: 'expired_token' });
}

/** False when the provider has no way to revoke (RFC 7009). Revoking a refresh token ends its access tokens too. */
export async function revokeToken(provider: OAuthProvider, client: OAuthClient, token: string, io: OAuthIo) {
  if (!provider.revocationUrl) return false;
  await askProvider(
    provider,
    client,
    {
      url: provider.revocationUrl,
      write: (authentication, options) =>
        oauth.revocationRequest(...partiesOf(provider, client), authentication, token, options),
      secrets: [token],
      failure: 'The token was not revoked at',
      advice: "Remove the application in your account's settings there.",
    },
    io,
  );
  return true;
}
