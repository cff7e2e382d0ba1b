import { expect, test } from 'vitest';
import { catalogOf } from './catalog.fixture.ts';
import { operationSettings, strongestEntry } from './context.ts';

const paths = { '/pets/{id}': { get: { operationId: 'getPet' } } };

test.each([
  [[], 'GET /pets/{id}'],
  [['getPet'], 'getPet'],
  [['getPet', 'GET /pets/{petId}'], 'GET /pets/{petId}'],
  [['GET /pets/{a}', 'GET /pets/{b}'], 'GET /pets/{a}'],
  [['getPet', 'GET /pets/{petId}', 'GET /pets/{id}'], 'GET /pets/{id}'],
])('of the entries %j, a change takes effect under %s', (ids, want) => {
  const written = Object.fromEntries(ids.map((id) => [id, { description: 'Before.' }]));
  const { operations } = catalogOf(paths);
  const entry = strongestEntry(written, operations, operations[0]);
  expect(entry).toBe(want);
  const { settings } = catalogOf(paths, { operations: { ...written, [entry]: { description: 'After.' } } });
  expect(operationSettings(settings, operations[0]).description).toBe('After.');
});
