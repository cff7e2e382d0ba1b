import { describe, expect, test } from 'vitest';
import { likeness, recogniseAmong } from './recognition.ts';

/** `/a` is `GET /a`, with an id made from the route as FastAPI makes it. */
const api = (title, paths, hosts = []) => ({
  title,
  hosts,
  operations: paths.map((path) => ({ key: `GET ${path}`, operationId: `get${path}` })),
});
const many = (stem, count) => Array.from({ length: count }, (_, index) => `/${stem}/${index}`);
const HABITS = ['/', '/health', '/api/v1/status', '/token', '/users/me'];

describe('a document beside a stored API', () => {
  test.each([
    [
      'two small apps that both have /health',
      api('FastAPI', ['/health', '/items']),
      api('FastAPI', ['/health', '/jobs']),
      'other',
    ],
    [
      'two apps of which most is habit',
      api('FastAPI', [...HABITS, '/items']),
      api('FastAPI', [...HABITS, '/jobs']),
      'other',
    ],
    [
      'a small untitled app that grew',
      api('FastAPI', ['/health', '/items']),
      api('FastAPI', ['/health', '/items', '/jobs']),
      'unsure',
    ],
    ['an app that had only /health', api('FastAPI', ['/health']), api('FastAPI', ['/health', '/jobs']), 'unsure'],
    ['an API that doubled under a new title', api('Shop', many('a', 10)), api('Store', many('a', 20)), 'same'],
    ['an untitled API that doubled', api('FastAPI', many('a', 3)), api('FastAPI', many('a', 6)), 'same'],
    ['an API cut down to one tool', api('Shop', many('a', 100)), api('Shop', many('a', 1)), 'same'],
    ['a small API that a large one contains', api('Users', many('a', 3)), api('Forge', many('a', 500)), 'unsure'],
    ['the same title and nothing else', api('Backend', many('a', 5)), api('Backend', many('b', 5)), 'unsure'],
    ['the same title and /health', api('Backend', ['/health', '/a']), api('Backend', ['/health', '/b']), 'unsure'],
    [
      'half the operations under a new title',
      api('Shop', many('a', 10)),
      api('Store', [...many('a', 5), ...many('b', 5)]),
      'unsure',
    ],
    [
      "a rival's copy of the routes",
      api('One', many('a', 9), ['one.example']),
      api('Two', many('a', 9), ['two.example']),
      'unsure',
    ],
    ['an API that moved', api('One', many('a', 9), ['one.example']), api('One', many('a', 9), ['two.example']), 'same'],
    ['one common route of many', api('One', many('a', 20)), api('Two', ['/a/0', ...many('b', 20)]), 'other'],
    ['no operations', api('', []), api('', []), 'other'],
  ])('%s', (_, stored, opened, verdict) => {
    expect(likeness(stored, opened).verdict).toBe(verdict);
  });

  test('routes that all moved are known by their ids if the title agrees', () => {
    const stored = api('Shop', many('a', 5));
    const operations = stored.operations.map(({ key, operationId }) => ({
      key: key.replace(' ', ' /v2'),
      operationId,
    }));
    expect(likeness(stored, { ...stored, operations }).verdict).toBe('same');
    expect(likeness(stored, { ...stored, operations, title: 'Other' }).verdict).toBe('unsure');
  });
});

describe('among all stored APIs', () => {
  const shop = api('Shop', many('a', 5));
  const known = (id, signature = shop, isTrusted = true) => ({ id, signature, isTrusted });

  test('the one that matches is found, whichever was open', () => {
    const found = recogniseAmong([known('other', api('Bank', many('b', 5))), known('shop')], shop, 'other');
    expect(found).toEqual({ same: 'shop', candidates: [{ id: 'shop', shared: 5, total: 5 }] });
  });

  test('of two that match, only the open one is taken unasked, and only if it matches as well', () => {
    expect(recogniseAmong([known('a'), known('b')], shop).same).toBeUndefined();
    expect(recogniseAmong([known('a'), known('b')], shop, 'b').same).toBe('b');
    expect(recogniseAmong([known('a'), known('b', api('Shop', many('a', 3)))], shop, 'b').same).toBeUndefined();
  });

  test("a link's API is asked about even while it is open, and never wins over the person's own", () => {
    expect(recogniseAmong([known('link', shop, false)], shop)).toMatchObject({
      same: undefined,
      candidates: [{ id: 'link' }],
    });
    expect(recogniseAmong([known('link', shop, false)], shop, 'link').same).toBeUndefined();
    expect(recogniseAmong([known('link', shop, false), known('own')], shop, 'link').same).toBe('own');
  });
});
