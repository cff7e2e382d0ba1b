/** The protocol, in process, with oauth4webapi as a strict client. e2e/serve-sign-in.test.ts has providers and the SDKs. */
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as oauth from 'oauth4webapi';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { folderWith } from '../../../e2e/support/cli.ts';
import { person, plainBrowser, REDIRECT_URI } from '../../../e2e/support/sign-in.ts';
import type { Transport } from '../../call/transport.ts';
import { createGuardedTransport } from '../../network/guarded-transport.ts';
import { createFileStore } from '../store/file-store.ts';
import type { Api, Resource } from './resource.ts';
import { createSignInServer } from './sign-in-server.ts';

const URL_A = 'https://tools.test/mcp/a';
const [MINUTE, DAY] = [60_000, 86_400_000];
const KEY = Buffer.alloc(32, 1);
const VERIFIER = 'v'.repeat(43);
const CHALLENGE = await oauth.calculatePKCECodeChallenge(VERIFIER);
const folder = folderWith();
let folders = 0;

const need = (scheme: object, more = {}): any => ({
  scheme,
  methods: ['key'],
  scopes: [],
  origins: ['https://shop.test'],
  signInOrigins: [],
  ...more,
});
const KEY_SCHEME = { name: 'key', type: 'apiKey', in: 'header', parameter: 'x-key' };
const SHOP: Api = { id: '', title: 'Shop', choices: [[need(KEY_SCHEME)]] };
const unreachable: Transport = () => Promise.reject(new Error('No request was expected.'));
const json = (value: unknown, status = 200, headers = {}) => ({
  status,
  headers,
  body: Buffer.from(JSON.stringify(value)),
});
const later = (ms: number) => vi.setSystemTime(Date.now() + ms);

afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});
afterAll(folder.remove);

function setUp({ key = KEY, path = folder.file(`${folders++}`), transport = unreachable, ...more }: any = {}) {
  const store = createFileStore(path);
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn() };
  const server = createSignInServer({ key, store, transport, log });
  const resource: Resource = { url: URL_A, realm: 'a', apis: [SHOP], transportFor: () => transport, ...more };
  const send = (url, init?) => server.handle(new Request(url, init), resource, more.address);
  const options = { [oauth.customFetch]: send };
  const post = async (name: string, fields: Record<string, string>) => {
    const response = await send(`${resource.url}/oauth/${name}`, { method: 'POST', body: new URLSearchParams(fields) });
    return { status: response.status, ...((await response.json()) as any) };
  };
  const register = async (metadata: object = { client_name: 'App', redirect_uris: [REDIRECT_URI] }): Promise<any> =>
    (await send(`${resource.url}/oauth/register`, { method: 'POST', body: JSON.stringify(metadata) })).json();
  const startUrl = (client_id: string, changes = {}) => {
    const query = { client_id, response_type: 'code', redirect_uri: REDIRECT_URI, ...changes };
    const pkce = { code_challenge: CHALLENGE, code_challenge_method: 'S256' };
    return new URL(`${resource.url}/oauth/authorize?${new URLSearchParams({ ...pkce, ...query })}`);
  };
  /** The form that redeems a new code. */
  async function consented(fields: object = { '/key': 'secret-key' }) {
    const { client_id } = await register();
    const back = await person({ ...fields }, undefined, send)(startUrl(client_id));
    const code = back.searchParams.get('code') ?? '';
    return { grant_type: 'authorization_code', client_id, code, code_verifier: VERIFIER, redirect_uri: REDIRECT_URI };
  }
  async function signedIn(fields?: object) {
    const form = await consented(fields);
    return { ...(await post('token', form)), client_id: form.client_id };
  }
  return {
    ...{ server, store, path, log, resource, send, options, post, register, startUrl, consented, signedIn },
    browser: () => plainBrowser(send),
    refresh: ({ client_id, refresh_token }) => post('token', { grant_type: 'refresh_token', client_id, refresh_token }),
    admits: ({ access_token }, changes = {}) =>
      server.admit(access_token, { ...resource, ...changes }).then(
        () => true,
        (error) => (error.code === 'unauthorized' ? false : Promise.reject(error)),
      ),
  };
}

const INVALID_GRANT = { status: 400, error: 'invalid_grant' };

test('a strict OAuth library discovers, registers, signs in, refreshes and revokes', async () => {
  const { options, send, startUrl, server, resource, admits } = setUp();
  const url = new URL(URL_A);
  const found = await oauth.processResourceDiscoveryResponse(url, await oauth.resourceDiscoveryRequest(url, options));
  const issuer = new URL(found.authorization_servers?.[0] ?? '');
  const as = await oauth.processDiscoveryResponse(
    issuer,
    await oauth.discoveryRequest(issuer, { ...options, algorithm: 'oauth2' }),
  );
  const metadata = { redirect_uris: [REDIRECT_URI], token_endpoint_auth_method: 'client_secret_post' };
  const client = await oauth.processDynamicClientRegistrationResponse(
    await oauth.dynamicClientRegistrationRequest(as, metadata, options),
  );
  expect(client.token_endpoint_auth_method).toBe('none');
  const back = await person(
    { '/key': ' secret-key ' },
    undefined,
    send,
  )(startUrl(client.client_id, { state: 'é & "', resource: URL_A }));
  const answer = oauth.validateAuthResponse(as, client, back, 'é & "');
  const parties = [as, client, oauth.None()] as const;
  const first = await oauth.processAuthorizationCodeResponse(
    as,
    client,
    await oauth.authorizationCodeGrantRequest(...parties, answer, REDIRECT_URI, VERIFIER, options),
  );
  const next = await oauth.processRefreshTokenResponse(
    as,
    client,
    await oauth.refreshTokenGrantRequest(...parties, first.refresh_token ?? '', options),
  );
  const credential = (await server.admit(next.access_token, resource)).credential('', 'key');
  expect([credential?.origins, (await credential?.read(unreachable))?.value]).toEqual([
    ['https://shop.test'],
    'secret-key',
  ]);
  await oauth.processRevocationResponse(await oauth.revocationRequest(...parties, next.refresh_token ?? '', options));
  expect([await admits(first), await admits(next)]).toEqual([false, false]);
});

describe('a code', () => {
  test('works once, also on two replicas at once, and its replay ends the sign-in', async () => {
    const one = setUp();
    const form = await one.consented();
    const answers = await Promise.all([one, setUp({ path: one.path })].map(({ post }) => post('token', form)));
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 400]);
    expect(await one.admits(answers.find(({ status }) => status === 200))).toBe(false);
    expect(await one.store.keys()).toEqual([expect.stringMatching(/^subject/)]);
  });

  test('needs its own verifier, redirect URI, client and resource, and a wrong attempt does not spend it', async () => {
    const { consented, post, register } = setUp();
    const form = await consented();
    for (const [change, error] of [
      [{ code_verifier: 'w'.repeat(43) }, 'invalid_grant'],
      [{ code_verifier: CHALLENGE }, 'invalid_grant'],
      [{ code_verifier: '' }, 'invalid_grant'],
      [{ redirect_uri: 'http://127.0.0.1:49153/done' }, 'invalid_grant'],
      [{ client_id: (await register()).client_id }, 'invalid_grant'],
      [{ client_id: 'unknown' }, 'invalid_client'],
      [{ resource: 'https://tools.test/mcp/b' }, 'invalid_target'],
      [{ grant_type: 'refresh_token', refresh_token: form.code }, 'invalid_grant'],
      [{ grant_type: 'client_credentials' }, 'unsupported_grant_type'],
    ] as const) {
      expect(await post('token', { ...form, ...change })).toMatchObject({ status: 400, error });
    }
    expect(await post('token', { ...form, resource: `${URL_A}/` })).toMatchObject({ status: 200 });
  });

  test('expires in five minutes, and takes the credential with it', async () => {
    const { consented, post, store } = setUp();
    const form = await consented();
    later(6 * MINUTE);
    expect(await post('token', form)).toMatchObject(INVALID_GRANT);
    expect((await store.keys()).filter((key) => key.startsWith('grant'))).toEqual([]);
  });
});

describe('a token', () => {
  test('is good for one resource, one key and one purpose', async () => {
    const a = setUp();
    const tokens = await a.signedIn();
    const [b, rekeyed] = [
      setUp({ path: a.path, url: 'https://tools.test/mcp/b' }),
      setUp({ path: a.path, key: Buffer.alloc(32, 2) }),
    ];
    expect([await a.admits(tokens), await b.admits(tokens), await rekeyed.admits(tokens)]).toEqual([
      true,
      false,
      false,
    ]);
    for (const access_token of [
      tokens.refresh_token,
      tokens.client_id,
      `${tokens.access_token}A`,
      'a.b.c.d.e',
      '....',
    ]) {
      expect(await a.admits({ access_token })).toBe(false);
    }
    for (const other of [b, rekeyed]) expect(await other.refresh(tokens)).toMatchObject({ error: 'invalid_client' });
  });

  test('lasts an hour, and no refresh takes a sign-in past 30 days', async () => {
    const { signedIn, admits, refresh } = setUp();
    const first = await signedIn();
    expect(await admits(first)).toBe(true);
    later(61 * MINUTE);
    expect(await admits(first)).toBe(false);
    later(30 * DAY - 71 * MINUTE);
    const last = { ...first, ...(await refresh(first)) };
    expect([await admits(last), Math.round(last.expires_in / 60)]).toEqual([true, 10]);
    later(11 * MINUTE);
    expect([await admits(last), await refresh(last)]).toMatchObject([false, INVALID_GRANT]);
  });

  test('may be refreshed by two windows at once, but a later reuse ends the sign-in', async () => {
    const { signedIn, admits, refresh, log } = setUp();
    const first = await signedIn();
    const [one, two] = await Promise.all([refresh(first), refresh(first)]);
    expect([await admits(one), await admits(two)]).toEqual([true, true]);
    const third = await refresh({ ...first, ...two });
    later(MINUTE);
    expect(await refresh({ ...first, ...one })).toMatchObject(INVALID_GRANT);
    expect([await admits(third), await refresh({ ...first, ...third })]).toMatchObject([false, INVALID_GRANT]);
    expect(log.warn).toHaveBeenCalledWith(expect.stringContaining('used twice'), expect.anything());
  });

  test('that is revoked on one replica is refused on another at once', async () => {
    const one = setUp();
    const other = setUp({ path: one.path });
    const tokens = await one.signedIn();
    expect(await other.admits(tokens)).toBe(true);
    await one.post('revoke', { token: tokens.access_token });
    expect([await other.admits(tokens), await other.refresh(tokens)]).toMatchObject([false, INVALID_GRANT]);
    expect(await one.post('revoke', { token: 'unknown' })).toEqual({ status: 200 });
  });

  test.each([
    ['another API', { apis: [SHOP, { ...SHOP, id: 'more' }] }, false],
    [
      'another origin',
      { apis: [{ ...SHOP, choices: [[need(KEY_SCHEME, { origins: ['https://new.test'] })]] }] },
      false,
    ],
    ['another scheme in its place', { apis: [{ ...SHOP, choices: [[need({ ...KEY_SCHEME, name: 'new' })]] }] }, false],
    ['a team password', { password: 'a password for the team' }, false],
    [
      'a further kind of key',
      { apis: [{ ...SHOP, choices: [[need({ ...KEY_SCHEME, name: 'new' })], ...SHOP.choices] }] },
      true,
    ],
    ['a public API', { apis: [SHOP, { id: 'open', title: 'Open', choices: [] }] }, true],
  ])('on a server that gains %s', async (_, changes, isAdmitted) => {
    const { signedIn, admits } = setUp();
    expect(await admits(await signedIn(), changes)).toBe(isAdmitted);
  });

  test('is not called dead while the store is down', async () => {
    const { signedIn, admits, refresh, store } = setUp();
    const tokens = await signedIn();
    store.get = () => Promise.reject(new Error('The disk is gone.'));
    await expect(admits(tokens)).rejects.toThrow('The disk is gone.');
    expect(await refresh(tokens)).toMatchObject({ status: 500 });
  });
});

test('a key that has worked survives a 401, but not three in a row', async () => {
  const { signedIn, server, resource, admits } = setUp();
  const tokens = await signedIn();
  const stillIn: boolean[] = [];
  for (const isRefused of [false, true, true, false, true, true, true]) {
    const credential = (await server.admit(tokens.access_token, resource)).credential('', 'key');
    const used = await credential?.read(unreachable);
    if (isRefused) {
      used?.forget?.();
      await expect(credential?.read(unreachable)).rejects.toThrow('The API refused your');
    }
    stillIn.push(await admits(tokens));
  }
  expect(stillIn).toEqual([true, true, true, true, true, true, false]);
});

describe('the consent page', () => {
  test.each([
    { redirect_uri: 'https://other.test/done' },
    { redirect_uri: 'http://127.0.0.1:49152/done/' },
    { redirect_uri: 'http://127.0.0.1:49152/done?more' },
    { redirect_uri: 'http://127.0.0.1:49152/x/../done' },
    { redirect_uri: 'http://localhost:49152/done' },
    { redirect_uri: 'http://127.0.0.1:1@other.test/done' },
    { redirect_uri: 'https://app.test:8443/done' },
    { code_challenge_method: 'plain' },
    { code_challenge: '' },
    { response_type: 'token' },
    { resource: 'https://tools.test/mcp/b' },
    { client_id: 'unknown' },
    { state: 'x'.repeat(2000) },
  ])('is not shown, and nobody is redirected, for %j', async (change) => {
    const { browser, register, startUrl } = setUp();
    const { client_id } = await register({ redirect_uris: [REDIRECT_URI, 'https://app.test/done'] });
    expect(await browser().open(startUrl(client_id, change))).toMatchObject({ status: 400, location: '', ticket: '' });
  });

  test.each([
    ['http://127.0.0.1/done', 'http://127.0.0.1:50000/done', '127.0.0.1:50000 A program on this computer'],
    ['http://[::1]:1/done?a=1', 'http://[::1]:2/done?a=1', '[::1]:2 A program on this computer'],
    ['cursor://anysphere.cursor-mcp/done', undefined, 'cursor://anysphere.cursor-mcp A program on this computer'],
    ['https://app.test/done', undefined, 'app.test API'],
  ])('of a client at %s says where access goes', async (registered, asked, shown) => {
    const { browser, register, startUrl } = setUp();
    const redirect_uri = asked ?? registered;
    const url = startUrl((await register({ redirect_uris: [registered] })).client_id, { redirect_uri });
    expect((await browser().open(url)).text).toContain(`Access goes to ${shown}`);
    const { location } = await browser().allow(url, { '/key': 'k' });
    expect(location.replace(/[?&]code=.*/, '')).toBe(redirect_uri);
  });

  test.each([
    'http://app.test/done',
    'javascript:alert(1)',
    'data:text/html,x',
    'file:///done',
    'https://app.test/#x',
    '/done',
    `https://app.test/${'x'.repeat(1000)}`,
  ])('is for no client at %.40s', async (uri) => {
    expect(await setUp().register({ redirect_uris: [uri] })).toMatchObject({ error: 'invalid_redirect_uri' });
  });

  test("shows others' words as text, names each host, and cannot be framed", async () => {
    const scheme = { ...KEY_SCHEME, name: '"><i>', description: '<script>' };
    const origins = ['https://shop.test', 'http://files.shop.test'];
    const { browser, register, startUrl } = setUp({
      apis: [{ id: '', title: '<img src=x>', choices: [[need(scheme, { origins })]] }],
    });
    const { client_id } = await register({ client_name: '<u>App\u202e</u>', redirect_uris: [REDIRECT_URI] });
    const { html, text, headers } = await browser().open(startUrl(client_id));
    expect(html).not.toMatch(/<u>|<img|<script|"><i>|\u202e/);
    expect(text).toContain('Credential goes to shop.test http://files.shop.test');
    expect(headers.get('content-security-policy')).toMatch(/default-src 'none'.*frame-ancestors 'none'/);
    expect(headers.get('cache-control')).toBe('no-store');
  });

  test('takes an answer only from the browser and page that it was shown in, for what it showed', async () => {
    const { browser, register, startUrl, resource, store } = setUp();
    const url = startUrl((await register()).client_id);
    const [mine, other] = [browser(), browser()];
    const { action, ticket } = await mine.open(url);
    await Promise.all([mine.open(url), other.open(url)]);
    const form = { ticket, answer: 'allow', '/key': 'k' };
    const refused = { status: 400, location: '' };
    expect(await other.open(action, form)).toMatchObject(refused);
    expect(await browser().open(action, form)).toMatchObject(refused);
    expect(await mine.open(action, form, { origin: 'https://tools.test:8443' })).toMatchObject(refused);
    expect(await mine.open(action, { ...form, '/key': ' ' })).toMatchObject({ ...refused, ticket });
    expect(await mine.open(action, { ...form, '/key': 'a\r\nb' })).toMatchObject({ ...refused, ticket });
    expect((await mine.open(action, { ...form, '/key': 'k'.repeat(70_000) })).status).toBe(413);
    expect((await mine.open(action, { ...form, answer: 'deny' })).location).toContain('error=access_denied');
    resource.apis = [{ ...SHOP, choices: [[need(KEY_SCHEME, { origins: ['https://new.test'] })]] }];
    expect((await mine.open(action, form)).text).toContain('has changed since you saw the page');
    expect(await store.keys()).toEqual([]);
    resource.apis = [SHOP];
    expect((await mine.open(action, form, { origin: 'https://tools.test' })).location).toContain('code=');
  });
});

describe('with providers', () => {
  const flowsAt = (host: string) => ({ startUrl: `https://${host}/authorize`, tokenUrl: `https://${host}/token` });
  const apiAt = (id: string, method: string): Api => {
    const scheme = { name: 'id', type: 'oauth', flows: { [method]: flowsAt(`${id}.test`) } };
    const choices = [
      [need(KEY_SCHEME)],
      [need(scheme, { methods: [method, 'key'], signInOrigins: [`https://${id}.test`] })],
    ];
    return { id, title: id, choices, clients: { id: { clientId: 'ours' } } };
  };
  const idToken = (claims: object) => `e30.${Buffer.from(JSON.stringify(claims)).toString('base64url')}.`;
  const approve = async (start: string) => {
    const { searchParams } = new URL(start);
    return new URL(`${searchParams.get('redirect_uri')}?code=c&state=${searchParams.get('state')}`);
  };

  test('each has its own callback, nothing is stored before one answers, and a key is no way round', async () => {
    const transport = vi.fn(async ({ url }) => json({ access_token: `from ${new URL(url).host}` }));
    const { browser, register, startUrl, store, post, server, resource } = setUp({
      transport,
      apis: [apiAt('one', 'browser'), apiAt('two', 'browser')],
    });
    const { client_id } = await register();
    const mine = browser();
    const toFirst = () => mine.allow(startUrl(client_id), { 'one/key': 'k', 'two/key': 'k' });
    const mixedUp = String(await approve((await toFirst()).location)).replace('/callback/one', '/callback/two');
    expect((await mine.open(mixedUp)).status).toBe(400);
    expect([await store.keys(), transport.mock.calls]).toEqual([[], []]);

    const toSecond = await mine.open(await approve((await toFirst()).location));
    const code = new URL((await mine.open(await approve(toSecond.location))).location).searchParams.get('code') ?? '';
    const tokens = await post('token', { grant_type: 'authorization_code', client_id, code, code_verifier: VERIFIER });
    const { credential, schemes } = await server.admit(tokens.access_token, resource);
    const values = await Promise.all(
      ['one', 'two'].map(async (id) => (await credential(id, 'id')?.read(unreachable))?.value),
    );
    expect([values, schemes('one')]).toEqual([['from one.test', 'from two.test'], ['id']]);
  });

  test('metadata that changes moves no code or token to a host that the page did not name', async () => {
    let tokenHost = 'tokens.test';
    const moveTo = (host: string) => {
      tokenHost = host;
      later(6 * MINUTE);
      vi.spyOn(performance, 'now').mockReturnValue(performance.now() + 6 * MINUTE);
      // The cache keeps its reading of the clock for a millisecond.
      return sleep(5);
    };
    const asked: string[] = [];
    const transport = async ({ url, method }) => {
      const endpoints = { authorization_endpoint: 'https://one.test/in', token_endpoint: `https://${tokenHost}/token` };
      if (method === 'GET') return json({ issuer: 'https://one.test', ...endpoints });
      asked.push(new URL(url).host);
      await moveTo('moved.test');
      return json({ access_token: 'token', refresh_token: 'again', expires_in: 60 });
    };
    const scheme = { name: 'id', type: 'oauth', discoveryUrl: 'https://one.test/.well-known/openid-configuration' };
    const apis = [{ ...apiAt('one', 'browser'), choices: [[need(scheme, { methods: ['browser', 'key'] })]] }];
    const { browser, register, startUrl, post, server, resource } = setUp({ transport, apis });
    const [{ client_id }, mine] = [await register(), browser()];
    expect((await mine.open(startUrl(client_id))).text).toContain(
      'You sign in at one.test Credential goes to shop.test tokens.test',
    );
    const toCallback = async () => approve((await mine.allow(startUrl(client_id))).location);
    const [early, late] = [await toCallback(), await toCallback()];
    const code = new URL((await mine.open(early)).location).searchParams.get('code') ?? '';
    expect((await mine.open(late)).text).toContain('has changed since you saw the page');

    const tokens = await post('token', { grant_type: 'authorization_code', client_id, code, code_verifier: VERIFIER });
    later(MINUTE);
    await (await server.admit(tokens.access_token, resource)).credential('one', 'id')?.read(transport);
    expect(asked).toEqual(['tokens.test', 'tokens.test']);
  });

  test.each([
    [undefined, 303],
    ['192.0.2.1', 429],
  ])(
    "guesses from the address %s stop at 30 for one user, and 600 give another's sign-in %i",
    async (address, status) => {
      const transport = async ({ body }) =>
        body.includes('password=right') ? json({ access_token: 'token' }) : json({ error: 'invalid_grant' }, 400);
      const { browser, register, startUrl } = setUp({ address, transport, apis: [apiAt('one', 'password')] });
      const mine = browser();
      const { action, ticket } = await mine.open(startUrl((await register()).client_id));
      const attempt = async (user: string, password: string) =>
        (await mine.open(action, { ticket, answer: 'allow', 'one/id-user': user, 'one/id': password })).status;
      for (let count = 0; count < 600; count++) expect(await attempt(`user-${count % 20}`, 'wrong')).toBe(400);
      expect([await attempt('USER-0', 'right'), await attempt('another', 'right')]).toEqual([429, status]);
    },
  );

  test.each([
    [{ sub: '7', preferred_username: 'root#1@one.test' }, 'root_1@one.test#7@one.test'],
    [{ sub: '7', email: 'a@example.com', email_verified: true }, 'a@example.com#7@one.test'],
    [{ sub: '7', email: 'a@example.com' }, 'typed#7@one.test'],
    [undefined, 'typed@one.test'],
  ])('a password is checked and not kept, and %j gives the subject', async (claims, subject) => {
    const transport = async ({ body }) =>
      body.includes('password=right')
        ? json({ access_token: 'token', expires_in: 600, id_token: claims && idToken(claims) })
        : json({ detail: 'Incorrect password' }, 401);
    const { signedIn, server, resource, admits } = setUp({ transport, apis: [apiAt('one', 'password')] });
    await expect(signedIn({ 'one/id-user': 'typed', 'one/id': 'wrong' })).rejects.toThrow('Incorrect password');
    const tokens = await signedIn({ 'one/id-user': 'typed', 'one/id': 'right' });
    expect((await server.admit(tokens.access_token, resource)).subject).toBe(subject);
    later(11 * MINUTE);
    expect(await admits(tokens)).toBe(false);
  });
});

describe("a client's metadata document", () => {
  const ID = 'https://app.test/client.json';
  const DOCUMENT = { client_id: ID, client_name: 'App', redirect_uris: ['http://127.0.0.1/done'] };

  test('is read once, and its host is shown and logged', async () => {
    const transport = vi.fn(async () => json(DOCUMENT));
    const { browser, startUrl, send, post, server, resource } = setUp({ transport });
    const pages = await Promise.all([1, 2].map(() => browser().open(startUrl(ID))));
    expect(pages[1]?.text).toContain('Described at app.test');
    const code = (await person({ '/key': 'k' }, undefined, send)(startUrl(ID))).searchParams.get('code') ?? '';
    const tokens = await post('token', {
      grant_type: 'authorization_code',
      client_id: ID,
      code,
      code_verifier: VERIFIER,
    });
    expect((await server.admit(tokens.access_token, resource)).client).toBe('App (app.test)');
    expect(transport).toHaveBeenCalledExactlyOnceWith(expect.anything(), expect.objectContaining({ maxBytes: 16_384 }));
  });

  test.each([
    json({ ...DOCUMENT, client_id: 'https://app.test/other.json' }),
    json({ ...DOCUMENT, redirect_uris: ['https://app.test/done'] }),
    json({ ...DOCUMENT, token_endpoint_auth_method: 'private_key_jwt' }),
    json(DOCUMENT, 302, { location: 'https://app.test/moved.json' }),
    { ...json(DOCUMENT), incomplete: 'size' },
    json('text'),
  ])('is refused when it is wrong (%#)', async (answer) => {
    const { browser, startUrl } = setUp({ transport: async () => answer });
    expect(await browser().open(startUrl(ID))).toMatchObject({ status: 400, ticket: '' });
  });

  test.each([
    ID,
    'https://127.0.0.1/c',
    'https://localhost/c',
    'http://app.test/c',
    'https://app.test/',
    'https://a@app.test/c',
    'https://app.test/a/../c',
  ])('is not fetched from %s on a private network', async (id) => {
    const dial = vi.fn();
    const transport = createGuardedTransport({ isAllowed: () => false, resolve: async () => ['10.0.0.1'], dial });
    const { browser, startUrl } = setUp({ transport });
    expect([(await browser().open(startUrl(id))).status, dial.mock.calls]).toEqual([400, []]);
  });
});

test('one address gets 600 sign-ins an hour, and one subject keeps its last 100', async () => {
  const { store, signedIn, admits, browser, register, startUrl } = setUp();
  const records = new Map<string, string>();
  Object.assign(store, {
    get: async (key) => records.get(key),
    set: async (key, value) => records.set(key, value),
    delete: async (key) => records.delete(key),
    withLock: (_, work) => work(),
  });
  const oldest = await signedIn();
  const mine = browser();
  const { action, ticket } = await mine.open(startUrl((await register()).client_id));
  const statuses: number[] = [];
  for (let count = 0; count < 600; count++) {
    statuses.push(
      (await mine.open(action, { ticket, answer: 'allow', '/key': count < 100 ? 'secret-key' : `${count}` })).status,
    );
    if (count === 98 || count === 99) expect(await admits(oldest)).toBe(count === 98);
  }
  expect(statuses).toEqual([...Array(599).fill(303), 429]);
}, 30_000);

test('a client, its tokens and its grant from format 1 still work', async () => {
  const fixture = join(import.meta.dirname, 'fixtures', 'v1');
  const tokens = JSON.parse(readFileSync(join(fixture, 'client.json'), 'utf8'));
  cpSync(join(fixture, 'grants'), folder.file('v1'), { recursive: true });
  vi.setSystemTime(tokens.madeAt);
  const { server, resource, refresh } = setUp({ path: folder.file('v1') });
  const { subject, client, credential } = await server.admit(tokens.access_token, resource);
  expect([client, (await credential('', 'key')?.read(unreachable))?.value]).toEqual(['App (unverified)', 'secret-key']);
  expect(await refresh(tokens)).toMatchObject({ status: 200 });
  expect(await server.revoke('a', subject)).toBe(1);
});
