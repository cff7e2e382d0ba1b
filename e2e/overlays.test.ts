import { readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { PETS } from '../lib/export/export.fixture.ts';
import { yamlText } from '../lib/export/quoting.ts';
import { commandOf, runCli } from './support/cli.ts';
import { toolNames } from './support/clients.ts';
import { bearer, client, closing, folder, http, logOf } from './support/gateway.ts';
import { startLoopback } from './support/loopback.ts';
import { listNames, startPlayground } from './support/playground.ts';

const overlayOf = (...actions: object[]) => yamlText({ overlay: '1.1.0', actions });
const HIDE = { target: "$.paths['/admin/users/{id}']", remove: true };
const RENAME = { target: "$.paths['/pets'].get", update: { operationId: 'allPets' } };
const MOVED = JSON.parse(JSON.stringify(PETS).replace('/admin/', '/staff/'));
const SOON = { timeout: 30_000 };

test('check gives the line of an unmatched action, of a fault that an action wrote, and of a broken overlay', async () => {
  const dangling = { target: "$.paths['/pets'].get", update: { parameters: [{ $ref: '#/nowhere' }] } };
  const files = folder({
    'api.json': PETS,
    'a.yaml': overlayOf({ target: '$.gone', update: {} }, dangling),
    'b.yaml': overlayOf(RENAME, { target: '$[' }),
  });
  const check = (overlay: string) => runCli(['check', 'api.json', '--overlay', overlay], { cwd: files.path });
  const { stdout } = await check('a.yaml');
  expect(stdout).toContain('a.yaml:3:5: `$.gone` matches nothing');
  expect(stdout).toMatch(/a\.yaml:5:5: .*nowhere/);
  expect(await check('b.yaml')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('b.yaml:6:5: `$[` is not JSONPath'),
  });
});

test("an edited overlay is picked up though the document's ETag holds, and wider access waits", async () => {
  const site = closing(
    await startLoopback(({ headers }, response) => {
      response.writeHead(headers['if-none-match'] ? 304 : 200, { etag: '"1"' }).end(JSON.stringify(PETS));
    }),
  );
  const files = folder({ 'fix.yaml': overlayOf(HIDE) });
  const server = await http(['serve', `http://${site.host}/api.json`, '--overlay', files.file('fix.yaml'), '--watch']);
  const user = await client({ url: server.url });
  expect(await toolNames(user)).toEqual(['listPets', 'createPet']);
  files.write('fix.yaml', overlayOf(RENAME, { target: '$.gone', update: {} }));
  await server.waitFor(/would widen access/);
  expect(await toolNames(user)).toEqual(['listPets', 'createPet']);
  await expect.poll(() => toolNames(user), SOON).toEqual(['allPets', 'createPet', 'deleteUser']);
  const unmatched = () => logOf(server, '`$.gone` matches nothing, so this action has no effect.');
  await expect.poll(unmatched).toMatchObject([{ line: 6 }]);
}, 60_000);

test('a push keeps the overlays unless it names others, and is refused where a removal went stale', async () => {
  const sources = [{ document: 'api.json', overlays: ['fix.yaml'], namespace: 'n' }];
  const files = folder({ 'api.json': PETS, 'fix.yaml': overlayOf(HIDE), 'toolwright.yaml': { version: 1, sources } });
  const server = await http(['serve', '--config', files.file('toolwright.yaml')], {
    env: { TOOLWRIGHT_ADMIN_TOKEN: 'admin-token' },
  });
  const push = async (body: object) => {
    const init = { method: 'PUT', headers: bearer('admin-token'), body: JSON.stringify(body) };
    return (await fetch(new URL('/admin/sources/n', server.url), init)).json();
  };
  expect(await push({ document: PETS })).toMatchObject({ tools: 2 });
  expect(await push({ document: MOVED })).toMatchObject({ status: 422, detail: expect.stringContaining('line 3') });
  expect(await push({ document: MOVED, overlays: [] })).toMatchObject({ tools: 3 });
});

test('a bundle serves the corrected document, takes a new version, and is not replaced without its overlay', async () => {
  // Enough tools for a prepared list.
  const many = Object.fromEntries(
    Array.from({ length: 100 }, (_, at) => [`/r${at}`, { get: { operationId: `r${at}` } }]),
  );
  const document = { ...PETS, paths: { ...PETS.paths, ...many } };
  const files = folder({ 'api.json': document, 'fix.yaml': overlayOf(HIDE, RENAME) });
  const exportWith = (...more: string[]) =>
    runCli(['export', 'api.json', '--target', 'bundle', '--out', 'out', '--disclosure', 'all', '--force', ...more], {
      cwd: files.path,
    });
  const served = async () =>
    (await toolNames(await client(commandOf([], { script: files.file('out/server.mjs') })))).slice(0, 3);
  expect(await exportWith('--overlay', 'fix.yaml')).toMatchObject({ code: 0 });
  expect(await served()).toEqual(['allPets', 'createPet', 'r0']);
  expect(await exportWith()).toMatchObject({ code: 1, stderr: expect.stringContaining('fix.yaml would be dropped') });
  expect(await exportWith('--overlay', 'out/overlays/fix.yaml')).toMatchObject({ code: 0 });

  const text = readFileSync(files.file('out/overlays/fix.yaml'), 'utf8');
  files.write('out/overlays/fix.yaml', `${text}  - { target: "$.paths['/r0']", remove: true }\n`);
  expect(await served()).toEqual(['allPets', 'createPet', 'r1']);
  files.write('out/openapi.json', document);
  expect(await served()).toEqual(['allPets', 'createPet', 'r1']);
}, 90_000);

test.each(['openapi', 'swagger'])(
  "no path value reaches a removed operation's route, in a bundle either: %s",
  async (format) => {
    const api = closing(await startLoopback((_, response) => response.end('{}')));
    const post = (operationId: string) => ({
      post: {
        operationId,
        tags: [operationId],
        parameters: [{ name: 'id', in: 'path', required: true, type: 'string' }],
      },
    });
    const paths = { '/users/{id}': post('update'), '/users/{id}/promote': post('hush') };
    const files = folder({
      'api.json': { [format]: format === 'swagger' ? '2.0' : '3.1.0', tags: [{ name: 'hush' }], paths },
      'fix.yaml': overlayOf({ target: "$.paths['/users/{id}/promote']", remove: true }),
    });
    const source = [files.file('api.json'), '--overlay', files.file('fix.yaml'), '--base-url', `http://${api.host}`];
    await runCli(['export', ...source, '--target', 'bundle', '--out', files.file('out')]);
    expect(readFileSync(files.file('out/openapi.json'), 'utf8')).not.toContain('hush');
    for (const command of [commandOf(['serve', ...source]), commandOf([], { script: files.file('out/server.mjs') })]) {
      const user = await client(command);
      expect(await toolNames(user)).toEqual(['update']);
      for (const id of ['7/promote', '7']) await user.callTool({ name: 'update', arguments: { id } });
    }
    expect(api.seen.map(({ url }) => url)).toEqual(['/users/7', '/users/7']);
  },
  60_000,
);

test("a client's file starts `serve` with the overlays, from any folder", async () => {
  const site = closing(await startLoopback((_, response) => response.end(JSON.stringify(PETS))));
  const files = folder({ 'fix.yaml': overlayOf(HIDE, RENAME), '$HOME.yaml': overlayOf(HIDE) });
  const args = ['export', `http://${site.host}/api.json`, '--target', 'cursor', '--out', '.', '--overlay'];
  expect((await runCli([...args, '$HOME.yaml'], { cwd: files.path })).stderr).toContain('may expand the $');
  // Applied twice, the removal would match nothing.
  await runCli([...args, 'fix.yaml', '--overlay', './fix.yaml'], { cwd: files.path });
  const [entry]: any[] = Object.values(JSON.parse(readFileSync(files.file('.cursor/mcp.json'), 'utf8')).mcpServers);
  expect(await toolNames(await client(commandOf(entry.args)))).toEqual(['allPets', 'createPet']);
}, 60_000);

describe('a hosted playground', () => {
  test('corrects an endpoint within its limits, and stores a share without the credential in its overlay', async () => {
    const server = await startPlayground({ TOOLWRIGHT_MAX_DOCUMENT_MB: '0.1' });
    onTestFinished(async () => void (await server.stop()));
    const overlays = (...actions: object[]) => [{ name: 'fix.yaml', text: overlayOf(...actions) }];
    const create = async (...actions: object[]) =>
      (
        await server.api('POST', '/api/endpoints', {
          document: PETS,
          overlays: overlays(...actions),
          upstream: 'sample',
        })
      ).body;
    expect(await listNames((await create(HIDE, RENAME)).url)).toEqual(['allPets', 'createPet']);
    const doubling = (times: number) => Array(times).fill({ target: '$.tags', copy: '$.tags' });
    expect(await create(...doubling(13))).toMatchObject({ code: 'too-large' });
    expect(await create(...doubling(50))).toMatchObject({ detail: expect.stringContaining('too many steps') });

    const secret = { target: '$.servers[0].url', update: 'https://me:hush@a.example' };
    const { id } = await server.share(JSON.stringify(PETS), { overlays: overlays(secret) });
    expect((await server.api('GET', `/api/shares/${id}`)).body.overlays).toEqual(
      overlays({ ...secret, update: 'https://a.example' }),
    );
  }, 60_000);
});
