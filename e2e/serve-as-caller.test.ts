import { afterAll, expect, test } from 'vitest';
import { runCli } from './support/cli.ts';
import { bodyOf, textOf } from './support/clients.ts';
import { bearer, client, closing, folder, gateway } from './support/gateway.ts';
import { startIssuer } from './support/issuer.ts';
import { CLIENTS, startProvider } from './support/provider.ts';

const provider = await startProvider();
afterAll(provider.close);

const AUDIENCE = 'https://mcp.test/';
const JWTS = { jwksUrl: provider.jwksUrl, issuer: provider.issuer, audience: AUDIENCE };
const document = provider.document({ type: 'oauth2', flows: { clientCredentials: { tokenUrl: provider.tokenUrl } } });
const WEB = {
  TOOLWRIGHT_CREDENTIAL_ID_CLIENT_ID: 'web',
  TOOLWRIGHT_CREDENTIAL_ID_CLIENT_SECRET: CLIENTS.web.clientSecret,
};
const KEYED = {
  TOOLWRIGHT_CREDENTIAL_ID_CLIENT_ID: 'keyed',
  TOOLWRIGHT_CREDENTIAL_ID_PRIVATE_KEY: provider.privateKey,
};

async function callerOf({ url }: { url: string }, token?: string, headers = {}) {
  const user = await client({ url, headers: { ...(token && bearer(token)), ...headers } });
  return (name = 'listNotes', args = {}) => user.callTool({ name, arguments: args });
}

test.each([
  ['token-exchange', WEB, 'audience'],
  ['jwt-bearer', KEYED, 'resource'],
])('by %s, each caller reaches the API as themselves', async (exchange, env, target) => {
  const source = { document, exchange, exchangeParameters: { [target]: 'https://notes.test/' } };
  const server = await gateway([source], JWTS, { ...env, TOOLWRIGHT_CREDENTIAL_ID: 'the-servers-own-token' });
  const names = ['ann', 'bob', 'cy'];
  const jwts = await Promise.all(names.map((name) => provider.jwtFor(name, AUDIENCE)));
  const callers = await Promise.all(jwts.map((jwt) => callerOf(server, jwt)));
  provider.tokenRequests.length = 0;
  const results = await Promise.all(Array.from({ length: 30 }, (_, at) => callers[at % 3]()));
  expect(results.map(bodyOf)).toEqual(
    results.map((_, at) => ({
      user: names[at % 3],
      client: env.TOOLWRIGHT_CREDENTIAL_ID_CLIENT_ID,
      scope: 'notes:read',
      audience: 'https://notes.test/',
    })),
  );
  expect(provider.tokenRequests).toHaveLength(3);
  for (const jwt of jwts) expect(JSON.stringify(provider.api.seen) + server.stderr()).not.toContain(jwt);
  await server.waitFor(/"subject":"bob".*"credential":"caller"|"credential":"caller".*"subject":"bob"/);
});

test("a caller whose JWT cannot be traded never gets the server's account", async () => {
  const stranger = closing(await startIssuer());
  const env = { ...WEB, TOOLWRIGHT_SERVER_TOKEN: 'a-static-token' };
  const server = await gateway([{ document, exchange: 'token-exchange' }], stranger.options, env);
  const before = provider.api.seen.length;
  const refused = await (await callerOf(server, await stranger.sign({ sub: 'eve' })))();
  expect(textOf(refused)).toMatch(/invalid_grant.*act for the caller/);
  expect(textOf(await (await callerOf(server, 'a-static-token'))())).toContain("only a caller's own credential");
  expect(provider.api.seen).toHaveLength(before);
});

test("`requireCallerCredential` refuses a caller that brings none, and takes one's own", async () => {
  const server = await gateway([{ document, requireCallerCredential: true }], {}, WEB);
  const advice = textOf(await (await callerOf(server))());
  expect(advice).toContain('Set the request header Toolwright-Credential-id');
  expect(advice).not.toContain('environment');
  const own = { 'Toolwright-Credential-id': await provider.jwtFor('ann', 'https://notes.test/') };
  expect(bodyOf(await (await callerOf(server, undefined, own))())).toMatchObject({ user: 'ann' });
});

test('a claim fills its header, also after a push, and an odd one stops the call', async () => {
  const issuer = closing(await startIssuer());
  const withHeader = structuredClone(document) as any;
  withHeader.paths['/notes'].parameters = [{ name: 'x-user', in: 'header', required: true, schema: {} }];
  const source = { document: withHeader, namespace: 'n', claimHeaders: { 'X-User': 'profile.login' } };
  const server = await gateway([source], issuer.options, { TOOLWRIGHT_ADMIN_TOKEN: 'admin' });
  const push = { method: 'PUT', headers: bearer('admin'), body: JSON.stringify({ document: withHeader }) };
  expect((await fetch(server.at('/admin/sources/n'), push)).status).toBe(200);
  const callAs = async (login: unknown) =>
    (await callerOf(server, await issuer.sign({ profile: { login } }), { 'x-user': 'root' }))('n_listNotes');
  await callAs('ann');
  expect(provider.api.last().headers['x-user']).toBe('ann');
  const before = provider.api.seen.length;
  for (const odd of [undefined, null, '', ' ', 'root ', ['ann'], { a: 1 }, true, 1.5, 'a\r\nb: c', '\u212Aim'])
    expect(textOf(await callAs(odd))).toContain('the claim `profile.login`');
  expect(provider.api.seen).toHaveLength(before);
});

test.each([
  [
    { exchange: 'jwt-bearer', document: 'openid.json' },
    ['--http'],
    'No served tool has an OAuth scheme with a token URL',
  ],
  [{ requireCallerCredential: true, document: 'public.json' }, ['--http'], 'no caller can bring one'],
  [{ claimHeaders: { Sudo: 'sub' }, forwardHeaders: ['sudo'] }, ['--http'], '`Sudo` is in `forwardHeaders`'],
  [{ claimHeaders: { Sudo: 'sub' } }, ['--http', '--port', '0'], '`claimHeaders` needs callers with a JWT'],
  [{ exchange: 'token-exchange' }, [], '`exchange` needs --http'],
  [{ claimHeaders: { Authorization: 'sub' } }, ['--http'], 'claimHeaders'],
])('%j stops the start', async (keys, flags, message) => {
  const config = { version: 1, sources: [{ document: 'api.json', ...keys }] };
  const files = folder({
    'api.json': document,
    'openid.json': provider.document(),
    'public.json': { ...document, components: {} },
    'toolwright.yaml': config,
  });
  const { code, stderr } = await runCli(['serve', '--config', files.file('toolwright.yaml'), ...flags]);
  expect([code === 0, stderr]).toEqual([false, expect.stringContaining(message)]);
});
