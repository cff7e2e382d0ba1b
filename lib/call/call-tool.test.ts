import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { startLoopback } from '../../e2e/support/loopback.ts';
import { answering, bodyOf, sendJson, startApi } from './api.fixture.ts';

const api = await startApi();
const post = bodyOf('application/json', { type: 'object' });

test.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('a %s body is decompressed, and an empty one is no fault', async (encoding, compress) => {
  const headers = { 'content-encoding': encoding };
  expect((await api.call({}, {}, answering('text/plain', compress('hello'), 200, headers))).text).toBe(
    'HTTP 200 OK\n\nhello',
  );
  expect((await api.call({}, {}, answering('text/plain', '', 204, headers))).result.isError).toBe(false);
  expect((await api.call({}, {}, answering('text/plain', 'not compressed', 200, headers))).text).toContain(
    'decompressed',
  );
});

test('reading stops at 32 MB decoded', async () => {
  const body = gzipSync(Buffer.alloc(40 * 1024 * 1024), { level: 1 });
  const { text } = await api.call({}, {}, answering('application/zip', body, 200, { 'content-encoding': 'gzip' }));
  expect(text).toMatch(/at least 33554432 bytes\n.*reading stopped/);
});

test('an endless stream ends at the timeout with what arrived', async () => {
  const answer = (_, response) => response.writeHead(200, { 'content-type': 'text/event-stream' }).write('data: 1\n\n');
  const { result, text } = await api.call({ settings: { timeout: 1 } }, {}, { answer });
  expect([result.isError, text]).toEqual([false, expect.stringMatching(/still arriving.*\nAsk for less.*\n\ndata: 1/)]);
});

describe('a failure names its cause, and says when a write may have happened', () => {
  test('a refused connection', async () => {
    const closed = await startLoopback();
    closed.close();
    const { result, text } = await api.call({ ...post, settings: { baseUrl: closed.origin } }, { body: {} });
    expect([result.isError, text]).toEqual([true, expect.stringMatching(/connection was refused.*\nNothing was sent/)]);
  });

  test('TLS to a plain port', async () => {
    const { text } = await api.call({ ...post, settings: { baseUrl: `https://${api.host}` } }, { body: {} });
    expect(text).toMatch(/TLS handshake failed.*\nNothing was sent/);
  });

  test('a timeout', async () => {
    const silent = { answer: () => {} };
    const settings = { timeout: 0.3 };
    expect((await api.call({ ...post, settings }, { body: {} }, silent)).text).toMatch(
      /timed out.*0.3 s.*\nThe write may have happened/,
    );
    expect((await api.call({ settings }, {}, silent)).text).not.toContain('write');
  });

  test.each([
    ['before the response', (_, response) => response.destroy()],
    [
      'within it',
      (_, response) => response.writeHead(200, { 'content-length': 9 }).write('{"a', () => response.destroy()),
    ],
  ])('a connection lost %s', async (_, answer) => {
    const { text, all } = await api.call({ ...post, settings: { retries: 2 } }, { body: {} }, { answer });
    expect([text, all.length]).toEqual([
      expect.stringMatching(/connection was closed.*\nThe write may have happened/),
      1,
    ]);
  });
});

test('cancelling closes the connection', async () => {
  const controller = new AbortController();
  let closed: unknown;
  const answer = (_, response) => {
    closed = new Promise((done) => response.on('close', done));
    controller.abort();
  };
  expect((await api.call({}, {}, { answer, signal: controller.signal })).text).toBe('The call was cancelled.');
  await closed;
  expect((await api.call({}, {}, { signal: controller.signal })).all).toEqual([]);
});

describe('retries', () => {
  const busy = (retryAfter: string) => answering('text/plain', 'busy', 503, { 'retry-after': retryAfter });

  test.each([
    ['get', 2, '0', 3],
    ['get', 2, 'Thu, 01 Jan 2015 00:00:00 GMT', 3],
    ['get', 2, '3600', 1],
    ['get', 0, '0', 1],
    ['post', 2, '0', 1],
    ['put', 2, '0', 1],
  ])('%s with %i retries and Retry-After %s makes %i requests', async (method, retries, retryAfter, count) => {
    const { all, text } = await api.call({ method, settings: { retries } }, {}, busy(retryAfter));
    expect([all.length, text]).toEqual([count, expect.stringContaining(`Retry-After: ${retryAfter}`)]);
  });

  test('follow a lost connection, and end at the first good answer', async () => {
    let count = 0;
    const answer = (_, response) => (++count < 3 ? response.destroy() : sendJson(response, { count }));
    expect((await api.call({ settings: { retries: 5 } }, {}, { answer })).outcome.body.value).toEqual({
      count: 3,
    });
  });
});

describe('redirects', () => {
  const once = (status: number, location = '/moved') => ({
    answer: ({ url }, response) =>
      url === '/things' ? response.writeHead(status, { location }).end() : sendJson(response, {}),
  });

  test.each([307, 308])('%i repeats a write with its body', async (status) => {
    const { sent } = await api.call(post, { body: { a: 1 } }, once(status));
    expect([sent.method, sent.url, String(sent.body)]).toEqual(['POST', '/moved', '{"a":1}']);
  });

  test.each([301, 302, 303])('%i turns a POST into a GET, and the result says so', async (status) => {
    const { sent, text } = await api.call(post, { body: {} }, once(status));
    expect([sent.method, sent.body.length, sent.headers['content-type']]).toEqual(['GET', 0, undefined]);
    expect(text).toContain(`this is the answer to GET ${api.origin}/moved`);
  });

  test('a loop ends, and another scheme is shown but not followed', async () => {
    expect((await api.call({}, {}, once(302, '/things'))).text).toContain('more than 10 times');
    expect((await api.call({}, {}, once(302, 'app://done'))).text).toMatch(/^HTTP 302 Found\n+Location: app:\/\/done/);
  });
});

describe('the account of a write', () => {
  const redirecting = (status: number, then = 200) => ({
    answer: ({ url }, response) =>
      url === '/things' ? response.writeHead(status, { location: '/moved' }).end() : sendJson(response, {}, then),
  });

  test('after a 302 comes before the page that it led to, and a DELETE is not repeated there', async () => {
    const { result, all } = await api.call(
      { method: 'delete', settings: { structuredContent: true } },
      {},
      redirecting(302),
    );
    expect(all.map(({ method }) => method)).toEqual(['DELETE', 'GET']);
    expect([result.isError, result.structuredContent]).toEqual([true, undefined]);
    expect(result.content[0].text).toMatch(/^HTTP 200 OK\nThe write may have happened.*\n.*DELETE with 302/);
  });

  test('after a 303 is a success, though its result is missing', async () => {
    const { result, text } = await api.call(post, { body: {} }, redirecting(303, 404));
    expect([result.isError, result._meta]).toEqual([false, { 'toolwright/write': 'done' }]);
    expect(text).toMatch(/^HTTP 303.*The write is done.*GET \S+\/moved gave HTTP 404.\nLocation: \/moved/s);
  });

  test('is given for a GET that writes, which is never repeated', async () => {
    const sketch = { 'x-mcp': { annotations: { readOnlyHint: false } }, settings: { retries: 2 } };
    for (const context of [redirecting(302), answering('text/plain', '', 503), { answer: (_, out) => out.destroy() }]) {
      const { outcome, all } = await api.call(sketch, {}, context);
      expect([outcome.write, all.length]).toEqual(['unknown', 1]);
    }
  });
});

test('a read on a dropped connection goes once more, however many connections are idle', async () => {
  const held = [];
  const gather = (_, response) => held.push(response) === 10 && held.map((each) => sendJson(each, {}));
  const fillPool = () => Promise.all(Array.from({ length: 10 }, () => api.call({}, {}, { answer: gather })));
  await fillPool();
  expect((await api.call({}, {}, { answer: (_, response) => response.destroy() })).all).toHaveLength(2);

  held.length = 0;
  await fillPool();
  const idle = new Set(held.map((response) => response.req.socket));
  const answer = (_, response) => (idle.has(response.socket) ? response.destroy() : sendJson(response, {}));
  const { outcome, all } = await api.call({}, {}, { answer });
  expect([outcome.status, all.length]).toEqual([200, 2]);
});
