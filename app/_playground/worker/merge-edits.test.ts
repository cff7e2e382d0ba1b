import { expect, test } from 'vitest';
import { mergeEdits } from './merge-edits.ts';

test.each([
  [
    'keeps a restriction that came later',
    {},
    { detail: 'compact' },
    { readOnly: true },
    { detail: 'compact', readOnly: true },
  ],
  ['removes what the text removed', { readOnly: true }, {}, { readOnly: true, pageSize: 5 }, { pageSize: 5 }],
  ['prefers the typed one of two values', {}, { namespace: 'a' }, { namespace: 'b' }, { namespace: 'a' }],
  ['joins maps', {}, { fixed: { a: 1 } }, { fixed: { b: 2 } }, { fixed: { a: 1, b: 2 } }],
  [
    'keeps a new key of a map that the text removed',
    { fixed: { a: 1 } },
    {},
    { fixed: { a: 1, b: 2 } },
    { fixed: { b: 2 } },
  ],
  ['keeps an empty fixed value', {}, { fixed: { a: [] } }, { fixed: { b: {} } }, { fixed: { a: [], b: {} } }],
])('%s', (_, base, typed, present, merged) => {
  expect(mergeEdits(base, typed, present)).toEqual(merged);
});

test('of two changes to one list, the typed one must include the other', () => {
  expect(() => mergeEdits({ include: ['a', 'b'] }, { include: ['a', 'b', 'c'] }, { include: ['a'] })).toThrow(
    'include',
  );
  expect(() => mergeEdits({}, { exclude: ['a'] }, { exclude: ['b'] })).toThrow('exclude: changed to ["b"]');
  expect(mergeEdits({}, { exclude: ['a', 'b'] }, { exclude: ['b'] })).toEqual({ exclude: ['a', 'b'] });
});
