import { readFileSync, rmSync } from 'node:fs';
import { expect, test } from 'vitest';
import { convert, load, loadLock } from '../lib/index.ts';
import { addPurge, renameTenant, SHOP_SETTINGS, SHOP_TOOLS, shop } from '../lib/mapping/lock/shop.fixture.ts';
import { commandOf, runCli } from './support/cli.ts';
import { textOf, toolNames } from './support/clients.ts';
import { bearer, client, closing, folder, http, logOf } from './support/gateway.ts';
import { startIssuer } from './support/issuer.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const SOON = { timeout: 30_000 };
const configOf = (...sources: object[]) => ({ version: 1, sources });
const source = (more = {}) => ({ document: 'shop.json', ...SHOP_SETTINGS, ...more });

async function locked(sources = [source()], url?: string) {
  const files = folder({ 'shop.json': shop(undefined, url), 'toolwright.yaml': configOf(...sources) });
  const config = ['--config', files.file('toolwright.yaml')];
  const run = (...args: string[]) => runCli([...args, ...config], { cwd: files.path });
  const lockText = () => readFileSync(files.file('toolwright.lock'), 'utf8');
  expect(await run('lock')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('createOrder  POST /orders  writes'),
  });
  return { ...files, config, run, lockText };
}

test('what is new waits in every command, until `lock` accepts it', async () => {
  const { run, write, file } = await locked();
  expect((await run('check', '--strict')).code).toBe(0);
  write('shop.json', shop(addPurge));
  const [tools, call, check, strict] = await Promise.all([
    run('tools'),
    run('call', 'purgeOrders', '--sample'),
    run('check'),
    run('check', '--strict'),
    run('export', '--target', 'tools', '--out', 'tools'),
    run('export', '--target', 'config', '--out', 'config'),
    run('export', '--target', 'arion', '--out', 'arion'),
  ]);
  expect(JSON.parse(tools.stdout).tools.map(({ name }) => name)).toEqual(SHOP_TOOLS);
  expect(tools.stderr).toMatch(/withholds 1 operation: purgeOrders\. To accept, run `toolwright lock --config /);
  expect([call.code > 0, check.code, strict.code]).toEqual([true, 0, 1]);
  expect(strict.stdout).toContain('+ purgeOrders  GET /orders/purge');
  for (const name of ['tools/tools.json', 'arion/openapi.json'])
    expect(readFileSync(file(name), 'utf8')).not.toContain('purge');
  expect((await runCli(['tools', '--config', file('config/toolwright.yaml')])).stdout).toBe(tools.stdout);
  const api = convert(await load(file('shop.json')), SHOP_SETTINGS, { lock: await loadLock(file('toolwright.lock')) });
  expect(api.tools.map(({ name }) => name)).toEqual(SHOP_TOOLS);

  expect((await run('lock')).stdout).toMatch(
    /^\+ purgeOrders {2}GET \/orders\/purge {2}reads.*\n.* now allows 6 tools/,
  );
  expect((await run('check', '--strict')).code).toBe(0);
  // Nothing waits here, but the lock still allows a tool that is gone.
  write('shop.json', shop());
  expect(await run('check', '--strict')).toMatchObject({ code: 1, stdout: expect.stringContaining('- purgeOrders') });
});

test('a stale restriction warns, and `lock` does not accept its loss', async () => {
  const { run, write, lockText } = await locked();
  const before = lockText();
  write(
    'shop.json',
    shop((paths) => (paths['/orders/{id}'].delete.operationId = 'dropOrder')),
  );
  expect(await run('tools')).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('`deleteOrder` matches no operation'),
  });
  expect(await run('lock', '--force')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/line \d+: .*`deleteOrder`/),
  });

  write('shop.json', shop(renameTenant));
  expect((await run('lock')).stderr).toContain('listOrders (GET /orders): `tenant` in `fixed` no longer holds');
  expect(lockText()).toBe(before);
  write('toolwright.yaml', configOf(source({ fixed: { tenant: 'acme', tenantId: 'acme' } })));
  expect((await run('lock')).code).toBe(0);
  expect(lockText()).toContain('{id: listOrders, tags: [orders], fixed: [tenantId]}');

  write(
    'shop.json',
    shop((paths) => {
      renameTenant(paths);
      paths['/audit'].get.tags = [];
    }),
  );
  expect((await run('lock')).stderr).toContain('`tag:admin` in `exclude` no longer matches it');
  expect((await run('lock', '--force')).stdout).toContain('+ readAudit');
});

test('a damaged lock stops the load, and one saved as UTF-16 does not', async () => {
  const { run, write, lockText } = await locked();
  const text = lockText();
  write('toolwright.lock', Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf16le'));
  expect((await run('check', '--strict')).code).toBe(0);
  write('toolwright.lock', `${text}=======\n`);
  expect(await run('serve')).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/toolwright\.lock: Line \d+ marks a merge/),
  });
});

test('neither search, a script nor a path argument reaches what waits, in any of several sources', async () => {
  const api = closing(await startLoopback());
  const modes = ['all', 'search', 'code'];
  const { config, write } = await locked(
    modes.map((disclosure) => source({ namespace: disclosure, disclosure })),
    api.origin,
  );
  write('shop.json', shop(addPurge, api.origin));
  const user = await client(commandOf(['serve', ...config]));
  const call = (name, args) => user.callTool({ name, arguments: args }).then(textOf, String);
  expect(await call('search_tools', { query: 'purge orders' })).not.toContain('purgeOrders');
  expect(await call('all_getOrder', { id: 'purge' })).toContain('not available');
  await call('call_read_tool', { name: 'search_purgeOrders', arguments: {} });
  await call('run_code', { code: 'await tools.code_getOrder({ id: "7" }); await tools.code_purgeOrders({})' });
  expect(api.seen.map(({ url }) => url)).toEqual(['/orders/7']);
});

test('it holds for reloads and pushes, outlasts its file, and is read again when it changes', async () => {
  const { config, run, write, file } = await locked([source({ namespace: 'a' }), source({ namespace: 'b' })]);
  const server = await http(['serve', ...config, '--watch'], { env: { TOOLWRIGHT_ADMIN_TOKEN: 'admin' } });
  const user = await client({ url: server.url });
  const purges = async () => (await toolNames(user)).filter((name) => name.includes('purge'));
  const push = async (namespace: string) => {
    const request = { method: 'PUT', headers: bearer('admin'), body: JSON.stringify({ document: shop(addPurge) }) };
    return (await fetch(new URL(`/admin/sources/${namespace}`, server.url), request)).json();
  };

  rmSync(file('toolwright.lock'));
  write('shop.json', shop(addPurge));
  await server.waitFor(/the lock is gone/);
  await server.waitFor(/withholds 1 operation: purgeOrders\. To accept, run `toolwright lock/);
  expect(Object.keys(logOf(server, 'source loaded').at(-1).waiting)).toEqual(['GET /orders/purge']);
  expect(await push('b')).toMatchObject({ tools: 5, waiting: { 'GET /orders/purge': expect.any(String) } });
  expect(await push('c')).toMatchObject({ tools: 0 });
  expect(await purges()).toEqual([]);

  await run('lock');
  await expect.poll(purges, SOON).toEqual(['a_purgeOrders', 'b_purgeOrders']);
});

test('it holds for a source that loads late, and for its polls', async () => {
  let published = shop();
  const host = closing(
    await startLoopback((_, response) => sendJson(response, published ?? {}, published ? 200 : 503)),
  );
  const remote = source({ document: `${host.origin}/shop.json?key=hunter2`, namespace: 'b', reloadEvery: '200ms' });
  const { config, run, lockText } = await locked([source({ namespace: 'a' }), remote]);
  expect(lockText()).not.toContain('hunter2');
  published = undefined;
  const server = await http(['serve', ...config]);
  const user = await client({ url: server.url });
  published = shop(addPurge);
  await expect.poll(() => toolNames(user), SOON).toContain('b_getOrder');
  expect(await toolNames(user)).not.toContain('b_purgeOrders');
  await run('lock');
  await expect.poll(() => toolNames(user), SOON).toContain('b_purgeOrders');
});

test('a new tag gives a tool to no other role, and `lock` does not accept that unasked', async () => {
  const issuer = closing(await startIssuer());
  const sources = [source({ roles: [{ claims: { groups: 'guests' }, exclude: ['tag:orders'] }] })];
  const { config, run, write } = await locked(sources);
  write('toolwright.yaml', { ...configOf(...sources), server: issuer.options });
  write(
    'shop.json',
    shop((paths) => (paths['/orders/{id}'].get.tags = ['public'])),
  );
  const server = await http(['serve', ...config]);
  const guest = await client({ url: server.url, headers: bearer(await issuer.sign({ groups: 'guests' })) });
  expect(await toolNames(guest)).toEqual(['listCustomers', 'get_health']);
  expect((await run('lock')).stderr).toContain('`roles.0` would now grant it');
});
