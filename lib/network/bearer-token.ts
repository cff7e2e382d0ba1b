import { createHash, timingSafeEqual } from 'node:crypto';
import { isPlaceholder } from '../call/credential-names.ts';
import { problemResponse } from '../mcp/problem.ts';

export type TokenCheck = (token: string | undefined) => boolean;

export function bearerOf(request: Request): string | undefined {
  return /^Bearer +(\S+)$/i.exec(request.headers.get('authorization') ?? '')?.[1];
}

/** Compares in constant time with the token in this variable. Undefined when the variable is not set. */
export function tokenCheck(variable: string): TokenCheck | undefined {
  const expected = process.env[variable]?.trim();
  if (!expected) return undefined;
  if (isPlaceholder(expected) || !/^[\x21-\x7e]+$/.test(expected)) {
    throw new Error(`${variable} must be a real token, in ASCII and without spaces. Try \`openssl rand -hex 32\`.`);
  }
  const digest = (text: string) => createHash('sha256').update(text).digest();
  const wanted = digest(expected);
  return (token) => token !== undefined && timingSafeEqual(digest(token), wanted);
}

export function tokenRefusal(variable: string): Response {
  const detail = `Send "Authorization: Bearer TOKEN" with this server's ${variable}.`;
  return problemResponse(401, detail, { 'www-authenticate': 'Bearer' });
}
