import {
  createRemoteJWKSet,
  customFetch,
  decodeProtectedHeader,
  errors,
  type FetchImplementation,
  type JWTPayload,
  jwtVerify,
} from 'jose';
import { messageOf } from '../base/errors.ts';
import { HttpError, type ProblemCode } from '../mcp/problem.ts';
import { bearerChallenge, resourceMetadata } from '../network/bearer-token.ts';
import type { Log } from '../network/log.ts';
import { network } from '../node/network.ts';

const CLOCK_SKEW_SECONDS = 5;
/** An unknown key id refetches the keys at most this often: rotation is quick, and strangers cannot flood the issuer. */
const REFETCH_MS = 1000;
/** How long a withdrawn key can still be trusted. */
const KEYS_MAX_AGE_MS = 5 * 60_000;
const MAX_JWKS_BYTES = 1024 * 1024;

interface JwtOptions {
  jwksUrl: string;
  issuer: string;
  audience: string;
  scopes?: string[];
}

/** The resource server of MCP's authorization specification. `resource` is the URL of /mcp as the caller knows it. */
export function createJwtAccess({ jwksUrl, issuer, audience, scopes = [] }: JwtOptions, log: Log) {
  const keys = createRemoteJWKSet(new URL(jwksUrl), {
    cooldownDuration: REFETCH_MS,
    cacheMaxAge: KEYS_MAX_AGE_MS,
    [customFetch]: fetchKeys,
  });
  const checks = { issuer, audience, clockTolerance: CLOCK_SKEW_SECONDS, requiredClaims: ['exp'] };

  /** A token need not name its key (RFC 7515 section 4.1.4). Then jose offers each one that fits its algorithm. */
  async function verifyWithAnyKey(token: string) {
    try {
      return await jwtVerify(token, keys, checks);
    } catch (error) {
      if (!(error instanceof errors.JWKSMultipleMatchingKeys)) throw error;
      for await (const key of error) {
        try {
          return await jwtVerify(token, key, checks);
        } catch (failure) {
          // Claims are checked after the signature, so a fault in them means that this was the key.
          if (failure instanceof errors.JWTExpired || failure instanceof errors.JWTClaimValidationFailed) throw failure;
        }
      }
      throw new errors.JWSSignatureVerificationFailed();
    }
  }

  /** With no `kid`, only a signature that fails shows that the issuer may have a new key. */
  async function verifyToken(token: string) {
    try {
      return await verifyWithAnyKey(token);
    } catch (error) {
      const mayBeNew = error instanceof errors.JWSSignatureVerificationFailed && !decodeProtectedHeader(token).kid;
      if (!mayBeNew || keys.coolingDown) throw error;
      await keys.reload();
      return verifyWithAnyKey(token);
    }
  }

  const challenge = (resource: string, code: ProblemCode, detail: string, error?: string) =>
    bearerChallenge(resource, code, detail, { error, scope: scopes.join(' ') });

  return {
    /** The token's claims. Throws HttpError. */
    async verify(token: string | undefined, resource: string): Promise<JWTPayload> {
      if (!token) throw challenge(resource, 'unauthorized', `Send a bearer token from ${issuer}.`);
      const { payload } = await verifyToken(token).catch((error) => {
        const cause = messageOf(error);
        if (isTokenFault(error)) throw challenge(resource, 'unauthorized', `Invalid token: ${cause}.`, 'invalid_token');
        log.error('cannot read the JWKS', { cause });
        const headers = { 'retry-after': '5' };
        throw new HttpError('unavailable', "The issuer's keys cannot be read just now.", { headers });
      });
      const granted = [payload.scope, payload.scp].flat().join(' ').split(' ');
      if (scopes.every((scope) => granted.includes(scope))) return payload;
      throw challenge(resource, 'forbidden', `The token needs the scopes ${scopes.join(', ')}.`, 'insufficient_scope');
    },
    metadata: (resource: string) => resourceMetadata(resource, issuer, scopes),
  };
}

/** A client must not throw away a good token because the issuer is down. */
function isTokenFault(error: unknown): boolean {
  const issuerFaults = [errors.JOSEError.code, errors.JWKSTimeout.code, errors.JWKSInvalid.code];
  return error instanceof errors.JOSEError && !issuerFaults.includes(error.code);
}

/** Through our own transport, which follows the proxy variables. */
const fetchKeys: FetchImplementation = async (url, { signal }) => {
  const request = { method: 'GET', url, headers: { accept: 'application/jwk-set+json, application/json' } };
  const { status, body } = await network(request, { signal, maxBytes: MAX_JWKS_BYTES });
  if (status !== 200) throw new Error(`${url} answered ${status}.`);
  return new Response(new TextDecoder().decode(body));
};
