import { LRUCache } from 'lru-cache';
import type { CallContext, CredentialLookup, StoredCredential } from '../outcome.ts';
import { clientTokens, passwordTokens, refreshTokens } from './oauth-flows.ts';
import type { OAuthIo, Tokens } from './oauth-request.ts';
import type { TokenGrant } from './requirements.ts';

type Kept = Pick<Tokens, 'accessToken' | 'refreshToken' | 'renewAt'>;
type Read = ReturnType<StoredCredential['read']>;

const MAX_ENTRIES = 10_000;
const MAX_CHARACTERS = 16_000_000;

const createCache = () => ({
  tokens: new LRUCache<string, Kept>({
    max: MAX_ENTRIES,
    maxSize: MAX_CHARACTERS,
    sizeCalculation: (kept, key) => key.length + kept.accessToken.length + (kept.refreshToken?.length ?? 0),
  }),
  pending: new Map<string, Promise<Kept>>(),
});

/** Apart, so that no number of callers can push out the server's own tokens. */
const caches = { server: createCache(), caller: createCache() };

/**
 * A token or session from memory, which comes with a way to drop it, or else from one `renew` at a time. `keyParts`
 * hold every secret that earns it, so a caller finds only what it could have fetched itself.
 */
export async function cached(
  owner: CredentialLookup['owner'],
  keyParts: unknown[],
  renew: (last: Kept | undefined) => Promise<Kept>,
): Read {
  const { tokens, pending } = caches[owner ?? 'caller'];
  const key = JSON.stringify(keyParts);
  const last = tokens.get(key);
  const shown = ({ accessToken, refreshToken = '' }: Kept) => ({ value: accessToken, secrets: [refreshToken] });
  if (last && Date.now() < last.renewAt) {
    const forget = () => {
      last.renewAt = 0;
    };
    return { ...shown(last), forget };
  }
  let next = pending.get(key);
  if (!next) {
    next = renew(last)
      .then(({ accessToken, refreshToken, renewAt }) => {
        const kept = { accessToken, refreshToken, renewAt };
        tokens.set(key, kept);
        return kept;
      })
      .finally(() => pending.delete(key));
    pending.set(key, next);
  }
  return shown(await next);
}

function requestFor({ provider, client, scopes, refreshToken, user }: TokenGrant, last: Kept | undefined, io: OAuthIo) {
  // The latest, since a server may replace it at each use (RFC 6749 section 6).
  if (refreshToken) return refreshTokens(provider, client, last?.refreshToken ?? refreshToken, io);
  return user ? passwordTokens(provider, client, { ...user, scopes }, io) : clientTokens(provider, client, scopes, io);
}

/** The request has its own deadline, since other calls may be waiting for it when the first one is cancelled. */
export async function accessToken(grant: TokenGrant, { transport, credentials }: CallContext, timeout: number): Read {
  const { provider, client, scopes, refreshToken, user } = grant;
  // A refresh token carries its own scopes, and must have one entry: two would each spend it.
  const key = [provider, client, refreshToken ?? [user, scopes.toSorted()]];
  const token = await (refreshToken && credentials?.refreshed
    ? credentials.refreshed({ provider, client, refreshToken }).read(transport)
    : cached(credentials?.owner, key, (last) => requestFor(grant, last, { transport, timeout })));
  const given = [client.clientSecret, refreshToken, user?.password].flatMap((secret) => secret ?? []);
  return { ...token, secrets: [...given, ...(token.secrets ?? [])] };
}
