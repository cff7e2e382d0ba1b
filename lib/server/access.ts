import { isIPv4 } from 'node:net';
import { UsageError } from '../base/errors.ts';
import { bearerOf, tokenCheck, tokenRefusal } from '../network/bearer-token.ts';
import type { Log } from '../network/log.ts';
import type { ServerOptions } from '../settings/config.ts';
import type { createJwtAccess } from './jwt-access.ts';

export const SERVER_TOKEN = 'TOOLWRIGHT_SERVER_TOKEN';

export type Claims = Record<string, unknown>;
const NO_CLAIMS: Claims = {};

/** Who may connect. */
export interface Access {
  /** False when anyone who can reach the port is let in. */
  authenticates: boolean;
  jwt?: ReturnType<typeof createJwtAccess>;
  /** The caller's claims (none, without a JWT), or the refusal. */
  admit(request: Request, resource: () => string): Promise<Claims | Response>;
}

export async function createAccess(options: ServerOptions & { host: string }, log: Log): Promise<Access> {
  const isServerToken = tokenCheck(SERVER_TOKEN);
  const jwt = await jwtAccess(options, log);
  const authenticates = Boolean(isServerToken ?? jwt);
  if (!authenticates && !isLoopback(options.host) && !options.allowUnauthenticated) {
    throw new UsageError(
      `On ${options.host}, anyone who reaches the port could call the API with this server's credentials. ` +
        `Set ${SERVER_TOKEN}, or --jwks-url with --issuer and --audience, or pass --allow-unauthenticated.`,
    );
  }
  return {
    authenticates,
    jwt,
    async admit(request, resource) {
      if (!authenticates) return NO_CLAIMS;
      const token = bearerOf(request);
      if (isServerToken?.(token)) return NO_CLAIMS;
      return jwt ? jwt.verify(token, resource()) : tokenRefusal(SERVER_TOKEN);
    },
  };
}

async function jwtAccess({ jwksUrl, issuer, audience, scopes }: ServerOptions, log: Log) {
  if (!jwksUrl && !issuer && !audience && !scopes) return undefined;
  if (!jwksUrl || !issuer || !audience) {
    throw new UsageError('Checking JWTs takes all three of --jwks-url, --issuer and --audience.');
  }
  return (await import('./jwt-access.ts')).createJwtAccess({ jwksUrl, issuer, audience, scopes }, log);
}

export function isLoopback(host: string): boolean {
  return host === 'localhost' || host === '::1' || (isIPv4(host) && host.startsWith('127.'));
}
