import assert from 'node:assert/strict';
import { after, type TestContext, test } from 'node:test';
import { commandOf, folderWith, runCli, startHttp } from './support/cli.ts';
import { type Address, connect, textOf } from './support/clients.ts';
import { needModules, startPython } from './support/python.ts';

needModules('flask', 'fastapi', 'uvicorn');
const start = (framework: string) => startPython('e2e/support/routers.py', framework);

const origins = { flask: await start('flask'), fastapi: await start('fastapi') };
const folder = folderWith({ 'api.json': await (await fetch(`${origins.fastapi}/openapi.json`)).text() });
after(folder.remove);

const RESTRICTIONS = [
  '--exclude',
  'promoteUser',
  '--exclude',
  'updateMe',
  '--exclude',
  'shareFile',
  '--fixed',
  'tenant=ours',
];

/** Each of these runs a withheld operation on both frameworks, if it is sent. */
const STRAYING = [
  ['updateUser', { id: '7/promote' }, 'promoteUser'],
  ['updateUser', { id: 'me' }, 'updateMe'],
  ['touchFile', { name: 'a/b/share' }, 'shareFile'],
] as const;

type Call = (name: string, args: object) => Promise<any>;
const WAYS = {
  all: (name, args) => ({ name, arguments: args }),
  search: (name, args) => ({ name: 'call_write_tool', arguments: { name, arguments: args } }),
  code: (name, args) => ({ name: 'run_code', arguments: { code: `return tools.${name}(${JSON.stringify(args)})` } }),
};

async function callerOf(context: TestContext, address: Address, way = 'all'): Promise<Call> {
  const client = await connect(address);
  context.after(() => client.close());
  return async (name, args) => {
    const result = await client.callTool(WAYS[way](name, args));
    return result.isError ? textOf(result) : JSON.parse(textOf(result).replace(/^HTTP 200 OK/, ''));
  };
}

async function expectRestricted(call: Call) {
  for (const [name, args] of STRAYING) assert.match(String(await call(name, args)), /belongs to another operation/);
  assert.match(String(await call('updateUser', { id: '7', filter: { Tenant: 'theirs' } })), /not the caller's to set/);
  assert.deepEqual(await call('touchFile', { name: 'a/b.txt', filter: { page: 2 } }), {
    ran: 'touchFile',
    tenant: ['ours'],
    name: 'a/b.txt',
  });
}

for (const [framework, origin] of Object.entries(origins)) {
  const source = [folder.file('api.json'), '--base-url', origin];

  test(`${framework} routes these values to other operations when nothing is withheld`, async (context) => {
    const call = await callerOf(context, commandOf(['serve', ...source]));
    for (const [name, args, other] of STRAYING) assert.equal((await call(name, args)).ran, other);
  });

  for (const way of Object.keys(WAYS)) {
    test(`restrictions hold on ${framework} with --disclosure ${way}`, async (context) => {
      const command = commandOf(['serve', ...source, ...RESTRICTIONS, '--disclosure', way]);
      await expectRestricted(await callerOf(context, command, way));
    });
  }

  test(`restrictions hold on ${framework} in a pruned bundle over HTTP`, async (context) => {
    const exported = await runCli([
      'export',
      ...source,
      ...RESTRICTIONS,
      '--target',
      'bundle',
      '--out',
      folder.file(framework),
    ]);
    assert.equal(exported.code, 0, exported.stderr);
    const server = await startHttp([], { script: folder.file(`${framework}/server.mjs`) });
    context.after(server.stop);
    await expectRestricted(await callerOf(context, { url: server.url }));
  });
}
