import { describe, expect, test } from 'vitest';
import { loadDocument, loadValue } from '../load.ts';

const ref = ($ref) => ({ $ref });
const schemaRef = (name) => ref(`#/components/schemas/${name}`);
const returning = (schema) => ({ get: { responses: { 200: { content: { 'application/json': { schema } } } } } });
const returned = (document, path = '/a') => document.paths[path].get.responses[200].content['application/json'].schema;

async function load(root, files = {}): Promise<any> {
  const reads = [];
  const loadReference = async (url) => {
    const path = decodeURIComponent(url.pathname).replace('/home/me/', '');
    reads.push(path);
    if (!(path in files)) throw new Error('There is no such file.');
    return typeof files[path] === 'string' ? files[path] : JSON.stringify(files[path]);
  };
  const location = new URL('file:///home/me/api.yaml');
  return {
    ...(await loadValue(root.swagger ? root : { openapi: '3.1.0', ...root }, { location, loadReference })),
    reads,
  };
}

describe('several files', () => {
  test('files that refer to each other become components, each read once', async () => {
    const { document, diagnostics, reads } = await load(
      { paths: { '/a': ref('paths/a.yaml') }, components: { schemas: { Id: { type: 'integer' } } } },
      {
        'paths/a.yaml': { parameters: [ref('../shared.yaml#/limit')], ...returning(ref('..\\models\\Pet.yaml')) },
        'shared.yaml': { limit: { name: 'limit', in: 'query' }, unused: ref('nowhere.yaml') },
        'models/Pet.yaml': { properties: { owner: ref('Owner.yaml'), id: ref('../api.yaml#/components/schemas/Id') } },
        'models/Owner.yaml': { properties: { pet: ref('./Pet.yaml'), boss: ref('#') } },
      },
    );
    expect(diagnostics).toEqual([]);
    expect(reads).toHaveLength(4);
    expect(document.paths['/a']).toEqual({
      parameters: [ref('#/components/parameters/limit')],
      ...returning(schemaRef('Pet')),
    });
    expect(document.components).toEqual({
      parameters: { limit: { name: 'limit', in: 'query' } },
      schemas: {
        Id: { type: 'integer' },
        Pet: { properties: { owner: schemaRef('Owner'), id: schemaRef('Id') } },
        Owner: { properties: { pet: schemaRef('Pet'), boss: schemaRef('Owner') } },
      },
    });
  });

  test("the author's name for a file wins, even from an index file", async () => {
    const { document } = await load(
      { paths: { '/a': returning(ref('s/pet.yaml')) }, components: { schemas: ref('s/index.yaml') } },
      { 's/index.yaml': { Animal: ref('pet.yaml'), Twin: ref('pet.yaml') }, 's/pet.yaml': { type: 'object' } },
    );
    expect(document.components.schemas).toEqual({ Animal: { type: 'object' }, Twin: schemaRef('Animal') });
    expect(returned(document)).toEqual(schemaRef('Animal'));
  });

  test('a name that is taken gets its file or folder in front', async () => {
    const { document } = await load(
      {
        paths: { '/a': returning({ anyOf: [ref('store.yaml#/$defs/Pet'), ref('v2/Pet/index.yaml')] }) },
        components: { schemas: { Pet: { const: 0 } } },
      },
      { 'store.yaml': { $defs: { Pet: { const: 1 } } }, 'v2/Pet/index.yaml': { const: 2 } },
    );
    expect(document.components.schemas).toEqual({ Pet: { const: 0 }, store_Pet: { const: 1 }, v2_Pet: { const: 2 } });
  });

  test('operations, lists and descriptions can be split out, and fields beside a reference win', async () => {
    const { document } = await load(
      { tags: ref('tags.yaml'), paths: { '/a': { get: { ...ref('ops/get.yaml'), summary: 'mine' } } } },
      {
        'tags.yaml': [{ name: 'a' }],
        'ops/get.yaml': { summary: 'x', description: ref('a.md') },
        'ops/a.md': '# A: b',
      },
    );
    expect(document.tags).toEqual([{ name: 'a' }]);
    expect(document.paths['/a'].get).toEqual({ summary: 'mine', description: '# A: b' });
  });

  test('subtypes come along, whether a mapping names them or they only extend the parent', async () => {
    const mapping = { dog: 'Dog.yaml', cat: 'Cat' };
    const { document } = await load(
      { paths: { '/a': returning(ref('m.yaml#/Pet')) } },
      {
        'm.yaml': { Pet: { discriminator: { mapping } }, Cat: { allOf: [ref('#/Pet')] }, Other: {} },
        'Dog.yaml': { type: 'object' },
      },
    );
    expect(document.components.schemas).toEqual({
      Pet: { discriminator: { mapping: { dog: '#/components/schemas/Dog', cat: 'Cat' } } },
      Dog: { type: 'object' },
      Cat: { allOf: [schemaRef('Pet')] },
    });
  });

  test('a $ref in data is not followed, and a property may have any name', async () => {
    const data = ref('secret.yaml');
    const schema = (to) => ({
      ...{ example: data, examples: [data], default: data, const: data, enum: [data], 'x-a': data },
      properties: { $ref: { type: 'string' }, example: to, 'x-b': to },
    });
    const { document, reads } = await load({ paths: { '/a': returning(schema(ref('A.yaml'))) } }, { 'A.yaml': {} });
    expect([returned(document), reads]).toEqual([schema(schemaRef('A')), ['A.yaml']]);
  });

  test('a reference inside an extension is followed once something points there', async () => {
    const root = { paths: { '/a': returning(ref('#/x-shared/A')) }, 'x-shared': { A: { items: ref('B.yaml') } } };
    expect((await load(root, { 'B.yaml': {} })).document['x-shared'].A.items).toEqual(schemaRef('B'));
  });

  test('Swagger parts are upgraded with the main file', async () => {
    const { document } = await load(
      { swagger: '2.0', paths: { '/a': { post: { parameters: [ref('c.json#/parameters/pet')] } } } },
      {
        'c.json': {
          parameters: { pet: { in: 'body', name: 'pet', schema: ref('#/definitions/Pet') } },
          definitions: { Pet: { type: 'string', 'x-nullable': true } },
        },
      },
    );
    expect(document.paths['/a'].post.requestBody.content['application/json'].schema).toEqual(schemaRef('Pet'));
    expect(document.components).toEqual({ schemas: { Pet: { type: 'string', nullable: true } } });
  });
});

describe('a target that cannot be had', () => {
  test('is named, keeps its reference, and gives away no absolute path', async () => {
    const loaded = await load(
      { paths: { '/a': returning(ref('m/A.yaml')), '/b': ref('broken.yaml') } },
      { 'm/A.yaml': { anyOf: [ref('gone.yaml'), ref('#/nothing')] }, 'broken.yaml': 'a:\n\tb: 1' },
    );
    expect(loaded.document.components.schemas.A.anyOf).toEqual([ref('m/gone.yaml'), ref('m/A.yaml#/nothing')]);
    expect(loaded.document.paths['/b']).toEqual(ref('broken.yaml'));
    expect(loaded.diagnostics.map(({ pointer, message }) => [pointer, message])).toEqual([
      ['/paths/~1b', expect.stringMatching(/"broken.yaml".*Line 2/)],
      ['/components/schemas/A/anyOf/0', expect.stringMatching(/"gone.yaml" in m\/A.yaml.*no such file/)],
      ['/components/schemas/A/anyOf/1', expect.stringContaining('nothing by that name')],
    ]);
    expect(JSON.stringify(loaded)).not.toContain('/home');
  });

  test('is looked for in the main file, with a warning', async () => {
    const { document, diagnostics } = await load(
      { paths: { '/a': ref('a.yaml') }, components: { schemas: { Pet: {} } } },
      { 'a.yaml': returning(schemaRef('Pet')) },
    );
    expect([returned(document), diagnostics]).toMatchObject([schemaRef('Pet'), [{ code: 'reference-to-main-file' }]]);
  });

  test('says how to supply it when the document came alone', async () => {
    const { diagnostics } = await loadDocument('openapi: 3.1.0\npaths: {/a: {$ref: a.yaml}}');
    expect(diagnostics).toMatchObject([{ severity: 'error', message: expect.stringContaining('folder or a zip') }]);
  });

  test('is reported when it contains itself', async () => {
    const { diagnostics } = await load({ info: ref('a.yaml') }, { 'a.yaml': { contact: ref('a.yaml') } });
    expect(diagnostics).toMatchObject([{ message: expect.stringContaining('contains itself') }]);
  });
});

test('references that multiply are refused', async () => {
  const level = (n) => (n === 30 ? 'x'.repeat(100_000) : [ref(`#/${n + 1}`), ref(`#/${n + 1}`), ref('#/30')]);
  const files = { 'a.yaml': Object.fromEntries(Array.from({ length: 31 }, (_, n) => [n, level(n)])) };
  await expect(load({ tags: ref('a.yaml#/0') }, files)).rejects.toMatchObject({ code: 'too-much-expansion' });
});

test('$id and $anchor references become pointers, and nothing is read for them', async () => {
  const pet = {
    $id: 'https://schemas.example/pet',
    $defs: { name: { $anchor: 'name' } },
    anyOf: [ref('#name'), ref('#/$defs/name'), ref('tag'), schemaRef('Tag')],
  };
  const schemas = { Pet: pet, Tag: { $id: 'https://schemas.example/tag' }, Local: { $anchor: 'local' } };
  const { document, diagnostics, reads } = await load({
    paths: { '/a': returning({ anyOf: [ref('https://schemas.example/pet#name'), ref('#local')] }) },
    components: { schemas },
  });
  const name = schemaRef('Pet/$defs/name');
  expect(returned(document).anyOf).toEqual([name, schemaRef('Local')]);
  expect(document.components.schemas.Pet.anyOf).toEqual([name, name, schemaRef('Tag'), schemaRef('Tag')]);
  expect([diagnostics, reads]).toEqual([[], []]);
});

test('an anchor in another file is found', async () => {
  const files = { 'a.yaml': { $defs: { Name: { $anchor: 'n' } } } };
  expect(returned((await load({ paths: { '/a': returning(ref('a.yaml#n')) } }, files)).document)).toEqual(
    schemaRef('Name'),
  );
});
