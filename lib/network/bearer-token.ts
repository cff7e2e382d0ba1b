import { createHash, timingSafeEqual } from 'node:crypto';
import { getOAuthProtectedResourceMetadataUrl } from '@modelcontextprotocol/server';
import { HttpError, type ProblemCode } from '../mcp/problem.ts';

export function bearerOf(request: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
}

/** A token is too random to guess, so a fast hash is enough. */
export function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('base64url');
}

/** Compares in constant time. */
export function hasHash(token: string | undefined, hash: string): boolean {
  return token !== undefined && timingSafeEqual(Buffer.from(hashOf(token)), Buffer.from(hash));
}

/** A 401. `whose` is such as "the owner's token". */
export function tokenNeeded(whose: string): HttpError {
  const headers = { 'www-authenticate': 'Bearer' };
  return new HttpError('unauthorized', `Send ${whose} as "Authorization: Bearer TOKEN".`, { headers });
}

/** A refusal that tells a client where to get a token. A request that had none gets no `error` (RFC 6750 section 3). */
export function bearerChallenge(
  resource: string,
  code: ProblemCode,
  detail: string,
  fields: { error?: string; scope?: string },
): HttpError {
  const all = { ...fields, resource_metadata: getOAuthProtectedResourceMetadataUrl(new URL(resource)) };
  const pairs = Object.entries(all).flatMap(([name, value]) => (value ? [`${name}="${value}"`] : []));
  return new HttpError(code, detail, { headers: { 'www-authenticate': `Bearer ${pairs.join(', ')}` } });
}

/** RFC 9728. */
export function resourceMetadata(resource: string, issuer: string, scopes: string[] = []) {
  return {
    resource,
    authorization_servers: [issuer],
    bearer_methods_supported: ['header'],
    ...(scopes.length > 0 && { scopes_supported: scopes }),
  };
}
