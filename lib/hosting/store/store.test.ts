import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { folderWith } from '../../../e2e/support/cli.ts';
import { gzippedJson, unpackEndpoint } from './content.ts';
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
  expect(() => gzippedJson(Uint8Array.of(2))).toThrow('format 2');
});
