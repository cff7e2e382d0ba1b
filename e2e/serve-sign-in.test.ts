import { readdirSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { folderWith, runCli } from './support/cli.ts';
import { bodyOf, ERAS, textOf } from './support/clients.ts';
import { sendJson, startLoopback } from './support/loopback.ts';
import { CLIENTS, startProvider } from './support/provider.ts';
import { freeOrigin } from './support/service.ts';
import {
  appMemory,
  authorizationUrl,
  callWith,
  connectSigningIn,
  person,
  plainBrowser,
  signIn,
  startSigningIn,
  textUnder,
} from './support/sign-in.ts';

const KEY = 'ab'.repeat(32);
const PASSWORD = 'a password for the team';
const [origin, otherOrigin] = [await freeOrigin(), await freeOrigin()];
const provider = await startProvider({
  redirectUris: [`${origin}/mcp/oauth/callback`, `${otherOrigin}/mcp/oauth/callback/notes`],
});
/** It takes any key that starts with `good`. */
const shop = await startLoopback(({ headers }, response) => {
  const key = String(headers['x-key']);
  sendJson(response, { whose: key.slice(-3) }, key.startsWith('good') ? 200 : 401);
});
const SHOP = {
  openapi: '3.1.0',
  info: { title: 'Shop', version: '1' },
  servers: [{ url: shop.origin }],
  security: [{ key: [] }],
  paths: { '/items': { get: { operationId: 'listItems', responses: { 200: { description: 'Items' } } } } },
  components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'x-key' } } },
};
const folder = folderWith({
  'notes.json': provider.document(),
  'shop.json': SHOP,
  'open.json': { ...SHOP, security: undefined, components: undefined },
});
const baseEnv = { TOOLWRIGHT_SIGN_IN_KEY: KEY, TOOLWRIGHT_DATA_DIR: folder.file('data') };
const clientEnv = (prefix: string) => ({
  [`TOOLWRIGHT_CREDENTIAL_${prefix}_CLIENT_ID`]: CLIENTS.web.clientId,
  [`TOOLWRIGHT_CREDENTIAL_${prefix}_CLIENT_SECRET`]: CLIENTS.web.clientSecret,
});
const as = (user: string, fields = {}) => person(fields, (url) => provider.visit(url, { user }));
const tokenOf = async (url: string, visit) => (await signIn(url, visit)).kept.tokens.access_token as string;

async function serve(args: string[], env = {}, at = otherOrigin) {
  const started = await startSigningIn(at, ['serve', ...args], { env: { ...baseEnv, ...env }, cwd: folder.path });
  onTestFinished(async () => void (await started.stop()));
  return started;
}

afterAll(() => {
  provider.close();
  shop.close();
  folder.remove();
});

describe('with a provider', () => {
  const url = `${origin}/mcp`;
  let server;
  beforeAll(async () => {
    const env = {
      ...baseEnv,
      ...clientEnv('ID'),
      TOOLWRIGHT_CREDENTIAL_ID: await provider.jwtFor('the server', 'https://api.test'),
      TOOLWRIGHT_SERVER_TOKEN: 'for-machines',
    };
    server = await startSigningIn(origin, ['serve', folder.file('notes.json'), '--log-level', 'debug'], { env });
  });
  afterAll(() => server.stop());

  test.each(ERAS)('a %s client that knows only the URL calls as the person, and the log says who', async (era) => {
    const client = await connectSigningIn(url, as(era), era);
    const result = await client.callTool({ name: 'listNotes', arguments: {} });
    await client.close();
    expect(bodyOf(result)).toMatchObject({ user: era, client: 'web' });
    const [line] = await server.waitFor(new RegExp(`.*"message":"call".*"subject":"#${era}@.*`));
    expect(JSON.parse(line)).toMatchObject({ client: 'Test app (unverified)', credential: 'caller' });
  });

  test("the server's token still lets a machine in, and the API's own token lets nobody in", async () => {
    expect(bodyOf((await callWith(url, 'for-machines', 'listNotes')).result).user).toBe('the server');
    const metadata = `resource_metadata="${origin}/.well-known/oauth-protected-resource/mcp"`;
    expect(await callWith(url, undefined, 'listNotes')).toMatchObject({ status: 401, challenge: `Bearer ${metadata}` });
    expect(await callWith(url, await provider.jwtFor('one', url), 'listNotes')).toMatchObject({
      status: 401,
      challenge: `Bearer error="invalid_token", ${metadata}`,
    });
  });

  test('a callback is refused in another browser, and works once in the one that consented', async () => {
    const [browser, other] = [plainBrowser(), plainBrowser()];
    const start = await authorizationUrl(url, appMemory());
    const callback = await provider.visit((await browser.allow(start)).location, { user: 'one' });
    await other.allow(start);
    const exchanges = provider.tokenRequests.length;
    expect(await other.open(callback)).toMatchObject({
      status: 400,
      location: '',
      text: expect.stringContaining('another browser'),
    });
    expect(provider.tokenRequests).toHaveLength(exchanges);
    expect((await browser.open(callback)).location).toContain('code=');
    expect(await browser.open(callback)).toMatchObject({ status: 400, location: '' });
  });

  test("a refusal at the provider reaches the client, with its state and the server's name", async () => {
    const refusing = person({}, (start) => provider.visit(start, { deny: 'yes' }));
    const back = await refusing(await authorizationUrl(url, appMemory()));
    expect(Object.fromEntries(back.searchParams)).toEqual({
      error: 'access_denied',
      state: 'the state & more',
      iss: url,
    });
  });

  test('when the provider has ended a sign-in, the client is led through a new one', async () => {
    const app = appMemory();
    const client = await connectSigningIn(url, as('leaver'), 'modern', app);
    const call = () => client.callTool({ name: 'listNotes', arguments: {} });
    await call();
    const upstream = await provider.oidc.AccessToken.find(provider.api.last().headers.authorization?.slice(7));
    await provider.oidc.RefreshToken.revokeByGrantId(upstream.grantId);
    await upstream.destroy();
    expect(textOf(await call())).toMatch(/invalid_grant.*sign in again/);
    await expect(call()).rejects.toThrow('Unauthorized');
    await client.close();
    const again = await connectSigningIn(url, as('returner'), 'modern', app);
    expect(bodyOf(await again.callTool({ name: 'listNotes', arguments: {} })).user).toBe('returner');
    await again.close();
  });

  test("`revoke` ends all of one person's sign-ins at once, and nobody else's", async () => {
    const tokens = await Promise.all(['gone', 'gone', 'staying'].map((user) => tokenOf(url, as(user))));
    const statuses = () => Promise.all(tokens.map(async (token) => (await callWith(url, token, 'listNotes')).status));
    expect(await statuses()).toEqual([200, 200, 200]);
    const revoke = () => runCli(['revoke', `#gone@${new URL(provider.issuer).host}`], { env: baseEnv });
    expect(await revoke()).toMatchObject({ code: 0, stdout: expect.stringContaining('Ended 2 sign-ins') });
    expect(await statuses()).toEqual([401, 401, 200]);
    expect(await revoke()).toMatchObject({ code: 1, stderr: expect.stringContaining('has no sign-in of') });
  });

  test('no secret is on disk or in the log, and neither side gets the token of the other', async () => {
    const { tokens } = (await signIn(url, as('last'))).kept;
    await callWith(url, tokens.access_token, 'listNotes');
    await server.waitFor(/"message":"call".*"subject":"#last@/);
    const upstream = provider.api.seen.map(({ headers }) => String(headers.authorization?.slice(7)));
    const exchanged = provider.tokenRequests.flatMap((form) => [form.code, form.code_verifier, form.refresh_token]);
    const secrets = [KEY, CLIENTS.web.clientSecret, ...upstream, ...exchanged.filter(Boolean)];
    const disk = textUnder(folder.file('data'));
    const decoded = (text: string) => text.replace(/[\w-]{16,}/g, (run) => run + Buffer.from(run, 'base64url'));
    expect(disk).toContain('"key":"grant/');
    const written = decoded(disk + server.stderr());
    expect([...secrets, tokens.access_token, tokens.refresh_token].filter((one) => written.includes(one))).toEqual([]);
    expect(secrets.filter((one) => decoded(JSON.stringify(tokens)).includes(one))).toEqual([]);
    expect(upstream).not.toContain(tokens.access_token);
  });

  test('a page of any origin may register, but reaches /mcp only if allowed, and no other host name works', async () => {
    const headers = { origin: 'https://app.test', 'access-control-request-method': 'POST' };
    for (const path of ['/mcp/oauth/token', '/mcp/oauth/register', '/.well-known/oauth-authorization-server/mcp']) {
      const response = await fetch(origin + path, { method: 'OPTIONS', headers });
      expect([response.status, response.headers.get('access-control-allow-origin')]).toEqual([204, '*']);
    }
    expect((await callWith(url, undefined, 'listNotes', {}, headers)).status).toBe(403);
    const { request } = await import('undici');
    const rebound = await request(`${origin}/.well-known/oauth-authorization-server/mcp`, {
      headers: { host: 'app.test' },
    });
    expect(rebound.statusCode).toBe(403);
  });
});

test("a typed key is the caller's alone, outlasts a restart, and is asked for again if the API refuses it", async () => {
  const env = { TOOLWRIGHT_CREDENTIAL_KEY: 'good-of-the-server' };
  const first = await serve(['shop.json'], env);
  const [good, bad] = await Promise.all(
    ['good-key-one', 'mistyped'].map((key) => tokenOf(first.url, person({ '/key': key }))),
  );
  await first.stop();
  const { url, waitFor, stderr } = await serve(['shop.json'], env);
  expect(bodyOf((await callWith(url, good, 'listItems')).result)).toEqual({ whose: 'one' });
  expect(textOf((await callWith(url, bad, 'listItems')).result)).toMatch(/HTTP 401.*sign in again/s);
  expect((await callWith(url, bad, 'listItems')).status).toBe(401);
  expect(shop.seen.map(({ headers }) => headers['x-key'])).toEqual(['good-key-one', 'mistyped']);
  await waitFor(/"message":"call".*"subject":"key:[\da-f]{16}"/);
  expect(textUnder(folder.file('data')) + first.stderr() + stderr()).not.toMatch(/good-key-one|mistyped/);
});

test("for a key that the person left out, neither the server's nor one in a header is sent", async () => {
  const stock = { get: { ...SHOP.paths['/items'].get, operationId: 'getStock', security: [{ admin: [] }] } };
  const securitySchemes = { ...SHOP.components.securitySchemes, admin: { type: 'http', scheme: 'bearer' } };
  folder.write('two.json', { ...SHOP, paths: { ...SHOP.paths, '/stock': stock }, components: { securitySchemes } });
  const { url } = await serve(['two.json', '--registered-clients-only'], {
    TOOLWRIGHT_CREDENTIAL_ADMIN: 'of-the-server',
  });
  const { kept } = await signIn(
    url,
    person({ '/key': 'good-key-one' }),
    appMemory({ clientMetadataUrl: 'https://127.0.0.1/app.json' }),
  );
  const { result } = await callWith(
    url,
    kept.tokens.access_token,
    'getStock',
    {},
    { 'Toolwright-Credential-admin': 'of-a-header' },
  );
  expect([shop.last().url, shop.last().headers.authorization]).toEqual(['/stock', undefined]);
  expect(textOf(result)).toContain('Set the field for `admin`, by signing in again');
});

test('a server that asks for more asks again, and no reload moves its provider', async () => {
  const notes = { document: 'notes.json', namespace: 'notes' };
  const url = `${otherOrigin}/mcp`;
  const configure = (...sources: object[]) => folder.write('toolwright.yaml', { version: 1, sources });
  const status = async (token: string) => (await callWith(url, token, 'notes_listNotes')).status;
  const start = () => serve(['--config', 'toolwright.yaml'], clientEnv('NOTES_ID'));
  configure({ ...notes, readOnly: true });
  const first = await start();
  const reader = await tokenOf(url, as('one'));
  expect(bodyOf((await callWith(url, reader, 'notes_listNotes')).result).scope).not.toContain('notes:write');
  await first.stop();

  const shopSource = { document: 'shop.json', namespace: 'shop' };
  configure(notes, shopSource);
  const server = await start();
  expect(await status(reader)).toBe(401);
  const both = await tokenOf(url, as('one', { 'shop/key': 'good-key-two' }));
  expect(bodyOf((await callWith(url, both, 'shop_listItems')).result)).toEqual({ whose: 'two' });
  expect(bodyOf((await callWith(url, both, 'notes_addNote')).result).scope).toContain('notes:write');

  folder.write('moved.json', provider.document({ type: 'openIdConnect', openIdConnectUrl: shop.origin }));
  configure({ ...notes, document: 'moved.json' }, shopSource);
  server.child.kill('SIGHUP');
  await server.waitFor(/notes now has people sign in at/);
  expect(await status(both)).toBe(200);
}, 30_000);

test('beside JWTs and roles, a person who signed in has no claims, and metrics keep their own token', async () => {
  const roles = [{ claims: {}, readOnly: true }, { claims: { sub: 'boss' } }];
  const sudo = { document: 'open.json', namespace: 'sudo', roles, claimHeaders: { Sudo: 'sub' } };
  folder.write('roles.yaml', { version: 1, sources: [{ document: 'notes.json', namespace: 'notes', roles }, sudo] });
  const jwt = ['--jwks-url', provider.jwksUrl, '--issuer', provider.issuer, '--audience', 'https://mcp.test'];
  const env = { ...clientEnv('NOTES_ID'), TOOLWRIGHT_METRICS_TOKEN: 'scraper' };
  const { url } = await serve(['--config', 'roles.yaml', '--metrics', ...jwt], env);
  const signedIn = await tokenOf(url, as('boss'));
  expect(textOf((await callWith(url, signedIn, 'sudo_listItems')).result)).toContain('claim `sub`');
  const before = provider.api.seen.length;
  await callWith(url, signedIn, 'notes_addNote');
  await callWith(url, signedIn, 'notes_listNotes');
  await callWith(url, await provider.jwtFor('boss', 'https://mcp.test'), 'notes_addNote');
  expect(provider.api.seen.slice(before).map(({ method }) => method)).toEqual(['GET', 'POST']);
  expect((await fetch(`${otherOrigin}/metrics`, { headers: { authorization: `Bearer ${signedIn}` } })).status).toBe(
    401,
  );
});

test('behind a proxy, every URL is the public one, and the team password lets people in', async () => {
  const publicUrl = 'https://tools.test/shop/mcp';
  const { url } = await serve(['shop.json', '--public-url', publicUrl], { TOOLWRIGHT_SIGN_IN_PASSWORD: PASSWORD });
  const proxy: typeof fetch = (input, init) =>
    fetch(String(input).replace(publicUrl, url).replace('https://tools.test', otherOrigin), init);
  const start = await authorizationUrl(publicUrl, appMemory(), proxy);
  const { headers } = await plainBrowser(proxy).open(start);
  expect(headers.get('set-cookie')).toMatch(/^__Host-.*HttpOnly; Secure; SameSite=Lax/);
  const wrong = await plainBrowser(proxy).allow(start, { '/key': 'good-key-six', password: 'a guess' });
  expect([wrong.status, wrong.text]).toEqual([400, expect.stringContaining('not the team password')]);
  expect(wrong.html).not.toContain('good-key-six');
  const visit = person({ '/key': 'good-key-six', password: PASSWORD }, undefined, proxy);
  const { tokens } = (await signIn(publicUrl, visit, appMemory(), proxy)).kept;
  expect(bodyOf((await callWith(url, tokens.access_token, 'listItems')).result)).toEqual({ whose: 'six' });
});

test('behind a trusted proxy, a stranger who guesses does not lock the user out', async () => {
  const flows = { password: { tokenUrl: `${shop.origin}/token`, scopes: {} } };
  folder.write('password.json', { ...SHOP, components: { securitySchemes: { key: { type: 'oauth2', flows } } } });
  const { url } = await serve(['password.json'], { TOOLWRIGHT_TRUSTED_PROXIES: '127.0.0.1' });
  const browser = plainBrowser();
  const { action, ticket } = await browser.open(await authorizationUrl(url, appMemory()));
  const form = { ticket, answer: 'allow', '/key-user': 'ann', '/key': 'a guess' };
  const from = async (address: string) => (await browser.open(action, form, { 'x-forwarded-for': address })).status;
  for (let count = 0; count < 30; count++) await from('192.0.2.1');
  expect([await from('192.0.2.1'), await from('192.0.2.2')]).toEqual([429, 400]);
});

test('expired sign-ins leave the disk though nobody signs in, and a folder that takes none stops the start', async () => {
  const grants = folder.file('idle/grants');
  const record = { version: 1, key: 'grant/old', value: 'sealed', expiresAt: 1 };
  folder.write('idle/grants/old.json', record);
  await serve(['shop.json'], { TOOLWRIGHT_DATA_DIR: folder.file('idle') });
  await expect.poll(() => readdirSync(grants), { timeout: 10_000 }).toEqual([]);

  const env = { ...baseEnv, TOOLWRIGHT_DATA_DIR: folder.file('shop.json') };
  const refused = await runCli(['serve', folder.file('shop.json'), '--http', '--sign-in', '--port', '0'], { env });
  expect(refused).toMatchObject({ code: 1, stderr: expect.stringMatching(/cannot be kept in.*TOOLWRIGHT_DATA_DIR/) });
});

const SHARED = ['--public-url', 'https://tools.test/mcp'];

test.each([
  [['notes.json'], { TOOLWRIGHT_SIGN_IN_KEY: 'short' }, /needs TOOLWRIGHT_SIGN_IN_KEY: 64 hex digits/],
  [['notes.json', '--host', '0.0.0.0'], {}, /needs --public-url/],
  [['notes.json', '--public-url', 'http://tools.test/mcp'], {}, /must be https/],
  [['notes.json', ...SHARED], {}, /anyone could sign in.*TOOLWRIGHT_CREDENTIAL_ID_CLIENT_ID/],
  [['shop.json', ...SHARED], {}, /a typed key.*TOOLWRIGHT_SIGN_IN_PASSWORD/],
  [['open.json', ...SHARED], { TOOLWRIGHT_SERVER_TOKEN: 'for-machines' }, /no credential, so anyone/],
  [['shop.json'], { TOOLWRIGHT_SIGN_IN_PASSWORD: 'short' }, /at least 16 characters/],
  [['shop.json', '--headers', 'X-Key=of-the-server'], {}, /`X-Key` in `headers`/],
  [['shop.json', '--metrics'], {}, /TOOLWRIGHT_METRICS_TOKEN/],
])('it does not start with %j and %j', async (args, env, message) => {
  const launch = { env: { ...baseEnv, ...env }, cwd: folder.path };
  const { code, stderr } = await runCli(['serve', ...args, '--http', '--sign-in', '--port', '0'], launch);
  expect([code, stderr]).toEqual([2, expect.stringMatching(message)]);
});
