import { randomBytes } from 'node:crypto';
import type { ServerResponse } from 'node:http';
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest';
import { textOf } from '../support/clients.ts';
import { type Loopback, sendJson, startLoopback } from '../support/loopback.ts';
import {
  type Answer,
  bearer,
  callTool,
  itemsDocument,
  type Playground,
  rpc,
  startPlayground,
} from '../support/playground.ts';

const KB = 1024;
let server: Playground;
let api: Loopback;
let clients = 0;
const held: ServerResponse[] = [];

beforeAll(async () => {
  api = await startLoopback(({ url }, response) => {
    if (url === '/item/hold') held.push(response);
    else if (url === '/item/large') response.writeHead(200, { 'content-type': 'text/plain' }).end('x'.repeat(64 * KB));
    else sendJson(response, { ok: true });
  });
  server = await startPlayground({
    TOOLWRIGHT_ALLOW_HOSTS: api.host,
    TOOLWRIGHT_PUBLIC_URL: 'https://tools.invalid',
    TOOLWRIGHT_TRUSTED_PROXIES: '127.0.0.1',
    TOOLWRIGHT_MAX_DOCUMENT_MB: '0.03125',
    TOOLWRIGHT_MAX_REQUEST_MB: '0.0625',
    TOOLWRIGHT_MAX_RESPONSE_MB: '0.03125',
    TOOLWRIGHT_MAX_STORAGE_MB: '0.0625',
    TOOLWRIGHT_MAX_CALLS_PER_MINUTE: '5',
    TOOLWRIGHT_MAX_CALLS_AT_ONCE: '2',
    TOOLWRIGHT_MAX_CLIENT_REQUESTS_AT_ONCE: '3',
    TOOLWRIGHT_MAX_CREATIONS_PER_HOUR: '2',
    TOOLWRIGHT_MAX_REPLACEMENTS_PER_MINUTE: '1',
  });
});
afterAll(async () => {
  api.close();
  await server.stop();
});

const newClient = () => ({ 'x-forwarded-for': `127.0.1.${++clients}` });
const share = (document: string, client = newClient()) => server.api('POST', '/api/shares', { document }, client);

async function newEndpoint(settings = {}) {
  const request = { document: itemsDocument(api.origin), settings, upstream: 'live' };
  const { body } = await server.api('POST', '/api/endpoints', request, newClient());
  return { ...body, publicUrl: body.url, url: `${server.origin}/mcp/${body.id}`, request };
}

function expectRefusal({ status, headers, body }: Answer, expected: number, variable: string) {
  expect([status, body.detail]).toEqual([expected, expect.stringContaining(`(TOOLWRIGHT_MAX_${variable})`)]);
  if (status === 429) expect(Number(headers.get('retry-after'))).toBeGreaterThan(0);
}

test('a public server gives its public address and has no launch token', async () => {
  const { id, publicUrl } = await newEndpoint();
  expect([server.address, publicUrl]).toEqual(['https://tools.invalid/', `https://tools.invalid/mcp/${id}`]);
  expect((await server.api('POST', '/api/hosts/allow', { host: api.host }, bearer('undefined'))).status).toBe(403);
});

test('document size, declared, streamed or imported', async () => {
  expectRefusal(await share('x'.repeat(32 * KB)), 413, 'DOCUMENT_MB');
  const streamed = await fetch(`${server.origin}/api/endpoints`, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...newClient() },
    body: new Blob([' '.repeat(64 * KB)]).stream(),
    duplex: 'half',
  } as RequestInit);
  expect(streamed.status).toBe(413);
  expectRefusal(
    await server.api('POST', '/api/import', { url: `${api.origin}/item/large` }, newClient()),
    413,
    'DOCUMENT_MB',
  );
});

test('request and response size', async () => {
  const { url } = await newEndpoint();
  expectRefusal(await callTool(url, 'item_get', { id: 'x'.repeat(64 * KB) }), 413, 'REQUEST_MB');
  const { body } = await callTool(url, 'item_get', { id: 'large' });
  expect(textOf(body.result)).toContain(`reading stopped at the limit of ${32 * KB} bytes`);
});

test("calls a minute, for each endpoint, counting a script's too", async () => {
  const [{ url }, scripted] = [await newEndpoint(), await newEndpoint({ disclosure: 'code' })];
  for (let call = 0; call < 5; call++) expect((await rpc(url, 'ping')).status).toBe(200);
  expectRefusal(await rpc(url, 'ping'), 429, 'CALLS_PER_MINUTE');

  const code = 'for (let n = 0; n < 9; n++) await tools.item_get({ id: "script" });';
  expect(textOf((await callTool(scripted.url, 'run_code', { code })).body.result)).toContain('5 calls a minute');
  expect(api.seen.filter((seen) => seen.url === '/item/script')).toHaveLength(5);
});

test('calls at once, for each endpoint and each client', async () => {
  const [first, second] = [await newEndpoint(), await newEndpoint()];
  const calls = [first, first, second].map(({ url }) => callTool(url, 'item_get', { id: 'hold' }));
  await vi.waitUntil(() => held.length === 3, 20_000);
  expectRefusal(await rpc(first.url, 'ping', {}, newClient()), 429, 'CALLS_AT_ONCE');
  expectRefusal(await rpc(second.url, 'ping'), 429, 'CLIENT_REQUESTS_AT_ONCE');
  for (const response of held) sendJson(response, {});
  await Promise.all(calls);
  expect((await rpc(first.url, 'ping')).status).toBe(200);
});

test('creations and replacements, for each client behind the proxy', async () => {
  const client = newClient();
  expect([(await share('a', client)).status, (await share('b', client)).status]).toEqual([201, 201]);
  expectRefusal(await share('c', client), 429, 'CREATIONS_PER_HOUR');
  const forged = { 'x-forwarded-for': `127.0.2.1, ${client['x-forwarded-for']}` };
  expectRefusal(await share('c', forged), 429, 'CREATIONS_PER_HOUR');

  const { id, token, request } = await newEndpoint();
  const replace = () => server.api('PUT', `/api/endpoints/${id}`, request, bearer(token));
  expect((await replace()).status).toBe(200);
  expectRefusal(await replace(), 429, 'REPLACEMENTS_PER_MINUTE');
});

test('total storage', async () => {
  const noise = () => randomBytes(20 * KB).toString('base64');
  const answers = [];
  for (let count = 0; count < 4; count++) answers.push(await share(noise()));
  expectRefusal(answers[3], 413, 'STORAGE_MB');
  const { id, token } = answers[0].body;
  await server.api('DELETE', `/api/shares/${id}`, undefined, bearer(token));
  expect((await share(noise())).status).toBe(201);
});

async function ownServer(env: Record<string, string>) {
  const own = await startPlayground({ TOOLWRIGHT_ALLOW_HOSTS: api.host, ...env });
  onTestFinished(async () => void (await own.stop('SIGKILL')));
  return own;
}

test('bodies held at one time, counting those that go to an API', async () => {
  const own = await ownServer({ TOOLWRIGHT_MAX_TRANSFER_MB: '0.5' });
  const requestBody = { content: { 'text/plain': { schema: { type: 'string' } } } };
  const document = { ...itemsDocument(api.origin), paths: { '/note': { post: { operationId: 'note', requestBody } } } };
  const { url } = await own.endpoint(document);
  const note = async (size: number) => textOf((await callTool(url, 'note', { body: 'x'.repeat(size) })).body.result);
  expect(await note(300 * KB)).toMatch(/TOOLWRIGHT_MAX_TRANSFER_MB.*Nothing was sent/s);
  expect(await note(200 * KB)).toContain('HTTP 200');
  expectRefusal(await own.api('POST', '/api/shares', { document: 'x'.repeat(600 * KB) }), 429, 'TRANSFER_MB');
});

test("one client's slow imports leave private workers for others", async () => {
  const own = await ownServer({ TOOLWRIGHT_MAX_PRIVATE_WORKERS: '2' });
  held.length = 0;
  const imports = [1, 2].map(() => own.api('POST', '/api/import', { url: `${api.origin}/item/hold` }));
  await vi.waitUntil(() => held.length > 0, 20_000);
  await own.share('x'.repeat(5_000_000));
  for (const _ of imports) {
    await vi.waitUntil(() => held.length > 0, 20_000);
    sendJson(held.pop(), itemsDocument(api.origin));
  }
  expect((await Promise.all(imports)).map(({ status }) => status)).toEqual([200, 200]);
});
