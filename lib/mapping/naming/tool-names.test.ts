import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { catalogOf, toolNames, toolOf } from '../catalog.fixture.ts';
import { previewCatalog } from '../create-catalog.ts';

const byKey = (catalog: any) => Object.fromEntries(catalog.tools.map((tool: any) => [tool.operation.key, tool.name]));

describe('names', () => {
  test.each([
    ['repos/get', {}, 'repos_get'],
    ['keep__this-one', {}, 'keep__this-one'],
    ['créer un café', {}, 'creer_un_cafe'],
    ['获取', {}, 'post_things'],
    ['repos/get', { rename: ['^repos/(.+)=repo_${1}_x', '_x$='] }, 'repo_get'],
    ['get', { namespace: 'pets' }, 'pets_get'],
    ['get', { rename: ['get=no'], operations: { get: { name: 'my name' } } }, 'my_name'],
    ['make_thing_things_post', {}, 'make_thing'],
  ])('%s with %j is %s', (operationId, settings, want) => {
    expect(toolOf({ operationId }, { settings }).definition.name).toBe(want);
  });

  test('a FastAPI suffix stays where the rest is not unique', () => {
    const paths = { '/a': { get: { operationId: 'read_a_get' } }, '/b': { get: { operationId: 'read_b_get' } } };
    expect(toolNames(catalogOf(paths))).toEqual(['read_a_get', 'read_b_get']);
  });

  test('colliding operations all get a suffix, unless one was named on purpose', () => {
    const paths = { '/a': { get: { operationId: 'pet' }, put: { operationId: 'pet' } } };
    expect(toolNames(catalogOf(paths))).toEqual(['pet_get', 'pet_put']);
    expect(toolNames(catalogOf(paths, { operations: { 'PUT /a': { name: 'pet' } } }))).toEqual(['pet_get', 'pet']);
  });

  test('are safe, unique and the same in any document order', () => {
    const id = fc.oneof(
      fc.string({ unit: 'binary' }),
      fc.constantFrom('a', 'a_get', 'a/', 'x'.repeat(70), `${'x'.repeat(70)}y`),
    );
    const property = fc.property(
      fc.array(fc.tuple(id, fc.constantFrom('get', 'put')), { maxLength: 12 }),
      fc.integer({ min: 16, max: 64 }),
      (list, maxNameLength) => {
        const entries = list.map(([operationId, method], index) => [`/p${index}`, { [method]: { operationId } }]);
        const catalog = catalogOf(Object.fromEntries(entries), { maxNameLength });
        expect(new Set(toolNames(catalog)).size).toBe(list.length);
        for (const name of toolNames(catalog)) expect(name).toMatch(new RegExp(`^[\\w-]{1,${maxNameLength}}$`));
        expect(byKey(catalogOf(Object.fromEntries(entries.reverse()), { maxNameLength }))).toEqual(byKey(catalog));
      },
    );
    fc.assert(property, { seed: 7, numRuns: 200 });
  });
});

describe('no name passes to another operation in silence', () => {
  const paths = { '/orders': { get: { operationId: 'listOrders' } }, '/order': { get: { operationId: 'getOrder' } } };
  const taking = { getOrder: { name: 'listOrders' } };

  test.each([
    [{ operations: taking }, ['name-taken', 'name-reused']],
    [{ operations: taking, namespace: 'shop' }, ['name-taken', 'name-reused']],
    [{ rename: ['getOrder=listOrders'] }, ['name-taken']],
    [{ operations: { getOrder: { name: 'x' }, listOrders: { name: 'x' } } }, ['name-taken', 'name-taken']],
    [{ operations: taking, exclude: ['listOrders'] }, ['name-reused']],
    [{ operations: { ...taking, listOrders: { name: 'all' } } }, ['name-reused']],
    [{ operations: { getOrder: { name: 'getOrder' } } }, []],
    [{ rename: ['.+=orders'] }, []],
  ])('%j', (settings, want) => {
    const codes = catalogOf(paths, settings)
      .diagnostics()
      .map(({ code }) => code);
    expect(codes.filter((code) => code.startsWith('name-'))).toEqual(want);
  });
});

describe('selection', () => {
  const paths = {
    '/pets': { get: { operationId: 'listPets', tags: ['Pets'] }, post: { operationId: 'createPet', tags: ['Pets'] } },
    '/admin/reset': { get: { operationId: 'admin/reset' } },
    '/old': { get: { operationId: 'old', deprecated: true } },
  };

  test.each([
    [{}, ['listPets', 'createPet', 'admin_reset']],
    [{ include: ['GET *'], exclude: ['* /admin*'] }, ['listPets']],
    [{ include: ['tag:pets'] }, ['listPets', 'createPet']],
    [{ include: ['re:^create', 'admin/rese?'] }, ['createPet', 'admin_reset']],
    [{ include: ['createPet'], exclude: ['POST /pets'] }, []],
    [{ include: ['Pet'] }, []],
    [{ readOnly: true, deprecated: 'keep' }, ['listPets', 'admin_reset', 'old']],
  ])('%j', (settings: any, want) => {
    const catalog = catalogOf(paths, settings);
    expect(toolNames(catalog)).toEqual(want);
    expect(catalog.skipped).toHaveLength(4 - want.length);
  });

  test('an entry that matches nothing is reported', () => {
    const settings = {
      include: ['*', 'tag:none'],
      rename: ['zz=y'],
      operations: { typo: {} },
      fixed: { nobody: 1 },
      omit: ['body.x'],
    };
    const messages = previewCatalog(catalogOf(paths).document, settings)
      .diagnostics()
      .filter(({ code }) => code !== 'strict-body')
      .map(({ message }) => message.split('`')[1]);
    expect(messages).toEqual(['tag:none', 'zz=y', 'typo', 'nobody', 'body.x']);
  });

  test.each([
    [{ exclude: ['re:(?=x)'] }, 'exclude.0'],
    [{ rename: ['a=$1'] }, 'no group 1'],
  ])('%j is refused', (settings, message) => {
    expect(() => catalogOf(paths, settings)).toThrow(message);
  });

  test.each([
    [{ 'x-mcp': false }, {}, false],
    [{ 'x-mcp': { skip: true } }, {}, false],
    [{}, { 'x-mcp': 'false' }, false],
    [{ 'x-mcp': true }, { 'x-mcp': false }, true],
    [{}, { 'x-mcp': { protocolVersion: '1' } }, true],
    [{ 'x-speakeasy-mcp': { disabled: true } }, {}, false],
    [{ 'x-internal': true }, {}, false],
    [{ 'x-scalar-ignore': true, 'x-scalar-expose': true }, {}, true],
    [{ 'x-scalar-expose': { enabled: { mcp: false } } }, {}, false],
    [{ tags: ['a'] }, { tags: [{ name: 'a', 'x-scalar-expose': false }] }, false],
  ])('an operation with %j in a document with %j is served: %s', (operation, root, served) => {
    expect(catalogOf({ '/a': { get: operation } }, {}, root).tools.length).toBe(Number(served));
    expect(catalogOf({ '/a': { get: operation } }, { preset: 'oas2mcp' }, root).tools.length).toBe(1);
  });

  test('3.2 methods and path item references are operations; webhooks and a broken item get a diagnostic', () => {
    const catalog = catalogOf(
      {
        '/a': { query: {}, additionalOperations: { COPY: {} } },
        b: { $ref: '#/components/pathItems/b' },
        '/c': { $ref: '#/nowhere' },
      },
      {},
      { components: { pathItems: { b: { get: null } } }, webhooks: { ping: { post: {} } } },
    );
    expect(byKey(catalog)).toEqual({ 'QUERY /a': 'query_a', 'COPY /a': 'copy_a', 'GET /b': 'get_b' });
    expect(catalog.earlyDiagnostics.map(({ code }) => code)).toEqual(['missing-reference', 'outbound-requests']);
  });
});
