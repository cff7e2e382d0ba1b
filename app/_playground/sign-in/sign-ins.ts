/**
 * A sign-in puts its token into the scheme's field, so it is kept and bound like any typed key. What is needed to
 * renew it is kept here, in memory, and counts only while the field still holds that token.
 */
import pLimit from 'p-limit';
import { create } from 'zustand';
import type { OAuthError, Tokens } from '../../../lib/call/auth/oauth-request.ts';
import type { OAuthClient, OAuthProvider } from '../../../lib/call/outcome.ts';
import { engine } from '../engine/engine.ts';
import { type Settled, whenSettled } from '../state/edits.ts';
import { typeCredential, useCredentials, valuesFor } from '../try/credentials.ts';
import { hostsOf } from '../ui/hosts.ts';
import { withProvider } from './provider-requests.ts';

export interface SignIn {
  project: string;
  origins: string[];
  header: string;
  provider: OAuthProvider;
  client: OAuthClient;
  tokens: Tokens;
  /** The provider has refused to renew it. */
  hasEnded?: boolean;
}

export const useSignIns = create<{ signIns: SignIn[] }>(() => ({ signIns: [] }));

export const providerHost = ({ provider }: SignIn) => hostsOf([new URL(provider.startUrl ?? provider.tokenUrl).origin]);

function replace({ project, header }: SignIn, ...next: SignIn[]): void {
  useSignIns.setState(({ signIns }) => ({
    signIns: [...signIns.filter((other) => other.project !== project || other.header !== header), ...next],
  }));
}

function putInField(signIn: SignIn, { overview }: Settled): void {
  const { project, origins, header, tokens } = signIn;
  replace(signIn, signIn);
  useCredentials.setState(({ byProject }) => {
    const values = { ...valuesFor(origins, byProject[project]), [header]: tokens.accessToken };
    return { byProject: { ...byProject, [project]: { values, origins, overview } } };
  });
}

/** Throws if calls have come to go elsewhere since the sign-in began. */
export function keepSignIn(signIn: SignIn): Promise<void> {
  return whenSettled(async (state) => {
    if (state.project !== signIn.project || (await engine().origins()).join(' ') !== signIn.origins.join(' '))
      throw new Error('The API or its server changed during the sign-in, so the token was dropped. Sign in again.');
    putInField(signIn, state);
  });
}

export function signOut(signIn: SignIn): void {
  replace(signIn);
  typeCredential(signIn.header, '');
}

export function hasExpired({ hasEnded, tokens: { refreshToken, expiresAt } }: SignIn): boolean {
  return hasEnded ?? (!refreshToken && expiresAt !== undefined && expiresAt <= Date.now());
}

function isInUse({ project, origins, header, tokens }: SignIn): boolean {
  const { byProject, unbound } = useCredentials.getState();
  return (unbound[header] ?? valuesFor(origins, byProject[project])[header]) === tokens.accessToken;
}

async function renew(signIn: SignIn, state: Settled): Promise<void> {
  const { provider, client, tokens } = signIn;
  const { refreshToken, renewAt, expiresAt = Number.POSITIVE_INFINITY } = tokens;
  const expired = new Error(`Your sign-in at ${providerHost(signIn)} has expired. Sign in again. Nothing was sent.`);
  if (hasExpired(signIn)) throw expired;
  if (!refreshToken || Date.now() < renewAt) return;
  const { refreshTokens } = await import('../../../lib/call/auth/oauth-flows.ts');
  const renewed = await withProvider(state, (io) => refreshTokens(provider, client, refreshToken, io)).catch(
    (error: Partial<OAuthError>) => {
      if (error.temporary === false) {
        replace(signIn, { ...signIn, hasEnded: true });
        throw expired;
      }
      if (expiresAt <= Date.now()) throw error;
    },
  );
  // The old refresh token may be spent, so the new one is kept whatever has been edited meanwhile.
  if (renewed && isInUse(signIn)) putInField({ ...signIn, tokens: renewed }, state);
}

/** One at a time, since a refresh token may work only once. */
const oneAtATime = pLimit(1);

/** Before a live call: renews the tokens in these headers that are due. Throws if one has expired for good. */
export function renewSignIns(state: Settled, origins: string[], headers: string[]): Promise<unknown> {
  const isWanted = (each: SignIn) =>
    each.project === state.project && headers.includes(each.header) && isInUse({ ...each, origins });
  return oneAtATime(async () => {
    for (const signIn of useSignIns.getState().signIns.filter(isWanted)) await renew(signIn, state);
  });
}
