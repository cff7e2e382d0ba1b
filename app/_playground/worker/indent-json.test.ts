import fc from 'fast-check';
import { expect, test } from 'vitest';
import { indentJson } from './indent-json.ts';

test('indents as JSON.stringify does', () => {
  const property = fc.property(fc.jsonValue(), (value) => {
    expect(indentJson(JSON.stringify(value))).toBe(JSON.stringify(value, null, 2));
  });
  fc.assert(property, { seed: 8 });
});

test('keeps every number and key as it was written', () => {
  expect(indentJson('{"404":9007199254740993,"200":1.10}')).toBe('{\n  "404": 9007199254740993,\n  "200": 1.10\n}');
});
