import { renameSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { notesDocument } from './behaviour/notes-api.ts';
import { commandOf } from './support/cli.ts';
import { bodyOf, ERAS, textOf, toolNames } from './support/clients.ts';
import { bearer, client, closing, folder, gateway, http, logOf, notesApi } from './support/gateway.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const SOON = { timeout: 20_000 };
const ADMIN = { TOOLWRIGHT_ADMIN_TOKEN: 'admin-token' };

function withTool(document, operationId: string) {
  return { ...document, paths: { ...document.paths, '/extra': { get: { operationId, responses: {} } } } };
}

function admin(server, method: string, namespace: string, body?: unknown, token = 'admin-token') {
  return fetch(server.at(`/admin/sources/${namespace}`), {
    method,
    headers: bearer(token),
    body: JSON.stringify(body),
  });
}

describe.each(ERAS)('a %s client', (era) => {
  test('hears over stdio that a watched file was saved', async () => {
    const { document } = await notesApi();
    const files = folder({ 'api.json': document, 'api.tmp': withTool(document, 'added') });
    let heard = 0;
    const user = await client(commandOf(['serve', files.file('api.json'), '--watch']), era, () => heard++);
    expect(await toolNames(user)).not.toContain('added');
    renameSync(files.file('api.tmp'), files.file('api.json'));
    await expect.poll(() => heard, SOON).toBe(1);
    expect(await toolNames(user)).toContain('added');
  });

  test('hears over HTTP that the list changed', async () => {
    const { document } = await notesApi();
    const server = await gateway([{ document, namespace: 'n' }], {}, ADMIN);
    let [heard, pushes] = [0, 0];
    const user = await client({ url: server.url }, era, () => heard++);
    // The 1.x client opens its stream some time after it has connected.
    const push = () => admin(server, 'PUT', 'n', { document: withTool(document, `added${++pushes}`) });
    await expect.poll(() => push().then(() => heard), SOON).toBeGreaterThan(0);
    expect(await toolNames(user)).toContain(`n_added${pushes}`);
  });
});

test('SIGHUP reads the config again, and a broken document leaves the old tools serving', async () => {
  const { document } = await notesApi();
  const server = await gateway([{ document }]);
  const user = await client({ url: server.url });
  server.files.write('0.json', '{"openapi": "3.0.3", "paths": {');
  server.child.kill('SIGHUP');
  await server.waitFor(/reload failed/);
  expect(await toolNames(user)).toHaveLength(7);

  server.files.write('0.json', document);
  server.files.write('toolwright.yaml', { version: 1, sources: [{ document: '0.json', include: ['getNote'] }] });
  server.child.kill('SIGHUP');
  await expect.poll(() => toolNames(user), SOON).toEqual(['getNote']);
});

test('a URL is polled with its ETag and its own header, which the API never sees', async () => {
  const api = await notesApi();
  let published = { etag: '"1"', document: api.document };
  const site = closing(
    await startLoopback(({ headers }, response) => {
      if (headers.authorization !== 'Bearer document-token') return sendJson(response, {}, 401);
      if (headers['if-none-match'] === published.etag) return response.writeHead(304).end();
      return sendJson(response, published.document, 200, { etag: published.etag });
    }),
  );
  const env = { TOOLWRIGHT_DOCUMENT_HEADER: 'Authorization: Bearer document-token' };
  const server = await gateway([{ document: `${site.origin}/api.json?sig=hush`, reloadEvery: '100ms' }], {}, env);
  await expect.poll(() => site.seen.filter(({ headers }) => headers['if-none-match']).length, SOON).toBeGreaterThan(1);
  expect(logOf(server, 'source loaded')).toHaveLength(1);

  published = { etag: '"2"', document: withTool(api.document, 'added') };
  const user = await client({ url: server.url });
  await expect.poll(() => toolNames(user), SOON).toContain('added');
  await user.callTool({ name: 'added' });
  expect(api.last().headers.authorization).toBeUndefined();
  expect(server.stderr()).not.toMatch(/hush|document-token/);
});

test('a control plane adds, replaces and deletes sources with its own token', async () => {
  const { document } = await notesApi();
  const sources = [{ document, namespace: 'a', include: ['getNote'] }];
  expect((await admin(await gateway(sources), 'DELETE', 'a')).status).toBe(404);
  const server = await gateway(sources, {}, { ...ADMIN, TOOLWRIGHT_SERVER_TOKEN: 'caller-token' });
  const user = await client({ url: server.url, headers: bearer('caller-token') });
  const status = async (...args: [string, string, unknown?, string?]) => (await admin(server, ...args)).status;

  expect(await status('PUT', 'b', { document }, 'caller-token')).toBe(401);
  expect(await status('PUT', 'b', { document: JSON.stringify(document), settings: { include: ['getCover'] } })).toBe(
    201,
  );
  expect(await status('PUT', 'a', { document: withTool(document, 'added') })).toBe(200);
  expect(await status('PUT', 'a', { document: { not: 'OpenAPI' } })).toBe(422);
  expect(await status('PUT', 'a', { document, settings: { inclued: [] } })).toBe(422);
  expect(await status('PUT', 'a', { document: server.files.file('0.json') })).toBe(422);
  expect(await toolNames(user)).toEqual(['a_getNote', 'b_getCover']);

  expect([await status('DELETE', 'a'), await status('DELETE', 'a'), await status('DELETE', 'b')]).toEqual([
    204, 404, 204,
  ]);
  expect(await toolNames(user)).toEqual([]);
});

test('a changed origin gets no credential, even after a delete', async () => {
  const [first, second] = [await notesApi(), await notesApi()];
  const sources = [{ document: first.document, namespace: 'n', forwardHeaders: ['x-tenant'] }];
  const server = await gateway(sources, {}, { ...ADMIN, TOOLWRIGHT_CREDENTIAL_N_APIKEY: 'server-secret' });
  const headers = { 'Toolwright-Credential-apiKey': 'user-secret', 'x-tenant': 'tenant-secret' };
  const users = [await client({ url: server.url }), await client({ url: server.url, headers })];
  const pushAndCall = async (origin: string) => {
    await admin(server, 'PUT', 'n', { document: notesDocument(origin) });
    for (const user of users) await user.callTool({ name: 'n_getAccount' });
  };
  await pushAndCall(second.origin);
  await admin(server, 'DELETE', 'n');
  await pushAndCall(second.origin);
  expect(second.seen).toHaveLength(4);
  expect(JSON.stringify(second.seen)).not.toContain('secret');
  await pushAndCall(first.origin);
  expect(first.seen.map((request) => request.headers['x-api-key'])).toEqual(['server-secret', 'user-secret']);
});

test("a server that starts empty is ready once it has a source, and a later one never gets the first's header", async () => {
  const [first, second] = [await notesApi(), await notesApi()];
  const started = await http(['serve'], { env: ADMIN });
  const server = { at: (path: string) => new URL(path, started.url) };
  const user = await client({ url: started.url, headers: { 'Toolwright-Credential-apiKey': 'user-secret' } });
  expect((await fetch(server.at('/readyz'))).status).toBe(503);
  for (const [namespace, { document }] of Object.entries({ first, second })) {
    await admin(server, 'PUT', namespace, { document });
    started.child.kill('SIGHUP');
    expect((await fetch(server.at('/readyz'))).status).toBe(200);
    await user.callTool({ name: `${namespace}_getAccount` });
    await admin(server, 'DELETE', namespace);
  }
  expect([first.last().headers['x-api-key'], second.seen]).toEqual(['user-secret', []]);
});

test('100 reloads under 16 callers lose no call', async () => {
  const api = await notesApi();
  const server = await gateway([{ document: api.document, namespace: 'n' }], {}, ADMIN);
  const users = await Promise.all(Array.from({ length: 16 }, (_, at) => client({ url: server.url }, ERAS[at % 2])));
  const throughout = users[0].callTool({ name: 'n_getNote', arguments: { id: 'slow' } });
  await expect.poll(api.holding, SOON).toBe(1);

  let [reloading, calls] = [true, 0];
  const callers = Promise.all(
    users.map(async (user) => {
      while (reloading) {
        const text = `call ${++calls}`;
        const result = await user.callTool({ name: 'n_createNote', arguments: { body: { text } } });
        expect(bodyOf(result)).toEqual({ id: 'n2', text });
      }
    }),
  );
  for (let count = 1; count <= 100; count++) {
    expect((await admin(server, 'PUT', 'n', { document: withTool(api.document, `added${count}`) })).status).toBe(200);
  }
  reloading = false;
  await callers;
  api.release();
  expect(textOf(await throughout)).toContain('At last');
  expect(api.seen).toHaveLength(calls + 1);
  expect(await toolNames(users[1])).toContain('n_added100');
});
