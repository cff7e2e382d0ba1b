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

/** Opens each version in turn, and reviews none. */
function unreviewed(settings, [first, ...later], edit = (settings) => settings) {
  const reviewed = { document: documentOf(first), settings };
  let last: any = reviewed;
  for (const document of later.map(documentOf)) {
    const next = withhold(last, { ...last, document }, last.waiting && { ...last, reviewed });
    last = { ...next, document, settings: edit(next.settings) };
  }
  return last;
}

test('a tool that waits is served again when a later version takes the change back', () => {
  const first = { '/a': reading('a', 'tenant'), '/b': reading('b') };
  const second = { '/a': reading('a', 'tenantId'), '/b': reading('renamed') };
  const last = unreviewed({ fixed: { tenant: 'acme' } }, [first, second, first]);
  expect(last.waiting).toEqual({});
  expect(last.settings).toEqual({ fixed: { tenant: 'acme' } });
});

test('a tool that already waits is still seen to lose a restriction', () => {
  const versions = [reading('a', 'tenant'), reading('b', 'tenant'), reading('b', 'tenantId')];
  const paths = versions.map((item) => ({ '/a': item }));
  expect(unreviewed({ fixed: { tenant: 'acme' } }, paths).waiting['GET /a']).toEqual([
    { text: '`tenant` in `fixed` no longer holds', losesRestriction: true },
    { text: 'it was named `a`' },
  ]);
});

test('a value that was fixed while its tool waited is not lost when the change is taken back', () => {
  const versions = [reading('a', 'tenant'), reading('b', 'owner'), reading('a', 'tenant')];
  const paths = versions.map((item) => ({ '/a': item }));
  const last = unreviewed({}, paths, (settings) => ({ ...settings, fixed: { owner: 'acme' } }));
  expect(last.waiting['GET /a']).toMatchObject([{ losesRestriction: true }]);
});

test('a served tool keeps its name while a new one of the same name waits', () => {
  const last = unreviewed({}, [{ '/a': reading('list') }, { '/a': reading('list'), '/b': reading('list') }]);
  expect(served(last.document, last)).toEqual(['list']);
  expect(Object.keys(last.waiting)).toEqual(['GET /b']);
});

test('the comparison gets the Catalogs whose tools were planned to find what waits', () => {
  const document = documentOf({ '/a': reading('a') });
  const settings = { exclude: ['b'], omit: ['debug'] };
  expect(catalogOf({ document, settings })).toBe(catalogOf({ document, settings: { ...settings, readOnly: false } }));
  expect(catalogOf({ document, settings: { ...settings, exclude: ['a'] } }).tools).toEqual([]);
});
