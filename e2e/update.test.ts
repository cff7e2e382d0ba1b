import { appendFileSync, cpSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { addPurge, renameTenant, SHOP_SETTINGS, SHOP_TOOLS, shop } from '../lib/mapping/lock/shop.fixture.ts';
import { commandOf, runCli } from './support/cli.ts';
import { connect, listAll } from './support/clients.ts';
import { folder } from './support/gateway.ts';

function workspace(more = {}) {
  const files = folder({ 'shop.json': shop(), ...more });
  const run = (...args: string[]) => runCli(args, { cwd: files.path });
  const read = (name: string) => readFileSync(files.file(`out/${name}`), 'utf8');
  const launch = { script: files.file('out/server.mjs') };
  async function listed() {
    const client = await connect(commandOf([], launch));
    return listAll(client).finally(() => client.close());
  }
  return {
    ...files,
    run,
    read,
    launch,
    listed,
    served: async () => (await listed()).map(({ name }) => name),
    edit: (name: string, from: string, to: string) => files.write(`out/${name}`, read(name).replace(from, to)),
    update(document, ...flags: string[]) {
      files.write('next.json', document);
      return run('update', 'out', 'next.json', ...flags);
    },
    snapshot() {
      const names = readdirSync(files.file('out'), { recursive: true, encoding: 'utf8' });
      return Object.fromEntries(
        names.filter((name) => statSync(files.file(join('out', name))).isFile()).map((name) => [name, read(name)]),
      );
    },
  };
}

async function exported(flags: string[] = [], more = {}) {
  const space = workspace(more);
  await space.run(
    'export',
    'shop.json',
    '--target',
    'bundle',
    '--out',
    'out',
    '--settings',
    JSON.stringify(SHOP_SETTINGS),
    ...flags,
  );
  return space;
}

const SUMMARY = {
  overlay: '1.0.0',
  info: { title: 'Words', version: '1' },
  actions: [{ target: "$.paths['/health'].get", update: { summary: 'Corrected' } }],
};

test("an update keeps what is the operator's, and withholds what is new until a second run accepts it", async () => {
  const { run, update, served, listed, snapshot, write, file, read } = await exported(['--overlay', 'words.json'], {
    'words.json': SUMMARY,
  });
  expect((await run('check', '--strict', '--config', 'out/toolwright.yaml')).code).toBe(0);
  appendFileSync(file('out/toolwright.yaml'), '    reloadEvery: 1h # Ours.\nserver:\n  logLevel: warn\n');
  write('out/.env', 'SOME_KEY=secret\n');
  const before = snapshot();

  const first = await update(shop(addPurge));
  expect(first.stdout).toMatch(/1 tool added.*Withheld until.*purgeOrders/s);
  expect(first.stdout).not.toMatch(/audit|deleteOrder/i);
  expect(await served()).toEqual(SHOP_TOOLS);
  const strict = await run('check', '--strict', '--config', 'out/toolwright.yaml');
  expect(strict).toMatchObject({ code: 1, stdout: expect.stringContaining('update BUNDLE DOCUMENT --accept') });

  expect((await update(shop(addPurge), '--accept')).stdout).toMatch(/Accepted \(1\)\n {2}\+ purgeOrders/);
  expect(await served()).toEqual([...SHOP_TOOLS, 'purgeOrders']);
  expect(JSON.stringify(await listed())).toContain('Corrected');
  const after = snapshot();
  expect(
    Object.keys(after)
      .filter((name) => after[name] !== before[name])
      .sort(),
  ).toEqual(['README.md', 'openapi.json', 'toolwright.lock']);
  expect(read('openapi.json') + read('toolwright.lock')).not.toMatch(/audit/i);
  expect((await run('check', '--strict', '--config', 'out/toolwright.yaml')).code).toBe(0);
});

test('a lost restriction withholds its tool, and is accepted only once the settings hold again', async () => {
  const { update, served, edit, launch } = await exported();
  const next = shop((paths) => {
    renameTenant(paths);
    paths['/audit'].delete.tags = ['orders'];
  });
  const first = await update(next);
  expect(first.stdout).toContain('`tag:admin` in `exclude` no longer matches it');
  expect(first.stdout).not.toContain('+ wipeAudit');
  await runCli(['lock'], launch);
  expect(await served()).toEqual(SHOP_TOOLS.slice(1));

  const refused = await update(next, '--accept');
  expect(refused).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/Nothing was changed.*listOrders.*wipeAudit/s),
  });
  edit('toolwright.yaml', 'tenant: acme', 'tenant: acme\n      tenantId: acme');
  edit('toolwright.yaml', '- tag:admin', '- tag:admin\n      - wipeAudit');
  expect((await update(next, '--accept')).code).toBe(0);
  expect(await served()).toEqual(SHOP_TOOLS);
});

test('an operation that `include` left out is not accepted as a new one when its tag changes', async () => {
  const { update, served, edit } = await exported(['--include', 'tag:orders']);
  const next = shop((paths) => (paths['/customers'].get.tags = ['orders']));
  expect((await update(next)).stdout).toMatch(/listCustomers .*no longer leaves it out/);
  expect(await update(next, '--accept')).toMatchObject({ code: 1, stderr: expect.stringContaining('listCustomers') });
  edit('toolwright.yaml', '- tag:orders', '- tag:orders\n      - listCustomers');
  await update(next, '--accept');
  expect(await served()).toContain('listCustomers');
});

test('a bundle withholds a tool whose hidden argument is back, until the overlay hides it again', async () => {
  const hide = (name: string) => ({ target: `$..parameters[?@.name == '${name}']`, remove: true });
  const { update, served, write, run } = workspace({ 'hide.json': { ...SUMMARY, actions: [hide('tenant')] } });
  await run('export', 'shop.json', '--target', 'bundle', '--out', 'out', '--overlay', 'hide.json');
  expect((await run('check', '--strict', '--config', 'out/toolwright.yaml')).code).toBe(0);
  await update(shop(renameTenant));
  expect(await served()).not.toContain('listOrders');
  expect((await update(shop(renameTenant), '--accept')).stderr).toContain('an overlay no longer hides');
  write('out/overlays/hide.json', { ...SUMMARY, actions: [hide('tenant'), hide('tenantId')] });
  await update(shop(renameTenant), '--accept');
  expect(await served()).toContain('listOrders');
});

test('`export --force` over a bundle accepts nothing', async () => {
  const { run, write, snapshot, file, served } = await exported();
  const settings = ['--settings', JSON.stringify(SHOP_SETTINGS)];
  const again = () => run('export', 'shop.json', '--target', 'bundle', '--out', 'out', '--force', ...settings);
  const before = snapshot();
  write('shop.json', shop(addPurge));
  expect(await again()).toMatchObject({ code: 1, stderr: expect.stringMatching(/purgeOrders.*toolwright update/s) });
  expect(snapshot()).toEqual(before);
  rmSync(file('out/toolwright.lock'));
  await again();
  expect(await served()).toContain('purgeOrders');
});

test("an update needs none of the config's variables", async () => {
  const { update, edit } = await exported(['--base-url', 'https://api.example.com/v1']);
  edit('toolwright.yaml', 'https://api.example.com/v1', `\${API_URL}`);
  expect(await update(shop(addPurge), '--accept')).toMatchObject({ code: 0, stderr: '' });
});

test('an update that fails changes nothing', async () => {
  const { update, run, snapshot, file, edit } = await exported();
  const before = snapshot();
  const fails = async (result, cause: string) => {
    expect(await result).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    expect(snapshot()).toEqual(before);
  };
  await fails(update('{"openapi": "3.0.3", "paths": {'), 'next.json');
  await fails(update({ ...shop(), paths: { '/pets': { get: {} } } }), "none of the bundle's tools");
  await fails(run('update', 'out', 'out/openapi.json'), "the bundle's own document");
  // The document and the lock are already in place when this one cannot be removed.
  mkdirSync(file('out/openapi.tools.json'));
  await fails(update(shop(addPurge), '--accept'), 'openapi.tools.json');

  edit('toolwright.yaml', '- tag:admin', '- tag:admin\n      - getOrdr');
  expect((await update(shop())).stderr).toContain('`getOrdr` matches no operation');
});

/** Sends the process a signal just before it puts a given file in place. */
const KILLER = `const fs = require('node:fs');
const { renameSync } = fs;
fs.renameSync = (from, to) => {
  if (to.endsWith(process.env.BEFORE)) process.kill(process.pid, process.env.SIGNAL);
  renameSync(from, to);
};`;

test('an update that is killed leaves the old tools, and one that is asked to stop is finished', async () => {
  const { path, served, snapshot } = await exported([], { 'killer.cjs': KILLER, 'next.json': shop(addPurge) });
  const names = Object.keys(snapshot());
  const interrupted = (SIGNAL: string, BEFORE: string) =>
    runCli(['update', 'out', 'next.json', '--accept'], {
      cwd: path,
      env: { NODE_OPTIONS: '--require ./killer.cjs', SIGNAL, BEFORE },
    });
  for (const name of ['openapi.json', 'toolwright.lock']) {
    expect((await interrupted('SIGKILL', name)).code).toBe(null);
    expect(await served()).toEqual(SHOP_TOOLS);
  }
  await interrupted('SIGINT', 'toolwright.lock');
  expect(await served()).toContain('purgeOrders');
  expect(Object.keys(snapshot())).toEqual(names);
  expect(snapshot()['README.md']).toContain('purgeOrders');
});

test('a bundle from 0.1.0 gets a lock for what it served', async () => {
  const { update, served, file, write, read, run } = workspace({ 'out/server.mjs': '// 0.1.0' });
  cpSync('lib/export/fixtures/bundle-v1', file('out'), { recursive: true });
  write('more.json', { ...shop(), paths: { '/ping': { get: { operationId: 'ping' } } } });
  appendFileSync(file('out/toolwright.yaml'), '  - document: ../more.json\n');
  const next = shop((paths) => {
    addPurge(paths);
    paths['/orders/{id}'].delete.operationId = 'dropOrder';
  });
  expect(await update(next)).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('5 tools from this document'),
    stderr: expect.stringContaining('no record of what it excluded'),
  });
  expect(await served()).toEqual([...SHOP_TOOLS, 'ping']);
  expect(read('Dockerfile')).toContain('toolwright.yaml toolwright.lock* THIRD');
  expect((await run('update', 'out', 'next.json', '--accept')).stderr).toContain('`deleteOrder` matches no operation');
});

test('a bundle is exported again from its own config, elsewhere or in place', async () => {
  const { run, snapshot, file, edit, served, read, launch } = await exported();
  const again = (out: string) =>
    run('export', '--config', 'out/toolwright.yaml', '--target', 'bundle', '--out', out, '--force');
  const before = snapshot();
  await again('copy');
  for (const [name, text] of Object.entries(before))
    expect(readFileSync(file(`copy/${name}`), 'utf8'), name).toBe(text);
  expect((await again('out')).code).toBe(0);
  expect(snapshot()).toEqual(before);

  edit('toolwright.yaml', '- tag:admin', '- tag:admin\n      - listCustomers # Not for now.');
  await again('out');
  expect(read('toolwright.yaml')).toContain('# Not for now.');
  expect(read('openapi.json')).not.toContain('listCustomers');

  edit('toolwright.yaml', '    fixed:\n      tenant: acme\n', '');
  expect(await served()).not.toContain('listOrders');
  expect((await runCli(['lock'], launch)).stdout).toContain('~ listOrders');
  expect(await served()).toContain('listOrders');
});
