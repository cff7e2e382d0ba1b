import { expect, test } from 'vitest';
import { catalogOf, move, withhold } from './withhold.ts';

const reading = (operationId: string, ...names: string[]) => ({
  get: { operationId, parameters: names.map((name) => ({ name, in: 'query', schema: { type: 'string' } })) },
});
const documentOf = (paths) => ({ openapi: '3.1.0', servers: [{ url: 'https://example.com' }], paths });
const served = (document, { settings }) => catalogOf({ document, settings }).tools.map(({ name }) => name);

test('a moved value brings back only the tools that now get it, and that lost nothing else', () => {
  const settings = { fixed: { tenant: 'acme' }, omit: ['debug'] };
  const paths = { '/a': reading('a', 'tenant'), '/b': reading('b', 'tenant'), '/c': reading('c', 'tenant', 'debug') };
  const reviewed = { document: documentOf(paths), settings };
  const document = documentOf({
    '/a': reading('a', 'tenantId'),
    '/b': reading('b', 'organisation'),
    '/c': reading('c', 'tenantId', 'debugMode'),
  });
  const moving = (from, setting: string, entry: string, successor: string) =>
    move(reviewed, { ...from, document }, from, { setting: [setting], entry, successor });

  const withheld = withhold(reviewed, { document, settings });
  expect(served(document, withheld)).toEqual([]);
  const once = moving(withheld, 'fixed', 'tenant', 'tenantId');
  expect(served(document, once)).toEqual(['a']);
  const twice = moving(once, 'omit', 'debug', 'debugMode');
  expect(served(document, twice)).toEqual(['a', 'c']);
  expect(Object.keys(twice.waiting)).toEqual(['GET /b']);
});

test('a tool that a moved `include` lets in still waits for a value that it lost', () => {
  const settings = { include: ['old', 'kept'], fixed: { tenant: 'acme' } };
  const kept = { '/kept': reading('kept', 'tenant') };
  const reviewed = { document: documentOf({ ...kept, '/a': reading('old', 'tenant') }), settings };
  const document = documentOf({ ...kept, '/a': reading('renamed', 'tenantId') });
  const withheld = withhold(reviewed, { document, settings });
  const stale = { setting: ['include'], entry: 'old', successor: 'renamed' };
  const moved = move(reviewed, { ...withheld, document }, withheld, stale);
  expect(served(document, moved)).toEqual(['kept']);
  expect(moved.waiting['GET /a']).toMatchObject([{ losesRestriction: true }]);
});

test('a new write stays out when `readOnly` is lifted', () => {
  const settings = { readOnly: true };
  const paths = { '/a': reading('a'), '/b': { post: { operationId: 'b' } } };
  const document = documentOf({ ...paths, '/c': { post: { operationId: 'c' } } });
  const withheld = withhold({ document: documentOf(paths), settings }, { document, settings });
  expect(served(document, { settings: { ...withheld.settings, readOnly: false } })).toEqual(['a', 'b']);
});

test('settings that a server refuses leave every operation waiting', () => {
  const settings = { exclude: ['re:('] };
  const document = documentOf({ '/a': reading('a') });
  expect(withhold({ document, settings }, { document, settings }).settings.exclude).toEqual(['re:(', 'GET /a']);
});
