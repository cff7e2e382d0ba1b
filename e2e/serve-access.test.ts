import { request } from 'node:http';
import { Client, StreamableHTTPClientTransport, UnauthorizedError } from '@modelcontextprotocol/client';
import { SignJWT, UnsecuredJWT } from 'jose';
import { expect, test } from 'vitest';
import { runCli } from './support/cli.ts';
import { toolNames } from './support/clients.ts';
import { bearer, client, closing, folder, gateway, notesApi, post } from './support/gateway.ts';
import { AUDIENCE, createKey, startIssuer } from './support/issuer.ts';

async function jwtGateway(options = {}) {
  const [api, issuer] = [await notesApi(), closing(await startIssuer())];
  const server = await gateway([{ document: api.document }], { ...issuer.options, ...options });
  const statusWith = async (token: string) => (await post(server.url, bearer(token))).status;
  return { api, issuer, server, statusWith };
}

test('a static token admits its holder alone, and is not passed on', async () => {
  const api = await notesApi();
  const server = await gateway([{ document: api.document }], {}, { TOOLWRIGHT_SERVER_TOKEN: 'open-sesame' });
  for (const url of [server.url, `${server.url}/search`]) {
    for (const headers of [{}, bearer('open-sesam'), { authorization: 'Basic open-sesame' }]) {
      const response = await post(url, headers);
      expect([response.status, response.headers.get('www-authenticate')]).toEqual([401, 'Bearer']);
    }
  }
  await (await client({ url: server.url, headers: bearer('open-sesame') })).callTool({ name: 'getAccount' });
  expect(JSON.stringify(api.last().headers)).not.toContain('open-sesame');
});

test('only a signed, current token from the issuer for this audience is admitted', async () => {
  const { issuer, server, statusWith } = await jwtGateway();
  const now = Math.floor(Date.now() / 1000);
  const claims = { iss: issuer.origin, aud: AUDIENCE, exp: now + 600 };
  const refused = {
    expired: await issuer.sign({ exp: now - 60 }),
    'without expiry': await issuer.sign({ exp: undefined }),
    'not yet valid': await issuer.sign({ nbf: now + 300 }),
    'wrong audience': await issuer.sign({ aud: 'another-service' }),
    'wrong issuer': await issuer.sign({ iss: 'https://issuer.invalid' }),
    unsigned: new UnsecuredJWT(claims).encode(),
    'signed by another key': await issuer.sign({}, { ...(await createKey()), kid: issuer.state.key.kid }),
    'signed with a shared secret': await new SignJWT(claims)
      .setProtectedHeader({ alg: 'HS256' })
      .sign(new Uint8Array(32)),
    'no JWT': 'nonsense',
  };
  for (const [kind, token] of Object.entries(refused)) {
    const response = await post(server.url, bearer(token));
    expect(response.status, kind).toBe(401);
    expect(response.headers.get('www-authenticate'), kind).toContain('error="invalid_token"');
  }
  expect(await statusWith(await issuer.sign())).toBe(200);
});

test('a new key works without a restart, and the withdrawn one stops', async () => {
  const { issuer, statusWith } = await jwtGateway();
  const old = await issuer.sign();
  expect(await statusWith(old)).toBe(200);
  issuer.state.key = await createKey();
  const fresh = await issuer.sign();
  await expect.poll(() => statusWith(fresh), { timeout: 20_000 }).toBe(200);
  expect(await statusWith(old)).toBe(401);
});

test('an issuer that is down is a 503, not a bad token', async () => {
  const { issuer, statusWith } = await jwtGateway();
  issuer.state.down = true;
  expect(await statusWith(await issuer.sign())).toBe(503);
  issuer.state.down = false;
  expect(await statusWith(await issuer.sign())).toBe(200);
});

test('the challenge leads to RFC 9728 metadata at the public URL', async () => {
  const publicUrl = 'https://tools.example.com/mcp';
  const { issuer, server, statusWith } = await jwtGateway({ publicUrl, scopes: ['notes'] });
  expect((await post(server.url)).headers.get('www-authenticate')).toBe(
    'Bearer scope="notes", resource_metadata="https://tools.example.com/.well-known/oauth-protected-resource/mcp"',
  );
  expect(await (await fetch(server.at('/.well-known/oauth-protected-resource/mcp'))).json()).toMatchObject({
    resource: publicUrl,
    authorization_servers: [issuer.origin],
    scopes_supported: ['notes'],
  });
  expect(await statusWith(await issuer.sign({ scope: 'other' }))).toBe(403);
  expect(await statusWith(await issuer.sign({ scope: 'other notes' }))).toBe(200);
});

test('the 2.x client discovers the issuer, is authorized and calls a tool', async () => {
  const { issuer, server } = await jwtGateway({ scopes: ['notes'] });
  const kept: Record<string, any> = {};
  const redirectUrl = `${issuer.origin}/callback`;
  const authProvider: any = {
    redirectUrl,
    clientMetadata: { redirect_uris: [redirectUrl], token_endpoint_auth_method: 'none' },
    redirectToAuthorization: async (url) => {
      kept.callback = new URL((await fetch(url, { redirect: 'manual' })).headers.get('location'));
    },
  };
  for (const name of ['ClientInformation', 'Tokens', 'CodeVerifier', 'DiscoveryState']) {
    authProvider[`save${name}`] = (value) => Object.assign(kept, { [name]: value });
    authProvider[name[0].toLowerCase() + name.slice(1)] = () => kept[name];
  }
  const transport = () => new StreamableHTTPClientTransport(new URL(server.url), { authProvider });
  const user = () => closing(new Client({ name: 'tests', version: '1' }, { versionNegotiation: { mode: 'auto' } }));

  const first = transport();
  await expect(user().connect(first)).rejects.toThrow(UnauthorizedError);
  await first.finishAuth(kept.callback.searchParams);
  const authorized = user();
  await authorized.connect(transport());

  expect([...issuer.grants.values()][0].get('resource')).toBe(server.url);
  expect(authorized.getNegotiatedProtocolVersion()).toBe('2026-07-28');
  expect(await toolNames(authorized)).toContain('listNotes');
  expect((await authorized.callTool({ name: 'getNote', arguments: { id: 'n7' } })).isError).toBeFalsy();
});

test.each([
  [['--host', '0.0.0.0'], {}, 'TOOLWRIGHT_SERVER_TOKEN'],
  [['--issuer', 'https://issuer.invalid'], {}, 'all three'],
  [['--files', '.'], {}, 'needs stdio'],
  [[], { TOOLWRIGHT_SERVER_TOKEN: '${TOKEN}' }, 'a real token'],
  [[], { TOOLWRIGHT_SERVER_TOKEN: 'same', TOOLWRIGHT_ADMIN_TOKEN: 'same' }, 'must differ'],
])('serve --http %j with %j does not start', async (flags, env, reason) => {
  const document = folder({ 'api.json': (await notesApi()).document }).file('api.json');
  const { code, stderr } = await runCli(['serve', document, '--http', '--port', '0', ...flags], { env });
  expect(code).not.toBe(0);
  expect(stderr).toContain(reason);
});

test('a foreign Host or Origin is refused unless the operator names it', async () => {
  const { document } = await notesApi();
  const server = await gateway([{ document }], { allowedHosts: ['tools.test'], allowedOrigins: ['app.test'] });
  const statusAs = (host: string, path = '/mcp/search') =>
    new Promise((resolve) =>
      request(server.at(path), { headers: { host } }, (r) => resolve(r.resume().statusCode)).end(),
    );
  expect([await statusAs('other.test'), await statusAs('tools.test:443')]).toEqual([403, 405]);
  expect(await statusAs('other.test', '/healthz')).toBe(200);
  expect((await post(server.url, { origin: 'https://other.test' })).status).toBe(403);

  const origin = 'https://app.test';
  const preflight = await fetch(server.url, {
    method: 'OPTIONS',
    headers: { origin, 'access-control-request-headers': 'mcp-method' },
  });
  expect(preflight.headers.get('access-control-allow-headers')).toBe('mcp-method');
  expect((await post(server.url, { origin })).headers.get('access-control-allow-origin')).toBe(origin);
});
