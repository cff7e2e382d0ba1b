import { isIPv4 } from 'node:net';
import { UsageError } from '../base/errors.ts';
import { isPlaceholder } from '../call/credential-names.ts';
import { hasHash, hashOf, tokenNeeded } from '../network/bearer-token.ts';
import type { Log } from '../network/log.ts';
import type { ServerOptions } from '../settings/config.ts';

export const SERVER_TOKEN = 'TOOLWRIGHT_SERVER_TOKEN';

export type Claims = Record<string, unknown>;
const NO_CLAIMS: Claims = {};

export type Access = Awaited<ReturnType<typeof createAccess>>;

/** Decides who may connect. */
export async function createAccess(options: ServerOptions & { host: string }, log: Log) {
  const serverToken = staticToken(SERVER_TOKEN);
  const jwt = await jwtAccess(options, log);
  const authenticates = Boolean(serverToken ?? jwt);
  if (!authenticates && !isLoopback(options.host) && !options.allowUnauthenticated) {
    throw new UsageError(
      `On ${options.host}, anyone who reaches the port could call the API with this server's credentials. ` +
        `Set ${SERVER_TOKEN}, or --jwks-url with --issuer and --audience, or pass --allow-unauthenticated.`,
    );
  }
  return {
    /** False when anyone who can reach the port is let in. */
    authenticates,
    jwt,
    /** The caller's claims (none, without a JWT). Throws HttpError. */
    async admit(token: string | undefined, resource: () => string): Promise<Claims> {
      if (jwt && !serverToken?.matches(token)) return jwt.verify(token, resource());
      serverToken?.require(token);
      return NO_CLAIMS;
    },
  };
}

/** The token in this variable. Undefined when the variable is not set. */
export function staticToken(variable: string) {
  const expected = process.env[variable]?.trim();
  if (!expected) return undefined;
  if (isPlaceholder(expected) || !/^[\x21-\x7e]+$/.test(expected)) {
    throw new Error(`${variable} must be a real token, in ASCII and without spaces. Try \`openssl rand -hex 32\`.`);
  }
  const hash = hashOf(expected);
  return {
    matches: (token: string | undefined) => hasHash(token, hash),
    require(token: string | undefined): void {
      if (!hasHash(token, hash)) throw tokenNeeded(`this server's ${variable}`);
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
