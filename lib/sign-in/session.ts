import { isDeepStrictEqual } from 'node:util';
import { messageOf } from '../base/errors.ts';
import { objectOf, parseJson } from '../base/json.ts';
import type { OAuthError, OAuthIo, Tokens } from '../call/auth/oauth-request.ts';
import type { UserLogin } from '../call/auth/requirements.ts';
import { type OAuthClient, type OAuthProvider, Refusal, type StoredCredential } from '../call/outcome.ts';
import type { Transport } from '../call/transport.ts';
import type { RecordStore } from './store/record-store.ts';

const VERSION = 1;
/** How long a token that is still good serves on, after an attempt to renew it has failed. */
const RETRY_MS = 10_000;
/** RFC 6749 has the first for a dead refresh token. Gitea answers with the second, and GitHub with the third. */
const DEAD_GRANT = ['invalid_grant', 'unauthorized_client', 'bad_refresh_token'];

export type Renewal =
  | { by: 'refreshToken'; refreshToken: string }
  | { by: 'password'; username: string; password: string }
  | { by: 'client' };

/** One person's credential for one security scheme. Times are in milliseconds since 1970. */
export interface Session {
  /** The only origins that may get `value`. */
  origins: string[];
  /** The key or the access token. */
  value: string;
  expiresAt?: number;
  /** For a cookie session, whose `value` is empty. */
  user?: UserLogin;
  oauth?: {
    /** As it was at the sign-in. No later change to a document moves the refresh token elsewhere. */
    provider: OAuthProvider;
    client: OAuthClient;
    /** Those that were asked for. */
    scopes: string[];
    renewAt: number;
    renewal?: Renewal;
    /** One that the person chose, for their next sign-in. */
    redirectUri?: string;
  };
}

type Grant = Omit<NonNullable<Session['oauth']>, 'renewAt'>;

/** Only a new sign-in helps. Any other error from a session may pass. */
export class SessionEnded extends Refusal {}

/** A refresh token takes the place of the grant's own `renewal`, so that a password is kept only where it is needed. */
export function tokenSession(origins: string[], grant: Grant, tokens: Tokens): Session {
  const { accessToken, expiresAt, renewAt, refreshToken } = tokens;
  const isRefreshed = refreshToken && grant.renewal?.by !== 'client';
  const renewal: Renewal | undefined = isRefreshed ? { by: 'refreshToken', refreshToken } : grant.renewal;
  return { origins, value: accessToken, expiresAt, oauth: { ...grant, renewAt, renewal } };
}

export function sessionText(session: Session): string {
  return JSON.stringify({ version: VERSION, ...session });
}

export function parseSession(text: string): Session {
  const { version, ...session } = objectOf(parseJson(text));
  if (version === VERSION) return session as unknown as Session;
  throw new Error('The stored sign-in is damaged, or from a newer Toolwright.');
}

export async function readSession(store: RecordStore, key: string): Promise<Session | undefined> {
  const text = await store.get(key);
  return text === undefined ? undefined : parseSession(text);
}

/** It waits for a renewal that is under way, which would otherwise bring the old session back. */
export function saveSession(store: RecordStore, key: string, session: Session): Promise<void> {
  return store.withLock(key, () => store.set(key, sessionText(session)));
}

/** Gives the session as it last was, for revoking. One that cannot be read is removed all the same. */
export function removeSession(store: RecordStore, key: string): Promise<Session | undefined> {
  return store.withLock(key, async () => {
    const session = await readSession(store, key).catch(() => undefined);
    await store.delete(key);
    return session;
  });
}

/** False when there is nothing to revoke, or the provider has no way to. Throws OAuthError. */
export async function revokeSession({ value, oauth }: Session, io: OAuthIo, client?: OAuthClient): Promise<boolean> {
  if (!oauth) return false;
  const { revokeToken } = await import('../call/auth/oauth-flows.ts');
  const token = oauth.renewal?.by === 'refreshToken' ? oauth.renewal.refreshToken : value;
  return revokeToken(oauth.provider, client ?? oauth.client, token, io);
}

export async function requestTokens({ provider, client, scopes }: Grant, renewal: Renewal, io: OAuthIo) {
  const flows = await import('../call/auth/oauth-flows.ts');
  if (renewal.by === 'refreshToken') return flows.refreshTokens(provider, client, renewal.refreshToken, io);
  if (renewal.by === 'password') return flows.passwordTokens(provider, client, { ...renewal, scopes }, io);
  return flows.clientTokens(provider, client, scopes, io);
}

export interface SessionOptions {
  /** A sentence on how to sign in again. */
  advice: string;
  /** In place of the session's own, which then need not be stored. */
  client?: OAuthClient;
  /** Called, and awaited, before a SessionEnded is thrown. */
  onEnded?: () => unknown;
  /** Seconds for a token request. */
  timeout?: number;
}

/**
 * The credential of a session that was read from `key`. It keeps the token in memory and goes to the store only to
 * renew it, so keep one for each key, and read the store yourself if a removal must show sooner.
 */
export function sessionCredential(
  store: RecordStore,
  key: string,
  opened: Session,
  { advice, client, onEnded, timeout }: SessionOptions,
): StoredCredential {
  let session = opened;
  let rejected: Session | undefined;
  let lastIssued: Session | undefined;
  let retryAt = 0;
  let pending: Promise<void> | undefined;
  /** A renewal that the store failed to take. It may hold the only refresh token that still works. */
  let unsaved: { before: Session; after: Session } | undefined;

  const ended = (reason: string) => new SessionEnded(`${reason} ${advice}`);
  const isUsable = (one: Session) => one !== rejected && Date.now() < (one.expiresAt ?? Number.POSITIVE_INFINITY);
  const isDue = (one: Session) => !isUsable(one) || (one.oauth?.renewal && Date.now() >= one.oauth.renewAt);

  async function save(before: Session, after: Session): Promise<Session> {
    unsaved = { before, after };
    await store.set(key, sessionText(after));
    unsaved = undefined;
    return after;
  }

  async function renewLocked(transport: Transport): Promise<void> {
    let stored = await readSession(store, key);
    if (!stored || !isDeepStrictEqual(stored.origins, opened.origins)) throw ended('The sign-in was removed.');
    if (unsaved && sessionText(unsaved.before) === sessionText(stored)) stored = await save(stored, unsaved.after);
    // Another process may have renewed it, or the person signed in again.
    if (sessionText(stored) !== sessionText(session)) session = stored;
    if (!isDue(session)) return;
    const { origins, oauth } = session;
    if (!oauth?.renewal) throw ended('The sign-in has expired.');
    const tokens = await requestTokens({ ...oauth, client: client ?? oauth.client }, oauth.renewal, {
      transport,
      timeout,
    }).catch((error: OAuthError) => {
      const isDead = !error.temporary && DEAD_GRANT.includes(error.code ?? '');
      throw isDead
        ? ended(`The sign-in has ended: ${new URL(oauth.provider.tokenUrl).host} answered ${error.code}.`)
        : error;
    });
    session = await save(session, tokenSession(origins, oauth, tokens));
    lastIssued = session;
  }

  async function renew(transport: Transport): Promise<void> {
    try {
      await store.withLock(key, () => renewLocked(transport));
    } catch (error) {
      if (error instanceof SessionEnded) await onEnded?.();
      else if (isUsable(session)) {
        retryAt = unsaved ? 0 : Date.now() + RETRY_MS;
        return;
      }
      if (!(error instanceof Refusal)) throw new Refusal(`The sign-in could not be renewed: ${messageOf(error)}`);
      const isForGood = !(error instanceof SessionEnded) && !(error as OAuthError).temporary;
      throw isForGood ? new Refusal(`${error.message} ${advice}`) : error;
    } finally {
      pending = undefined;
    }
  }

  return {
    origins: opened.origins,
    async read(transport) {
      const before = session;
      const isWaiting = Date.now() < retryAt && isUsable(session);
      // A sample answer must not take the place of a real token.
      if (isDue(session) && !isWaiting && !transport.offline) {
        pending ??= renew(transport);
        await pending;
      }
      const current = session;
      const renewal = current.oauth?.renewal;
      const secrets = [
        (client ?? current.oauth?.client)?.clientSecret,
        renewal?.by === 'refreshToken' ? renewal.refreshToken : undefined,
        renewal?.by === 'password' ? renewal.password : undefined,
      ].flatMap((secret) => secret ?? []);
      // A slow call's 401 must not throw away a token that is newer than the one it sent.
      const forget = () => {
        if (session === current) rejected = current;
      };
      const isBrandNew = current !== before && current === lastIssued;
      return { value: current.value, secrets, forget: renewal && !isBrandNew ? forget : undefined };
    },
  };
}
