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

test('`check` and `call` warn of a fixed value that the document forbids, and it is still sent', async () => {
  const api = closing(await startLoopback((_, response) => sendJson(response, {})));
  const get = {
    operationId: 'list',
    parameters: [{ name: 'limit', in: 'query', schema: { type: 'integer', maximum: 100 } }],
  };
  const { file } = folder({
    'api.json': {
      openapi: '3.1.0',
      servers: [{ url: api.origin }],
      paths: { '/x': { get, psot: { operationId: 'add' } } },
    },
    'toolwright.yaml': 'version: 1\nsources:\n  - document: api.json\n    fixed: { limit: 5000 }\n',
  });
  const checked = await runCli(['check', '--config', file('toolwright.yaml')]);
  expect(checked.stdout).toMatch(
    /warning lost-operation.*Did you mean `post`.*warning invalid-fixed-value.*at most 100, got 5000/s,
  );
  const called = await runCli(['call', file('api.json'), 'list', '{}', '--fixed', 'limit=5000']);
  expect(called.stderr).toContain('at most 100, got 5000');
  expect([checked.code, called.code, api.seen.map(({ url }) => url)]).toEqual([0, 0, ['/x?limit=5000']]);
});

test.each(['paths:\n  /a: { gte: {} }', 'info:\n  title: "A'])(
  '`check` of a folder names the file of a line: %j',
  async (rest) => {
    const { file } = folder({ 'openapi.yaml': `openapi: 3.1.0\n${rest}\n` });
    expect((await runCli(['check', file('.')])).stdout).toContain(`${file('openapi.yaml')}:3:`);
  },
);
