import { closeSync, openSync, readdirSync, readFileSync, writeSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { PETS } from '../lib/export/export.fixture.ts';
import { runCli } from './support/cli.ts';
import { toolNames } from './support/clients.ts';
import { bearer, client, folder, gateway, logOf } from './support/gateway.ts';

const SOON = { timeout: 20_000 };
const renamed = (from: string, to: string) => JSON.parse(JSON.stringify(PETS).replaceAll(from, to));

describe('a restriction that matches nothing', () => {
  test.each(['serve', 'tools', 'check'])('fails `%s`', async (command) => {
    const { file } = folder({ 'api.json': PETS });
    const { code, stdout, stderr } = await runCli([command, file('api.json'), '--fixed', 'body.names=a']);
    expect([code, stdout + stderr]).toEqual([1, expect.stringMatching(/--fixed body.names: .*`body.name`/)]);
  });

  test('fails a reload and a push, which keep the old tools', async () => {
    const sources = [{ document: PETS, namespace: 'n', exclude: ['deleteUser'] }];
    const server = await gateway(sources, { watch: true }, { TOOLWRIGHT_ADMIN_TOKEN: 'admin-token' });
    const document = renamed('deleteUser', 'purge');
    server.files.write('0.json', document);
    await server.waitFor(/reload failed.*line \d+: sources.0.exclude.0.*is now `purge`/);
    const init = { method: 'PUT', headers: bearer('admin-token'), body: JSON.stringify({ document }) };
    const pushed = await fetch(server.at('/admin/sources/n'), init);
    expect([pushed.status, await pushed.text()]).toEqual([422, expect.stringContaining('is now `purge`')]);
    expect(await toolNames(await client({ url: server.url }))).toEqual(['n_listPets', 'n_createPet']);
  });

  test('does not stop a bundle, pruned or with a newer full document', async () => {
    const files = folder({ 'api.json': PETS });
    const settings = ['--exclude', 'DELETE /admin/users/{id}', '--exclude', 'createPet', '--omit', 'body.name'];
    await runCli(['export', files.file('api.json'), '--target', 'bundle', '--out', files.file('out'), ...settings]);
    const served = async () => {
      const { stdout } = await runCli(['tools', '--config', files.file('out/toolwright.yaml')]);
      return JSON.parse(stdout).tools.map(({ name }) => name);
    };
    expect(await served()).toEqual(['listPets']);
    files.write('out/openapi.json', renamed('{id}', '{userId}'));
    expect(await served()).toEqual(['listPets']);
  });
});

describe('a reload that widens access', () => {
  test.each([
    ['--watch', { watch: true }],
    ['SIGHUP', {}],
  ])('by %s does not serve half of a config', async (trigger, options) => {
    const server = await gateway([{ document: PETS, readOnly: true }], options);
    const user = await client({ url: server.url });
    const reload = () => trigger === 'SIGHUP' && server.child.kill('SIGHUP');
    const file = openSync(server.files.file('toolwright.yaml'), 'w');
    writeSync(file, 'version: 1\nsources:\n  - document: 0.json\n');
    reload();
    await server.waitFor(/would widen access/);
    expect(await toolNames(user)).toEqual(['listPets']);
    writeSync(file, '    readOnly: true\n    rename: [listPets=all]\n');
    closeSync(file);
    reload();
    await expect.poll(() => toolNames(user), SOON).toEqual(['all']);
    expect(logOf(server, 'access widened')).toEqual([]);
  });

  test('applies once the files are quiet, and is logged as a warning, as a push is', async () => {
    const sources = [{ document: PETS, namespace: 'n', readOnly: true }];
    const server = await gateway(sources, { watch: true }, { TOOLWRIGHT_ADMIN_TOKEN: 'admin-token' });
    const source = { document: '0.json', namespace: 'n', exclude: ['deleteUser'] };
    server.files.write('toolwright.yaml', { version: 1, sources: [source] });
    await server.waitFor(/access widened/);
    expect(await toolNames(await client({ url: server.url }))).toEqual(['n_listPets', 'n_createPet']);
    const body = JSON.stringify({ document: PETS, settings: { exclude: [] } });
    await fetch(server.at('/admin/sources/n'), { method: 'PUT', headers: bearer('admin-token'), body });
    await expect
      .poll(() => logOf(server, 'access widened'), SOON)
      .toMatchObject([
        { level: 'warn', changes: ['n: `readOnly` is lifted', 'n: new tools: n_createPet'] },
        { level: 'warn', changes: ['n: new tools: n_deleteUser'] },
      ]);
  });
});

test('`export --force` changes nothing when it would lose a restriction or cannot read the old config', async () => {
  const files = folder({ 'api.json': PETS });
  const again = (...more) =>
    runCli(['export', 'api.json', '--target', 'bundle', '--out', 'out', '--force', ...more], { cwd: files.path });
  const contents = () => readdirSync(files.file('out')).map((name) => readFileSync(files.file(`out/${name}`), 'utf8'));
  const expectRefusal = async (message: RegExp, ...more) => {
    const before = contents();
    expect(await again(...more)).toMatchObject({ code: 1, stderr: expect.stringMatching(message) });
    expect(contents()).toEqual(before);
  };
  await again('--exclude', 'tag:admin');
  await expectRefusal(/deleteUser would be served.*`tag:admin`/);
  expect((await again('--exclude', 'tag:admin', '--read-only')).code).toBe(0);
  files.write('out/toolwright.yaml', 'version: 1\nsources:\n  - document: openapi.json\nserver:\n  prot: 80\n');
  await expectRefusal(/cannot be read.*line 5.*Did you mean port/s, '--read-only');
});
