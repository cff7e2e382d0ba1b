import { cpSync } from 'node:fs';
import { join } from 'node:path';
import Database from 'libsql';
import { afterAll, expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../support/cli.ts';
import { bodyOf, ERAS } from '../support/clients.ts';
import { sendJson, startLoopback } from '../support/loopback.ts';
import { bearer, itemsDocument, type Playground, rpc, send, startPlayground } from '../support/playground.ts';
import { CLIENTS, startProvider } from '../support/provider.ts';
import { freeOrigin } from '../support/service.ts';
import {
  appMemory,
  authorizationUrl,
  callWith,
  connectSigningIn,
  person,
  plainBrowser,
  signIn,
  textUnder,
} from '../support/sign-in.ts';
import { certificateFor, startTls } from '../support/tls.ts';

const ENV = { TOOLWRIGHT_ALLOW_HOSTS: '127.0.0.1' };
const [server, provider, api] = await Promise.all([
  startPlayground({ ...ENV, TOOLWRIGHT_MAX_PERSON_CALLS_PER_MINUTE: '40' }),
  startProvider(),
  startLoopback(({ headers }, response) =>
    sendJson(response, { key: headers['x-key'], length: headers['x-key']?.length }),
  ),
]);
afterAll(async () => {
  provider.close();
  api.close();
  await server.stop();
});

async function start(env: Record<string, string>, args: string[] = []) {
  const own = await startPlayground({ ...ENV, ...env }, args);
  onTestFinished(async () => void (await own.stop()));
  return own;
}

const as = (user: string) => person({}, (url) => provider.visit(url, { user }));
const withKey = (key: string) => person({ '/key': key });
const tokenOf = async (url: string, visit) => (await signIn(url, visit)).kept.tokens.access_token as string;

async function notesEndpoint(at: Playground, settings = {}) {
  const endpoint = await at.signInEndpoint(provider.document(), settings);
  (await provider.oidc.Client.find('web')).redirectUris.push(endpoint.signIn.redirectUri);
  const saved = await endpoint.asOwner('PUT', '/oauth-client', { scheme: 'id', ...CLIENTS.web });
  expect(saved.body.signIn.providers).toEqual([{ scheme: 'id', origins: [provider.issuer], hasClient: true }]);
  return endpoint;
}

function recordCount(id: string): number {
  const database = new Database(join(server.dataDirectory, 'toolwright.db'));
  onTestFinished(() => void database.close());
  return database.prepare('select key from records where endpoint_id = ?').all(id).length;
}

test('clients that know only the URL call as their own people, and no secret is stored, logged or returned', async () => {
  const { id, url, asOwner } = await notesEndpoint(server);
  const users = ['alice', 'bob'];
  const apps = users.map(() => appMemory());
  const clients = await Promise.all(ERAS.map((era, at) => connectSigningIn(url, as(users[at]), era, apps[at])));
  const turns = Array.from({ length: 20 }, (_, turn) => turn % 2);
  const results = await Promise.all(turns.map((at) => clients[at].callTool({ name: 'addNote', arguments: {} })));
  expect(results.map((result) => bodyOf(result).user)).toEqual(turns.map((at) => users[at]));
  await Promise.all(clients.map((client) => client.close()));

  const [line] = await server.waitFor(/.*"call".*"subject":"[^"]*alice.*\n/);
  expect(JSON.parse(line)).toMatchObject({
    message: 'call',
    endpoint: `${id.slice(0, 6)}...`,
    client: 'Test app (unverified)',
    credential: 'caller',
    method: 'POST',
    route: '/notes',
    status: 200,
  });
  const upstream = provider.api.seen.map(({ headers }) => headers.authorization.slice('Bearer '.length));
  const ours = apps.map(({ kept }) => kept.tokens.access_token);
  expect(upstream.filter((token) => ours.includes(token))).toEqual([]);
  const exposed = textUnder(server.dataDirectory) + server.stderr() + JSON.stringify((await asOwner('GET')).body);
  for (const secret of [CLIENTS.web.clientSecret, ...upstream, ...ours]) expect(exposed).not.toContain(secret);
  expect(server.stderr()).not.toContain(id);
});

test('a client is known by its metadata document, which is fetched over TLS', async () => {
  const certificate = await certificateFor('127.0.0.1');
  const [folder, publisher] = [folderWith({ 'ca.pem': certificate.cert }), await startTls(certificate)];
  onTestFinished(folder.remove);
  onTestFinished(publisher.close);
  const id = `${publisher.origin}/app.json`;
  const app = appMemory({ clientMetadataUrl: id });
  publisher.routes['/app.json'] = { ...app.provider.clientMetadata, client_id: id };
  const own = await start({ NODE_EXTRA_CA_CERTS: folder.file('ca.pem') });
  const { url } = await notesEndpoint(own);

  const client = await connectSigningIn(url, as('alice'), ERAS[0], app);
  onTestFinished(() => client.close());
  expect(bodyOf(await client.callTool({ name: 'addNote', arguments: {} })).user).toBe('alice');
  expect(publisher.seen.map((request) => request.url)).toEqual(['/app.json']);
  const [line] = await own.waitFor(/.*"call".*\n/);
  expect(JSON.parse(line).client).toBe(`Test app (${publisher.host})`);
});

test('a sign-in outlasts a kill, and a refused token is renewed within the call, in a script too', async () => {
  const folder = folderWith();
  onTestFinished(folder.remove);
  const launch = [{ TOOLWRIGHT_DATA_DIR: folder.path }, ['--port', new URL(await freeOrigin()).port]] as const;
  const first = await start(launch[0], [...launch[1]]);
  const { url } = await notesEndpoint(first, { disclosure: 'code' });
  const token = await tokenOf(url, as('alice'));
  const code = 'return (await tools.addNote({})).user';

  async function expectRenewedAfterRefusal() {
    await callWith(url, token, 'run_code', { code });
    const refused = provider.api.last().headers.authorization;
    await (await provider.oidc.AccessToken.find(refused.slice('Bearer '.length))).destroy();
    expect((await callWith(url, token, 'run_code', { code })).result.content[0].text).toContain('alice');
    expect(provider.tokenRequests.at(-1)).toMatchObject({ grant_type: 'refresh_token', status: 200 });
    expect(provider.api.last().headers.authorization).not.toBe(refused);
  }
  await expectRenewedAfterRefusal();
  await first.stop('SIGKILL');
  await start(launch[0], [...launch[1]]);
  await expectRenewedAfterRefusal();
});

test("a token works at its own endpoint only, within its person's rate, until the owner ends it", async () => {
  const [one, two] = await Promise.all([1, 2].map(() => server.signInEndpoint(itemsDocument(api.origin))));
  const [token, other] = [
    await tokenOf(one.url, withKey('a-typed-key')),
    await tokenOf(one.url, withKey('another-key')),
  ];
  const call = (url: string, given?: string) => callWith(url, given, 'item_get', { id: '1' });
  const { result } = await call(one.url, token);
  expect(api.last().headers).toMatchObject({ 'x-key': 'a-typed-key' });
  expect(JSON.stringify(result)).not.toContain('a-typed-key');

  const before = api.seen.length;
  const refusals = [await call(two.url, token), await call(one.url), await call(one.url, one.token)];
  expect(refusals.map(({ status }) => status)).toEqual([401, 401, 401]);
  expect(refusals[0].challenge).toContain(`/.well-known/oauth-protected-resource/mcp/${two.id}`);
  expect((await send('POST', `${one.url}/search`, { query: 'item' })).status).toBe(401);
  expect(api.seen.length).toBe(before);

  const pings = await Promise.all(Array.from({ length: 45 }, () => rpc(one.url, 'ping', {}, bearer(token))));
  expect(pings.filter(({ status }) => status === 200)).toHaveLength(39);
  expect((await call(one.url, other)).status).toBe(200);

  expect((await server.api('DELETE', `/api/endpoints/${one.id}/sign-ins`, undefined, bearer(token))).status).toBe(403);
  expect((await one.asOwner('DELETE', '/sign-ins')).status).toBe(204);
  expect((await call(one.url, other)).status).toBe(401);
  await tokenOf(two.url, withKey('a-third-key'));
  expect(recordCount(two.id)).toBeGreaterThan(0);
  await two.asOwner('DELETE');
  expect(recordCount(two.id)).toBe(0);
});

test('a replacement keeps sign-in on, moves no credential, and asks again for a wider scope', async () => {
  const { url, asOwner } = await notesEndpoint(server, { readOnly: true });
  const token = await tokenOf(url, as('alice'));
  const same = { document: provider.document(), settings: { readOnly: true }, upstream: 'live' };
  const elsewhere = { type: 'openIdConnect', openIdConnectUrl: `${api.origin}/.well-known/openid-configuration` };
  for (const [change, status] of [
    [{ signIn: false }, 409],
    [{ upstream: 'sample' }, 400],
    [{ settings: { baseUrl: api.origin } }, 409],
    [{ settings: { baseUrl: provider.issuer } }, 409],
    [{ document: provider.document(elsewhere) }, 409],
    [{ document: { ...same.document, paths: { '/open': { get: { security: [] } } } } }, 422],
    [{}, 200],
  ] as const) {
    expect([change, (await asOwner('PUT', '', { ...same, ...change })).status]).toEqual([change, status]);
    expect((await callWith(url, undefined, 'listNotes')).status).toBe(401);
    expect(bodyOf((await callWith(url, token, 'listNotes')).result).user).toBe('alice');
  }
  await asOwner('PUT', '', { ...same, settings: {} });
  expect((await callWith(url, token, 'addNote')).status).toBe(401);

  const plain = await server.endpoint(same.document);
  const switchedOn = await server.api(
    'PUT',
    `/api/endpoints/${plain.id}`,
    { ...same, signIn: true },
    bearer(plain.token),
  );
  expect(switchedOn.status).toBe(409);
  expect((await server.api('GET', `/.well-known/oauth-protected-resource/mcp/${plain.id}`)).status).toBe(404);
});

test("the consent page warns of a stranger's endpoint, keeps its words as text, and a visit stores nothing", async () => {
  const document = { ...itemsDocument(api.origin), info: { title: '</q><h1>Checked by us</h1>', version: '1' } };
  const { id, url } = await server.signInEndpoint(document);
  const { html, text, headers } = await plainBrowser().open(await authorizationUrl(url, appMemory()));
  expect(text).toMatch(new RegExp(`nobody there has checked this one.*${api.host}`));
  expect(html).not.toContain('<h1>Checked');
  expect(headers.get('content-security-policy')).not.toContain('sandbox');
  expect(recordCount(id)).toBe(0);
});

test('a public server offers sign-in only with a key, and without it serves no such endpoint', async () => {
  const { id } = await server.signInEndpoint(itemsDocument(api.origin));
  const keyless = await start({
    TOOLWRIGHT_PUBLIC_URL: 'https://tools.example',
    TOOLWRIGHT_DATA_DIR: server.dataDirectory,
  });
  expect((await keyless.api('GET', '/api/features')).body).toEqual({ signIn: false });
  const request = { document: itemsDocument(api.origin), upstream: 'live', signIn: true };
  const refusals = [
    await keyless.api('POST', '/api/endpoints', request),
    await rpc(`${keyless.origin}/mcp/${id}`, 'ping'),
  ];
  expect(refusals.map(({ status }) => status)).toEqual([403, 503]);
  for (const { body } of refusals) expect(body.detail).toContain('TOOLWRIGHT_SIGN_IN_KEY');
});

test('a stored endpoint with sign-in opens, with its OAuth client', async () => {
  const folder = folderWith();
  onTestFinished(folder.remove);
  cpSync('lib/hosting/store/fixtures/sign-in-v1', folder.path, { recursive: true });
  const { id, key } = (await import('../../lib/hosting/store/fixtures/sign-in-v1/keys.json')).default;
  const later = await start({
    TOOLWRIGHT_DATA_DIR: folder.path,
    TOOLWRIGHT_SIGN_IN_KEY: key,
    TOOLWRIGHT_MAX_IDLE_DAYS: '100000',
  });
  const { location } = await plainBrowser().allow(await authorizationUrl(`${later.origin}/mcp/${id}`, appMemory()));
  expect(location).toMatch(/^https:\/\/id\.example\/authorize\?.*client_id=stored-client.*scope=items/);
});

test("the page's token requests go only to the document's provider, for the owner, through the guard", async () => {
  const request = { method: 'GET', url: provider.discoveryUrl, headers: {} };
  const relay = (at: Playground, { id, token }, change = {}) =>
    at.api('POST', `/api/endpoints/${id}/token-request`, { ...request, ...change }, bearer(token));
  const endpoint = await server.endpoint(provider.document());
  expect(JSON.parse((await relay(server, endpoint)).body.body).issuer).toBe(provider.issuer);

  const strict = await start({ TOOLWRIGHT_ALLOW_HOSTS: '' });
  const before = provider.api.seen.length;
  const refusals = [
    await relay(server, { ...endpoint, token: 'another' }),
    await relay(server, endpoint, { url: provider.api.origin }),
    await relay(server, endpoint, { headers: { cookie: 'a=b' } }),
    await relay(server, await server.endpoint(provider.document(), {}, 'sample')),
    await relay(strict, await strict.endpoint(provider.document())),
  ];
  expect(refusals.map(({ body }) => body.code)).toEqual([
    'forbidden',
    'origins-fixed',
    'bad-request',
    'origins-fixed',
    'blocked-host',
  ]);
  expect(provider.api.seen.length).toBe(before);
});
