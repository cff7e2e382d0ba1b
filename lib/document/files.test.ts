import { strToU8, zipSync } from 'fflate';
import { expect, test } from 'vitest';
import { loadFiles, unzip } from './files.ts';
import { loadFile } from './load-file.ts';

const bytesOf = (files) => Object.entries(files).map(([path, text]) => [path, strToU8(text)]);
const zipOf = (files) => zipSync(Object.fromEntries(bytesOf(files)));
const main = (reference) => `openapi: 3.1.0\npaths:\n  /a: {$ref: "${reference}"}`;

test('a zip is loaded from its main document, whatever else it holds', async () => {
  const zip = zipOf({
    '__MACOSX/api/._main.yaml': 'openapi: 3.1.0',
    'api/common.yaml': 'openapi: 3.1.0\npaths: {}',
    'api/README.md': main('none'),
    'api/logo.png': '',
    'api/main #1.yaml': main('my paths/a.yaml'),
    'api\\my paths\\a.yaml': 'get: {}',
  });
  expect(await loadFile(zip, {})).toMatchObject({
    entry: 'api/main #1.yaml',
    document: { paths: { '/a': { get: {} } } },
    diagnostics: [],
  });
});

test('of several documents the usual name wins, and the others are named', async () => {
  const text = '{"swagger":"2.0","paths":{"/a":{}}}';
  const { entry, diagnostics } = await loadFiles(new Map(bytesOf({ 'a.json': text, 'swagger.json': text })));
  expect([entry, diagnostics]).toMatchObject(['swagger.json', [{ message: expect.stringContaining('a.json') }]]);
});

test.each([
  ['.env', 'There is no .env'],
  ['https://other.example/a.yaml', 'Nothing is fetched'],
])('%s is not read', async (reference, cause) => {
  const { diagnostics } = await loadFiles(new Map(bytesOf({ 'a.yaml': main(reference), '.env': 'get: {}' })));
  expect(diagnostics).toMatchObject([{ message: expect.stringContaining(cause) }]);
});

test('files without a document are refused', async () => {
  await expect(loadFiles(new Map(bytesOf({ 'a.yaml': 'a: 1', 'b.yaml': '' })))).rejects.toThrow('None of the files');
  await expect(loadFiles(new Map())).rejects.toThrow('None of the files');
});

test('a damaged zip is named, and one that would inflate past the limit is refused', () => {
  expect(() => unzip(zipOf({ 'a.yaml': 'a' }).slice(0, 40))).toThrow('damaged');
  const zip = Buffer.from(zipSync({ 'a.yaml': [new Uint8Array(200_000), { level: 0 }] }));
  const uncompressedSizeField = zip.lastIndexOf('PK\x01\x02') + 24;
  zip.writeUInt32LE(200_000_000, uncompressedSizeField);
  expect(() => unzip(zip)).toThrow('100 MB');
});
