import { messageOf } from '../../base/errors.ts';
import { type JsonObject, objectOf, parseJson, textOf } from '../../base/json.ts';
import { FORM } from '../../base/media-type.ts';
import { startDeadline } from '../deadline.ts';
import { Refusal } from '../outcome.ts';
import { percentEncode } from '../request/styles.ts';
import type { Transport } from '../transport.ts';
import { createMask } from './mask.ts';
import { basicToken, type OAuthClient } from './requirements.ts';

interface Entry {
  token?: { value: string; renewAt: number };
  pending?: Promise<string>;
  /** The latest, since a server may replace it at each use (RFC 6749 section 6). */
  refreshToken?: string;
}

const MAX_ENTRIES = 1000;
const MAX_ANSWER_BYTES = 64 * 1024;
const DEFAULT_LIFETIME_S = 3600;
const RENEWAL_MARGIN_S = 30;

/** Keyed by every secret that earned a token, so a caller finds only what it could have fetched itself. */
const cache = new Map<string, Entry>();

function entryFor({ tokenUrl, clientId, clientSecret, refreshToken, scopes }: OAuthClient): Entry {
  // A refresh token carries its own scopes, and must have one entry: two would each spend it.
  const key = JSON.stringify([tokenUrl, clientId, clientSecret, refreshToken ?? scopes.toSorted()]);
  const entry = cache.get(key) ?? { refreshToken };
  cache.delete(key);
  cache.set(key, entry);
  if (cache.size > MAX_ENTRIES) cache.delete(cache.keys().next().value ?? '');
  return entry;
}

function clientBasic({ clientId = '', clientSecret = '' }: OAuthClient): string {
  return basicToken(`${percentEncode(clientId)}:${percentEncode(clientSecret)}`);
}

/** No redirect is followed: the secrets in this request are for this URL alone. */
async function requestToken(client: OAuthClient, useBasic: boolean, transport: Transport, signal: AbortSignal) {
  const { tokenUrl, clientId, clientSecret, refreshToken, scopes } = client;
  const fields = {
    grant_type: refreshToken ? 'refresh_token' : 'client_credentials',
    ...(refreshToken ? { refresh_token: refreshToken } : { scope: scopes.join(' ') }),
    ...(useBasic ? {} : { client_id: clientId, client_secret: clientSecret }),
  };
  const body = new URLSearchParams(Object.entries(fields).flatMap(([name, value]) => (value ? [[name, value]] : [])));
  const headers = {
    accept: 'application/json',
    'content-type': FORM,
    ...(useBasic ? { authorization: `Basic ${clientBasic(client)}` } : {}),
  };
  const request = { method: 'POST', url: new URL(tokenUrl).href, headers, body: String(body) };
  const response = await transport(request, { signal, maxBytes: MAX_ANSWER_BYTES });
  if (response.incomplete) throw new Error(`its answer stopped at the ${response.incomplete} limit.`);
  return { status: response.status, answer: objectOf(parseJson(new TextDecoder().decode(response.body))) };
}

async function grant(client: OAuthClient, transport: Transport, signal: AbortSignal): Promise<JsonObject> {
  // Servers must take the client's secret as Basic (RFC 6749 section 2.3.1), but some take it only in the body.
  const useBasic = client.clientSecret !== undefined;
  let { status, answer } = await requestToken(client, useBasic, transport, signal);
  if (useBasic && (status === 400 || status === 401) && answer.error !== 'invalid_grant') {
    ({ status, answer } = await requestToken(client, false, transport, signal));
  }
  if (textOf(answer.access_token)) return answer;
  const reasons = [`HTTP ${status}`, textOf(answer.error), textOf(answer.error_description)];
  throw new Error(`${reasons.filter(Boolean).join(', ')}. Check the client id, client secret and refresh token.`);
}

async function renew(entry: Entry, client: OAuthClient, transport: Transport, timeout: number): Promise<string> {
  // Its own deadline, since other calls may be waiting for this token when the first one is cancelled.
  const deadline = startDeadline(timeout, undefined);
  try {
    const answer = await grant({ ...client, refreshToken: entry.refreshToken }, transport, deadline.signal);
    const lifetime = Number(answer.expires_in ?? DEFAULT_LIFETIME_S);
    const value = String(answer.access_token);
    entry.token = { value, renewAt: Date.now() + Math.max(lifetime - RENEWAL_MARGIN_S, lifetime / 2) * 1000 };
    entry.refreshToken &&= textOf(answer.refresh_token) ?? entry.refreshToken;
    return value;
  } catch (error) {
    const secrets = [client.clientSecret ?? '', entry.refreshToken ?? '', clientBasic(client)];
    const cause = createMask(secrets).text(messageOf(error), 'anywhere').slice(0, 600);
    throw new Refusal(`No OAuth token came from ${new URL(client.tokenUrl).host}: ${cause}`);
  } finally {
    deadline.release();
    entry.pending = undefined;
  }
}

/** A token by client credentials or refresh token. One from the cache comes with a way to drop it. */
export async function accessToken(
  client: OAuthClient,
  transport: Transport,
  timeout: number,
): Promise<{ value: string; forget?: () => void }> {
  const entry = entryFor(client);
  const { token } = entry;
  if (token && Date.now() < token.renewAt) {
    const forget = () => {
      token.renewAt = 0;
    };
    return { value: token.value, forget };
  }
  entry.pending ??= renew(entry, client, transport, timeout);
  return { value: await entry.pending };
}
