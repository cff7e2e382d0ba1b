import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { startLoopback } from '../../../e2e/support/loopback.ts';
import { sendJson, startApi } from '../api.fixture.ts';
import { accessToken } from './token-cache.ts';

const api = await startApi();
const issued = (_, response) => {
  const serial = issuer.seen.length;
  sendJson(response, { access_token: `access-${serial}`, refresh_token: `refresh-${serial}`, expires_in: 600 });
};
let answer = issued;
const issuer = await startLoopback((request, response) => answer(request, response));
afterAll(issuer.close);
afterEach(() => {
  vi.useRealTimers();
  issuer.seen.length = 0;
  answer = issued;
});

const flow = { tokenUrl: `${issuer.origin}/token`, authorizationUrl: 'https://id.test/', scopes: {} };
const sketch = (scopes = ['read'], grant = 'clientCredentials') => ({
  method: 'post',
  security: [{ oauth: scopes }],
  root: { components: { securitySchemes: { oauth: { type: 'oauth2', flows: { [grant]: flow } } } } },
});
const client = (clientId: string, parts: any = { clientSecret: 's3cret value' }) => ({
  credentials: (_, part) => ({ clientId, ...parts })[part],
});
const tokenOf = async (...call: Parameters<typeof api.call>) => (await api.call(...call)).sent.headers.authorization;
const later = (seconds: number) => vi.setSystemTime(Date.now() + seconds * 1000);

test('calls at once share one token request, and the token is renewed before it ends', async () => {
  const tokens = await Promise.all(Array.from({ length: 5 }, () => tokenOf(sketch(['a', 'b']), {}, client('shared'))));
  expect([new Set(tokens), issuer.seen.length]).toEqual([new Set(['Bearer access-1']), 1]);
  expect(String(issuer.last().body)).toBe('grant_type=client_credentials&scope=a+b');
  expect(issuer.last().headers.authorization).toBe(`Basic ${btoa('shared:s3cret%20value')}`);
  later(590);
  expect(await tokenOf(sketch(['a', 'b']), {}, client('shared'))).toBe('Bearer access-2');
});

test('another secret or scope never finds the token', async () => {
  expect([
    await tokenOf(sketch(), {}, client('apart')),
    await tokenOf(sketch(), {}, client('apart', { clientSecret: 'guess' })),
    await tokenOf(sketch(['write']), {}, client('apart')),
    await tokenOf(sketch(), {}, client('apart')),
  ]).toEqual([1, 2, 3, 1].map((serial) => `Bearer access-${serial}`));
});

test('a refresh token is used, and then the one that replaces it', async () => {
  const context = client('public', { refreshToken: 'refresh-0' });
  await api.call(sketch(['a'], 'authorizationCode'), {}, context);
  later(600);
  await api.call(sketch(['b'], 'authorizationCode'), {}, context);
  expect(issuer.seen.map(({ body }) => String(body))).toEqual(
    [0, 1].map((serial) => `grant_type=refresh_token&refresh_token=refresh-${serial}&client_id=public`),
  );
});

test('a revoked token is replaced once', async () => {
  await api.call(sketch(), {}, client('revoked'));
  const { all } = await api.call(
    sketch(),
    {},
    { ...client('revoked'), answer: (_, response) => sendJson(response, {}, 401) },
  );
  expect(all.map(({ headers }) => headers.authorization)).toEqual(['Bearer access-1', 'Bearer access-2']);
});

test('a server that takes the secret only in the body gets it there', async () => {
  answer = (request, response) =>
    request.headers.authorization ? sendJson(response, { error: 'invalid_client' }, 401) : issued(request, response);
  expect(await tokenOf(sketch(), {}, client('body'))).toBe('Bearer access-2');
  expect(String(issuer.last().body)).toContain('client_secret=s3cret+value');
});

test('a refused grant says why, without the secret, and the API is not called', async () => {
  answer = ({ body }, response) =>
    sendJson(response, { error: 'invalid_client', error_description: String(body) }, 401);
  const { text, all } = await api.call(sketch(), {}, client('refused'));
  expect([text, all]).toEqual([expect.stringMatching(/HTTP 401, invalid_client.*client_secret=REDACTED/), []]);
});

test('no secret goes to a token URL outside the given origins, or follows its redirect', async () => {
  await api.call(sketch(), {}, { ...client('moved'), origins: [api.origin] });
  expect(issuer.seen).toEqual([]);
  answer = (_, response) => response.writeHead(307, { location: `${api.origin}/token` }).end();
  expect((await api.call(sketch(), {}, client('moved'))).all).toEqual([]);
});

test("`audience` and `resource` in a token URL's query also go in the body", async () => {
  const auth = { o: `oauth2:${issuer.origin}/token?audience=shop&resource=urn:a&resource=urn:b&p=1 read` };
  await api.call({ settings: { auth } }, {}, client('audience'));
  expect(issuer.last().url).toBe('/token?audience=shop&resource=urn:a&resource=urn:b&p=1');
  const body = 'grant_type=client_credentials&scope=read&audience=shop&resource=urn%3Aa&resource=urn%3Ab';
  expect(String(issuer.last().body)).toBe(body);
});

test("a user's password earns a token for that user alone, and is masked", async () => {
  const as = (username: string, password?: string) => ({ credentials: (_, part) => ({ username, password })[part] });
  const call = (context) => api.call(sketch(['me'], 'password'), {}, context);
  const { text } = await call({ ...as('ann', 'pw-of-ann 1'), answer: (_, response) => response.end('pw-of-ann 1') });
  expect(String(issuer.last().body)).toBe('grant_type=password&username=ann&password=pw-of-ann+1&scope=me');
  expect(text).not.toContain('pw-of-ann');
  const sent = [await call(as('ann', 'guess')), await call(as('ann', 'pw-of-ann 1')), await call(as('ann'))];
  expect(sent.map((one) => one.sent.headers.authorization)).toEqual(['Bearer access-2', 'Bearer access-1', undefined]);
});

test("no number of callers evicts the server's own token", async () => {
  let serial = 0;
  const transport = async () => ({ status: 200, headers: {}, body: Buffer.from(`access_token=t${++serial}`) });
  const ask = async (owner: string, clientSecret: string) => {
    const grant = { provider: { tokenUrl: issuer.origin }, client: { clientId: 'crowd', clientSecret }, scopes: [] };
    return (await accessToken(grant, { transport, credentials: Object.assign(() => '', { owner }) as any }, 5)).value;
  };
  // Long keys fill the cache sooner than many do.
  const secretOf = (at: number) => `${at}`.padEnd(500_000, 'x');
  const first = [await ask('server', 'own'), await ask('caller', secretOf(0))];
  for (let at = 1; at < 40; at++) await ask('caller', secretOf(at));
  expect([first, await ask('server', 'own'), await ask('caller', secretOf(0))]).toEqual([['t1', 't2'], 't1', 't42']);
});

test("a caller's exchanged token is not used once their JWT has expired", async () => {
  const exchange = { kind: 'token-exchange', jwt: 'the.jwt.itself', expiresAt: Date.now() + 60_000 };
  const credentials = Object.assign(client('exchange').credentials, { exchange });
  expect(await tokenOf(sketch(), {}, { credentials })).toBe('Bearer access-1');
  later(61);
  const { text, all } = await api.call(sketch(), {}, { credentials });
  expect([text, all, issuer.seen.length]).toEqual([expect.stringContaining('has expired'), [], 1]);
});

describe('a stored sign-in', () => {
  function signedIn(origins: string[], named = {}) {
    let serial = 1;
    const read = async () => ({ value: `stored-token-${serial}`, secrets: ['its-refresh'], forget: () => serial++ });
    const stored = (scheme: string) => (scheme === 'oauth' ? { origins, read } : undefined);
    const lookup = (scheme: string, part: string) => (part === 'value' ? named[scheme] : undefined);
    return Object.assign(lookup, { stored, signInAdvice: () => 'Run `login`.' });
  }
  const answer = ({ headers }, response) => sendJson(response, { echo: `${headers.authorization} its-refresh` }, 401);

  test('is masked, and renewed once', async () => {
    const { all, text } = await api.call(sketch(), {}, { credentials: signedIn([api.origin]), answer });
    expect(all.map(({ headers }) => headers.authorization)).toEqual(['Bearer stored-token-1', 'Bearer stored-token-2']);
    expect(text).toContain('not allowed to do this. Run `login`.');
    expect(text).not.toMatch(/stored-token|its-refresh/);
  });

  test('goes only to its origins', async () => {
    const { sent, text } = await api.call(sketch(), {}, { credentials: signedIn([issuer.origin]), answer });
    expect([sent.headers.authorization, text]).toEqual([undefined, expect.stringContaining('Run `login`. Or set')]);
  });

  test('beats the OAuth client that it was made with', async () => {
    const credentials = Object.assign(client('for-login').credentials, { stored: signedIn([api.origin]).stored });
    expect([await tokenOf(sketch(), {}, { credentials }), issuer.seen]).toEqual(['Bearer stored-token-1', []]);
  });

  test('gives way to a credential that was set by name', async () => {
    const either = { ...sketch(), security: [{ oauth: [] }, { key: [] }] };
    Object.assign(either.root.components.securitySchemes, { key: { type: 'apiKey', in: 'header', name: 'x-key' } });
    const { sent } = await api.call(either, {}, { credentials: signedIn([api.origin], { key: 'named' }) });
    expect([sent.headers.authorization, sent.headers['x-key']]).toEqual([undefined, 'named']);
  });
});
