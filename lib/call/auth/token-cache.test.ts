import { afterAll, afterEach, expect, test, vi } from 'vitest';
import { startLoopback } from '../../../e2e/support/loopback.ts';
import { sendJson, startApi } from '../api.fixture.ts';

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
