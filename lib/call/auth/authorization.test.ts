import { describe, expect, test } from 'vitest';
import { string } from '../../document/document.fixture.ts';
import { answering, sendJson, startApi, toolOf } from '../api.fixture.ts';
import { environmentCredentials } from '../credential-names.ts';
import { callerCredentials } from './caller-credentials.ts';
import { MASK } from './mask.ts';

const api = await startApi();
const elsewhere = await startApi();
const SECRET = 'sk/live+9f8e7d=';
const securitySchemes = {
  head: { type: 'apiKey', in: 'header', name: 'X-Key' },
  query: { type: 'apiKey', in: 'query', name: 'key' },
  cookie: { type: 'apiKey', in: 'cookie', name: 'sid' },
  basic: { type: 'http', scheme: 'basic' },
  bearer: { type: 'http', scheme: 'bearer' },
  openid: { type: 'openIdConnect', openIdConnectUrl: 'https://id.test/' },
};
const needing = (...alternatives: string[][]) => ({
  root: { components: { securitySchemes }, security: [{ head: [] }] },
  security: alternatives.map((names) => Object.fromEntries(names.map((name) => [name, []]))),
});
const catalogOf = async (settings = {}) =>
  (await toolOf({ ...needing(['basic'], ['head']), settings }, api.origin)).catalog;
const having = (values: Record<string, string>) => ({
  credentials: (scheme, part) => (part === 'value' ? values[scheme] : undefined),
});
const everything = having({ head: SECRET, query: SECRET, cookie: SECRET, bearer: SECRET });

test.each([
  ['head', SECRET, { headers: { 'x-key': SECRET } }],
  ['query', SECRET, { url: `/things?key=${encodeURIComponent(SECRET)}` }],
  ['cookie', SECRET, { headers: { cookie: `sid=${SECRET}` } }],
  ['basic', 'é:a:b', { headers: { authorization: `Basic ${Buffer.from('é:a:b').toString('base64')}` } }],
  ['basic', 'sk_test', { headers: { authorization: `Basic ${btoa('sk_test:')}` } }],
  ['bearer', 'Bearer abc', { headers: { authorization: 'Bearer abc' } }],
  ['openid', 'abc', { headers: { authorization: 'Bearer abc' } }],
])('%s with %j', async (scheme, value, wire) => {
  expect((await api.call(needing([scheme]), {}, having({ [scheme]: value }))).sent).toMatchObject(wire);
});

test('the first alternative that can be met in full is sent, and no other', async () => {
  const { sent } = await api.call(needing([], ['basic', 'query'], ['bearer', 'cookie'], ['head']), {}, everything);
  expect(sent).toMatchObject({
    url: '/things',
    headers: { authorization: `Bearer ${SECRET}`, cookie: `sid=${SECRET}` },
  });
  expect(sent.headers['x-key']).toBeUndefined();
});

test('security: [] sends nothing', async () => {
  expect(JSON.stringify((await api.call(needing(), {}, everything)).sent)).not.toContain('9f8e7d');
});

test('the auth setting adds a scheme', async () => {
  const credentials = environmentCredentials({ TOOLWRIGHT_CREDENTIAL_GH_TOKEN: 'abc\n' });
  const { sent } = await api.call({ settings: { namespace: 'gh', auth: { token: 'bearer' } } }, {}, { credentials });
  expect(sent.headers.authorization).toBe('Bearer abc');
});

test.each([
  [
    environmentCredentials({ TOOLWRIGHT_CREDENTIAL_BASIC: '${env:X}' }),
    /variable TOOLWRIGHT_CREDENTIAL_BASIC to user:password; or .*_HEAD/,
  ],
  [
    callerCredentials(new Headers({ authorization: 'Bearer own' }), await catalogOf()),
    /header Toolwright-Credential-basic/,
  ],
  [having({ head: SECRET }).credentials, /credential for `head` was sent/],
])('a 401 says what to do (%#)', async (credentials, advice) => {
  const { text, sent } = await api.call(
    needing(['basic'], ['head']),
    {},
    { credentials, ...answering('text/plain', 'no', 401) },
  );
  expect([text, sent.headers.authorization]).toEqual([expect.stringMatching(advice), undefined]);
});

test('a header for a scheme that two sources share needs its namespace', async () => {
  const headers = new Headers({ 'Toolwright-Credential-head': 'any', 'Toolwright-Credential-a-head': 'a' });
  const meaningOf = (header) => (header === 'toolwright-credential-head' ? 'both' : 'others');
  const keyOf = async (namespace) =>
    callerCredentials(headers, await catalogOf({ namespace }), { meaningOf })('head', 'value');
  expect([await keyOf('a'), await keyOf('b')]).toEqual(['a', undefined]);
});

test('credentials and forwarded headers go only to the given origins', async () => {
  const context = { ...everything, forwardedHeaders: { 'X-Tenant': 'acme' } };
  expect((await api.call(needing(['head']), {}, { ...context, origins: [api.origin] })).sent.headers).toMatchObject({
    'x-key': SECRET,
    'x-tenant': 'acme',
  });
  const { sent } = await api.call(needing(['head']), {}, { ...context, origins: [elsewhere.origin] });
  expect(JSON.stringify(sent)).not.toMatch(/9f8e7d|acme/);
});

describe('a credential never comes back', () => {
  const all = needing(['head', 'query', 'cookie', 'bearer']);

  test('when the API echoes it, however escaped', async () => {
    const answer = ({ url, headers }, response) => {
      const escaped = JSON.stringify({ url, headers }).replaceAll('/', '\\/').replaceAll('=', '\\u003d');
      response.writeHead(400, { 'content-type': 'application/json', link: `<${url}>` }).end(escaped);
    };
    const { outcome, result } = await api.call(all, {}, { ...everything, answer });
    expect(JSON.stringify([outcome, result])).not.toContain('9f8e7d');
    expect(outcome.body.value).toMatchObject({
      url: `/things?key=${MASK}`,
      headers: { authorization: `Bearer ${MASK}` },
    });
  });

  test('in a resource URI or an error', async () => {
    const { result, outcome } = await api.call(all, {}, { ...everything, ...answering('application/pdf', '%PDF') });
    expect(result.content[1].resource.uri).toBe(`${api.origin}/things`);
    expect(outcome.request.url).toBe(`${api.origin}/things?key=REDACTED`);
    const transport = (request) => Promise.reject(new Error(request.url));
    expect(JSON.stringify((await api.call(all, {}, { ...everything, transport })).outcome)).not.toContain('9f8e7d');
    expect((await api.call(all, {}, having({ head: `${SECRET}\nx` }))).text).toMatch(
      /^The credential in X-Key: a header value/,
    );
  });

  test("when it is part of the document's server URL", async () => {
    const root = { servers: [{ url: `${api.origin}?api_key=9f8e7d&v=2` }] };
    const { outcome, sent } = await api.call({ root }, {}, answering('application/pdf', '%PDF'));
    expect(sent.url).toBe('/things?api_key=9f8e7d&v=2');
    expect(outcome.request.url).toBe(`${api.origin}/things?api_key=REDACTED&v=2`);
  });

  test('and a short password does not garble other words', async () => {
    const context = { ...having({ basic: 'me:test' }), ...answering('text/plain', 'latest test, by me') };
    expect((await api.call(needing(['basic']), {}, context)).text).toContain(`latest ${MASK}, by me`);
  });
});

describe('on a redirect, credentials', () => {
  const sketch = {
    ...needing(['head', 'query', 'cookie', 'bearer']),
    parameters: [{ name: 'X-Own', in: 'header', schema: string }],
  };
  const redirectTo = (location) => (request, response) =>
    request.url.startsWith('/things')
      ? response.writeHead(307, { location: location(request) }).end()
      : sendJson(response, {});

  test('stay with their origin', async () => {
    const { sent } = await api.call(sketch, {}, { ...everything, answer: redirectTo(() => '/moved') });
    expect(sent).toMatchObject({
      url: `/moved?key=${encodeURIComponent(SECRET)}`,
      headers: { cookie: `sid=${SECRET}`, 'x-key': SECRET },
    });
  });

  test('do not cross to another, even in a repeated query', async () => {
    const answer = redirectTo(({ url }) => `${elsewhere.origin}${url}&page=2`);
    await api.call(sketch, { 'X-Own': 'acme' }, { ...everything, answer, forwardedHeaders: { 'X-Tenant': 'acme' } });
    expect(elsewhere.last().url).toBe('/things?page=2');
    expect(JSON.stringify(elsewhere.last())).not.toMatch(/9f8e7d|acme/);
  });
});
