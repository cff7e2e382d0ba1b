import { describe, expect, test } from 'vitest';
import { inPath, jsonBody, query } from '../document/document.fixture.ts';
import { loadDocument } from '../document/load.ts';
import { previewCatalog } from '../mapping/create-catalog.ts';
import { entryMark, PRUNED_MARK } from '../mapping/restrictions/usage.ts';
import { widening } from '../mapping/restrictions/widening.ts';
import { api, compare } from './compare.fixture.ts';
import { canMoveSetting, dropSetting, moveSetting } from './edit-settings.ts';
import { returnedArguments } from './returned-arguments.ts';
import { comparisonText } from './text.ts';

const lines = ({ tools }) =>
  tools.flatMap(({ changes }) =>
    changes.map(({ message, widens, breaks }) => `${message}${widens ? ' W' : ''}${breaks ? ' B' : ''}`),
  );
const one = (operation, { path = '/a', method = 'post', ...rest }: any = {}) =>
  api({ [path]: { [method]: { operationId: 'op', ...operation } } }, rest);
const withBody = (schema, schemas = {}) => one({ requestBody: jsonBody(schema) }, { components: { schemas } });
const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const [string, integer] = [{ type: 'string' }, { type: 'integer' }];

describe('a field of the body', () => {
  const cat = object({ kind: { const: 'cat' }, lives: integer });
  const dog = object({ kind: { const: 'dog' }, tricks: integer });
  const conditional = (required) =>
    // biome-ignore lint/suspicious/noThenProperty: JSON Schema's keyword
    object({ a: string, b: string }, { if: { required: ['a'] }, then: { required } });
  test.each([
    [{ type: 'number' }, integer, ['`body.x` takes integer (was number) B']],
    [integer, { type: 'number' }, ['`body.x` takes number (was integer)']],
    [string, { oneOf: [string, integer] }, ['`body.x` takes integer or string (was string)']],
    [{ type: ['string', 'null'] }, string, ['`body.x` takes string (was null or string) B']],
    [{ enum: ['a', 'b'] }, { enum: ['b', 'c'] }, ['`body.x` no longer takes "a" B', '`body.x` also takes "c"']],
    [string, { ...string, enum: ['a'] }, ['`body.x` takes only "a" B']],
    [{ ...integer, maximum: 9 }, { ...integer, maximum: 5 }, ['`body.x` has `maximum` 5 (was 9) B']],
    [{ ...integer, minimum: 9 }, { ...integer, minimum: 5 }, ['`body.x` has `minimum` 5 (was 9)']],
    [{ ...integer, default: 1 }, { ...integer, default: 2 }, ['`body.x` has the default 2 (was 1) B']],
    [
      { type: 'array', items: object({ a: string }) },
      { type: 'array', items: object({ a: string }, { required: ['a'] }) },
      ['`body.x[].a` is now required B'],
    ],
    [
      { type: 'object', additionalProperties: string },
      { type: 'object', additionalProperties: integer },
      ['`body.x.*` takes integer (was string) B'],
    ],
    [object({ user_id: string }), object({ userId: string }), ['`body.x.user_id` is now `body.x.userId` B']],
    [object({ colour: string }), object({ weight: string }), ['`body.x.colour` is gone B', '`body.x.weight` is new']],
    [object({ a: string, b: string }), { allOf: [object({ b: string }), object({ a: string })] }, []],
    [{ oneOf: [cat, dog] }, { oneOf: [dog, cat] }, []],
    [{ oneOf: [cat, dog] }, cat, ['`body.x` no longer takes one of its forms B']],
    [{ oneOf: [cat, dog] }, { oneOf: [dog, object({ kind: { const: 'cat' } })] }, ['`body.x.lives` is gone B']],
    [
      { anyOf: [object({ a: string }), object({ a: integer })] },
      object({ a: { type: ['string', 'integer'] } }),
      ['`body.x.a` takes integer or string (was integer)', '`body.x.a` takes integer or string (was string)'],
    ],
    [
      { anyOf: [object({ a: string }), object({ a: integer })] },
      object({ a: string }),
      ['`body.x.a` takes string (was integer) B'],
    ],
    [{ ...string, minLength: 1 }, object({}), ['`body.x` takes object (was string) B']],
    [
      { type: 'array', prefixItems: [string, string] },
      { type: 'array', prefixItems: [string, integer] },
      ['`body.x[1]` takes integer (was string) B'],
    ],
    [string, { ...string, not: { const: 'a' } }, ['`body.x` has a new `not` rule B']],
    [{ ...string, not: { const: 'a' } }, string, ['`body.x` no longer has its `not` rule']],
    [conditional(['b']), conditional(['a', 'b']), ['`body.x` has another `then` rule B']],
    [conditional(['a', 'b']), conditional(['b', 'a']), []],
    [object({}), object({ constructor: string }), ['`body.x.constructor` is new']],
  ])('%j to %j', (before, after, want) => {
    expect(lines(compare(withBody(object({ x: before })), withBody(object({ x: after }))))).toEqual(want);
  });

  test('is reported at each use of a shared schema, and once where that recurs', () => {
    const version = (name) =>
      withBody(object({ a: ref('Node'), b: ref('Node') }), { Node: object({ name, next: ref('Node') }) });
    expect(lines(compare(version(string), version(integer)))).toEqual([
      '`body.a.name` takes integer (was string) B',
      '`body.b.name` takes integer (was string) B',
    ]);
  });

  test('still marks the tool when it lies behind more paths than can be read', () => {
    const version = (leaf) => {
      const levels = Array.from({ length: 40 }, (_, at) => [
        `S${at}`,
        object({ a: ref(`S${at + 1}`), b: ref(`S${at + 1}`) }),
      ]);
      return withBody(ref('S0'), { ...Object.fromEntries(levels), S40: object({ leaf }) });
    };
    expect(lines(compare(version(string), version(integer)))).toEqual(['more changes lie deeper in its arguments B']);
  });
});

test('a part that reads the same has changed if what it refers to has', () => {
  const version = (Size) => withBody(object({ list: { type: 'array', items: ref('Size') } }), { Size });
  expect(lines(compare(version(object({ a: string })), version(object({}))))).toEqual(['`body.list[].a` is gone B']);
});

describe('a tool', () => {
  const at = (name) => one({ summary: 'S', parameters: [inPath(name)] }, { path: `/a/{${name}}` });
  const schemes = { key: { type: 'apiKey', in: 'header', name: 'X-Key' }, token: { type: 'http', scheme: 'bearer' } };
  const secured = (...names) =>
    one({ security: names.map((name) => ({ [name]: [] })) }, { components: { securitySchemes: schemes } });

  const oauth = { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token', scopes: {} } } };
  const scoped = (...scopes) => one({ security: [{ oauth: scopes }] }, { components: { securitySchemes: { oauth } } });

  test("gains no access by a credential of the operator's own", () => {
    expect(lines(compare(secured('key'), secured('key'), {}, { auth: { mine: 'bearer' } }))).toEqual([
      'it takes `mine` and `key` (was `key`) B',
    ]);
  });

  test('has a hint that changed named, also beside another change', () => {
    const hinted = (destructiveHint, parameters) => one({ 'x-mcp': { annotations: { destructiveHint } }, parameters });
    expect(lines(compare(hinted(true, []), hinted(false, [query('a')])))).toEqual([
      '`a` is new',
      '`destructiveHint` is false (was true)',
    ]);
  });

  test('says how an argument is now sent', () => {
    const list = (explode) => one({ parameters: [{ name: 'a', in: 'query', explode, schema: { type: 'array' } }] });
    expect(lines(compare(list(false), list(true)))).toEqual([
      '`a` is sent as `a`, style form, exploded (was `a`, style form)',
    ]);
  });

  test('is not hidden behind a new server that all share', () => {
    const version = (url, parameters) => {
      const paths = Array.from({ length: 50 }, (_, at) => [`/a${at}`, { get: {} }]);
      return api({ ...Object.fromEntries(paths), '/z': { get: { parameters } } }, { servers: [{ url }] });
    };
    const comparison = compare(version('https://a.example', [query('q')]), version('https://b.example', []));
    expect(comparisonText(comparison).replace(/[\d,]+ -> [\d,]+ tokens/g, 'N')).toBe(`Test 1
51 tools, N
51 tools changed; 51 widen access, 1 breaks callers; 1 change to the whole API widens access.

Wider access (1)
  new origins: https://b.example

Changes that several tools share (1)
  the server is https://b.example (was https://a.example) [widens]
      for all 51 tools

Changed tools that break callers (1)
  ~ get_z  GET /z  N
      \`q\` is gone [breaks]`);
    expect(comparisonText(comparison, { all: true }).match(/the server is/g)).toHaveLength(51);
  });

  test('has its placeholders paired by their place', () => {
    expect(lines(compare(at('owner'), at('org')))).toEqual([
      '`owner` is now `org` B',
      'the route was `POST /a/{owner}`',
    ]);
  });

  test('breaks callers only if their credential no longer does', () => {
    expect(lines(compare(secured('key'), secured('token')))).toEqual(['it takes `token` (was `key`) W B']);
    expect(compare(secured('key'), secured('key', 'token')).tools).toMatchObject([{ breaks: false }]);
  });

  test('widens access in a comparison exactly when it does in a reload', () => {
    const hinted = one({ 'x-mcp': { annotations: { readOnlyHint: true } }, 'x-speakeasy-mcp': { readOnlyHint: true } });
    const ids = (first, second) =>
      api({ '/a': { get: { operationId: first } }, '/b': { get: { operationId: second } } });
    for (const [before, after, widens] of [
      [hinted, one({}), true],
      [one({}), hinted, true],
      [ids('x', 'y'), ids('y', 'x'), true],
      [ids('x', 'y'), ids('p', 'q'), false],
      [one({}), one({ servers: [{ url: 'https://api.example.com/live' }] }), true],
      [one({}), one({ parameters: [query('more')] }), false],
      [secured(), secured('key'), true],
      [secured('key'), secured('key', 'token'), true],
      [secured('key', 'token'), secured('token'), false],
      [scoped('read'), scoped('read', 'write'), true],
      [scoped('read', 'write'), scoped('read'), false],
    ]) {
      expect(compare(before, after).tools.some((tool) => tool.widens)).toBe(widens);
      expect(widening(previewCatalog(before), previewCatalog(after)).length > 0).toBe(widens);
    }
  });

  test('that was left out says why, and a new operation that is left out is listed apart', () => {
    const paths = (deprecated, more = {}) => api({ '/a': { get: { operationId: 'a', deprecated } }, ...more });
    const comparison = compare(paths(true), paths(false, { '/b': { put: { operationId: 'b' } } }), { readOnly: true });
    expect(comparisonText(comparison)).toMatch(/\+ a .*\n +no longer left out.*deprecated/);
    expect(comparison.leftOut).toMatchObject([{ name: 'b', key: 'PUT /b', safe: false }]);
  });
});

describe('a stale setting', () => {
  const named = (operationId, path = '/a', tag = 'old') =>
    api({ [path]: { get: { operationId, tags: [tag] } }, '/z': { get: { operationId: 'other' } } });
  const fields = (name) => withBody(object({ [name]: string, note: string }));
  const owned = (name) => one({ parameters: [inPath(name)] }, { path: `/a/{${name}}` });
  const two = (name) =>
    api({ '/a': { get: { parameters: [query(name)] } }, '/b': { get: { parameters: [query('shop')] } } });
  test.each([
    [named('x'), named('y'), { exclude: ['x'] }, { exclude: ['y'] }],
    [named('x'), named('y'), { include: ['other', 'x'] }, { include: ['other', 'y'] }],
    [named('x'), named('x', '/b'), { writes: ['GET /a'] }, { writes: ['GET /b'] }],
    [named('x'), named('x', '/a', 'new'), { exclude: ['tag:old'] }, { exclude: ['tag:new'] }],
    [named('fetchPet'), named('getPet', '/b'), { exclude: ['fetchPet'] }, { exclude: ['getPet'] }],
    [named('x'), named('y'), { operations: { x: { name: 'mine' } } }, { operations: { y: { name: 'mine' } } }],
    [owned('owner'), owned('org'), { fixed: { owner: 'me' } }, { fixed: { org: 'me' } }],
    [fields('role'), fields('user_role'), { omit: ['body.role'] }, { omit: ['body.user_role'] }],
    [
      fields('role'),
      fields('user_role'),
      { operations: { op: { fixed: { 'body.role': 'r' } } } },
      { operations: { op: { fixed: { 'body.user_role': 'r' } } } },
    ],
    [two('shop'), two('shopId'), { fixed: { shop: 's' } }, { fixed: { shop: 's', shopId: 's' } }],
  ])('%#: moves to its successor', (before, after, settings, moved) => {
    const { staleSettings } = compare(before, after, settings);
    expect(staleSettings).toHaveLength(1);
    expect(moveSetting(settings, staleSettings[0])).toEqual(moved);
    const reviewed = compare(before, after, settings, moved);
    expect(reviewed.staleSettings).toEqual([]);
    expect(lines(reviewed).join()).not.toContain('no longer holds');
  });

  test('of an operation that is gone is not offered a neighbour that was there before', () => {
    const pets = { '/b': { get: { operationId: 'getPets' } } };
    const before = api({ ...pets, '/a': { get: { operationId: 'getPet' } } });
    const [stale] = compare(before, api(pets), { exclude: ['getPet'] }).staleSettings;
    expect(stale).toMatchObject({ entry: 'getPet', successor: undefined, breaks: true, widens: false });
  });

  test('is not moved onto another value', () => {
    const [settings, stale] = [{ fixed: { a: 1, b: 2 } }, { setting: ['fixed'], entry: 'a', successor: 'b' }];
    expect(canMoveSetting(settings, stale)).toBe(false);
    expect(moveSetting(settings, stale)).toBe(settings);
  });

  test('is dropped with what it leaves empty, and nothing else', () => {
    const settings = { fixed: { tags: [] }, operations: { op: { omit: ['a'] } } };
    expect(dropSetting(settings, { setting: ['operations', 'op', 'omit'], entry: 'a' })).toEqual({
      fixed: { tags: [] },
    });
  });

  test('that was the last of `include` serves nothing once it is dropped', () => {
    const settings = dropSetting({ include: ['x'] }, { setting: ['include'], entry: 'x' });
    expect(previewCatalog(named('y'), settings).tools).toEqual([]);
  });
});

test('an argument widens access if an overlay stops hiding it, and not if the API adds it', async () => {
  const version = async (names, ...actions) => {
    const text = JSON.stringify({ overlay: '1.0.0', info: { title: 'Hides', version: '1' }, actions });
    const document = JSON.stringify(one({ parameters: names.map((name) => query(name)) }));
    const loaded = await loadDocument(document, { overlays: [{ name: 'hide.json', text }] });
    return { loaded, catalog: previewCatalog(loaded.document) };
  };
  const hide = { target: "$.paths.*.*.parameters[?@.name == 'force']", remove: true };
  const retitle = { target: '$.info', update: { title: 'Mine' } };
  const before = await version(['force'], retitle, hide);
  expect(returnedArguments(before, await version(['force'], retitle))).toEqual([
    'an overlay changed, and op now takes `force`',
  ]);
  expect(returnedArguments(before, await version(['force', 'page'], retitle, hide))).toEqual([]);
  expect(returnedArguments(before, await version(['force'], hide))).toEqual([]);
});

test('an entry for what an export left out of its document is not stale', () => {
  const [kept, settings] = [{ '/a': { get: {} } }, { exclude: ['GET /b'] }];
  const whole = api({ ...kept, '/b': { get: {} } });
  const pruned = api(kept, { [PRUNED_MARK]: [entryMark('exclude', 'GET /b')] });
  expect(compare(whole, pruned, settings).staleSettings).toEqual([]);
  expect(compare(whole, api(kept), settings).staleSettings).toMatchObject([{ entry: 'GET /b' }]);
});
