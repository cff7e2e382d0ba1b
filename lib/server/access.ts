import { UsageError } from '../base/errors.ts';
import { isPlaceholder } from '../call/credential-names.ts';
import type { Caller } from '../mcp/gateway.ts';
import { isLoopback } from '../network/allowed-hosts.ts';
import { hasHash, hashOf, tokenNeeded } from '../network/bearer-token.ts';
import type { Log } from '../network/log.ts';
import type { BoundSource } from '../node/credential-bindings.ts';
import type { ServerOptions } from '../settings/config.ts';

export const SERVER_TOKEN = 'TOOLWRIGHT_SERVER_TOKEN';

export type Claims = Record<string, unknown>;

interface Admitted {
  /** None, without a JWT. */
  claims: Claims;
  asSignedIn?: (caller: Caller) => Caller;
}

const ANYONE: Admitted = { claims: {} };

export type Access = Awaited<ReturnType<typeof createAccess>>;

/** Decides who may connect. */
export async function createAccess(options: ServerOptions & { host: string }, log: Log) {
  const serverToken = staticToken(SERVER_TOKEN);
  const jwt = await jwtAccess(options, log);
  if (options.registeredClientsOnly && !options.signIn)
    throw new UsageError('--registered-clients-only needs --sign-in.');
  const signIn = options.signIn
    ? await (await import('./sign-in-access.ts')).createSignInAccess(options, log)
    : undefined;
  const authenticates = Boolean(serverToken ?? jwt ?? signIn);
  if (!authenticates && !isLoopback(options.host) && !options.allowUnauthenticated) {
    throw new UsageError(
      `On ${options.host}, anyone who reaches the port could call the API with this server's credentials. ` +
        `Set ${SERVER_TOKEN}, or --sign-in, or --jwks-url with --issuer and --audience, or pass --allow-unauthenticated.`,
    );
  }
  return {
    /** False when anyone who can reach the port is let in. */
    authenticates,
    jwt,
    signIn,
    /** Throws HttpError. */
    async admit(token: string | undefined, resource: () => string, sources: BoundSource[]): Promise<Admitted> {
      if (serverToken?.matches(token)) return ANYONE;
      // A signed JWT has three parts, and a token of ours five.
      if (jwt && (!signIn || token?.split('.').length === 3)) return { claims: await jwt.verify(token, resource()) };
      if (signIn) return { claims: {}, asSignedIn: await signIn.admit(token, resource(), sources) };
      serverToken?.require(token);
      return ANYONE;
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
