import { randomBytes } from 'node:crypto';
import { HttpError } from '../mcp/problem.ts';
import { bearerOf, hasHash, tokenNeeded } from '../network/bearer-token.ts';

/** 128 random bits. Whoever has an id can use what it names, so logs show only its start. */
export function newId(): string {
  return randomBytes(16).toString('base64url');
}

export function loggedId(id: string): string {
  return `${id.slice(0, 6)}...`;
}

export function isId(text: string): boolean {
  return /^[\w-]{22}$/.test(text);
}

export function newToken(): string {
  return randomBytes(32).toString('base64url');
}

/** Throws unless the request's bearer token has this hash. `whose` is such as "the owner's token". */
export function requireToken(request: Request, hash: string, whose: string): void {
  const token = bearerOf(request);
  if (!token) throw tokenNeeded(whose);
  if (!hasHash(token, hash)) throw new HttpError('forbidden', `This is not ${whose}.`);
}
