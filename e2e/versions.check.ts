// The whole round on the command line, with two real versions of GitHub's document and a real client.
import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { after, it } from 'node:test';
import { commandOf, folderWith, runCli } from './support/cli.ts';
import { connect, toolNames } from './support/clients.ts';
import { startLoopback } from './support/loopback.ts';
import { githubVersions } from './support/npm-files.ts';

const { older, newer } = githubVersions();
const api = await startLoopback();
const settings = {
  baseUrl: api.origin,
  include: ['tag:issues', 'tag:pulls', 'tag:actions'],
  exclude: ['DELETE *', 'issues/lock'],
  fixed: { owner: 'acme' },
  disclosure: 'all',
  maxNameLength: 128,
};
const files = folderWith({ 'toolwright.yaml': { version: 1, sources: [{ document: older, ...settings }] } });
after(() => Promise.all([api.close(), files.remove()]));

/** The tools that the settings should give, read from the document without our engine. */
function expected(path: string): Map<string, string> {
  const operations = Object.entries<any>(JSON.parse(readFileSync(path, 'utf8')).paths).flatMap(([route, item]) =>
    Object.entries<any>(item).map(([method, operation]) => ({ method, route, ...operation })),
  );
  const chosen = operations.filter(
    ({ method, tags, operationId }) =>
      tags?.some((tag) => settings.include.includes(`tag:${tag}`)) &&
      method !== 'delete' &&
      operationId !== 'issues/lock',
  );
  return new Map(chosen.map(({ operationId, method, route }) => [operationId.replace('/', '_'), `${method} ${route}`]));
}

const [was, now] = [expected(older), expected(newer)];
const added = [...now.keys()].filter((name) => !was.has(name));
const kept = [...now.keys()].filter((name) => was.get(name) === now.get(name));

async function run(code: number, ...args: string[]): Promise<string> {
  const result = await runCli(args, { cwd: files.path });
  assert.equal(result.code, code, result.stderr);
  return result.stdout;
}

async function withClient<T>(use: (client) => Promise<T>): Promise<T> {
  const client = await connect(commandOf([], { script: files.file('github/server.mjs') }));
  return use(client).finally(() => client.close());
}

const served = async () => (await withClient(toolNames)).sort();

/** The requests that one call makes. */
async function sentBy(name: string, args: object): Promise<string[]> {
  const count = api.seen.length;
  await withClient((client) => client.callTool({ name, arguments: args }).catch(() => {}));
  return api.seen.slice(count).map(({ method, url }) => `${method} ${url}`);
}

const NEW_CALL = ['actions_list-concurrency-groups-for-repository', { repo: 'shop' }] as const;

it('exports the curated API with a lock', async () => {
  await run(0, 'export', '--config', 'toolwright.yaml', '--target', 'bundle', '--out', 'github');
  appendFileSync(files.file('github/toolwright.yaml'), '# Reviewed.\n');
  assert.deepEqual(await served(), [...was.keys()].sort());
});

it('shows the new tools in a diff', async () => {
  const { tools } = JSON.parse(await run(0, 'diff', newer, '--config', 'toolwright.yaml', '--json'));
  assert.ok(added.includes(NEW_CALL[0]));
  assert.deepEqual(tools.flatMap(({ status, name }) => (status === 'added' ? name : [])).sort(), added.toSorted());
});

it('updates the bundle, and a client sees nothing new', async () => {
  const printed = await run(0, 'update', 'github', newer);
  assert.match(printed, new RegExp(`${added.length} tools added`));
  assert.deepEqual(await served(), kept.toSorted());
  assert.deepEqual(await sentBy(...NEW_CALL), []);
  assert.deepEqual(await sentBy('issues_get', { repo: 'shop', issue_number: 7 }), ['GET /repos/acme/shop/issues/7']);
  assert.match(await run(1, 'check', '--strict', '--config', 'github/toolwright.yaml'), /The lock withholds/);
});

it('serves what is new once it is accepted, under the same restrictions', async () => {
  await run(0, 'update', 'github', newer, '--accept');
  assert.deepEqual(await served(), [...now.keys()].sort());
  assert.deepEqual(await sentBy(...NEW_CALL), ['GET /repos/acme/shop/actions/concurrency_groups']);
  assert.doesNotMatch(await run(0, 'check', '--config', 'github/toolwright.yaml'), /warning (waiting|lock-outdated)/);
  assert.match(readFileSync(files.file('github/toolwright.yaml'), 'utf8'), /# Reviewed\.\n$/);
});
