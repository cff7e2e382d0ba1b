/** Our own codes and tokens. Each is sealed for one resource and names a grant, without which it is worth nothing. */
import { percentDecoded } from '../../base/url.ts';
import { hashOf } from '../../network/bearer-token.ts';
import type { Log } from '../../network/log.ts';
import { isDocumentUrl } from './clients.ts';
import { GRANT_DAYS, type Grant, type Grants } from './grants.ts';
import { ProtocolError, parametersFor } from './protocol.ts';
import type { Resource } from './resource.ts';
import type { Sealer } from './sealer.ts';

export const CODE_MS = 5 * 60_000;
const ACCESS_MS = 3_600_000;
/** A client's windows often refresh at the same moment, and an answer can get lost. Neither is a theft. */
const REUSE_GRACE_MS = 30_000;

export interface Token {
  grant: string;
  /** The hash of the client's id. */
  client: string;
}

export interface Code extends Token {
  challenge: string;
  redirectUri: string;
}

interface RefreshToken extends Token {
  generation: number;
}

const invalid = (description: string) => new ProtocolError('invalid_grant', description);
const ENDED = 'The sign-in has expired or was revoked, or the server now asks for more. Sign in again.';

export function createTokens(sealer: Sealer, grants: Grants, log: Pick<Log, 'info' | 'warn'>) {
  /** A client that a changed key has made unknown must hear so, or it would not register again. */
  async function clientOf({ url }: Resource, form: URLSearchParams, authorization = ''): Promise<string> {
    const basic = Buffer.from(/^Basic +(\S+)$/i.exec(authorization)?.[1] ?? '', 'base64').toString();
    const id = form.get('client_id') ?? percentDecoded(basic.split(':')[0] ?? '');
    if (isDocumentUrl(id) || (await sealer.open('client', url, id))) return hashOf(id);
    throw new ProtocolError('invalid_client', 'This server does not know that client_id. Register again.');
  }

  async function redeemed({ url }: Resource, form: URLSearchParams): Promise<RefreshToken> {
    const code = await sealer.open<Code>('code', url, form.get('code'));
    if (!code) throw invalid('The code has expired, or is not from this server.');
    const verifier = form.get('code_verifier') ?? '';
    if (!/^[\w.~-]{43,128}$/.test(verifier) || hashOf(verifier) !== code.challenge) {
      throw invalid('The code_verifier does not match the code_challenge.');
    }
    // OAuth 2.1 lets a client leave it out, since PKCE does its work.
    if ((form.get('redirect_uri') ?? code.redirectUri) !== code.redirectUri) {
      throw invalid('The redirect_uri is not that of the authorization request.');
    }
    return { ...code, generation: 0 };
  }

  async function presented(resource: Resource, form: URLSearchParams): Promise<RefreshToken> {
    const type = form.get('grant_type');
    if (type === 'authorization_code') return redeemed(resource, form);
    if (type !== 'refresh_token') {
      throw new ProtocolError(
        'unsupported_grant_type',
        'Send a form with grant_type authorization_code or refresh_token.',
      );
    }
    const token = await sealer.open<RefreshToken>('refresh', resource.url, form.get('refresh_token'));
    if (!token) throw invalid(ENDED);
    return token;
  }

  /** A second use means that two parties have it, and nobody can tell which is the thief (RFC 9700 section 4.14.2). */
  async function rotate(resource: Resource, { grant: id, generation }: RefreshToken): Promise<Grant> {
    const [grant, now, isCode] = [await grants.read(id), Date.now(), generation === 0];
    if (!grant || !grants.serves(id, grant, resource)) throw invalid(ENDED);
    const who = { subject: grant.subject, client: grant.clientName };
    if (generation === grant.generation) {
      const expiresAt = isCode ? now + GRANT_DAYS * 86_400_000 : grant.expiresAt;
      const next = { ...grant, generation: generation + 1, rotatedAt: now, expiresAt };
      await grants.write(id, next);
      if (isCode) log.info('signed in', who);
      return next;
    }
    if (!isCode && generation === grant.generation - 1 && now - grant.rotatedAt < REUSE_GRACE_MS) return grant;
    await grants.remove(id);
    const what = isCode ? 'code' : 'refresh token';
    log.warn(`sign-in ended: its ${what} was used twice`, who);
    throw invalid(`The ${what} was used before, so its sign-in has ended. Sign in again.`);
  }

  return {
    async exchange(resource: Resource, body: string, authorization?: string) {
      const form = parametersFor(resource.url, body);
      const client = await clientOf(resource, form, authorization);
      const given = await presented(resource, form);
      if (given.client !== client) throw invalid('That was given to another client.');
      const { generation, expiresAt } = await grants.locked(given.grant, () => rotate(resource, given));
      const token: Token = { grant: given.grant, client };
      const lifetime = Math.min(ACCESS_MS, expiresAt - Date.now());
      return {
        access_token: await sealer.seal('access', resource.url, token, Date.now() + lifetime),
        token_type: 'Bearer',
        expires_in: Math.ceil(lifetime / 1000),
        refresh_token: await sealer.seal('refresh', resource.url, { ...token, generation }, expiresAt),
      };
    },

    /** RFC 7009. Either token ends the whole grant, and one that is unknown is no error. */
    async revoke({ url }: Resource, body: string): Promise<void> {
      const text = parametersFor(url, body).get('token');
      if (!text) throw new ProtocolError('invalid_request', 'Send a form with the token.');
      const token = (await sealer.open<Token>('refresh', url, text)) ?? (await sealer.open<Token>('access', url, text));
      const grant = token && (await grants.read(token.grant));
      if (!token || !grant) return;
      await grants.end(token.grant);
      log.info('signed out', { subject: grant.subject, client: grant.clientName });
    },
  };
}
