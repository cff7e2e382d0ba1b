import { getOAuthProtectedResourceMetadataUrl } from '@modelcontextprotocol/server';
import { createRemoteJWKSet, customFetch, errors, type FetchImplementation, type JWTPayload, jwtVerify } from 'jose';
import { messageOf } from '../base/errors.ts';
import { problemResponse } from '../mcp/problem.ts';
import type { Log } from '../network/log.ts';
import { network } from '../node/gateway.ts';

const CLOCK_SKEW_SECONDS = 5;
/** An unknown key id refetches the keys at most this often: rotation is quick, and strangers cannot flood the issuer. */
const REFETCH_MS = 1000;
/** How long a withdrawn key can still be trusted. */
const KEYS_MAX_AGE_MS = 5 * 60_000;
const MAX_JWKS_BYTES = 1024 * 1024;

export interface JwtOptions {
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

  // RFC 6750 section 3: a request with no token gets no error code.
  function challenge(resource: string, status: number, detail: string, error?: string): Response {
    const fields = {
      error,
      scope: scopes.join(' '),
      resource_metadata: getOAuthProtectedResourceMetadataUrl(new URL(resource)),
    };
    const pairs = Object.entries(fields).flatMap(([name, value]) => (value ? [`${name}="${value}"`] : []));
    return problemResponse(status, detail, { 'www-authenticate': `Bearer ${pairs.join(', ')}` });
  }

  return {
    /** The token's claims, or the refusal. */
    async verify(token: string | undefined, resource: string): Promise<JWTPayload | Response> {
      if (!token) return challenge(resource, 401, `Send a bearer token from ${issuer}.`);
      try {
        const { payload } = await jwtVerify(token, keys, checks);
        const granted = [payload.scope, payload.scp].flat().join(' ').split(' ');
        if (scopes.every((scope) => granted.includes(scope))) return payload;
        return challenge(resource, 403, `The token needs the scopes ${scopes.join(', ')}.`, 'insufficient_scope');
      } catch (error) {
        if (isTokenFault(error))
          return challenge(resource, 401, `Invalid token: ${messageOf(error)}.`, 'invalid_token');
        log.error('cannot read the JWKS', { cause: messageOf(error) });
        return problemResponse(503, "The issuer's keys cannot be read just now.", { 'retry-after': '5' });
      }
    },
    /** RFC 9728. */
    metadata: (resource: string) => ({
      resource,
      authorization_servers: [issuer],
      bearer_methods_supported: ['header'],
      ...(scopes.length > 0 && { scopes_supported: scopes }),
    }),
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
