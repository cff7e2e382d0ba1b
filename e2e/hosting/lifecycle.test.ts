import { cpSync, rmSync } from 'node:fs';
import type { ServerResponse } from 'node:http';
import { join } from 'node:path';
import Database from 'libsql';
import { expect, onTestFinished, test, vi } from 'vitest';
import { packContent } from '../../lib/hosting/store/content.ts';
import { folderWith, runCli } from '../support/cli.ts';
import { bodyOf } from '../support/clients.ts';
import { sendJson, startLoopback } from '../support/loopback.ts';
import { bearer, callTool, itemsDocument, listNames, rpc, startPlayground } from '../support/playground.ts';

async function start(env: Record<string, string> = {}) {
  const server = await startPlayground(env);
  onTestFinished(async () => void (await server.stop()));
  return server;
}

function newFolder(files = {}) {
  const folder = folderWith(files);
  onTestFinished(folder.remove);
  return folder;
}

test('SIGTERM lets a call in flight finish, and a restart finds the endpoint', async () => {
  const held: ServerResponse[] = [];
  const api = await startLoopback((_, response) => held.push(response));
  onTestFinished(api.close);
  const env = { TOOLWRIGHT_DATA_DIR: newFolder().path, TOOLWRIGHT_ALLOW_HOSTS: api.host };
  const server = await start(env);
  const { id, url } = await server.endpoint(itemsDocument(api.origin));
  const call = callTool(url, 'item_post', { id: '1' });
  await vi.waitUntil(() => held.length === 1, 20_000);
  const stopping = server.stop();
  await server.waitFor(/draining/);
  sendJson(held[0], { finished: true });
  expect(bodyOf((await call).body.result)).toEqual({ finished: true });
  expect(await stopping).toBe(0);
  expect(await listNames(`${(await start(env)).origin}/mcp/${id}`)).toEqual(['item_get', 'item_post']);
});

test('a data directory in format 1 opens, and its idle endpoint expires for good', async () => {
  const folder = newFolder();
  cpSync('lib/hosting/store/fixtures/v1', folder.path, { recursive: true });
  const { endpoint, share } = (await import('../../lib/hosting/store/fixtures/v1/keys.json')).default;
  const server = await start({ TOOLWRIGHT_DATA_DIR: folder.path, TOOLWRIGHT_MAX_IDLE_DAYS: '100000' });
  expect(await listNames(`${server.origin}/mcp/${endpoint.id}`)).toEqual(['item_get']);
  expect((await server.api('GET', `/api/endpoints/${endpoint.id}`, undefined, bearer(endpoint.token))).status).toBe(
    200,
  );
  await server.stop();

  const later = await start({ TOOLWRIGHT_DATA_DIR: folder.path, TOOLWRIGHT_MAX_IDLE_DAYS: '0.00000001' });
  const { body } = await rpc(`${later.origin}/mcp/${endpoint.id}`, 'tools/list');
  expect(body).toMatchObject({ status: 410, code: 'expired', detail: expect.stringContaining('expired') });
  expect((await later.api('GET', `/api/shares/${share.id}`)).body).toEqual({
    document: 'openapi: 3.1.0 # caf\u00e9\r\n',
    settings: { readOnly: true },
    view: { tab: 'try' },
  });
});

test('a restriction that matches nothing is refused on upload, while one that was stored keeps serving', async () => {
  const server = await start();
  const request = {
    document: itemsDocument('https://a.example'),
    settings: { exclude: ['item_pots'] },
    upstream: 'sample',
  };
  const { body } = await server.api('POST', '/api/endpoints', request);
  expect(body).toMatchObject({ code: 'invalid-settings', detail: expect.stringContaining('`item_pots` matches no') });
  const { id } = await server.endpoint(request.document);
  const database = new Database(join(server.dataDirectory, 'toolwright.db'));
  const { content } = packContent(request as any);
  database.prepare('UPDATE endpoints SET content = ?, revision = ? WHERE id = ?').run([content, 'stored', id]);
  database.close();
  const later = await start({ TOOLWRIGHT_DATA_DIR: server.dataDirectory });
  expect(await listNames(`${later.origin}/mcp/${id}`)).toEqual(['item_get', 'item_post']);
});

test('a database that cannot be opened, or is deleted, gives 503 while pages are still served', async () => {
  const folder = newFolder({ data: 'a file where the directory should be' });
  const server = await start({ TOOLWRIGHT_DATA_DIR: folder.file('data') });
  const statuses = async () => [
    (await server.api('GET', '/api/health')).status,
    (await server.api('POST', '/api/shares', { document: 'x' })).status,
  ];
  expect(await statuses()).toEqual([503, 503]);
  expect((await server.api('GET', '/api/health')).body.detail).toContain('database');
  expect(await (await fetch(server.origin)).text()).toContain('no page');
  rmSync(folder.file('data'));
  expect(await statuses()).toEqual([200, 201]);
  rmSync(join(folder.file('data'), 'toolwright.db'));
  expect(await statuses()).toEqual([503, 503]);
});

test('a wrong option stops the start and is named', async () => {
  const env = { TOOLWRIGHT_DATA_DIR: newFolder().path };
  const { code, stderr } = await runCli(['playground', '--api-only', '--port', '0', '--allow-host', 'a/b'], { env });
  expect([code, stderr]).toEqual([2, expect.stringContaining('HOST:PORT')]);
});
