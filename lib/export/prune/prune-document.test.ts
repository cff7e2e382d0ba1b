import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { callTool } from '../../call/call-tool.ts';
import { createSurface } from '../../discovery/surface.ts';
import { inPath, jsonBody, ref } from '../../document/document.fixture.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { PRESET_NAMES } from '../../settings/presets.ts';
import { documentOf, ok, PETS } from '../export.fixture.ts';
import { pruneDocument } from './prune-document.ts';

function listOf(document, settings) {
  const surface = createSurface([createCatalog(document, settings)]);
  return JSON.stringify([surface.list(), surface.instructions()]);
}

/** Prunes, and holds the result to the original's tools. */
function pruned(document, settings): any {
  const result = JSON.parse(JSON.stringify(pruneDocument({ catalog: createCatalog(document, settings), settings })));
  expect(listOf(result, settings)).toBe(listOf(document, settings));
  return result;
}

const subtype = (parent: string, field: string) => ({
  allOf: [ref(parent), { properties: { [field]: { type: 'string' } } }],
});

const TANGLED = documentOf(
  {
    '/animals': {
      parameters: [{ name: 'zoo', in: 'query', schema: ref('Zoo') }],
      post: {
        operationId: 'addAnimal',
        requestBody: jsonBody(ref('Animal')),
        responses: {
          200: {
            description: 'OK',
            links: { self: { operationId: 'get.item' }, all: { operationRef: '#/paths/~1borrower/get' } },
          },
        },
      },
      get: {
        operationId: 'get.item',
        parameters: [{ name: 'q', in: 'query', schema: { type: 'integer' } }],
        responses: ok(ref('a/b~c'.replace('~', '~0').replace('/', '~1'))),
      },
    },
    '/borrower': {
      get: { operationId: 'get/item', parameters: [{ $ref: '#/paths/~1animals/get/parameters/0' }], responses: ok() },
    },
    '/shared': { $ref: '#/components/pathItems/Shared' },
    '/items': {
      get: { operationId: 'list_items_get', responses: ok() },
      put: { operationId: 'list_items_put', deprecated: true },
    },
    '/hidden': { get: { 'x-internal': true, operationId: 'get_item' }, post: { responses: ok() } },
  },
  {
    openapi: '3.1.0',
    webhooks: { born: { post: { requestBody: jsonBody(ref('Birth')) } } },
    components: {
      pathItems: { Shared: { get: { operationId: 'readShared' }, delete: { operationId: 'dropShared' } } },
      schemas: {
        Animal: {
          type: 'object',
          properties: { kind: { type: 'string' } },
          discriminator: { propertyName: 'kind', mapping: { fish: 'Fish' } },
        },
        Dog: subtype('Animal', 'bark'),
        Puppy: subtype('Dog', 'age'),
        Fish: { type: 'object', properties: { fins: { type: 'integer' } } },
        Zoo: { type: 'string' },
        Birth: { type: 'object' },
        'a/b~c': { type: 'object' },
      },
    },
  },
);

describe('pruning', () => {
  it('leaves no trace of what was not chosen, and reports no filter as unmatched', () => {
    const settings = { exclude: ['tag:admin'], operations: { deleteUser: { name: 'remove' } } };
    const document = pruned(PETS, settings);
    expect(Object.keys(document.paths)).toEqual(['/pets']);
    expect(JSON.stringify(document)).not.toMatch(/admin|User/);
    expect(
      createCatalog(document, settings)
        .diagnostics()
        .filter(({ severity }) => severity !== 'info'),
    ).toEqual([]);
  });

  it('reports a filter that is mistyped after the export', () => {
    const document = pruned(PETS, { exclude: ['tag:admin'] });
    const { earlyDiagnostics } = createCatalog(document, { exclude: ['tag:admin', 'delete *'] });
    expect(earlyDiagnostics.map(({ message }) => message)).toEqual(['`delete *` in `exclude` matches nothing.']);
  });

  it('keeps subtypes, which nothing refers to, and drops webhooks', () => {
    const document = pruned(TANGLED, { include: ['addAnimal'] });
    expect(Object.keys(document.components.schemas)).toEqual(['Animal', 'Dog', 'Puppy', 'Fish', 'Zoo']);
    expect(document.webhooks).toBeUndefined();
  });

  it('gives the same tools for any selection under any preset', () => {
    const keys = createCatalog(TANGLED).operations.map(({ key }) => key);
    fc.assert(
      fc.property(
        fc.subarray(keys),
        fc.constantFrom(...PRESET_NAMES),
        fc.constantFrom('all', 'search'),
        fc.boolean(),
        (exclude, preset, disclosure, readOnly) => {
          pruned(TANGLED, { exclude, preset, disclosure, readOnly, unsupported: 'skip', outputSchema: true });
        },
      ),
      { seed: 5, numRuns: 200 },
    );
  });

  it('still refuses a multi-segment value that lands on an excluded route', async () => {
    const branch = [inPath('branch', { 'x-multi-segment': true })];
    const source = documentOf({
      '/branches/{branch}': { get: { operationId: 'getBranch', parameters: branch, responses: ok() } },
      '/branches/{branch}/keys': {
        get: { operationId: 'getKeys', summary: 'Private prose', parameters: branch, responses: ok() },
      },
      '/users': { get: { operationId: 'listUsers', responses: ok() } },
    });
    const settings = { include: ['getBranch'] };
    const document = pruned(source, settings);
    expect(JSON.stringify(document)).not.toMatch(/Private prose|users|getKeys/i);
    const [tool, ...outlines] = createCatalog(document).tools;
    expect(outlines).toEqual([]);
    const transport = async () => ({ status: 204, headers: {}, body: new Uint8Array() });
    expect(await callTool(tool, { branch: 'feature/x' }, { transport })).toMatchObject({ kind: 'response' });
    expect(await callTool(tool, { branch: 'main/keys' }, { transport })).toMatchObject({ kind: 'refused' });
  });
});

it('keeps all of a withheld operation that a tool refers into, although its route alone would be an outline', () => {
  const id = { name: 'id', in: 'path', required: true, schema: { type: 'string' } };
  const reason = { name: 'reason', in: 'query', schema: { type: 'string' } };
  const borrowed = { $ref: '#/paths/~1users~1{id}~1promote/post/parameters/1' };
  const document = documentOf({
    '/users/{id}': { post: { operationId: 'update', parameters: [id, borrowed], responses: ok() } },
    '/users/{id}/promote': { post: { operationId: 'promote', parameters: [id, reason], responses: ok() } },
  });
  const { paths } = pruned(document, { exclude: ['promote'] });
  expect(paths['/users/{id}/promote'].post.parameters).toEqual([id, reason]);
});
