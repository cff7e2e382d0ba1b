import { exportJWK, importPKCS8 } from 'jose';
import { afterAll, describe, expect, test } from 'vitest';
import { sendJson, startLoopback } from '../../../e2e/support/loopback.ts';
import { CLIENTS, startProvider } from '../../../e2e/support/provider.ts';
import { createDirectTransport } from '../../network/http-transport.ts';
import { providerOrigins, providersOf } from './oauth-discovery.ts';
import {
  clientTokens,
  finishAuthorization,
  pollDevice,
  refreshTokens,
  revokeToken,
  startAuthorization,
  startDevice,
} from './oauth-flows.ts';

const io = { transport: createDirectTransport() };
const discover = (discoveryUrl: string, more = {}, given: any = io): Promise<any> =>
  providersOf({ name: 'id', type: 'oauth', clientCredentials: false, discoveryUrl, ...more }, given);

const real = await startProvider();
afterAll(real.close);
const { browser, device } = await discover(real.discoveryUrl);

describe('against oidc-provider', () => {
  const keyed = { ...CLIENTS.keyed, privateKey: real.privateKey };
  const request = { scopes: ['notes:read'], redirectUri: 'http://127.0.0.1:4711/callback' };
  const holderOf = async ({ accessToken }) =>
    (await fetch(real.api.origin, { headers: { authorization: `Bearer ${accessToken}` } })).json();

  async function authorize(client, answer: any = { user: 'ann' }, provider = browser) {
    const { url, pending } = await startAuthorization(provider, client, request);
    const { searchParams: callback } = await real.visit(url, answer);
    return { callback, pending, finish: () => finishAuthorization(provider, client, pending, callback, io) };
  }

  test.each([CLIENTS.native, CLIENTS.web, keyed])('$clientId signs in, refreshes and revokes', async (client) => {
    const first = await (await authorize(client)).finish();
    const holder = { user: 'ann', client: client.clientId, scope: 'openid offline_access notes:read' };
    expect(await holderOf(first)).toEqual(holder);
    const second = await refreshTokens(browser, client, first.refreshToken, io);
    expect([await holderOf(second), second.refreshToken === first.refreshToken]).toEqual([holder, false]);
    expect(await revokeToken(browser, client, second.refreshToken, io)).toBe(true);
    expect(await holderOf(second)).toEqual({ error: 'invalid_token' });
    const spent = refreshTokens(browser, client, second.refreshToken, io);
    await expect(spent).rejects.toMatchObject({ code: 'invalid_grant', temporary: false });
  });

  test.each([
    ['another state', (callback) => callback.set('state', 'other')],
    ['no state', (callback) => callback.delete('state')],
    ['another issuer', (callback) => callback.set('iss', 'https://other.test')],
    ['no issuer', (callback) => callback.delete('iss')],
    ['two codes', (callback) => callback.append('code', 'other')],
  ])('a callback with %s is refused before its code is sent', async (_, change) => {
    const { callback, finish } = await authorize(CLIENTS.native);
    const before = real.tokenRequests.length;
    change(callback);
    await expect(finish()).rejects.toThrow("not the provider's answer");
    expect(real.tokenRequests).toHaveLength(before);
  });

  test('a code is of no use without its verifier, and a denial says so', async () => {
    const { pending, finish } = await authorize(CLIENTS.native);
    pending.verifier = 'x'.repeat(43);
    await expect(finish()).rejects.toMatchObject({ code: 'invalid_grant' });
    const denied = await authorize(CLIENTS.native, { deny: 'yes' });
    await expect(denied.finish()).rejects.toMatchObject({ code: 'access_denied' });
  });

  test('URLs from a document work without discovery, although the callback names an issuer', async () => {
    const provider = { startUrl: browser.startUrl, tokenUrl: browser.tokenUrl };
    const { finish } = await authorize(CLIENTS.web, { user: 'bob' }, provider);
    expect(await holderOf(await finish())).toMatchObject({ user: 'bob', scope: 'notes:read' });
  });

  test('a `resource` in the discovery URL binds the token, also after a refresh', async () => {
    const { browser: bound } = await discover(`${real.discoveryUrl}?resource=https://notes.test/`);
    const first = await (await authorize(CLIENTS.native, undefined, bound)).finish();
    const second = await refreshTokens(bound, CLIENTS.native, first.refreshToken, io);
    for (const tokens of [first, second]) expect((await holderOf(tokens)).audience).toBe('https://notes.test/');
  });

  test('the device flow waits for the person, and ends at a denial or a cancellation', async () => {
    const start = async () => ({ ...(await startDevice(device, CLIENTS.native, request, io)), interval: 0.02 });
    const [allowed, denied, cancelled] = [await start(), await start(), await start()];
    const tokens = pollDevice(device, CLIENTS.native, allowed, io);
    await expect.poll(() => real.tokenRequests.at(-1)?.device_code).toBe(allowed.deviceCode);
    await real.visit(allowed.completeUrl, { user: 'cy' });
    expect(await holderOf(await tokens)).toMatchObject({ user: 'cy' });
    await real.visit(denied.completeUrl, { deny: 'yes' });
    await expect(pollDevice(device, CLIENTS.native, denied, io)).rejects.toMatchObject({ code: 'access_denied' });
    const signal = AbortSignal.abort(new Error('stopped'));
    await expect(pollDevice(device, CLIENTS.native, cancelled, { ...io, signal })).rejects.toThrow('stopped');
    await expect(pollDevice(device, CLIENTS.native, { ...cancelled, expiresAt: 0 }, io)).rejects.toThrow('expired');
  });

  test('a private key may be a JWK or one line, and a bad one is not repeated', async () => {
    const jwk = await exportJWK(await importPKCS8(real.privateKey, 'RS256', { extractable: true }));
    const ask = (privateKey: string) => clientTokens({ tokenUrl: real.tokenUrl }, { ...keyed, privateKey }, [], io);
    for (const key of [
      JSON.stringify(jwk),
      real.privateKey.replaceAll('\n', '\\r\\n'),
      `Bag Attributes\n${real.privateKey}`,
    ])
      expect(await holderOf(await ask(key))).toMatchObject({ client: 'keyed' });
    await expect(ask('not-a-key')).rejects.toThrow(/^(?!.*not-a-key).*private key cannot be read/);
  });

  test('a wrong scope is reported, and not the second attempt with the secret in the body', async () => {
    const asked = clientTokens({ tokenUrl: `${real.tokenUrl}?resource=not-a-url` }, CLIENTS.web, [], io);
    await expect(asked).rejects.toMatchObject({ code: 'invalid_target' });
  });

  test('the issuer will do in place of its discovery URL', async () => {
    expect(await discover(real.issuer)).toEqual({ browser, device });
    expect(providerOrigins(browser)).toEqual([real.issuer]);
  });
});

let answer: [body: string | object, status?: number];
const odd = await startLoopback((_, response) =>
  typeof answer[0] === 'string' ? response.writeHead(answer[1] ?? 200).end(answer[0]) : sendJson(response, ...answer),
);
afterAll(odd.close);

describe('a provider that bends the rules', () => {
  const ask = (...given: typeof answer) => {
    answer = given;
    return refreshTokens({ tokenUrl: odd.origin }, { clientId: 'a-b', clientSecret: 'c_d.e' }, 'old-token', io);
  };

  test.each([
    ['a form', 'access_token=t&scope=repo%2Cgist&token_type=bearer', { scopes: ['repo', 'gist'] }],
    ['no token type', { access_token: 't' }, { refreshToken: 'old-token', expiresAt: undefined }],
    ['an odd token type and an id token', { access_token: 't', token_type: 'bot', id_token: 'x' }, {}],
    ['nulls', { access_token: 't', refresh_token: null, expires_in: null, scope: [] }, { refreshToken: 'old-token' }],
    ['a lifetime as text', { access_token: 't', expires_in: '60' }, { expiresAt: expect.any(Number) }],
  ])('may answer with %s', async (_, body, expected) => {
    expect(await ask(body)).toMatchObject({ accessToken: 't', ...expected });
    expect(odd.last().headers.authorization).toBe(`Basic ${btoa('a-b:c_d.e')}`);
  });

  test.each([
    ['error=bad_refresh_token&error_description=old-token', 200, false],
    [{ ok: false, error: 'invalid_refresh_token' }, 200, false],
    [{ detail: 'No' }, 401, false],
    [{ error: 'rate_limited' }, 429, true],
    ['<h1>Bad gateway</h1>', 502, true],
    ['<h1>Sign in to this network</h1>', 200, true],
  ])('%j with HTTP %i is an error, temporary: %s', async (body, status, temporary) => {
    const message = expect.not.stringContaining('old-token');
    await expect(ask(body, status)).rejects.toMatchObject({ temporary, message });
  });
});

describe('discovery', () => {
  const served = (metadata: object) => ({
    transport: async () => {
      const endpoints = { token_endpoint: 'https://id.test/t', authorization_endpoint: 'https://id.test/a' };
      return { status: 200, headers: {}, body: Buffer.from(JSON.stringify({ ...endpoints, ...metadata })) };
    },
  });
  const at = (path: string, metadata: object) => discover(`https://id.test${path}`, {}, served(metadata));
  const OPENID = '/.well-known/openid-configuration';

  test.each([
    [OPENID, 'https://id.test/'],
    [`/realms/a${OPENID}`, 'https://id.test/realms/a'],
    ['/.well-known/oauth-authorization-server/a', 'https://id.test/a'],
    [`/common/v2.0${OPENID}`, 'https://id.test/{tenantid}/v2.0'],
  ])('%s may speak for %s', async (path, issuer) => {
    expect((await at(path, { issuer })).browser.tokenUrl).toBe('https://id.test/t');
  });

  test.each([
    [OPENID, 'https://other.test'],
    [`/realms/a${OPENID}`, 'https://id.test/realms/b'],
    ['/metadata.json', 'https://other.test'],
  ])('%s may not speak for %s', (path, issuer) => expect(at(path, { issuer })).rejects.toThrow('another issuer'));

  test('only HTTPS endpoints are taken from HTTPS metadata', async () => {
    const issuer = 'https://id.test';
    expect(await at(OPENID, { issuer, authorization_endpoint: 'javascript:alert(1)' })).toEqual({});
    await expect(at(OPENID, { issuer, token_endpoint: 'http://id.test/t' })).rejects.toThrow('no safe token endpoint');
  });
});
