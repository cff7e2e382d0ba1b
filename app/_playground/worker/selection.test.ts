import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createCatalog } from '../../../lib/mapping/create-catalog.ts';
import { applyTick, type Selection } from './selection.ts';

const operation = (operationId: string, ...tags: string[]) => ({ operationId, tags });
const document = {
  openapi: '3.1.0',
  paths: {
    '/pets': { get: operation('listPets', 'pets'), post: operation('addPet', 'pets') },
    '/pets/*': { get: operation('anyPet', 'pets', 'shop') },
    '/pets/{id}': { get: operation('getPet', 'pets'), delete: operation('dropPet', 'p*') },
    '/orders': { get: operation('listOrders', 'shop'), post: operation('addOrder', 'shop') },
  },
};
const { operations } = createCatalog(document);
const KEYS = operations.map(({ key }) => key);
const keysOf = (tag: string) => operations.filter(({ tags }) => tags[0] === tag).map(({ key }) => key);
const served = (selection: Selection) => createCatalog(document, selection).tools.map((tool) => tool.operation.key);

test('after any ticks, from any patterns, exactly what was ticked is served', () => {
  const patterns = fc.subarray([
    'GET *',
    'tag:pets',
    'tag:shop',
    're:^add',
    'listPets',
    '* /orders',
    'POST /pets',
    '*',
  ]);
  const chosen = fc.oneof(
    fc.subarray(KEYS).map((keys) => ({ keys })),
    fc.constantFrom('pets', 'shop', 'p*').map((tag) => ({ tag, keys: keysOf(tag) })),
  );
  const ticks = fc.array(fc.tuple(fc.constantFrom('on', 'off', 'only'), chosen), { maxLength: 5 });
  const property = fc.property(patterns, patterns, ticks, (include, exclude, steps) => {
    let selection: Selection = { include, exclude };
    for (const [action, tick] of steps) {
      const before = action === 'only' ? [] : served(selection);
      selection = applyTick(operations, selection, { action, ...tick });
      expect(served(selection)).toEqual(
        KEYS.filter((key) => (tick.keys.includes(key) ? action !== 'off' : before.includes(key))),
      );
    }
  });
  fc.assert(property, { seed: 8, numRuns: 300 });
});

test('ticks are written as a person would write them', () => {
  const tick = (before: Selection, action, keys: string[], tag?: string) =>
    applyTick(operations, before, { action, keys, tag });
  expect(tick({}, 'off', ['POST /pets'])).toEqual({ include: [], exclude: ['POST /pets'] });
  expect(tick({}, 'off', keysOf('pets'), 'pets')).toEqual({ include: [], exclude: ['tag:pets'] });
  expect(tick({ exclude: ['*'] }, 'on', keysOf('pets'), 'pets')).toEqual({ include: ['tag:pets'], exclude: [] });
  expect(tick({ include: ['GET *'] }, 'off', ['GET /orders'])).toEqual({
    include: ['GET *'],
    exclude: ['GET /orders'],
  });
  expect(tick({ include: ['gone', 'listPets'] }, 'on', ['POST /pets']).include).toEqual([
    'gone',
    'listPets',
    'POST /pets',
  ]);
  expect(tick({ exclude: ['* /admin*'] }, 'off', ['POST /pets']).exclude).toEqual(['* /admin*', 'POST /pets']);
});
