import { readFileSync } from 'node:fs';
import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../../e2e/support/cli.ts';
import { gzippedJson, packContent, unpackEndpoint } from './content.ts';
import { runStoreCase, STORE_CASES } from './store-suite.fixture.ts';

test.each(Object.entries(STORE_CASES))('SQLite %s', (_, run) => {
  const folder = folderWith();
  onTestFinished(folder.remove);
  return runStoreCase(run, { dataDirectory: folder.path });
});

test('content in format 1 opens, and a later format is refused by name', () => {
  const content = readFileSync(new URL('fixtures/v1/endpoint-content.bin', import.meta.url));
  expect(unpackEndpoint(content).endpoint).toMatchObject({
    document: { info: { title: 'Items' } },
    settings: { readOnly: true },
    upstream: 'sample',
  });
  expect(() => gzippedJson(Uint8Array.of(3))).toThrow('format 3');
});

test('a share with overlays has format 2', () => {
  const content = readFileSync(new URL('fixtures/v2/share-content.bin', import.meta.url));
  const share = JSON.parse(gunzipSync(gzippedJson(content)).toString());
  expect(share).toMatchObject({ overlays: [{ name: 'fix.yaml' }], location: 'https://cafe.example/docs/' });
  expect(packContent(share).content[0]).toBe(2);
});
