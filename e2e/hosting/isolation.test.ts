import { execFileSync } from 'node:child_process';
import type { ServerResponse } from 'node:http';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { bodyOf, textOf } from '../support/clients.ts';
import { type Loopback, sendJson, startLoopback } from '../support/loopback.ts';
import { bearer, callTool, itemsDocument, listNames, type Playground, startPlayground } from '../support/playground.ts';

/** 18 MB of JSON that takes some 400 MB once parsed, in one call that nothing can interrupt. */
const SWARM = `[${'{},'.repeat(6_000_000)}{}]`;

let server: Playground;
let api: Loopback;
const held: ServerResponse[] = [];

beforeAll(async () => {
  api = await startLoopback(({ url }, response) => {
    if (url.endsWith('/hold')) held.push(response);
    else if (url.endsWith('/swarm')) response.writeHead(200, { 'content-type': 'application/json' }).end(SWARM);
    else sendJson(response, { url });
  });
  server = await startPlayground({
    TOOLWRIGHT_ALLOW_HOSTS: api.host,
    TOOLWRIGHT_MAX_WORKER_MB: '250',
    TOOLWRIGHT_MAX_PRIVATE_WORKERS: '1',
  });
});
afterAll(async () => {
  api.close();
  await server.stop();
});

const timesSeen = (url: string) => api.seen.filter((seen) => seen.url === url).length;
const answerOf = async (call) => bodyOf((await call).body.result);

/** It is the server's oldest child. */
function signalSharedWorker(signal: string) {
  process.kill(Number(execFileSync('pgrep', ['-o', '-P', String(server.child.pid)])), signal);
}

test.each(['SIGKILL', 'SIGSTOP'])(
  'a write in flight when its worker gets %s is answered, and sent once',
  async (signal) => {
    const { url } = await server.endpoint(itemsDocument(api.origin, signal));
    const write = callTool(url, `${signal}_post`, { id: 'hold' });
    await vi.waitUntil(() => held.length === 1, 20_000);
    signalSharedWorker(signal);
    sendJson(held.pop(), { written: true });
    expect(await answerOf(write)).toEqual({ written: true });
    expect(timesSeen(`/${signal}/hold`)).toBe(1);
    expect(server.stderr()).toContain('worker ended');
  },
);

test.each(['moved', 'renamed', 'sampled', 'deleted'])(
  'a write that loses its worker after its tool was %s is neither sent again nor denied',
  async (change) => {
    const document = itemsDocument(api.origin, change);
    const { id, url, token } = await server.endpoint(document);
    const write = callTool(url, `${change}_post`, { id: 'hold' });
    await vi.waitUntil(() => held.length === 1, 20_000);
    const sent = api.seen.length;
    const replacement = {
      moved: { document: { ...document, paths: { '/v2/{id}': document.paths['/moved/{id}'] } }, upstream: 'live' },
      renamed: { document: itemsDocument(api.origin), upstream: 'live' },
      sampled: { document, upstream: 'sample' },
    }[change];
    await server.api(replacement ? 'PUT' : 'DELETE', `/api/endpoints/${id}`, replacement, bearer(token));
    signalSharedWorker('SIGKILL');
    sendJson(held.pop(), { written: true });
    expect((await write).body).toMatchObject({ status: 503, detail: expect.stringContaining('may have taken effect') });
    expect(api.seen).toHaveLength(sent);
    await server.waitFor(new RegExp(`"error".*/mcp/${id.slice(0, 6)}.*stopped this call`));
  },
);

test('a call that exhausts its worker fails alone, and a write in flight beside it is sent once', async () => {
  const bystander = await server.endpoint(itemsDocument(api.origin, 'bystander'));
  const greedy = await server.endpoint(itemsDocument(api.origin, 'greedy'));
  const write = callTool(bystander.url, 'bystander_post', { id: 'hold' });
  await vi.waitUntil(() => held.length === 1, 20_000);

  const { body } = await callTool(greedy.url, 'greedy_post', { id: 'swarm' });
  expect(body).toMatchObject({
    status: 413,
    code: 'too-costly',
    detail: expect.stringContaining('may have taken effect'),
  });
  sendJson(held.pop(), { written: true });
  expect(await answerOf(write)).toEqual({ written: true });
  expect([timesSeen('/bystander/hold'), timesSeen('/greedy/swarm')]).toEqual([1, 1]);
  expect(await answerOf(callTool(greedy.url, 'greedy_get', { id: '1' }))).toEqual({ url: '/greedy/1' });
});

test('a replacement that exhausts its worker leaves the old tools serving', async () => {
  const { id, url, token } = await server.endpoint(itemsDocument(api.origin));
  const swarming = `{"upstream":"live","document":{"openapi":"3.1.0","x-swarm":${SWARM}}}`;
  expect((await server.api('PUT', `/api/endpoints/${id}`, swarming, bearer(token))).body.code).toBe('too-costly');
  expect(await listNames(url)).toEqual(['item_get', 'item_post']);
});

test('deep nesting is refused by name', async () => {
  const deep = `{"upstream":"sample","document":{"openapi":"3.1.0","x-deep":${'['.repeat(100_000)}${']'.repeat(100_000)}}}`;
  expect((await server.api('POST', '/api/endpoints', deep)).body).toMatchObject({
    status: 422,
    code: 'invalid-document',
  });
  const settings = `{"fixed":{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}}`;
  expect((await server.api('POST', '/api/shares', `{"document":"x","settings":${settings}}`)).status).toBe(413);
});

test('server variables cannot blow up what the main process keeps of an endpoint', async () => {
  const variables = { part: { default: 'a'.repeat(100) } };
  const item = (index: number) => ({
    get: { servers: [{ url: `https://{part}.{part}.${index}.invalid`, variables }] },
  });
  const paths = Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`/${index}`, item(index)]));
  const request = { document: { openapi: '3.1.0', paths }, upstream: 'sample' };
  expect((await server.api('POST', '/api/endpoints', request)).body).toMatchObject({
    status: 413,
    detail: expect.stringContaining('baseUrl'),
  });
  await server.endpoint(request.document, { baseUrl: api.origin });
});

test('neither a huge URL nor a huge error message reaches the main process', async () => {
  const document = itemsDocument(api.origin);
  document.paths['/item/{id}'].post.parameters.push({ name: 'q', in: 'query', schema: { type: 'string' } });
  const { url } = await server.endpoint(document);
  const sent = api.seen.length;
  const { body } = await callTool(url, 'item_post', { id: '1', q: '\u00e9'.repeat(50_000) });
  expect(textOf(body.result)).toMatch(/the limit is 262144.*Nothing was sent/s);
  expect(api.seen).toHaveLength(sent);

  const refused = await server.api('POST', '/api/shares', { document: 'x', settings: { ['k'.repeat(100_000)]: 1 } });
  expect(refused.body.detail).toMatch(/^k{5000}\.{3}k+: There is no such setting/);
});

test('a slow API does not keep the last private worker from another large endpoint', async () => {
  const large = (prefix: string) => ({ ...itemsDocument(api.origin, prefix), 'x-padding': 'x'.repeat(5_000_000) });
  const [slow, quick] = [await server.endpoint(large('slow')), await server.endpoint(large('quick'))];
  const write = callTool(slow.url, 'slow_post', { id: 'hold' });
  await vi.waitUntil(() => held.length === 1, 20_000);
  expect(await answerOf(callTool(quick.url, 'quick_get', { id: '1' }))).toEqual({ url: '/quick/1' });
  sendJson(held.pop(), { written: true });
  expect(await answerOf(write)).toEqual({ written: true });
  expect(timesSeen('/slow/hold')).toBe(1);
});
