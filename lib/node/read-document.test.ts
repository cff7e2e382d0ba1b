import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { readDocument } from './read-document.ts';

let folder: string;

function write(path: string, text: string): string {
  mkdirSync(dirname(join(folder, path)), { recursive: true });
  writeFileSync(join(folder, path), text);
  return join(folder, path);
}

const referringTo = (reference) => write('api/openapi.yaml', `openapi: 3.1.0\npaths: {/a: {$ref: "${reference}"}}`);

beforeAll(() => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), '.toolwright-')));
  for (const path of ['outside.yaml', 'api/paths/a b.yaml', 'api/.git/a.yaml']) write(path, 'get: {}');
  symlinkSync(join(folder, 'outside.yaml'), join(folder, 'api/link.yaml'));
});
afterAll(() => rmSync(folder, { recursive: true }));

test('a file, or its folder, is read with the files below it', async () => {
  const main = referringTo('paths/a b.yaml');
  for (const location of [main, dirname(main)]) {
    expect(await readDocument(location)).toMatchObject({
      document: { paths: { '/a': { get: {} } } },
      files: [main, join(folder, 'api/paths/a b.yaml')],
    });
  }
});

test.each([
  ['../outside.yaml', '--root'],
  ['../absent.yaml', '--root'],
  ['link.yaml', '--root'],
  ['.git/a.yaml', 'Hidden'],
  ['paths', 'not a file'],
  ['absent.yaml', 'no such file'],
  ['https://example.invalid/a.yaml', 'fetches nothing'],
])('%s is not read', async (reference, cause) => {
  const { document, diagnostics } = await readDocument(referringTo(reference));
  expect(document.paths).toEqual({ '/a': { $ref: reference } });
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining(cause) }]);
  expect(diagnostics[0].message).not.toContain(folder);
});

test('a root widens what may be read', async () => {
  const { document } = await readDocument(referringTo('../outside.yaml'), { root: folder });
  expect(document.paths).toEqual({ '/a': { get: {} } });
});

test('a missing document is named', async () => {
  await expect(readDocument(join(folder, 'no.yaml'))).rejects.toThrow(/Cannot read .*no.yaml\. There is no such file/);
});
