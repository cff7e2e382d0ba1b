import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { VERSION } from '../lib/settings/version.ts';
import { references } from './references.ts';

test('the reference pages match the schemas and commands (run `npm run docs`)', async () => {
  const pages = Object.entries(await references());
  expect(pages).toHaveLength(2);
  for (const [path, text] of pages) await expect(text).toMatchFileSnapshot(resolve(path));
});

test("the version that servers report is the package's", () => {
  expect(VERSION).toBe(JSON.parse(readFileSync('package.json', 'utf8')).version);
});
