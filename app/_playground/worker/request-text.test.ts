import { execFile } from 'node:child_process';
import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, expect, test } from 'vitest';
import { folderWith } from '../../../e2e/support/cli.ts';
import { comparable } from '../../../e2e/support/same-request.ts';
import { bodyOf, startApi, toolOf } from '../../../lib/call/api.fixture.ts';
import { exchangesOf } from '../../../lib/mcp/exchange.ts';
import { showRequest } from './request-text.ts';

const api = await startApi();
const folder = folderWith();
afterAll(folder.remove);

const AWKWARD = `@x;type=a/b it's "$(touch ran)" \`touch ran\` \${HOME} 100%s \\n é\n<file`;
const CONTROLS = '-a\r\nb\t\x1b[201~\x007\u0085\n';
const BYTES = Buffer.from([0, 255, 13, 10, 45, 45]);
const FILES = ['photo.png', `a b;c,it's $(touch ran).png`, 'say "hi".png', '-'];
for (const name of FILES) writeFileSync(join(folder.path, name), BYTES);

const file = (filename: string) => ({ base64: BYTES.toString('base64'), filename });
const form = (media = {}, type = 'multipart/form-data') => bodyOf(type, { type: 'object' }, media);
const text = bodyOf('text/plain', { type: 'string' });
const binary = bodyOf('application/octet-stream', { type: 'string', format: 'binary' });
const parameter = (name: string, place: string) => ({ name, in: place, schema: { type: 'string' } });

async function shownFor(sketch, args, isFirst = true) {
  const { outcome, sent } = await api.call(sketch, args);
  const [exchange] = exchangesOf(await toolOf(sketch, api.origin), outcome, true, isFirst);
  return { sent, ...showRequest(JSON.parse(JSON.stringify(exchange))) };
}

test.each([
  [
    'parameters',
    { parameters: [parameter('f[a]', 'query'), parameter('x-note', 'header'), parameter('x-empty', 'header')] },
    { f_a: AWKWARD, 'x-note': "it's $HOME", 'x-empty': '' },
  ],
  ['HEAD', { method: 'head' }, {}],
  ['JSON', bodyOf('application/json', { type: 'object' }), { body: { a: AWKWARD, b: CONTROLS } }],
  ['text', text, { body: AWKWARD }],
  ['text with control characters', text, { body: CONTROLS + AWKWARD }],
  ['text longer than a command may be', text, { body: AWKWARD.repeat(4000) }],
  ['a file of text', binary, { body: { text: AWKWARD } }],
  ...FILES.map((name) => [`the file ${name}`, binary, { body: file(name) }]),
  ...FILES.map((name) => [`a form with ${name}`, form(), { body: { note: AWKWARD, file: file(name) } }]),
  ['a form with a path for a name', form(), { body: { file: file('../../photo.png') } }],
  ['a form with typed parts', form(), { body: { meta: { a: AWKWARD }, doc: { text: AWKWARD, filename: 'n' } } }],
  ['a form with lists and blanks', form(), { body: { 'tags[]': ['', ' b '], no: { text: '', filename: 'a.txt' } } }],
  ['a form with odd names and text', form(), { body: { 'a=b"': CONTROLS, file: file('photo.png') } }],
  [
    'a form with part headers',
    form({ encoding: { a: { headers: { 'X-A': { schema: { const: '1' } } } } } }),
    { body: { a: 'b' } },
  ],
  ['an empty form', form(), { body: {} }],
  ['multipart/related', form({}, 'multipart/related'), { body: { meta: {}, file: file('photo.png') } }],
])('curl sends what the tool sent: %s', async (_, sketch, args) => {
  const { sent, curl } = await shownFor(sketch, args);
  expect(curl).not.toMatch(/(?!\n)\p{Cc}/u);
  writeFileSync(join(folder.path, 'copied.sh'), curl);
  for (const shell of ['sh', 'bash']) {
    const count = api.seen.length;
    await promisify(execFile)(shell, ['copied.sh'], { cwd: folder.path, env: { PATH: process.env.PATH } });
    expect(api.seen.length).toBe(count + 1);
    expect(comparable(api.last())).toEqual(comparable(sent));
  }
  expect(readdirSync(folder.path)).not.toContain('ran');
});

test('an upload is shown part by part, and names the files that curl needs', async () => {
  const { http, files, curl } = await shownFor(form(), { body: { note: 'Tern', file: file('photo.png') } });
  expect(http).toMatch(
    /name="note"\n\nTern\n.*filename="photo.png"\nContent-Type: image\/png\n\n\(6 bytes of photo.png\)/s,
  );
  expect(curl).toContain(`-F 'file=@"./photo.png";type=image/png'`);
  expect(files).toEqual(['photo.png']);
});

test("a script's later request is cut, and never passed off as the whole", async () => {
  const { curl, http, files } = await shownFor(text, { body: 'x'.repeat(20_000) }, false);
  expect(http).toContain('20000 characters in all');
  expect(curl).toContain('--data-binary @./body.bin');
  expect(files).toEqual(['body.bin']);
});
