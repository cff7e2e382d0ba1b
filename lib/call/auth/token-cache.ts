import { type CallContext, Refusal, type StoredCredential } from '../outcome.ts';
import { createCredentialCache } from './credential-cache.ts';
import { clientTokens, exchangedTokens, passwordTokens, refreshTokens } from './oauth-flows.ts';
import type { OAuthIo, Tokens } from './oauth-request.ts';
import type { TokenGrant } from './requirements.ts';

type Kept = Pick<Tokens, 'accessToken' | 'refreshToken' | 'renewAt'>;

const cached = createCredentialCache<Kept>((kept) => kept.accessToken.length + (kept.refreshToken?.length ?? 0));

function requestFor(grant: TokenGrant, last: Kept | undefined, io: OAuthIo): Promise<Tokens> {
  const { provider, client, scopes, exchange, refreshToken, user } = grant;
  if (exchange) return exchangedTokens(provider, client, exchange, scopes, io);
  // The latest, since a server may replace it at each use (RFC 6749 section 6).
  if (refreshToken) return refreshTokens(provider, client, last?.refreshToken ?? refreshToken, io);
  return user ? passwordTokens(provider, client, { ...user, scopes }, io) : clientTokens(provider, client, scopes, io);
}

/** The request has its own deadline, since other calls may be waiting for it when the first one is cancelled. */
export async function accessToken(
  grant: TokenGrant,
  { transport, credentials }: CallContext,
  timeout: number,
): ReturnType<StoredCredential['read']> {
  const { provider, client, scopes, exchange, refreshToken, user } = grant;
  const given = [client.clientSecret, exchange?.jwt, refreshToken, user?.password].flatMap((secret) => secret ?? []);
  if (refreshToken && credentials?.refreshed) {
    const token = await credentials.refreshed({ provider, client, refreshToken }).read(transport);
    return { ...token, secrets: [...given, ...(token.secrets ?? [])] };
  }
  // A script may run for longer than the JWT that started it.
  if (exchange && Date.now() >= exchange.expiresAt) {
    throw new Refusal("The caller's token for this server has expired. Call again with a new one.");
  }
  // A refresh token carries its own scopes, and must have one entry: two would each spend it.
  const key = [provider, client, refreshToken ?? [exchange, user, scopes.toSorted()]];
  const { kept, forget } = await cached(credentials?.owner === 'server', key, async (last) => {
    const { accessToken, refreshToken, renewAt } = await requestFor(grant, last, { transport, timeout });
    return { accessToken, refreshToken, renewAt };
  });
  return { value: kept.accessToken, secrets: [...given, kept.refreshToken ?? ''], forget };
}
