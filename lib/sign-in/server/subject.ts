/** What the log calls a person who signed in at a provider. */
import { decodeJwt } from 'jose';
import { type JsonObject, textOf } from '../../base/json.ts';
import { oneLine } from '../../base/wording.ts';
import { exchange, type OAuthIo, type Tokens } from '../../call/auth/oauth-request.ts';
import type { OAuthProvider } from '../../call/outcome.ts';

/** It came straight from the token endpoint, so its signature adds nothing (OpenID Connect Core section 3.1.3.7). */
function claimsIn(token: string | undefined): JsonObject {
  try {
    return decodeJwt(token ?? '') as JsonObject;
  } catch {
    return {};
  }
}

function nameIn({ preferred_username, email, email_verified }: JsonObject): string | undefined {
  return textOf(preferred_username) || (email_verified === true ? textOf(email) : undefined);
}

async function userInfo({ userInfoUrl, tokenUrl }: OAuthProvider, { accessToken }: Tokens, io: OAuthIo) {
  // The consent page named no other host.
  if (!userInfoUrl || new URL(userInfoUrl).origin !== new URL(tokenUrl).origin) return {};
  const answer = await exchange(userInfoUrl, undefined, `Bearer ${accessToken}`, io).catch(() => undefined);
  return answer?.status === 200 ? answer.fields : {};
}

/**
 * `NAME#ID@HOST`, with what the provider gives of the first two. People can often choose their name there, but not
 * their id. `checkedName` is one whose password the provider has just accepted.
 */
export async function subjectOf(provider: OAuthProvider, tokens: Tokens, io: OAuthIo, checkedName?: string) {
  let claims = claimsIn(tokens.idToken ?? tokens.accessToken);
  if (!nameIn(claims)) claims = { ...(await userInfo(provider, tokens, io)), ...claims };
  const name = oneLine(nameIn(claims) ?? checkedName ?? '', 64).replace(/[# ]/g, '_');
  const id = oneLine(typeof claims.sub === 'number' ? String(claims.sub) : (textOf(claims.sub) ?? ''), 255);
  if (!name && !id) return undefined;
  return `${name}${id && `#${id}`}@${new URL(provider.tokenUrl).host}`;
}
