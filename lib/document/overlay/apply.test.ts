import { describe, expect, test } from 'vitest';
import { valueAt } from '../../base/pointer.ts';
import { loadFiles } from '../files.ts';
import { loadDocument } from '../load.ts';
import { createLocator } from '../locate.ts';

const SHOP = `openapi: 3.1.0
info: { title: Shop, version: '1' }
paths:
  /items:
    get:
      operationId: listItems
      tags: [items, old]
      parameters:
        - &page { name: page, in: query, schema: { type: string } }
        - { name: debug, in: query }
        - { name: sort, in: query }
    delete:
      operationId: purge
      x-internal: true
  /orders:
    get:
      operationId: listOrders
      parameters: [*page]
`;
const GET = "$.paths['/items'].get";
const AT_GET = '/paths/~1items/get';

/** Action N is on line N + 2. */
const overlayOf = (actions: object[], version = '1.1.0') => ({
  name: 'fix.yaml',
  text: `overlay: ${version}\nactions:\n${actions.map((action) => `  - ${JSON.stringify(action)}\n`).join('')}`,
});
const load = (actions: object[], version?: string, text = SHOP) =>
  loadDocument(text, { overlays: [overlayOf(actions, version)] });
const valueAfter = async (pointer: string, actions: object[], version?: string) =>
  valueAt((await load(actions, version)).document, pointer);

describe('actions', () => {
  test.each([
    [
      'an object is merged',
      '/info',
      { target: '$', update: { info: { version: '2', 'x-a': null } } },
      { title: 'Shop', version: '2', 'x-a': null },
    ],
    [
      'a list in an object is extended',
      `${AT_GET}/tags`,
      { target: GET, update: { tags: ['a'] } },
      ['items', 'old', 'a'],
    ],
    [
      'a list is joined to a list',
      `${AT_GET}/tags`,
      { target: `${GET}.tags`, update: ['a', 'b'] },
      ['items', 'old', 'a', 'b'],
    ],
    ['a value is appended to a list', `${AT_GET}/tags`, { target: `${GET}.tags`, update: 'a' }, ['items', 'old', 'a']],
    ['a single value is replaced', '/info/title', { target: '$.info.title', update: false }, false],
    [
      'a node that matches twice changes once',
      `${AT_GET}/tags`,
      { target: `${GET}['tags','tags']`, update: 'a' },
      ['items', 'old', 'a'],
    ],
    [
      'items are removed together',
      `${AT_GET}/parameters`,
      { target: `${GET}.parameters[0,1,0]`, remove: true },
      [{ name: 'sort', in: 'query' }],
    ],
    [
      '`remove` beats `update`',
      `${AT_GET}/tags`,
      { target: `${GET}.tags[?@ == 'old']`, remove: true, update: 'a' },
      ['items'],
    ],
    ['a copy is merged', '/paths/~1orders/get/tags', { target: "$.paths['/orders'].get", copy: GET }, ['items', 'old']],
    [
      'a list is copied into itself once',
      `${AT_GET}/tags`,
      { target: `${GET}.tags`, copy: `${GET}.tags` },
      ['items', 'old', 'items', 'old'],
    ],
    [
      '`match` takes the whole text',
      `${AT_GET}/tags`,
      { target: `${GET}.tags[?match(@, 'o.d|item')]`, remove: true },
      ['items'],
    ],
    ['`search` takes any part', `${AT_GET}/tags`, { target: `${GET}.tags[?search(@, 'tem')]`, remove: true }, ['old']],
    [
      '`$` is the root in a nested filter',
      `${AT_GET}/x-a`,
      { target: "$.paths.*[?@.tags[?$.info.title == 'Shop']]", update: { 'x-a': 1 } },
      1,
    ],
  ])('%s', async (_, pointer, action, want) => expect(await valueAfter(pointer, [action])).toEqual(want));

  test('kinds that differ are refused in 1.1 and replaced in 1.0, where an empty key erases nothing', async () => {
    const retype = [{ target: `${GET}.parameters[0].schema`, update: { type: ['string', 'null'] } }];
    await expect(load(retype)).rejects.toThrow(/^fix.yaml, line 3: .*schema\/type is a single value, and a list/);
    expect(await valueAfter(`${AT_GET}/parameters/0/schema/type`, retype, '1.0')).toEqual(['string', 'null']);
    expect(await valueAfter('/info/title', [{ target: '$', update: { info: null } }], '1.0.0')).toBe('Shop');
  });

  test('overlays apply in turn, and places share no node: neither by alias nor by one update', async () => {
    const overlays = [
      overlayOf([{ target: '$.paths.*.get', update: { 'x-a': { n: 1 } } }]),
      overlayOf([
        { target: GET, update: { 'x-a': { n: 2 } } },
        { target: `${GET}.parameters[0].schema.type`, update: 'integer' },
      ]),
    ];
    const { document } = await loadDocument(SHOP, { overlays });
    expect(valueAt(document, `${AT_GET}/x-a/n`)).toBe(2);
    expect(valueAt(document, '/paths/~1orders/get')).toMatchObject({
      'x-a': { n: 1 },
      parameters: [{ schema: { type: 'string' } }],
    });
  });

  test('`__proto__` stays data', async () => {
    const update = JSON.parse('{"__proto__": {"polluted": 1}, "constructor": {"prototype": {"polluted": 1}}}');
    const info = await valueAfter('/info', [
      { target: '$.info', update },
      { target: '$.info.__proto__', update: { more: 2 } },
    ]);
    expect(JSON.stringify(info)).toContain('"__proto__":{"polluted":1,"more":2}');
    expect('polluted' in {}).toBe(false);
  });
});

describe('the document that overlays see', () => {
  test('is Swagger 2.0 before its upgrade', async () => {
    const swagger = 'swagger: "2.0"\nhost: old.test\npaths: {}\ndefinitions: { Pet: { type: string } }';
    const actions = [
      { target: '$.host', update: 'new.test' },
      { target: '$.definitions.Pet', update: { type: 'object' } },
    ];
    expect((await load(actions, '1.1.0', swagger)).document).toMatchObject({
      servers: [{ url: 'https://new.test' }],
      components: { schemas: { Pet: { type: 'object' } } },
    });
  });

  test('has its files joined, and its references can be corrected', async () => {
    const texts = {
      'openapi.yaml': 'openapi: 3.1.0\npaths:\n  /a: { $ref: a.yaml }\n  /b: { $ref: typo.yaml }',
      'a.yaml': 'get: { summary: A }',
      'b.yaml': 'get: { summary: B }',
    };
    const files = new Map(Object.entries(texts).map(([path, text]) => [path, new TextEncoder().encode(text)]));
    const fix = overlayOf([
      { target: "$.paths['/a'].get.summary", update: 'Fixed' },
      { target: "$.paths['/b']", update: { $ref: 'b.yaml' } },
    ]);
    const { document, diagnostics } = await loadFiles(files, { overlays: [fix] });
    expect(document.paths).toEqual({ '/a': { get: { summary: 'Fixed' } }, '/b': { get: { summary: 'B' } } });
    expect(diagnostics).toEqual([]);
  });

  test('leads back to the lines of its text, or of the action that wrote a part', async () => {
    const { overlaid } = await load([
      { target: `${GET}.parameters[0]`, remove: true },
      { target: `${GET}.parameters`, update: { name: 'new', in: 'query' } },
      { target: `${GET}.parameters[0]`, remove: true },
    ]);
    const locate = await createLocator(SHOP, overlaid);
    expect(locate(`${AT_GET}/parameters/0/name`)).toMatchObject({ line: 11 });
    expect(locate(`${AT_GET}/parameters/1/name`)).toMatchObject({ file: 'fix.yaml', line: 4 });
  });
});

describe('a target that matches nothing', () => {
  test.each([
    { target: "$.paths['/gone'].get", update: { summary: 'a' } },
    { target: `${GET}.parameters[?@.name == 'gone']`, update: { required: false } },
    { target: `${GET}.responses.*..properties.gone`, remove: true },
    { target: "$.paths['/gone'].get.parameters[*]", remove: true },
    { target: "$.paths['/gone'].get", update: { 'x-internal': false } },
    { target: '$.components.schemas.Gone', update: { 'x-internal': true } },
    { target: '$..example', remove: true },
    { target: '$.components.schemas.*', remove: true },
  ])('is a warning with its line: $target', async (action) => {
    const { diagnostics } = await load([{ target: '$.info', update: {} }, action]);
    expect(diagnostics).toMatchObject([
      { severity: 'warning', code: 'overlay-unmatched', at: { file: 'fix.yaml', line: 4 } },
    ]);
  });

  const removals = [
    "$.paths['/gone']",
    "$.paths['/orders'].delete",
    "$.paths['/orders','/gone']",
    "$.paths.*[?@.operationId == 'gone']",
    "$.paths.*[?@.operationId == 'purge' || @.operationId == 'gone']",
    "$..[?@['x-private']]",
    '$..put',
    `${GET}.parameters[?@.name == 'gone']`,
    "$..parameters[?(@.name == 'debug' || @.name == 'gone')]",
    '$.components.schemas.User.properties.isAdmin',
  ];
  test.each([
    ...removals.map((target) => ({ target, remove: true })),
    { target: "$.paths['/gone'].get", update: { 'x-internal': true } },
    { target: "$.paths['/items','/gone']", update: { 'x-mcp': { enabled: false } } },
    { target: "$.paths['/gone'].get['x-internal']", update: true },
    { target: "$.tags[?@.name == 'admin']", update: { 'x-internal': true } },
    { target: '$', update: { paths: { '/gone': { get: { 'x-internal': true } } } } },
    { target: "$.paths['/orders']", update: { put: { 'x-speakeasy-mcp': { disabled: true } } } },
  ])('stops the load where the action hides something, unless it is optional: %j', async (action) => {
    await expect(load([action])).rejects.toMatchObject({ code: 'overlay-stale-restriction', position: { line: 3 } });
    expect((await load([{ ...action, 'x-toolwright-optional': true }])).diagnostics).toEqual([]);
  });

  test('is only a warning where a later action writes the removed part back', async () => {
    const replace = (name: string) => [
      { target: `${GET}.parameters[?@.name == 'gone']`, remove: true },
      { target: `${GET}.parameters`, update: { name, in: 'query' } },
      { target: '$.components.schemas.Note.properties.content', remove: true },
      { target: '$.components.schemas.Note', update: { properties: { content: {} } } },
    ];
    expect((await load(replace('gone'))).diagnostics.map(({ at }) => at?.line)).toEqual([3, 5, 6]);
    await expect(load(replace('other'))).rejects.toMatchObject({ code: 'overlay-stale-restriction' });
  });
});

test.each([
  '$.paths./items.get',
  "$.paths.'/items'.get",
  '$.paths.["/items"].get',
  '$.paths./a/{id}.get.responses.200',
  '$..$ref',
  '$..[?(@.$ref)]',
  "$..[?@.description == 'a./b' && @.x-n == 1.5]",
])('a name after a dot is read as older tools read it: %s', async (target) => {
  const responses = { 200: { $ref: '#/info' }, 404: { description: 'a./b', 'x-n': 1.5 } };
  const { overlaid } = await load([{ target: '$.paths', update: { '/a/{id}': { get: { responses } } } }, { target }]);
  expect(overlaid?.overlays[0].actions[1].matches).toHaveLength(1);
});

test('fifty searches of a document fit, and too many are refused after the first few', async () => {
  const schemas = Object.fromEntries(Array.from({ length: 4000 }, (_, at) => [`S${at}`, { type: 'string' }]));
  const text = JSON.stringify({ openapi: '3.1.0', components: { schemas } });
  const searches = (count: number) => load(Array(count).fill({ target: "$..[?@.type == 'a']" }), '1.1.0', text);
  expect((await searches(50)).diagnostics).toHaveLength(50);
  await expect(searches(500)).rejects.toMatchObject({ code: 'overlay-too-costly', position: { line: 5 } });
});

describe('refusals', () => {
  const start = 'overlay: 1.1.0\nactions:\n  - target: $.info\n';
  test.each([
    ['openapi: 3.1.0', 1, 'not an overlay'],
    ['\noverlay: 2.0.0', 2, 'not supported'],
    ['overlay: 1.0\nactions: []', 2, 'needs `actions`'],
    [`${start}  - update: {}`, 4, 'needs a `target`'],
    [`${start}    remvoe: true`, 4, 'has no "remvoe"'],
    [`${start}    remove: "true"`, 4, 'true or false'],
    [`${start}    target: $.paths`, 4, 'repeated'],
    [`${start}    update: {}\n    copy: $.info`, 5, 'not both'],
    [`${start}    copy: $.paths.*`, 3, 'matches 2 values'],
    [`${start}    update: text`, 3, 'cannot be merged'],
    [`${start}    update: [a`, 4, 'YAML'],
    [`${start}  - target: $.paths[/items]`, 4, 'at character 9'],
    [`${start}  - target: $..[?(process.exit())]`, 4, 'is not JSONPath'],
    [`${start}  - target: $..[?search(@, '(?=a)')]`, 4, 'regular expression'],
    [`${start}  - { target: $, remove: true }`, 4, 'whole document'],
  ])('%j fails at line %i', async (text, line, cause) => {
    const overlays = [{ name: 'fix.yaml', text }];
    await expect(loadDocument(SHOP, { overlays })).rejects.toThrow(new RegExp(`^fix.yaml, line ${line}: .*${cause}`));
    const { diagnostics } = await loadDocument(SHOP, { overlays, reportsOverlayErrors: true });
    expect(diagnostics).toMatchObject([{ severity: 'error', at: { line } }]);
  });

  const many = (count: number, action: object) => Array.from({ length: count }, () => action);
  const nested = (depth: number): object => (depth === 0 ? {} : { a: nested(depth - 1) });
  test.each([
    ['copies that double', many(40, { target: `${GET}.tags`, copy: `${GET}.tags` }), 'overlay-too-costly'],
    [
      'unions that multiply',
      [{ target: '$', update: nested(30) }, { target: `$${"['a','a']".repeat(30)}.none` }],
      'overlay-too-costly',
    ],
    [
      'descendants of descendants',
      [{ target: '$', update: nested(60) }, { target: `$${'..*'.repeat(12)}.none` }],
      'overlay-too-costly',
    ],
    ['filters over the root', [{ target: `${'$..[?'.repeat(8)}@${']'.repeat(8)}` }], 'overlay-too-costly'],
    [
      'nesting past the limit',
      [
        { target: '$', update: nested(200) },
        { target: `$${'.a'.repeat(200)}`, copy: '$.a' },
      ],
      'too-deep',
    ],
  ])('%s are stopped', (_, actions, code) => expect(load(actions)).rejects.toMatchObject({ code }));

  test('a pattern that would backtrack for ever ends', async () => {
    const actions = [
      { target: '$.info.title', update: `${'a'.repeat(200)}!` },
      { target: "$.info[?match(@, '(a+)+')]", update: '' },
    ];
    expect((await load(actions)).diagnostics).toMatchObject([{ code: 'overlay-unmatched' }]);
  });
});
