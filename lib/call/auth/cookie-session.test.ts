import { randomUUID } from 'node:crypto';
import { afterEach, expect, test, vi } from 'vitest';
import { sendJson, startApi, toolOf } from '../api.fixture.ts';

const api = await startApi();
afterEach(() => vi.useRealTimers());

/** An API with sessions, and a user that no other test has. `ended` answers a request without a live session. */
function site({ login = {}, form = 'session:logIn', settings = {}, attributes = '', ended = undefined as any } = {}) {
  const live = new Set<string>();
  const password = randomUUID();
  const answer = ({ url, headers }, response) => {
    if (url.startsWith('/login')) {
      const id = `sid-${randomUUID()}`;
      live.add(id);
      const cookies = [
        `sid=${id}; HttpOnly${attributes}`,
        'old=; Expires=Thu, 01 Jan 1970 00:00:00 GMT',
        'a=1; Path=/a',
      ];
      return sendJson(response, { id }, 200, { 'set-cookie': cookies });
    }
    if (live.has(/sid=([^;]*)/.exec(headers.cookie ?? '')?.[1])) return sendJson(response, { cookie: headers.cookie });
    return ended ? ended(response) : sendJson(response, {}, 401);
  };
  const sketch = (method = 'get') => ({
    method,
    settings: { auth: { web: form }, ...settings },
    root: {
      components: { securitySchemes: { basic: { type: 'http', scheme: 'basic' } } },
      paths: { '/login': { post: { operationId: 'logIn', ...login } } },
    },
  });
  const call = (method?: string, lookup = {}, more = {}) => {
    const credentials = Object.assign((_, part) => ({ username: 'ann', password })[part], lookup);
    return api.call(sketch(method), {}, { credentials, answer, ...more });
  };
  return { live, password, sketch, call };
}
const routes = ({ all }) => all.map(({ method, url }) => `${method} ${url.split('?')[0]}`);
const bodyWith = (type: string, ...names: string[]) => ({
  requestBody: {
    content: { [type]: { schema: { allOf: [{ properties: Object.fromEntries(names.map((name) => [name, {}])) }] } } },
  },
});

test('the login is no tool, happens once, and its cookie is never shown', async () => {
  const { call, sketch, live } = site();
  expect((await toolOf(sketch(), api.origin)).catalog.tools.map(({ name }) => name)).toEqual(['act']);
  const [first, second] = [await call(), await call()];
  expect([routes(first), routes(second)]).toEqual([['POST /login', 'GET /things'], ['GET /things']]);
  expect(second.sent.headers.cookie).toBe(`sid=${[...live][0]}`);
  expect(JSON.stringify([first.outcome, second.result])).not.toContain('sid-');
});

test.each([
  [{}, '{"username":"ann","password":"PW"}'],
  [{ login: bodyWith('application/json', 'remember', 'passwd', 'email') }, '{"email":"ann","passwd":"PW"}'],
  [
    { login: bodyWith('application/x-www-form-urlencoded', 'j_username', 'j_password') },
    'j_username=ann&j_password=PW',
  ],
  [{ login: { security: [{ basic: [] }] } }, 'ann:PW'],
  [{ form: 'session:POST /login who word' }, '{"who":"ann","word":"PW"}'],
  [
    {
      login: bodyWith('application/json', 'realm'),
      settings: { operations: { logIn: { fixed: { 'body.realm': 'a' } } } },
    },
    '{"realm":"a","username":"ann","password":"PW"}',
  ],
  [{ login: { parameters: ['user', 'pass'].map((name) => ({ name, in: 'query' })) } }, '?user=ann&pass=PW'],
])('the login of %j sends %s', async (options, expected) => {
  const { call, password } = site(options);
  const [{ url, body, headers }] = (await call()).all;
  const basic = atob(headers.authorization?.slice('Basic '.length) ?? '');
  expect(`${url.slice('/login'.length)}${body}${basic}`.replace(password, 'PW')).toBe(expected);
});

test('callers who share an account have a session each', async () => {
  const { call } = site();
  const cookies = [];
  for (const subject of ['a', 'b', 'a'])
    cookies.push((await call('get', { subject, owner: 'server' })).sent.headers.cookie);
  expect([cookies[0] === cookies[1], cookies[0] === cookies[2]]).toEqual([false, true]);
});

test.each([
  ['401', undefined, ['POST /things', 'POST /login', 'POST /things']],
  ['403', (response) => sendJson(response, {}, 403), ['POST /things']],
  ['a redirect', (response) => response.writeHead(302, { location: '/signin' }).end(), undefined],
])('a session that ends with %s is made again, and only a 401 repeats a write', async (_, ended, ofWrite) => {
  const { call, live } = site({ ended });
  await call();
  live.clear();
  expect(routes(await call())).toEqual(['GET /things', 'POST /login', 'GET /things']);
  live.clear();
  const write = routes(await call('post'));
  if (ofWrite) expect(write).toEqual(ofWrite);
  else expect(write.filter((route) => route === 'POST /things')).toHaveLength(1);
  expect((await call('post')).outcome.status).toBe(200);
});

test('an expired cookie is not sent, and one that a response replaces is', async () => {
  const { call, live } = site({ attributes: '; Max-Age=60' });
  await call();
  vi.setSystemTime(Date.now() + 61_000);
  expect(routes(await call())).toEqual(['POST /login', 'GET /things']);
  const next = 'sid-that-replaces-the-first';
  live.add(next);
  const answer = (_, response) => sendJson(response, { next }, 200, { 'set-cookie': `sid=${next}` });
  expect((await call('get', {}, { answer })).text).not.toContain(next);
  expect((await call()).sent.headers.cookie).toBe(`sid=${next}`);
});

test.each([
  [401, {}, 'HTTP 401. Check the user name and password, which were sent as the json fields username and password.'],
  [200, {}, 'HTTP 200, with no cookie.'],
  [302, { location: '/login?error', 'set-cookie': 'flash=1' }, 'HTTP 302. Check'],
])('a login that gets %i stops the call, and shows nothing of its answer', async (status, headers, message) => {
  const answer = ({ body }, response) => response.writeHead(status, headers).end(body);
  const { call, password } = site();
  const result = await call('get', {}, { answer });
  expect([routes(result), result.text]).toEqual([['POST /login'], expect.stringContaining(message)]);
  expect(result.text).not.toContain(password);
});

test('a login on another server, or one that is gone, is refused', async () => {
  const elsewhere = await site({ login: { servers: [{ url: 'https://other.invalid' }] } }).call(
    'get',
    {},
    { transport: vi.fn() },
  );
  expect(elsewhere.text).toContain("is not on this tool's server");
  await expect(site({ form: 'session:renamed' }).call()).rejects.toThrow('auth.web: No operation is called `renamed`');
});
