import { describe, expect, test } from 'vitest';
import { parametersOf, string } from '../../document/document.fixture.ts';
import { bodyOf, startApi } from '../api.fixture.ts';

const api = await startApi();

/** A placeholder whose name ends in `+` spans segments. */
function beside(path: string, other: string, settings: any = { exclude: ['other'] }) {
  const get = { operationId: 'other', parameters: [...parametersOf(other), { name: 'tenant', in: 'query' }] };
  return { path, parameters: parametersOf(path), root: { paths: { [other]: { get } } }, settings };
}

test.each([
  ...[
    '7/promote',
    '7%2Fpromote',
    '7\\promote',
    '7//promote',
    '/7/promote/',
    '7/PROMOTE',
    '7;a/promote;b',
    '7/promote.json',
    '7/promote.tar.gz',
    '7/promote\n',
    'a/b/promote',
  ].map((id) => ['/users/{id}', '/users/{id}/promote', { id }]),
  ...['me/', 'me;x', 'me.json', '%6De', 'mE '].map((id) => ['/users/{id}', '/users/me', { id }]),
  ...['/', ';x', '.json'].map((id) => ['/users/{id}', '/users', { id }]),
  ['/users/{id}/', '/users/{id}/{part}', { id: '7/x' }],
  ['/users/{id}.json', '/users/{id}/promote.json', { id: '7/promote' }],
  ['/users/{id}:get', '/users/{id}', { id: '/' }],
  ['/{org}/users/{id}.json', '/{a}/{b}/{c}', { org: ';x', id: '7/keys' }],
  ['/users/{id}:get', '/users/me', { id: 'me.json' }],
  ['/users/{id}/notes', '/users/{id}/keys/{key}', { id: '7/keys' }],
  ['/{a}/{b}', '/users/{id}/promote', { a: 'users/7', b: 'promote' }],
  ['/{a}-{b}', '/sign-in', { a: 'sign', b: 'in' }],
  ['/{a}/notes', '/admin/{page}', { a: 'admin' }],
  ['/users/{id}', '/{proxy+}', { id: '7/x' }],
  ['/users/{id}/files/{rest+}', '/{proxy+}', { id: '7/Files', rest: 'a' }],
  ['/{a}', '/files/{rest+}', { a: 'files/a/b/c' }],
] as [string, string, object][])('%s beside the excluded %s refuses %j', async (path, other, args) => {
  const { text, all } = await api.call(beside(path, other), args);
  expect([text, all]).toEqual([expect.stringContaining('belongs to another operation'), []]);
});

test.each([
  ['/projects/{id}', '/projects/{id}/archive', { id: 'group/project' }, '/projects/group%2Fproject'],
  ['/projects/{id}/issues', '/projects/{id}', { id: 'a/b/c' }, '/projects/a%2Fb%2Fc/issues'],
  ['/p/{id}/files/{f}', '/p/{id}/issues', { id: 'a/b', f: 'docs/issues' }, '/p/a%2Fb/files/docs%2Fissues'],
  ['/p/{id}/files/{f+}', '/p/{id}/issues', { id: 'a', f: 'docs/issues' }, '/p/a/files/docs/issues'],
  ['/files/{name}', '/files', { name: '.gitignore' }, '/files/.gitignore'],
  ['/channels/{name}', '/channels', { name: '#general' }, '/channels/%23general'],
  ['/users/{id}', '/users/me', { id: 'me@example.com' }, '/users/me%40example.com'],
  ['/users/{id}', '/{proxy+}', { id: 'a.b' }, '/users/a.b'],
  ['/users/{id}.json', '/users/{id}', { id: '7' }, '/users/7.json'],
  ['/users/{id}/', '/users/{id}', { id: '7' }, '/users/7/'],
  ['/v1/{name}:get', '/v1/{name}', { name: 'a.b' }, '/v1/a.b:get'],
])('%s beside the excluded %s sends %j', async (path, other, args, url) => {
  expect((await api.call(beside(path, other), args)).sent?.url).toBe(url);
});

test.each(['%2e%2e/admin', '..;/admin', '%252e%252e%255cadmin'])('%j is a dot segment to some server', async (id) => {
  expect((await api.call(beside('/users/{id}', '/admin', {}), { id })).text).toContain('`..` segment');
});

test('a value cannot get round what is fixed on the tool whose route it spells', async () => {
  const sketch = (settings) => beside('/users/{id}', '/users/{id}/notes', settings);
  expect((await api.call(sketch({ fixed: { tenant: 'a' } }), { id: '7/notes' })).text).toContain('the tool `other`');
  expect((await api.call(sketch({}), { id: '7/notes' })).all).toHaveLength(1);
  const owned = beside('/orgs/{id}', '/orgs/{org}/repos', { fixed: { org: 'acme' } });
  expect((await api.call(owned, { id: 'rival/repos' })).all).toEqual([]);
});

test('a path that is too long to check is refused', async () => {
  const { text } = await api.call(beside('/users/{id}', '/users/me'), { id: 'a/'.repeat(200) });
  expect(text).toContain('100 segments');
  expect((await api.call(beside('/users/{id}', '/users/me'), { id: 'é'.repeat(3e6) })).text).toContain('32768');
});

describe('a POST that names another method', () => {
  const root = { paths: { '/things/all': { delete: { operationId: 'other' } } } };
  const parameters = [
    { name: 'filter', in: 'query', schema: { type: 'object' } },
    { name: 'X-HTTP-Method-Override', in: 'header', schema: string },
  ];
  const sketch = { ...bodyOf('application/x-www-form-urlencoded', { type: 'object' }), parameters, root };

  test.each([
    { body: { _method: 'delete' } },
    { body: {}, filter: { _method: 'DELETE' } },
    { body: {}, 'X-HTTP-Method-Override': 'DELETE' },
  ])('%j is refused only where something is withheld', async (args) => {
    expect((await api.call({ ...sketch, settings: { exclude: ['other'] } }, args)).text).toContain('turn this POST');
    expect((await api.call(sketch, args)).all).toHaveLength(1);
  });
});

test('a POST may name the method that its document gives', async () => {
  const parameters = [{ name: 'X-HTTP-Method-Override', in: 'header', schema: { ...string, default: 'GET' } }];
  const sketch = { method: 'post', parameters };
  const callWith = (method) => api.call(sketch, { 'X-HTTP-Method-Override': method }, { allows: () => true });
  expect([(await callWith('GET')).all.length, (await callWith('DELETE')).all.length]).toEqual([1, 0]);
});
