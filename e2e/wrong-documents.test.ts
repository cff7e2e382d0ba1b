import { expect, test } from 'vitest';
import { runCli } from './support/cli.ts';
import { closing, folder } from './support/gateway.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

async function setUp() {
  const api = closing(await startLoopback((_, response) => sendJson(response, { id: 1 })));
  const get = { operationId: 'list', parameters: [{ name: 'org', in: 'query' }] };
  const { file } = folder({
    'api.json': { openapi: '3.1.0', servers: [{ url: api.origin }], paths: { '/x': { get } } },
  });
  const call = (tool: string, args: object, ...flags: string[]) =>
    runCli(['call', file('api.json'), tool, JSON.stringify(args), ...flags]);
  return { api, call };
}

test('`call` tells the person the ways round the document, and none round a restriction', async () => {
  const { api, call } = await setUp();
  const refused = await call('list', { rack: 'a' });
  expect(refused.stderr).toMatch(/--no-validate.*--fixed query:NAME=VALUE.*--overlay/s);
  const restricted = await call('list', { Org: 'theirs' }, '--fixed', 'org=ours');
  expect([refused.code, restricted.code, restricted.stderr, api.seen]).toEqual([1, 1, '', []]);
  await call('list', { rack: 'a' }, '--no-validate', '--fixed', 'query:fields=id');
  expect(api.seen.map(({ url }) => url)).toEqual(['/x?fields=id&rack=a']);
});

const args = { rack: 'a', select: 'id', wait_for_previous: true };

test.each([
  ['all', 'list', args],
  ['search', 'call_read_tool', { name: 'list', arguments: args }],
  ['code', 'run_code', { code: `return tools.list(${JSON.stringify(args)})` }],
])("without validation, our own and a client's arguments stay with us: %s", async (disclosure, tool, given) => {
  const { api, call } = await setUp();
  await call(tool, given, '--no-validate', '--disclosure', disclosure);
  expect(api.seen.map(({ url }) => url)).toEqual(['/x?rack=a']);
});
