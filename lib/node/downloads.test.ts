import { mkdtempSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { textOf } from '../../e2e/support/clients.ts';
import { answering, startApi, toolOf } from '../call/api.fixture.ts';
import { string } from '../document/document.fixture.ts';
import { MAX_DOWNLOAD_BYTES } from './downloads.ts';
import { createNodeGateway } from './gateway.ts';

const api = await startApi();
const ZIP = Buffer.alloc(100_000, 0xfe);
const sketch = { path: '/files/{name}', parameters: [{ name: 'name', in: 'path', required: true, schema: string }] };

async function sharing(type: string, body: string | Buffer, settings = {}) {
  const files = mkdtempSync(join(tmpdir(), 'downloads-'));
  onTestFinished(() => rmSync(files, { recursive: true }));
  await api.call(sketch, { name: 'a' }, answering(type, body));
  const { catalog } = await toolOf({ ...sketch, settings }, api.origin);
  const gateway = createNodeGateway([{ catalog }], { files });
  async function call(args: object, name = 'act') {
    const result = await gateway.call(name, args);
    return { result, path: /saved as (.*)/.exec(textOf(result))?.[1] };
  }
  return { files, call };
}

test.each([
  ['main.zip', /^download-\w{8}-main\.zip$/],
  ['AGENTS.md', /^download-\w{8}-AGENTS\.md$/],
  ['a b\\c.test.js;rm', /^download-\w{8}-a-b-c-test\.zip$/],
  ['.env', /^download-\w{8}--env\.zip$/],
])('a large download of %s is saved in the directory, as a new file each time', async (name, pattern) => {
  const { files, call } = await sharing('application/zip', ZIP);
  const [{ result, path }] = await Promise.all([call({ name }), call({ name })]);
  expect([dirname(path), basename(path), result.content.length]).toEqual([files, expect.stringMatching(pattern), 1]);
  expect([readFileSync(path).equals(ZIP), readdirSync(files).length]).toEqual([true, 2]);
});

test('a long text is saved once and its start shown, in search mode too', async () => {
  const csv = 'é,1\n'.repeat(20_000);
  const { files, call } = await sharing('text/csv', csv, { disclosure: 'search' });
  const input = { name: 'act', arguments: { name: 'report' } };
  const { result, path } = await call(input, 'call_read_tool');
  expect([path.endsWith('.csv'), readFileSync(path, 'utf8'), textOf(result).includes('\n\né,1')]).toEqual([
    true,
    csv,
    true,
  ]);
  await call({ ...input, select: '[100:]' }, 'call_read_tool');
  expect(readdirSync(files)).toHaveLength(1);
});

test("a script's large download is saved too, and its text is not", async () => {
  const code = 'const body = await tools.act({ name: "a" }); return (body.base64 ?? body).length';
  const zip = await sharing('application/zip', ZIP, { disclosure: 'code' });
  const { result, path } = await zip.call({ code }, 'run_code');
  expect([readFileSync(path).equals(ZIP), textOf(result).endsWith('\n\n133336')]).toEqual([true, true]);
  const csv = await sharing('text/csv', 'a,1\n'.repeat(20_000), { disclosure: 'code' });
  expect([textOf((await csv.call({ code }, 'run_code')).result), readdirSync(csv.files)]).toEqual(['80000', []]);
});

test.each([
  ['application/zip', 1000, 'resource'],
  ['image/png', 500_000, 'image'],
])('%s of %i bytes stays in the result', async (type, size, block) => {
  const { files, call } = await sharing(type, Buffer.alloc(size));
  expect([(await call({ name: 'a' })).result.content[1].type, readdirSync(files)]).toEqual([block, []]);
});

test('downloads stop at their limit, and no file is removed', async () => {
  const { files, call } = await sharing('application/zip', ZIP);
  const earlier = join(files, 'download-0123abcd-big.zip');
  writeFileSync(earlier, '');
  truncateSync(earlier, MAX_DOWNLOAD_BYTES);
  expect(textOf((await call({ name: 'a' })).result)).toContain('Ask the user to remove some');
  expect(readdirSync(files)).toEqual([basename(earlier)]);
});

test.each([
  ['text/csv', Buffer.from('Zoë Smith,1\n'.repeat(5000), 'latin1')],
  ['text/csv; charset=iso-8859-1', Buffer.from('Zoë Smith,1\n'.repeat(5000), 'latin1')],
  ['text/csv', Buffer.from(`\uFEFF${'Zoë,1\n'.repeat(9000)}`)],
  ['text/csv', Buffer.from(`\uFEFF${'Zoë,1\n'.repeat(9000)}`, 'utf16le')],
  ['text/plain; charset=utf-8', ZIP],
])('a saved %s file has the bytes that came', async (type, bytes) => {
  const { path } = await (await sharing(type, bytes)).call({ name: 'a' });
  expect(readFileSync(path).equals(bytes)).toBe(true);
});
