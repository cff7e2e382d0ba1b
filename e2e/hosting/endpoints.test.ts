import { request } from 'node:http';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { SCENARIOS } from '../behaviour/cases.ts';
import { runScenario } from '../behaviour/run.ts';
import { bodyOf, textOf } from '../support/clients.ts';
import { type Loopback, sendJson, startLoopback } from '../support/loopback.ts';
import {
  bearer,
  callTool,
  itemsDocument,
  listNames,
  type Playground,
  rpc,
  send,
  startPlayground,
} from '../support/playground.ts';

let server: Playground;
let api: Loopback;
let launch: Record<string, string>;
let hangUps = 0;

beforeAll(async () => {
  api = await startLoopback(({ url, headers }, response) => {
    if (url === '/item/hang') response.on('close', () => hangUps++);
    else if (url === '/item/drip') response.writeHead(200, { 'content-type': 'text/plain' }).write('so far');
    else if (url.startsWith('/item/to-'))
      response.writeHead(302, { location: `http://127.0.0.1:${url.slice(9)}/` }).end();
    else if (url === '/item/gone') response.writeHead(404).end();
    else if (url === '/token') sendJson(response, { access_token: 'issued-token' });
    else sendJson(response, { url, hasKey: 'x-key' in headers });
  });
  server = await startPlayground({ TOOLWRIGHT_CREDENTIAL_KEY: 'the-operators-secret' }, ['--allow-host', api.host]);
  launch = bearer(new URL(server.address).searchParams.get('launch'));
});
afterAll(async () => {
  api.close();
  await server.stop();
});

describe('the behaviour suite', () => {
  for (const scenario of SCENARIOS) {
    test(scenario.name, () =>
      runScenario(scenario, async ({ document, settings, upstream, host, headers }) => {
        await server.api('POST', '/api/hosts/allow', { host }, launch);
        return { address: { url: (await server.endpoint(document, settings, upstream)).url, headers } };
      }),
    );
  }
});

describe('an owner', () => {
  const replacement = (origin = api.origin, upstream = 'live') => ({
    document: itemsDocument(origin, 'next'),
    upstream,
  });

  test('alone reads, replaces and deletes an endpoint, at one URL', async () => {
    const { id, url, token } = await server.endpoint(itemsDocument(api.origin));
    const other = await server.endpoint(itemsDocument(api.origin));
    const path = `/api/endpoints/${id}`;
    for (const method of ['GET', 'PUT', 'DELETE']) {
      const body = method === 'PUT' ? replacement() : undefined;
      expect((await server.api(method, path, body)).status).toBe(401);
      expect((await server.api(method, path, body, bearer(other.token))).status).toBe(403);
    }
    expect(await listNames(url)).toEqual(['item_get', 'item_post']);
    expect((await server.api('GET', path, undefined, bearer(token))).body).toMatchObject({
      url,
      origins: [api.origin],
    });
    expect((await server.api('PUT', path, replacement(), bearer(token))).body.url).toBe(url);
    expect(await listNames(url)).toEqual(['next_get', 'next_post']);
    expect((await server.api('DELETE', path, undefined, bearer(token))).status).toBe(204);
    expect((await rpc(url, 'tools/list')).body).toMatchObject({ status: 404, code: 'not-found' });
  });

  test('keeps the old tools when a replacement is refused', async () => {
    const { id, url, token } = await server.endpoint(itemsDocument(api.origin));
    const withTokenUrl = replacement();
    const flows = { clientCredentials: { tokenUrl: 'https://elsewhere.invalid/token', scopes: {} } };
    withTokenUrl.document.components.securitySchemes.key = { type: 'oauth2', flows } as any;
    for (const [body, code] of [
      ['{"document":', 'bad-request'],
      [{ document: 'openapi: 3.1.0', upstream: 'live' }, 'bad-request'],
      [{ document: { hello: 1 }, upstream: 'live' }, 'invalid-document'],
      [{ ...replacement(), settings: { include: ['re:('] } }, 'invalid-settings'],
      [{ ...replacement(), settings: { headers: { Host: 'x' } } }, 'invalid-settings'],
      [{ ...replacement(), settings: { headers: { Authorization: 'Bearer abcdefghij' } } }, 'invalid-settings'],
      [replacement('https://elsewhere.invalid'), 'origins-fixed'],
      [{ ...replacement(), settings: { baseUrl: 'https://elsewhere.invalid' } }, 'origins-fixed'],
      [withTokenUrl, 'origins-fixed'],
    ]) {
      const answer = await server.api('PUT', `/api/endpoints/${id}`, body, bearer(token));
      expect(answer.body.code).toBe(code);
      expect(answer.headers.get('content-type')).toBe('application/problem+json');
    }
    expect(await listNames(url)).toEqual(['item_get', 'item_post']);
  });

  test('cannot reach a new origin by way of sample mode', async () => {
    const { id, token } = await server.endpoint(itemsDocument(api.origin));
    const put = (upstream) =>
      server.api('PUT', `/api/endpoints/${id}`, replacement('https://elsewhere.invalid', upstream), bearer(token));
    expect((await put('sample')).body.origins).toEqual([api.origin]);
    expect((await put('live')).status).toBe(409);
  });
});

describe('a call', () => {
  test("carries the caller's credential, and neither the server's nor the client's own", async () => {
    const { url } = await server.endpoint(itemsDocument(api.origin));
    await callTool(url, 'item_get', { id: '1' }, { 'Toolwright-Credential-key': 'the-callers-secret' });
    expect(api.last().headers['x-key']).toBe('the-callers-secret');
    await callTool(url, 'item_get', { id: '1' }, { ...bearer('for-the-endpoint'), cookie: 'a=b' });
    expect(Object.keys(api.last().headers).filter((name) => /x-key|authorization|cookie/.test(name))).toEqual([]);
  });

  test('is refused when its credential cannot be used', async () => {
    const { url } = await server.endpoint(itemsDocument(api.origin));
    const sent = api.seen.length;
    for (const headers of [{ 'Toolwright-Credential-kye': 'secret' }, { 'Toolwright-Credential-key': '<KEY>' }]) {
      const { body } = await callTool(url, 'item_get', { id: '1' }, headers);
      expect(textOf(body.result)).toMatch(/Toolwright-Credential-key.*\nNothing was sent/);
    }
    expect(api.seen).toHaveLength(sent);
  });

  test('gets its OAuth token once', async () => {
    const { url } = await server.endpoint(itemsDocument(api.origin), { auth: { key: `oauth2:${api.origin}/token` } });
    const client = {
      'Toolwright-Credential-key-Client-Id': 'me',
      'Toolwright-Credential-key-Client-Secret': 'hush-hush',
    };
    await Promise.all([1, 2, 3].map((id) => callTool(url, 'item_get', { id: `${id}` }, client)));
    expect(api.last().headers.authorization).toBe('Bearer issued-token');
    expect(api.seen.filter((seen) => seen.url === '/token')).toHaveLength(1);
  });

  test('ends at its timeout with what arrived, and upstream when its client leaves', async () => {
    const { url } = await server.endpoint(itemsDocument(api.origin), { timeout: 0.5 });
    // On a busy machine the timeout can come before the first bytes, so the call is repeated until it does not.
    const drip = async () => textOf((await callTool(url, 'item_get', { id: 'drip' })).body.result);
    await vi.waitFor(async () => expect(await drip()).toMatch(/incomplete.*so far/s), 20_000);

    const patient = await server.endpoint(itemsDocument(api.origin), { timeout: 3600 });
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream' };
    const leaving = request(patient.url, { method: 'POST', headers }).on('error', () => {});
    leaving.end(
      JSON.stringify({
        jsonrpc: '2.0',
        id: 1,
        method: 'tools/call',
        params: { name: 'item_get', arguments: { id: 'hang' } },
      }),
    );
    await vi.waitUntil(() => api.last().url === '/item/hang', 20_000);
    leaving.destroy();
    await vi.waitFor(() => expect(hangUps).toBe(1), 20_000);
  });

  test('sends nothing in sample mode, and no write when read-only', async () => {
    const before = api.seen.length;
    const sample = await server.endpoint(itemsDocument(api.origin), {}, 'sample');
    expect(bodyOf((await callTool(sample.url, 'item_post', { id: '1' })).body.result)).toEqual({
      sample: true,
    });
    const { url } = await server.endpoint(itemsDocument(api.origin), { readOnly: true });
    expect(await listNames(url)).toEqual(['item_get']);
    expect((await callTool(url, 'item_post', { id: '1' })).body.error.message).toContain('Unknown tool');
    expect(api.seen).toHaveLength(before);
  });

  test('can search without a session', async () => {
    const { url } = await server.endpoint(itemsDocument(api.origin));
    const { body } = await send('POST', `${url}/search`, { query: 'post item', limit: 1 });
    expect(body.tools).toMatchObject([{ name: 'item_post', inputSchema: { type: 'object' } }]);
    expect((await send('POST', `${url}/search`, {})).body).toMatchObject({ status: 400, code: 'bad-request' });
    expect((await send('POST', `${url}/search`, ' '.repeat(20_000))).body.code).toBe('too-large');
    const { body: wrongMethod, headers } = await send('GET', `${url}/search`);
    expect([wrongMethod.code, headers.get('allow')]).toEqual(['method-not-allowed', 'POST']);
  });
});

describe('a private address', () => {
  test('is refused for calls, redirects, tokens and imports until the launch token allows it', async () => {
    const local = await startLoopback();
    const port = new URL(local.origin).port;
    const direct = await server.endpoint(itemsDocument(local.origin));
    const allowed = await server.endpoint(itemsDocument(api.origin));
    const oauth = await server.endpoint(itemsDocument(api.origin), { auth: { key: `oauth2:${local.origin}/token` } });
    const client = {
      'Toolwright-Credential-key-Client-Id': 'me',
      'Toolwright-Credential-key-Client-Secret': 'hush-hush',
    };
    for (const { body } of [
      await callTool(direct.url, 'item_get', { id: '1' }),
      await callTool(allowed.url, 'item_get', { id: `to-${port}` }),
      await callTool(oauth.url, 'item_get', { id: '1' }, client),
    ]) {
      expect(body.result.isError).toBe(true);
      expect(textOf(body.result)).toContain(`--allow-host ${local.host}`);
    }
    for (const url of [local.origin, `http://localhost:${port}/`, `${api.origin}/item/to-${port}`]) {
      expect((await server.api('POST', '/api/import', { url })).body).toMatchObject({
        status: 403,
        code: 'blocked-host',
      });
    }
    const origins = [local.origin, api.origin];
    expect((await server.api('POST', '/api/hosts/check', { origins }, launch)).body).toEqual({ blocked: [local.host] });
    const allow = (headers, host = local.host) => server.api('POST', '/api/hosts/allow', { host }, headers);
    expect((await allow({})).status).toBe(401);
    expect((await allow(bearer(direct.token))).status).toBe(403);
    expect((await allow(launch, '*')).status).toBe(400);
    expect(local.seen).toEqual([]);

    expect((await allow(launch)).status).toBe(204);
    expect(bodyOf((await callTool(direct.url, 'item_get', { id: '1' })).body.result)).toEqual({ ok: true });
    local.close();
  });
});

describe('the server', () => {
  const statusWithHost = (path: string, host: string) =>
    new Promise((resolve) =>
      request(server.origin + path, { headers: { host } }, (it) => resolve(it.resume().statusCode)).end(),
    );

  test("refuses another site's Host or Origin, but lets a load balancer probe it", async () => {
    const { id, url } = await server.endpoint(itemsDocument(api.origin));
    expect(await statusWithHost(`/mcp/${id}`, 'rebound.invalid')).toBe(403);
    expect(await statusWithHost('/api/health', 'replica-1.invalid')).toBe(200);
    const foreign = { origin: 'https://site.invalid' };
    expect((await rpc(url, 'tools/list', {}, foreign)).body).toMatchObject({ status: 403, code: 'forbidden' });
    expect((await server.api('POST', '/api/shares', { document: 'x' }, foreign)).status).toBe(403);
    const local = { origin: 'http://localhost:6274' };
    expect((await rpc(url, 'tools/list', {}, local)).headers.get('access-control-allow-origin')).toBe(local.origin);
    expect((await server.api('POST', '/api/shares', { document: 'x' }, { 'content-type': 'text/plain' })).status).toBe(
      415,
    );
  });

  test('names a wrong route or method', async () => {
    expect((await server.api('GET', '/api/nothing')).body.code).toBe('not-found');
    expect((await server.api('GET', '/mcp/%00')).body.code).toBe('not-found');
    const answer = await server.api('PUT', '/api/shares/x', {});
    expect([answer.status, answer.headers.get('allow')]).toEqual([405, 'GET, DELETE']);
  });

  test('gives pages a policy without eval, and keeps short links out of indexes', async () => {
    const { headers } = await fetch(`${server.origin}/s/x`);
    expect(headers.get('content-security-policy')).toMatch(/img-src 'self' data: blob:;.*frame-ancestors 'none'/);
    expect(headers.get('content-security-policy')).not.toContain("'unsafe-eval'");
    expect([headers.get('x-robots-tag'), headers.get('referrer-policy')]).toEqual(['noindex', 'no-referrer']);
  });

  test('logs a failed import as no error of its own, and without its URL', async () => {
    const url = `${api.origin}/item/gone`;
    expect((await server.api('POST', '/api/import', { url })).body.detail).toContain(url);
    const [line] = await server.waitFor(/.*"import-failed".*\n/);
    expect(JSON.parse(line).level).toBe('info');
    expect(line).not.toContain(api.host);
  });

  test('logs JSON without whole ids, tokens, arguments or credentials', async () => {
    const { id, url, token } = await server.endpoint(itemsDocument(api.origin));
    await callTool(url, 'item_get', { id: 'an-argument' }, { 'Toolwright-Credential-key': 'the-callers-secret' });
    await server.api('DELETE', `/api/endpoints/${id}?token=${token}`, undefined, bearer(token));
    await server.waitFor(new RegExp(`"DELETE","path":"/api/endpoints/${id.slice(0, 6)}`));
    for (const line of server.stderr().trim().split('\n')) expect(JSON.parse(line)).toHaveProperty('level');
    for (const secret of [id, token, 'an-argument', 'the-callers-secret', launch.authorization.slice(7)]) {
      expect(server.stderr()).not.toContain(secret);
    }
  });
});
