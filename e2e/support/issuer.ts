import { createHash, randomUUID } from 'node:crypto';
import { exportJWK, generateKeyPair, type JWTPayload, SignJWT } from 'jose';
import { sendJson, startLoopback } from './loopback.ts';

export const AUDIENCE = 'notes-gateway';

export async function createKey() {
  const { privateKey, publicKey } = await generateKeyPair('ES256');
  const kid = randomUUID();
  return { privateKey, kid, jwk: { ...(await exportJWK(publicKey)), kid, alg: 'ES256' } };
}

/** An authorization server on loopback: metadata, registration, the code flow with PKCE, and a JWKS. */
export async function startIssuer(userClaims: JWTPayload = {}) {
  const state = { key: await createKey(), down: false };
  const grants = new Map<string, URLSearchParams>();

  const sign = (claims: JWTPayload = {}, key = state.key) =>
    new SignJWT({ iss: server.origin, aud: AUDIENCE, exp: Math.floor(Date.now() / 1000) + 600, ...claims })
      .setProtectedHeader({ alg: 'ES256', kid: key.kid })
      .sign(key.privateKey);

  const server = await startLoopback(async ({ url, body }, response) => {
    const { pathname, searchParams } = new URL(url, server.origin);
    if (state.down) return sendJson(response, {}, 500);
    if (pathname === '/jwks') return sendJson(response, { keys: [state.key.jwk] });
    if (pathname === '/register') return sendJson(response, { ...JSON.parse(String(body)), client_id: 'tests' }, 201);
    if (pathname === '/authorize') {
      const code = randomUUID();
      grants.set(code, searchParams);
      return response.writeHead(302, { location: `${searchParams.get('redirect_uri')}?code=${code}` }).end();
    }
    if (pathname === '/token') {
      const form = new URLSearchParams(String(body));
      const grant = grants.get(form.get('code'));
      const challenge = createHash('sha256')
        .update(String(form.get('code_verifier')))
        .digest('base64url');
      if (grant?.get('code_challenge') !== challenge) return sendJson(response, { error: 'invalid_grant' }, 400);
      const access_token = await sign({ ...userClaims, scope: grant.get('scope') });
      return sendJson(response, { access_token, token_type: 'Bearer', expires_in: 600 });
    }
    return sendJson(response, {
      issuer: server.origin,
      authorization_endpoint: `${server.origin}/authorize`,
      token_endpoint: `${server.origin}/token`,
      registration_endpoint: `${server.origin}/register`,
      response_types_supported: ['code'],
      code_challenge_methods_supported: ['S256'],
    });
  });

  const options = { jwksUrl: `${server.origin}/jwks`, issuer: server.origin, audience: AUDIENCE };
  return { ...server, state, grants, sign, options };
}
