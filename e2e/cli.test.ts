import { copyFileSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { EXAMPLE_NOTE, notesDocument } from './behaviour/notes-api.ts';
import { commandOf, RUNTIME, runCli } from './support/cli.ts';
import { bodyOf, listAll, textOf, toolNames } from './support/clients.ts';
import { client, closing, folder, http, notesApi } from './support/gateway.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const DOCUMENT = notesDocument('https://notes.invalid');

function cliIn(files = {}) {
  const made = folder({ 'api.json': DOCUMENT, ...files });
  const run = (...args: string[]) => runCli(args, { cwd: made.path });
  const names = async (...args: string[]) =>
    JSON.parse((await run('tools', ...args)).stdout).tools.map(({ name }) => name);
  return { ...made, run, names };
}

test('tools prints what tools/list gives, unpaged, from a file or stdin', async () => {
  const { run, file } = cliIn();
  const listed = await listAll(await client(commandOf(['serve', file('api.json')])));
  expect(JSON.parse((await run('tools', 'api.json', '--page-size', '2')).stdout)).toEqual({ tools: listed });
  expect(JSON.parse((await runCli(['tools', '-'], { input: JSON.stringify(DOCUMENT) })).stdout)).toEqual({
    tools: listed,
  });
});

test('a flag beats --settings, which beats the file, which beats the preset', async () => {
  const source = { document: '../api.json', preset: 'oas2mcp', namespace: 'file', include: ['getOld', 'getNote'] };
  const { names } = cliIn({ 'conf/a.yaml': { version: 1, sources: [source] } });
  const config = ['--config', 'conf/a.yaml'];
  expect(await names(...config)).toEqual(['file_getNote', 'file_getOld']);
  const settings = ['--settings', '{"namespace": "json", "deprecated": "skip"}'];
  expect(await names(...config, ...settings, '--namespace', 'flag')).toEqual(['flag_getNote']);
});

test('call sends fixed values and headers as they were typed, from flags and file together', async () => {
  const api = await notesApi();
  const config =
    'version: 1\nsources:\n  - document: api.json\n    headers:\n      X-Version: 1.10\n    fixed: { limit: 5 }\n';
  const { run } = cliIn({ 'a.yaml': config });
  const flags = ['--base-url', `${api.origin}/v1`, '--headers', 'X-Team: a=b', '--fixed', 'tags=["a","b"]'];
  const { code, stdout } = await run('call', '--config', 'a.yaml', 'listNotes', ...flags);
  expect([code, bodyOf(JSON.parse(stdout))[0].id]).toEqual([0, 'n7']);
  expect(api.last()).toMatchObject({
    url: '/v1/notes?tags=a,b&limit=5',
    headers: { 'x-version': '1.10', 'x-team': 'a=b' },
  });
});

test('call --sample answers from the document, and an error result exits 1', async () => {
  const { run } = cliIn();
  const { stdout } = await run('call', 'api.json', 'getNote', '{"id": "n1"}', '--sample');
  expect(bodyOf(JSON.parse(stdout))).toEqual(EXAMPLE_NOTE);
  expect(await run('call', 'api.json', 'getNote', '--sample')).toMatchObject({
    code: 1,
    stdout: expect.stringContaining('isError'),
  });
});

test('check lists skipped operations, diagnostics with their line, and clients; an error exits 1', async () => {
  const broken =
    'openapi: 3.0.3\npaths:\n  /a:\n    get:\n      parameters:\n        - $ref: "#/components/parameters/Gone"\n';
  const { run } = cliIn({ 'broken.yaml': broken });
  const good = await run('check', 'api.json');
  expect([good.code, good.stdout]).toEqual([0, expect.stringMatching(/GET \/old.*deprecated[\s\S]*Cursor/i)]);
  const bad = await run('check', 'broken.yaml', '--json');
  expect(bad.code).toBe(1);
  expect(JSON.parse(bad.stdout).diagnostics).toContainEqual(expect.objectContaining({ severity: 'error', line: 6 }));
  const unreadable = await run('check', 'missing.yaml', '--json');
  expect([unreadable.code, JSON.parse(unreadable.stdout).diagnostics[0].message]).toEqual([
    1,
    expect.stringContaining('missing.yaml'),
  ]);
});

test.each([
  ['', 'Name a command'],
  ['list api.json', 'no command "list"'],
  ['tools', 'Give a DOCUMENT'],
  ['tools api.json extra', 'Unexpected argument: extra'],
  ['tools api.json --readonly', "'--readonly'"],
  ['tools api.json --timeout soon', '--timeout: '],
  ['tools api.json --timeout', '--timeout needs a value'],
  ['export api.json --target bundle --out --force', '--out needs a value'],
  ['tools api.json --read-only=yes', 'no value but true or false'],
  ['tools api.json --no-read-only=true', 'takes no value.'],
  ['tools api.json --maxResultChars=1', 'Did you mean --max-result-chars?'],
  ['tools api.json -- --timeout', 'Unexpected argument: --timeout'],
  ['tools api.json --include re:(', '--include: '],
  ['tools api.json --headers Authorization=secret', '--headers Authorization: This looks like a credential'],
  ['call api.json getNotes', 'getNote'],
  ['call api.json getNote {id:1}', 'one JSON object'],
  ['serve api.json --port 1', '--port needs --http'],
  ['serve -', 'stdin carries the protocol'],
])('`toolwright %s` is a wrong call', async (line, message) => {
  const result = await cliIn().run(...line.split(' ').filter(Boolean));
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});

test.each([
  ['    inclued: [a]', /a\.yaml, line 4: sources\.0\.inclued: There is no such setting/],
  ['    timeout: soon', /line 4: sources\.0\.timeout/],
  ['    exclude:\n      - a\n      - re:(', /line 6: sources\.0\.exclude\.1/],
  ['    readOnly: true\n    readOnly: false', /line 5.*"readOnly" is repeated/i],
  ['    forwardHeaders: [Authorization]', /line 4: .*never forwarded/],
  ['server:\n  prot: 1', /line 5: server\.prot/],
  ['    include: [a', /a\.yaml: Line \d/],
])('a config with %j is refused by key and line', async (lines, message) => {
  const { run } = cliIn({ 'a.yaml': `version: 1\nsources:\n  - document: api.json\n${lines}\n` });
  expect(await run('tools', '--config', 'a.yaml')).toEqual({
    code: 1,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});

test('an unsupported operation under --unsupported fail is a failure, not a wrong call', async () => {
  const result = await cliIn().run('tools', 'api.json', '--preset', 'arion', '--unsupported', 'fail');
  expect(result).toEqual({ code: 1, stdout: '', stderr: expect.stringContaining('(listNotes) is unsupported') });
});

test('--help has examples and the flags of the settings schema', async () => {
  expect((await runCli(['--help'])).stdout).toMatch(/Examples:[\s\S]*toolwright serve /);
  expect((await runCli(['serve', '--help'])).stdout).toMatch(/--max-result-chars N[\s\S]*Examples:/);
  expect((await runCli(['tools', '--help'])).stdout).toMatch(/--server-variables NAME=VALUE\.{3}\n {32}Values/);
});

test('--files serves what is under its directory and nothing else', async () => {
  const api = await notesApi();
  const { file } = cliIn({
    'api.json': api.document,
    'up/a.bin': 'inside',
    'up/.env': 'hidden',
    'outside.txt': 'outside',
  });
  symlinkSync(file('outside.txt'), file('up/link'));
  const user = await client(commandOf(['serve', file('api.json'), '--files', file('up')]));
  const upload = (path: string) => user.callTool({ name: 'putCover', arguments: { body: { path } } });
  for (const path of ['../outside.txt', file('outside.txt'), 'link', '.env', '.', 'none']) {
    expect(textOf(await upload(path)), path).toContain('There is no file');
  }
  await upload('a.bin');
  const { inputSchema } = (await listAll(user)).find(({ name }) => name === 'putCover');
  expect(inputSchema.properties.body.properties).toHaveProperty('path');
  expect(api.seen.map(({ body }) => String(body))).toEqual(['inside']);
});

describe('server.mjs', () => {
  test('reads the config and .env beside itself from any directory', async () => {
    const api = await notesApi();
    const { file } = folder({
      'openapi.json': api.document,
      'toolwright.yaml': 'version: 1\nsources:\n  - document: openapi.json\n    include: [getAccount]\n',
      '.env': '\uFEFFTOOLWRIGHT_CREDENTIAL_APIKEY="from file"\r\n# a comment\r\n',
    });
    copyFileSync(RUNTIME, file('server.mjs'));
    for (const value of ['${UNSET}', 'from environment']) {
      const env = { TOOLWRIGHT_CREDENTIAL_APIKEY: value };
      const user = await client(commandOf([], { script: file('server.mjs'), cwd: folder().path, env }));
      expect(await toolNames(user)).toEqual(['getAccount']);
      await user.callTool({ name: 'getAccount' });
    }
    expect(api.seen.map(({ headers }) => headers['x-api-key'])).toEqual(['from file', 'from environment']);
  });

  test('comes with the licences of what it bundles, its workers included', () => {
    const licences = readFileSync(join(dirname(RUNTIME), 'THIRD-PARTY-LICENSES.txt'), 'utf8');
    for (const name of ['@modelcontextprotocol/server', 'zod', 'jose', 'quickjs-emscripten-core']) {
      expect(licences).toMatch(new RegExp(`^${name} \\d`, 'm'));
    }
  });
});

test('a fixed number keeps its digits, or is refused', async () => {
  const api = await notesApi();
  const config = (fixed) =>
    `version: 1\nsources:\n  - document: api.json\n    baseUrl: ${api.origin}/v1\n    ${fixed}\n`;
  const { run } = cliIn({
    'a.yaml': config('fixed: { id: 12345678901234567891 }'),
    'b.yaml': config('operations: { getNote: { fixed: { id: 1.10 } } }'),
    'c.yaml': config('fixed: { body.owner: { id: 12345678901234567891 } }'),
    'd.yaml': config('fixed: { body.rate: 1.234567890123456789 }'),
  });
  await run('call', '--config', 'a.yaml', 'getNote');
  await run('call', '--config', 'b.yaml', 'getNote');
  expect(api.seen.map(({ url }) => url)).toEqual(['/v1/notes/12345678901234567891', '/v1/notes/1.10']);
  expect((await run('tools', '--config', 'c.yaml')).stderr).toMatch(/line 5: .*loses digits/);
  expect((await run('tools', 'api.json', '--fixed', '{"id": 12345678901234567891}')).stderr).toContain('loses digits');
  for (const given of [
    ['--config', 'd.yaml'],
    ['api.json', '--fixed', 'ids=[1.234567890123456789]'],
    ['api.json', '--settings', '{"fixed": {"id": 1.234567890123456789}}'],
  ]) {
    expect((await run('tools', ...given)).stderr).toContain('loses digits');
  }
});

test('a mistyped flag or key, or a file in the wrong place, gets the likely remedy', async () => {
  const source = { document: 'api.json', base_url: 'x', operations: { getNote: { pined: true } } };
  const { run } = cliIn({ 'toolwright.yaml': { version: 1, sources: [source], server: { hosts: 'x' } } });
  const said = async (...args: string[]) => (await run('tools', ...args)).stderr;
  expect(await said('api.json', '--readonly')).toContain('Did you mean --read-only?');
  const keys = await said('--config', 'toolwright.yaml');
  for (const key of ['baseUrl', 'pinned', 'host']) expect(keys).toContain(`Did you mean ${key}?`);
  expect(await said('toolwright.yaml')).toContain('write --config toolwright.yaml');
  expect(await said('--config', 'api.json')).toContain('without --config');
});

test("a document's header is not sent when two origins would get it", async () => {
  const apis = [await notesApi(), await notesApi()];
  const { file } = cliIn({ 'a.yaml': { version: 1, sources: apis.map(({ origin }) => ({ document: origin })) } });
  const env = { TOOLWRIGHT_DOCUMENT_HEADER: 'Authorization: Bearer secret' };
  expect((await runCli(['tools', '--config', file('a.yaml')], { env })).stderr).toContain('would go to both');
  expect(apis.flatMap(({ seen }) => seen)).toEqual([]);
});

test('a server with no document refuses settings that would apply to nothing', async () => {
  const env = { TOOLWRIGHT_ADMIN_TOKEN: 'admin-token' };
  expect(await runCli(['serve', '--http', '--port', '0', '--read-only'], { env })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('--read-only needs a DOCUMENT'),
  });
});

test("an error that names a source leaves out its URL's query", async () => {
  const host = closing(await startLoopback((_request, response) => sendJson(response, DOCUMENT)));
  const sources = [{ document: `${host.origin}/a?key=hush` }, { document: 'api.json', namespace: 'b', roles: [] }];
  const { stdout } = await cliIn({ 'a.yaml': { version: 1, sources } }).run('check', '--config', 'a.yaml');
  expect(stdout).toContain(`${host.origin}/a has no \`roles\``);
  expect(stdout).not.toContain('hush');
});

test('probes answer with a query or a final slash', async () => {
  const { url } = await http(['serve', cliIn().file('api.json')]);
  for (const path of ['/healthz/', '/readyz?verbose']) expect((await fetch(new URL(path, url))).status).toBe(200);
});
