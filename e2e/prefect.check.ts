import assert from 'node:assert/strict';
import { join } from 'node:path';
import { after, type TestContext, test } from 'node:test';
import { commandOf, folderWith, runCli } from './support/cli.ts';
import { connect, toolNames, toolsOf } from './support/clients.ts';
import { condaInstall, freeOrigin, startService } from './support/service.ts';

// This Prefect does not start on SQLAlchemy 2.1, nor without greenlet.
const bin = condaInstall('prefect', 'prefect=3.6.23', 'python=3.11', 'sqlalchemy=2.0', 'greenlet');
const origin = await freeOrigin();
const folder = folderWith();
const stop = await startService(
  join(bin, 'prefect'),
  ['server', 'start', '--no-services', '--no-ui', '--host', '127.0.0.1', '--port', new URL(origin).port],
  { PATH: bin, HOME: folder.path, PREFECT_SERVER_ANALYTICS_ENABLED: 'false', DO_NOT_TRACK: '1' },
  `${origin}/api/health`,
);
after(() => stop().then(folder.remove));

/** Asks Prefect itself, so that no answer rests on our own reading. */
const stored = (path: string) => fetch(`${origin}/api/${path}`).then((response) => response.json() as any);

// A saved document: its server is `/api`, and the base URL has no path.
folder.write('openapi.json', await stored('openapi.json'));
const SOURCE = [folder.file('openapi.json'), '--base-url', origin];

async function clientFor(context: TestContext, ...flags: string[]) {
  const client = await connect(commandOf(['serve', ...SOURCE, '--disclosure', 'all', ...flags]));
  context.after(() => client.close());
  return client;
}

test('create a flow, run it, patch the run and find it again', async (context) => {
  const tools = toolsOf(await clientFor(context));
  const flow = await tools.create_flow({ body: { name: 'nightly', tags: 'etl' } });
  const run = await tools.create_flow_run({ body: { flow_id: flow.id, name: 'first', parameters: { rows: 10 } } });
  await tools.set_flow_run_state({ id: run.id, body: { state: { type: 'RUNNING' } } });
  await tools.set_flow_run_state({ id: run.id, body: { state: { type: 'FAILED', message: 'No disk' } } });
  await tools.update_flow_run({ id: run.id, body: { name: 'renamed' } });

  assert.deepEqual((await stored(`flows/${flow.id}`)).tags, ['etl']);
  const { name, state, parameters } = await stored(`flow_runs/${run.id}`);
  assert.deepEqual([name, state.type, state.message, parameters], ['renamed', 'FAILED', 'No disk', { rows: 10 }]);

  const failed = await tools.read_flow_runs({ body: { flow_runs: { state: { type: { any_: 'FAILED' } } } } });
  assert.deepEqual(
    failed.map((one) => one.id),
    [run.id],
  );
  assert.equal(await tools.count_flow_runs({}), 1);
});

test('read-only serves the POSTs that `reads` names, and no write', async (context) => {
  const writer = toolsOf(await clientFor(context));
  await writer.create_variable({ body: { name: 'region', value: 'north' } });
  assert.ok(!(await toolNames(await clientFor(context, '--read-only'))).includes('read_variables'));

  const client = await clientFor(context, '--read-only', '--reads', 'POST */filter', '--reads', 'POST */count');
  const reader = toolsOf(client);
  const variables = await reader.read_variables({ body: { variables: { name: { like_: 'reg' } } } });
  assert.deepEqual(
    variables.map((one) => one.value),
    ['north'],
  );
  assert.equal(await reader.count_variables({}), 1);
  await assert.rejects(reader.delete_variable_by_name({ name: 'region' }));
  assert.equal((await stored('variables/name/region')).value, 'north');
});

test('the `reads` that `check` suggests add reads and no write', async (context) => {
  const { stdout } = await runCli(['check', ...SOURCE, '--read-only']);
  const [, reads] = /`reads: (\[.*?\])`/.exec(stdout);
  const names = await toolNames(
    await clientFor(context, '--read-only', ...JSON.parse(reads).flatMap((route) => ['--reads', route])),
  );
  const gets = await toolNames(await clientFor(context, '--read-only'));
  assert.ok(['read_flows', 'count_flow_runs', 'paginate_deployments'].every((name) => names.includes(name)));
  assert.deepEqual(
    names.filter((name) => !gets.includes(name) && /^(create|update|delete|bulk|set|pause|resume)_/.test(name)),
    [],
  );
});
