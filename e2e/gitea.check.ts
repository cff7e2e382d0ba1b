import assert from 'node:assert/strict';
import { after, type TestContext, test } from 'node:test';
import { unzipSync } from 'fflate';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { commandOf } from './support/cli.ts';
import { bodyOf, connect, ERAS, type Era, textOf, toolsOf, toolsOver } from './support/clients.ts';
import { startGitea } from './support/gitea.ts';
import { fillGitea, ISSUES } from './support/gitea-project.ts';

const gitea = await startGitea();
after(gitea.stop);

const NOTE = 'Grüße from a nested file.\n';
const BYTES = Buffer.from([0x50, 0x4b, 0, 255, 13, 10, 128]);

async function clientFor(context: TestContext, disclosure: string, era: Era, token: string | null = gitea.token) {
  const env = token ? { TOOLWRIGHT_CREDENTIAL_AUTHORIZATIONHEADERTOKEN: `token ${token}` } : undefined;
  const args = ['serve', `${gitea.origin}/swagger.v1.json`, '--disclosure', disclosure];
  const client = await connect(commandOf(args, { env }), era);
  context.after(() => client.close());
  return client;
}

/** The whole task. It uses nothing but its parameters, so that its source is also the script for code mode. */
async function task(tools, { owner, repo, note, bytes }) {
  const at = { owner, repo };
  const created = await tools.createCurrentUserRepo({ body: { name: repo, auto_init: true, default_branch: 'main' } });
  const filepath = 'docs/guide/a note.md';
  const committed = await tools.repoCreateFile({ ...at, filepath, body: { content: note, message: 'Add a note' } });
  const label = await tools.issueCreateLabel({ ...at, body: { name: 'bug', color: '#aa0000' } });
  for (const title of ['One', 'Two', 'Three']) await tools.issueCreateIssue({ ...at, body: { title } });
  await tools.issueAddLabel({ ...at, index: 1, body: { labels: [label.id] } });
  const attachment = { base64: bytes, filename: 'data.zip' };
  await tools.issueCreateIssueAttachment({ ...at, index: 1, body: { attachment } });
  const issue = await tools.issueGetIssue({ ...at, index: 1 });
  const pages = [];
  for (const page of [1, 2]) {
    const issues = await tools.issueListIssues({ ...at, limit: 2, page });
    pages.push(issues.map((one) => one.number).sort());
  }
  const archive = await tools.repoGetArchive({ ...at, archive: 'main.zip' });
  await tools.repoDelete(at);
  const status = await tools.repoGet(at).catch((error) => error.status);
  const assets = issue.assets.map((one) => [one.name, one.size]);
  const labels = issue.labels.map((one) => one.name);
  return {
    name: created.full_name,
    path: committed.content.path,
    labels,
    assets,
    pages,
    archive,
    status,
  };
}

function inputFor(repo: string) {
  return { owner: gitea.user, repo, note: Buffer.from(NOTE).toString('base64'), bytes: BYTES.toString('base64') };
}

function expectDone({ archive, ...facts }, repo: string) {
  assert.deepEqual(facts, {
    name: `${gitea.user}/${repo}`,
    path: 'docs/guide/a note.md',
    labels: ['bug'],
    assets: [['data.zip', BYTES.length]],
    pages: [[2, 3], [1]],
    status: 404,
  });
  const files = unzipSync(Buffer.from(archive.base64, 'base64'));
  assert.equal(Buffer.from(files[`${repo}/docs/guide/a note.md`]).toString(), NOTE);
}

for (const era of ERAS) {
  test(`the task as listed tools, with the ${era} client`, async (context) => {
    const client = await clientFor(context, 'all', era);
    const texts: string[] = [];
    const tools = toolsOf(client, texts);
    expectDone(await task(tools, inputFor(era)), era);
    assert.match(texts.join(), /Link: <[^>]*page=2[^>]*>; rel="next"/);
    assert.ok(!texts.join().includes(gitea.token));
  });
}

const QUERIES = {
  createCurrentUserRepo: 'create a repository',
  repoCreateFile: 'create a file in a repository',
  issueCreateLabel: 'create a label',
  issueCreateIssue: 'create an issue',
  issueAddLabel: 'add a label to an issue',
  issueCreateIssueAttachment: 'upload an attachment to an issue',
  issueGetIssue: 'get an issue',
  issueListIssues: 'list the issues of a repository',
  repoGetArchive: 'download an archive of a repository',
  repoDelete: 'delete a repository',
  repoGet: 'get a repository',
};

test('the task in search mode, finding each tool first', async (context) => {
  const client = await clientFor(context, 'search', 'modern');
  const tools = toolsOver(async (name, args) => {
    const found = await client.callTool({ name: 'search_tools', arguments: { query: QUERIES[name] } });
    const hit = found.structuredContent.tools.find((tool) => tool.name === name);
    assert.ok(hit, `${name} among the hits for "${QUERIES[name]}"`);
    const through = hit.method === 'GET' ? 'call_read_tool' : 'call_write_tool';
    return client.callTool({ name: through, arguments: { name, arguments: args } });
  });
  expectDone(await task(tools, inputFor('search')), 'search');
});

test('the task as one script in code mode', async (context) => {
  const client = await clientFor(context, 'code', 'modern');
  const code = `return (${task})(tools, ${JSON.stringify(inputFor('code'))});`;
  const result = await client.callTool({ name: 'run_code', arguments: { code } });
  assert.ok(!result.isError, textOf(result));
  expectDone(bodyOf(result), 'code');
});

test('without a credential, the 401 says which to set', async (context) => {
  const client = await clientFor(context, 'all', 'modern', null);
  const result = await client.callTool({ name: 'createCurrentUserRepo', arguments: { body: { name: 'none' } } });
  assert.match(textOf(result), /^HTTP 401.*TOOLWRIGHT_CREDENTIAL_AUTHORIZATIONHEADERTOKEN/s);
});

test('a page of 50 issues is all there in a fifth of the tokens, and its note leads through the rest', async (context) => {
  const { at, repo, api } = await fillGitea(gitea);
  const client = await clientFor(context, 'auto', 'modern');
  const results = [];
  for (let input = { name: 'issueListIssues', arguments: { ...at, limit: 50 } }; input; ) {
    results.push(await client.callTool({ name: 'call_read_tool', arguments: input }));
    input = JSON.parse(/^Next page: call again with (.*)/m.exec(textOf(results.at(-1)))?.[1] ?? 'null');
  }
  const whole = await api(`${repo}/issues?limit=50`);
  const facts = (issue) => [issue.number, issue.title, issue.user.login, issue.labels?.map(({ name }) => name) ?? []];
  assert.deepEqual(bodyOf(results[0]).map(facts), whole.map(facts));
  // The peer gives the response, indented by two spaces. `npm run bench -- tasks` runs the peer itself.
  const [ours, peers] = [textOf(results[0]), JSON.stringify(whole, null, 2)].map((text) => countTokens(text));
  assert.ok(ours <= peers / 5, `${ours} tokens, and the peer takes ${peers}`);
  assert.equal(new Set(results.flatMap(bodyOf).map(({ number }) => number)).size, ISSUES);
});
