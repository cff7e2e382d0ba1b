import fc from 'fast-check';
import { expect, test } from 'vitest';
import { copyOf, put, valueKey } from '../../base/json.ts';
import { yamlText } from '../../export/quoting.ts';
import { query } from '../document.fixture.ts';
import { loadValue } from '../load.ts';
import { actionsBetween } from './from-edits.ts';

/** By way of its text, as a user would have it. */
async function applied(document, actions) {
  const overlays = actions.length > 0 ? [{ name: 'edits.yaml', text: yamlText({ overlay: '1.1.0', actions }) }] : [];
  const { overlaid, diagnostics } = await loadValue(document, { overlays });
  expect(diagnostics.filter(({ at }) => at)).toEqual([]);
  return overlaid?.corrected ?? document;
}

const word = fc.oneof(
  {
    weight: 5,
    arbitrary: fc.constantFrom(
      'a',
      'b',
      'name',
      'in',
      'url',
      '$ref',
      '__proto__',
      '',
      '0',
      "it's",
      '"\\',
      '/p/{id}',
      'é\n\t',
      '<<',
    ),
  },
  fc.string({ unit: 'grapheme', maxLength: 3 }),
);
const named = fc.record({ name: word, in: word, url: word, n: fc.nat(2) }, { requiredKeys: [], noNullPrototype: true });
const { json } = fc.letrec<any>((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(word, fc.constantFrom(null, true, false, 0, 1.5)),
    fc.array(tie('json'), { maxLength: 4 }),
    fc.array(named, { maxLength: 4 }),
    fc.array(fc.tuple(word, tie('json')), { maxLength: 4 }).map(Object.fromEntries),
  ),
}));
const edit = fc.record({
  place: fc.nat(),
  slot: fc.nat(),
  kind: fc.constantFrom('set', 'add', 'delete'),
  key: word,
  value: json,
});

function collectionsIn(value): any[] {
  return typeof value === 'object' && value !== null ? [value, ...Object.values(value).flatMap(collectionsIn)] : [];
}

test('the overlay of any edits turns the original into the edited document', async () => {
  const property = fc.asyncProperty(
    fc.array(json, { minLength: 1, maxLength: 3 }),
    fc.array(edit, { minLength: 1, maxLength: 5 }),
    async (parts, edits) => {
      const original = { openapi: '3.1.0', 'x-parts': { ...parts } };
      const edited = copyOf(original);
      for (const { place, slot, kind, key, value } of edits) {
        const all = collectionsIn(edited['x-parts']);
        const holder = all[place % all.length];
        const keys = Object.keys(holder);
        const known = keys[slot % keys.length] ?? key;
        if (Array.isArray(holder))
          holder.splice(
            slot % (keys.length + 1),
            kind === 'add' ? 0 : 1,
            ...(kind === 'delete' ? [] : [copyOf(value)]),
          );
        else if (kind === 'delete') delete holder[known];
        else put(holder, kind === 'add' ? key : known, copyOf(value));
      }
      expect(valueKey(await applied(original, actionsBetween(original, edited)))).toBe(valueKey(edited));
    },
  );
  await fc.assert(property, { seed: 16, numRuns: 400 });
}, 60_000);

test('its targets find their parameter and tag in a new version, where others stand before them', async () => {
  const version = (parameters, tags) => ({ openapi: '3.1.0', paths: { '/pets': { get: { parameters, tags } } } });
  const actions = actionsBetween(
    version([query('debug'), query('limit')], ['old', 'pets']),
    version([query('limit', { required: true })], ['pets']),
  );
  const next = version([query('limit', { in: 'header' }), query('limit'), query('debug')], ['new', 'pets', 'old']);
  expect(await applied(next, actions)).toEqual(
    version([query('limit', { in: 'header' }), query('limit', { required: true })], ['new', 'pets']),
  );
});
