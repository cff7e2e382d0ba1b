import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { REMEDIES } from './diagnostics.ts';

test('the manual gives every diagnostic code with its remedy', () => {
  const [, table] = readFileSync('docs/mapping.md', 'utf8').split('| Code | Remedy |\n|---|---|\n');
  expect(table.trim().split('\n')).toEqual(
    Object.entries(REMEDIES).map(([code, remedy]) => `| \`${code}\` | ${remedy} |`),
  );
});
