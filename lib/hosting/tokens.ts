import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import { HttpError } from '../mcp/problem.ts';

/** 128 random bits. Whoever has an id can use what it names, so logs show only its start. */
export function newId(): string {
  return randomBytes(16).toString('base64url');
}

export function isId(text: string): boolean {
  return /^[\w-]{22}$/.test(text);
}

export function newToken(): string {
  return randomBytes(32).toString('base64url');
}

/** A token is too random to guess, so a fast hash is enough. */
export function hashOf(token: string): string {
  return createHash('sha256').update(token).digest('base64url');
}

/** Throws unless the request's bearer token has this hash. `whose` is such as "the owner's token". */
export function requireToken(request: Request, hash: string, whose: string): void {
  const token = /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
  if (!token) {
    throw new HttpError('unauthorized', `Send ${whose} as "Authorization: Bearer TOKEN".`, {
      headers: { 'www-authenticate': 'Bearer' },
    });
  }
  if (!timingSafeEqual(Buffer.from(hashOf(token)), Buffer.from(hash))) {
    throw new HttpError('forbidden', `This is not ${whose}.`);
  }
}
