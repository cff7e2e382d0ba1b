import { readFileSync } from 'node:fs';
import { expect, test, vi } from 'vitest';
import { usePlayground } from './store.ts';
import { typedHere } from './typed.ts';
import { keepTyped } from './typed-storage.ts';

test('version 1 of typed text opens, and what was being typed is submitted', () => {
  const items = { 'toolwright-typed-v1': readFileSync('e2e/page/fixtures/typed-v1.json', 'utf8') };
  vi.stubGlobal('sessionStorage', { getItem: (key) => items[key] });
  keepTyped();
  expect(typedHere({ ...usePlayground.getState(), project: 'cafe' })).toMatchObject([
    { field: { kind: 'yaml' }, text: 'readonly: true', status: 'refused', problem: 'No such setting.' },
    { field: { key: 'GET /cups' }, text: 'cups', base: { readOnly: true }, status: 'submitted' },
  ]);
});
