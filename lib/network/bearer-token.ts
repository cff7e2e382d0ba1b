import { createHash, timingSafeEqual } from 'node:crypto';
import { HttpError } from '../mcp/problem.ts';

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
