import { readFileSync } from 'node:fs';
import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { afterAll, expect, test } from 'vitest';
import { query } from '../lib/document/document.fixture.ts';
import { folderWith, runCli } from './support/cli.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const api = (version, paths) => ({
  openapi: '3.0.3',
  info: { title: 'Library', version },
  servers: [{ url: 'https://library.example' }],
  paths,
});
const books = (...parameters) => ({ '/books': { get: { operationId: 'listBooks', parameters } } });
const OLD = api('1', { ...books(query('branch')), '/stats': { get: { operationId: 'oldStats' } } });
const NEW = api('2', { ...books(query('branchId'), query('debug')), '/burn': { post: { operationId: 'burnBooks' } } });

const host = await startLoopback((_, response) => sendJson(response, NEW));
const otherHost = await startLoopback((_, response) => sendJson(response, OLD));
const source = { document: 'old.json', fixed: { branch: 'north' }, exclude: ['oldStats'] };
const folder = folderWith({
  'old.json': OLD,
  'new.json': NEW,
  'saved.json': `\uFEFF${JSON.stringify(OLD, null, 2).replaceAll('\n', '\r\n')}`,
  'hostile.json': api('\u001b[2J\nforged', {
    '/a\u202e\u009b\nforged': { get: { operationId: 'listBooks', parameters: [query('x\nforged')] } },
  }),
  'one.yaml': { version: 1, sources: [source] },
  'two.yaml': {
    version: 1,
    sources: [
      { document: 'new.json', namespace: 'a' },
      { ...source, namespace: 'b' },
    ],
  },
  'hides.yaml': `overlay: 1.0.0
info: { title: Hides, version: '1' }
actions:
  - target: $.paths.*.*.parameters[?@.name == 'branch']
    remove: true
  - target: $.paths['/stats'].get
    update: { summary: Counts. }
  - target: $.never
    update: {}
`,
  'broken.json': {
    overlay: '1.0.0',
    info: { title: 'Broken', version: '1' },
    actions: [{ target: '$[', remove: true }],
  },
  'overlay.json': {
    overlay: '1.0.0',
    info: { title: 'Moves', version: '1' },
    actions: [{ target: "$.paths['/books'].get", update: { operationId: 'findBooks' } }],
  },
});
afterAll(() => Promise.all([host.close(), otherHost.close(), folder.remove()]));

const diff = (args, launch = {}) => runCli(['diff', ...args], { cwd: folder.path, ...launch });
const json = async (...args) => JSON.parse((await diff([...args, '--json'])).stdout);

test('prints the worst first, under settings that the new version would refuse', async () => {
  const { code, stdout } = await diff(['old.json', 'new.json', '--fixed', 'branch=north', '--exclude', 'oldStats']);
  expect(code).toBe(0);
  expect(stdout.replace(/(\d+ -> )?\d+ tokens/g, 'N tokens')).toBe(`Library 1 -> Library 2
1 -> 2 tools, N tokens
1 tool added, 1 changed; 2 widen access; 2 settings no longer apply.

Settings that no longer apply (2)
  \`branch\` in \`fixed\` no longer holds for listBooks. Its likely successor is \`branchId\`. [widens]
  \`oldStats\` in \`exclude\` matches no operation.

Changed tools that widen access (1)
  ~ listBooks  GET /books  N tokens
      \`branch\` in \`fixed\` no longer holds [widens]
      \`branch\` is now \`branchId\`
      \`debug\` is new

New tools that write (1)
  + burnBooks  POST /burn  N tokens
`);
});

test('takes settings and the old document from a config, a URL, and overlays', async () => {
  const [one, two, overlaid] = await Promise.all([
    json(`${host.origin}/openapi.json`, '--config', 'one.yaml'),
    json('old.json', 'new.json', '--config', 'two.yaml', '--source', 'b'),
    json('old.json', 'new.json', '--overlay', 'overlay.json'),
  ]);
  expect(one).toMatchObject({ version: 1, before: { version: '1' }, after: { version: '2' } });
  expect(one.staleSettings[0]).toMatchObject({ setting: ['fixed'], entry: 'branch', successor: 'branchId' });
  expect(JSON.stringify(one)).not.toContain('north');
  expect(two.tools.map(({ name }) => name)).toEqual(['b_burnBooks', 'b_listBooks']);
  expect(overlaid.tools.find(({ status }) => status === 'changed').name).toBe('findBooks');
});

test.each(['new.json', host.origin])(
  "lists an overlay's actions that no longer fit, and still compares",
  async (next) => {
    const { staleSettings, tools } = await json('old.json', next, '--overlay', 'hides.yaml');
    const setting = ['overlays', 'hides.yaml'];
    expect(staleSettings).toMatchObject([
      { setting, entry: "$.paths.*.*.parameters[?@.name == 'branch']", widens: true, breaks: true },
      { setting, entry: "$.paths['/stats'].get", widens: false, breaks: false },
    ]);
    expect(staleSettings[0].message).toMatch(/^hides.yaml, line 4: .* matches nothing/);
    expect(tools.find(({ name }) => name === 'listBooks').changes[0].argument).toBe('branchId');
  },
);

test('counts the tokens of what `tools` lists, for each tool and each version', async () => {
  const counted = async (document) => {
    const { tools } = JSON.parse((await runCli(['tools', document], { cwd: folder.path })).stdout);
    const count = ({ name, description, inputSchema }) =>
      countTokens(JSON.stringify({ name, description, inputSchema }));
    return Object.fromEntries(tools.map((tool) => [tool.name, count(tool)]));
  };
  const [old, now, found] = await Promise.all([counted('old.json'), counted('new.json'), json('old.json', 'new.json')]);
  expect(found).toMatchObject({
    before: { tokens: old.listBooks + old.oldStats },
    after: { tokens: now.listBooks + now.burnBooks },
  });
  expect(found.tools.find(({ name }) => name === 'listBooks')).toMatchObject({
    before: { tokens: old.listBooks },
    after: { tokens: now.listBooks },
  });
});

test('finds no change in the same document as another editor saves it', async () => {
  const { stdout } = await diff(['-', 'saved.json'], { input: JSON.stringify(OLD) });
  expect(stdout).toContain('Nothing changes for the tools.');
});

test("a document's text starts no line and drives no terminal", async () => {
  const [text, data] = await Promise.all([[], ['--json']].map((more) => diff(['old.json', 'hostile.json', ...more])));
  expect(text.stdout).toContain('forged');
  expect(text.stdout).not.toMatch(/^forged/m);
  for (const { stdout } of [text, data]) expect(stdout).not.toMatch(/[^\P{Cc}\n]|\p{Bidi_Control}/u);
  expect(JSON.parse(data.stdout).tools[0].after.key).toBe('GET /a\u202e\u009b\nforged');
});

test.each([
  [['old.json'], 2, 'Give two documents'],
  [['-', '-'], 2, 'Only one'],
  [['old.json', 'new.json', 'more.json'], 2, 'Unexpected argument'],
  [['new.json', '--config', 'two.yaml'], 2, '--source: a, b'],
  [['old.json', 'new.json', '--overlay', 'broken.json'], 1, 'is not JSONPath'],
  [['old.json', 'absent.json'], 1, 'absent.json'],
])('refuses %j', async (args, code, message) => {
  expect(await diff(args)).toMatchObject({ code, stdout: '', stderr: expect.stringContaining(message) });
});

test("a document's header goes to one host only", async () => {
  const env = { TOOLWRIGHT_DOCUMENT_HEADER: 'X-Key: one' };
  expect((await diff([otherHost.origin, host.origin], { env })).stderr).toContain('would go to both');
  expect(otherHost.last()).toBeUndefined();
});

test('`tools` prints the indented text that an export writes', async () => {
  const launch = { cwd: folder.path };
  const [{ stdout }] = await Promise.all([
    runCli(['tools', 'new.json'], launch),
    runCli(['export', 'new.json', '--target', 'tools', '--out', 'out'], launch),
  ]);
  expect(stdout).toMatch(/^\{\n {2}"tools": \[\n/);
  expect(readFileSync(folder.file('out/tools.json'), 'utf8')).toBe(stdout);
});
