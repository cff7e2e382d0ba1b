import fc from 'fast-check';
import { expect, test } from 'vitest';
import { compileSelection } from '../../../lib/base/jmespath.ts';
import { expressionOf, pickedBy, toggled, treeOf } from './picked-fields.ts';

const PAGE = {
  items: [
    { id: 1, by: { id: 7, login: 'a' } },
    { id: 2, by: null, late: true },
  ],
  next: 'c',
  kind: 'list',
};

/** Each tick starts from the expression that the last one wrote. */
function afterTicks(sample, paths, start = undefined) {
  return paths.reduce((expression, path) => {
    const picked = toggled(expression && pickedBy(expression), treeOf([sample]), path);
    return picked && expressionOf(picked);
  }, start);
}

test('a wrapped list keeps its shape and its cursor', () => {
  const expression = afterTicks(PAGE, [
    ['items', 'by', 'login'],
    ['items', 'late'],
    ['items', 'id'],
  ]);
  expect(expression).toBe('{items: items[].{id: id, by: by.{login: login}, late: late}, next: next}');
  expect(compileSelection(expression)(PAGE)).toEqual({
    items: [
      { id: 1, by: { login: 'a' }, late: null },
      { id: 2, by: null, late: true },
    ],
    next: 'c',
  });
});

test.each([
  [
    'a tick and its undoing leave nothing',
    [
      ['by', 'id'],
      ['by', 'id'],
    ],
    undefined,
    undefined,
  ],
  ['unticking part of a whole keeps the rest', [['by'], ['by', 'id']], undefined, '[].{by: by.{login: login}}'],
  ['a partly ticked field becomes whole', [['by', 'id'], ['by']], undefined, '[].{by: by}'],
  ['a field that the sample lacks stays', [['id']], '[].{ "gone":gone }', '[].{id: id, gone: gone}'],
])('%s', (_, paths, start, want) => {
  expect(afterTicks(PAGE.items, paths, start)).toBe(want);
});

test.each(['items[].id', '{n: next}', 'items[?late].{id: id}', 'items[].{id: id}', '{items: items[:2].{id: id}}', '@'])(
  '%s is not one of ours',
  (expression) => expect(pickedBy(expression)).toBeUndefined(),
);

test('any key can be picked, and is read back', () => {
  const odd = fc.constantFrom('', 'let', 'in', '@odata.id', 'a b', '+1', '"', '\\', '`', 'é', '0', 'constructor', '\n');
  fc.assert(
    fc.property(
      fc.oneof(
        odd,
        fc.string().filter((key) => key !== '__proto__'),
      ),
      (key) => {
        const expression = afterTicks([{ [key]: { [key]: 1, _other: 2 } }], [[key, key]]);
        expect(compileSelection(expression)([{ [key]: { [key]: 1, _other: 2 } }])).toEqual([{ [key]: { [key]: 1 } }]);
        expect(expressionOf(pickedBy(expression))).toBe(expression);
      },
    ),
    { seed: 1, numRuns: 300 },
  );
});
