import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { inPath } from '../../document/document.fixture.ts';
import { startApi, toolOf } from '../api.fixture.ts';
import { callTool } from '../call-tool.ts';

const api = await startApi();
const single = { path: '/things/{id}/parts', parameters: [inPath('id')] };
const spanning = { path: '/files/{path}', parameters: [inPath('path', { 'x-multi-segment': true })] };

test('a path value is one encoded segment', async () => {
  expect((await api.call(single, { id: 'a/b?c#d%2e é\\' })).sent.url).toBe(
    '/things/a%2Fb%3Fc%23d%252e%20%C3%A9%5C/parts',
  );
});

test.each(['', '.', '..', '../admin', 'a/./b', '..\\admin', '\ud800'])('the path value %j is refused', async (id) => {
  const { result, all } = await api.call(single, { id });
  expect([result.isError, all]).toEqual([true, []]);
});

test('dots are judged on whole segments', async () => {
  const parameters = [inPath('a'), inPath('b', { 'x-multi-segment': true })];
  const sketch = { path: '/{a}/.{b}', parameters };
  expect((await api.call(sketch, { a: 'x', b: 'json' })).sent.url).toBe('/x/.json');
  expect((await api.call(sketch, { a: 'x', b: '' })).all).toEqual([]);
});

describe('a multi-segment value', () => {
  test.each([
    ['docs/a b.md', '/files/docs/a%20b.md'],
    ['/docs/', '/files/docs/'],
    ['', '/files/'],
    ['.github/..x', '/files/.github/..x'],
  ])('%j keeps its slashes', async (path, url) => {
    expect((await api.call(spanning, { path })).sent.url).toBe(url);
  });

  test.each(['a/../b', 'a/.', 'a//b'])('%j is refused', async (path) => {
    expect((await api.call(spanning, { path })).all).toEqual([]);
  });
});

describe('the route of an operation that the caller does not have', () => {
  const other = (path: string, ...names: string[]) => ({
    [path]: { get: { operationId: 'other', parameters: names.map((name) => inPath(name)), responses: {} } },
  });
  const excluding = (sketch, paths) => ({ ...sketch, root: { paths }, settings: { exclude: ['other'] } });
  const sharing = other('/files/{path}/sharing', 'path');

  test.each([
    ['a/sharing', 0],
    ['a/b/Sharing/', 0],
    ['a/sharing/b', 1],
    ['sharing', 1],
  ])('%j makes %i requests', async (path, count) => {
    expect((await api.call(excluding(spanning, sharing), { path })).all).toHaveLength(count);
  });

  test('is refused for a single segment too', async () => {
    const sketch = excluding(single, other('/things/all/parts'));
    expect((await api.call(sketch, { id: 'all' })).text).toContain('belongs to another operation');
    expect((await api.call(sketch, { id: 'one' })).all).toHaveLength(1);
  });

  test('is refused for a caller from whom it is hidden, and only then', async () => {
    const sketch = { ...spanning, root: { paths: sharing } };
    expect((await api.call(sketch, { path: 'a/sharing' }, { allows: (tool) => tool.name === 'act' })).all).toEqual([]);
    expect((await api.call(sketch, { path: 'a/sharing' }, { allows: () => true })).all).toHaveLength(1);
  });

  test('does not block a value where the templates cannot tell', async () => {
    expect((await api.call(excluding(spanning, other('/files/{name}', 'name')), { path: 'a/b' })).all).toHaveLength(1);
  });
});

const PIECES = [
  '.',
  '..',
  '/',
  '\\',
  '?',
  '#',
  '%',
  '%2e',
  '%2F',
  '@',
  ':',
  ';',
  '&',
  '=',
  '\r\n',
  '\0',
  ' ',
  'a',
  '。',
];
const text = fc.oneof(fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 4 }), fc.string({ unit: 'binary' }));
const value = fc.oneof(
  text,
  fc.array(text, { maxLength: 3 }),
  fc.dictionary(text, text, { maxKeys: 2 }),
  fc.jsonValue(),
);

test.each(['simple', 'label', 'matrix'])(
  'no arguments change the origin, route or header names (%s)',
  async (style) => {
    const parameters = [
      inPath('a', { schema: {}, style }),
      inPath('b', { schema: {}, style, explode: true }),
      inPath('rest', { 'x-multi-segment': true }),
      { name: 'q', in: 'query', schema: {}, explode: false, allowReserved: true },
      { name: 'h', in: 'header', schema: {} },
      { name: 'c', in: 'cookie', schema: {}, explode: false },
    ];
    const tool = await toolOf({ path: '/x/{a}/y/{b}/z/{rest}', parameters }, 'https://api.test/v1');
    let requests = 0;
    const record = fc.record(
      { a: value, b: value, rest: text, q: value, h: value, c: value },
      { requiredKeys: ['a', 'b', 'rest'] },
    );
    const property = fc.asyncProperty(record, async (args) => {
      const transport = async () => ({ status: 204, headers: {}, body: new Uint8Array() });
      const outcome = await callTool(tool, args, { transport });
      if (outcome.kind === 'refused') return;
      requests++;
      const { url, headers } = outcome.request;
      const parsed = new URL(url);
      expect([parsed.origin, parsed.hash]).toEqual(['https://api.test', '']);
      expect(url.split('?')[0]).toBe(parsed.origin + parsed.pathname);
      expect(parsed.pathname).toMatch(/^\/v1\/x\/[^/]+\/y\/[^/]+\/z\//);
      expect(['', 'q']).toContain([...parsed.searchParams.keys()].join());
      expect(['accept', 'h', 'cookie']).toEqual(expect.arrayContaining(Object.keys(headers)));
      expect(Object.values(headers).join()).not.toMatch(/[\r\n\0]/);
      expect(headers.cookie ?? '').not.toContain(';');
    });
    await fc.assert(property, { seed: 4, numRuns: 700 });
    expect(requests).toBeGreaterThan(150);
  },
);
