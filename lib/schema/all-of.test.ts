import { expect, test } from 'vitest';
import { flatten, merge } from './all-of.ts';

const nested = (allOf) => ({ allOf });

test.each([
  [[{ enum: [1, 2] }, { enum: [2, 3] }], { enum: [2] }],
  [[{ enum: [1] }, { enum: [2] }], { enum: [2] }],
  [[{ enum: [1, null] }, { enum: [2, null] }], { enum: [2, null] }],
  [[{ type: ['string', 'null'] }, { type: ['integer', 'null'] }], { type: ['integer', 'null'] }],
  [[{ type: 'null' }, { type: ['integer', 'null'] }], { type: 'null' }],
  [
    [
      { type: 'number', minimum: 3 },
      { type: 'integer', minimum: 1 },
    ],
    { type: 'integer', minimum: 3 },
  ],
  [[{ pattern: 'a' }, { pattern: 'b' }, { pattern: 'a' }], { pattern: 'a', allOf: [{ pattern: 'b' }] }],
  [[{ if: {} }, { else: {} }], { if: {}, allOf: [{ else: {} }] }],
])('%j merge into %j', (parts, want) => {
  expect(merge(parts, { nested })).toEqual(want);
});

test('a property that many parts declare is merged once, not once per part', () => {
  const parts = Array.from({ length: 200_000 }, (_, at) => ({ properties: { a: { minimum: at } } }));
  expect(merge(parts, { nested: (all) => ({ parts: all.length }) })).toEqual({ properties: { a: { parts: 200_000 } } });
});

test('flatten lets the nearest part override, reads boolean bounds and ends at a cycle', () => {
  const parent = { allOf: [{ $ref: 'parent' }], enum: [1], minimum: 5, exclusiveMinimum: true };
  const { schema } = flatten({ $ref: 'parent', enum: [7], minimum: 6 }, () => parent);
  expect(schema).toEqual({ enum: [7], minimum: 6, exclusiveMinimum: 5 });
});
