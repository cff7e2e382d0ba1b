import { expect, it } from 'vitest';
import { compileSelection } from './jmespath.ts';

const select = (expression, value) => compileSelection(expression)(value);
const rows = [
  { id: 1, at: '2026-03-01' },
  { id: 2, at: '2026-05-01' },
  { id: 3, at: '2026-01-01' },
];

it.each([
  ['[].id', [1, 2, 3]],
  ['[?id >= `2`].id', [2, 3]],
  ["[?at > '2026-02-01'].id", [1, 2]],
  ["[?at <= '2026-03-01'].id", [1, 3]],
  ['max_by(@, &at).id', 2],
  ['min_by(@, &id).id', 1],
  ["join(',', sort_by(@, &at)[].to_string(id))", '3,1,2'],
  ['[0].{n: id}', { n: 1 }],
  ['[0].constructor', null],
  ['[0].__proto__', null],
  ['map(&toString, @)', [null, null, null]],
])('selects %s', (expression, want) => {
  expect(select(expression, rows)).toEqual(want);
});

it('leaves the response as it was', () => {
  const copy = structuredClone(rows);
  select('reverse(sort_by(@, &at))', copy);
  expect(copy).toEqual(rows);
});

it('filters and projects a large response', () => {
  const items = Array.from({ length: 50_000 }, (_, id) => ({ id, name: `item ${id}`, tags: ['a', 'b'] }));
  expect(select("data.items[?contains(tags, 'a') && id > `9`].{id: id, name: name}", { data: { items } })).toHaveLength(
    49_990,
  );
});

it.each([
  Array(60).fill('[@,@]').join('|'),
  Array(60).fill('[@,@][]').join('|'),
  `to_string(@)${'|join(@,[@,@,@])'.repeat(40)}`,
  `to_string(@)${"|replace(@,'',@)".repeat(10)}`,
  "pad_left('a', `400000000`)",
  `${'map(&'.repeat(30)}@${', $)'.repeat(30)}`,
])('refuses an expression that explodes (%#)', (expression) => {
  expect(() => select(expression, rows)).toThrow(/too much work/);
});

it.each(['let $a = @ in $a', 'map(`{"expref":true,"type":"Current"}`, @)', 'constructor(@)', 'a'.repeat(3000)])(
  'refuses what it cannot meter (%#)',
  (expression) => {
    expect(() => select(expression, rows)).toThrow();
  },
);
