import { describe, expect, test } from 'vitest';
import { header, inPath, jsonBody, query, ref } from '../document/document.fixture.ts';
import { bodyOf, catalogOf, toolNames, toolOf } from './catalog.fixture.ts';

const ok = (schema: any) => ({ description: 'OK', content: { 'application/json': { schema } } });

describe('the worked examples', () => {
  test('oas2mcp: getPetById', () => {
    const parameters = [inPath('petId', { schema: { type: 'integer' } })];
    const { definition } = toolOf(
      { operationId: 'getPetById', parameters },
      { path: '/pet/{petId}', method: 'get', settings: { preset: 'oas2mcp' } },
    );
    expect(definition).toEqual({
      name: 'getPetById',
      description: '',
      inputSchema: { type: 'object', properties: { petId: { type: 'integer' } }, required: ['petId'] },
      annotations: { readOnlyHint: true, destructiveHint: false, idempotentHint: true, openWorldHint: true },
    });
  });

  test('scalar: getAllData', () => {
    const schema = { type: 'integer', format: 'int64', default: 10 };
    const { definition } = toolOf(
      {
        operationId: 'getAllData',
        summary: 'Get all planets',
        description: 'Every *one*.',
        security: [],
        parameters: [{ $ref: '#/components/parameters/limit' }],
      },
      {
        method: 'get',
        settings: { preset: 'scalar' },
        components: { parameters: { limit: query('limit', { description: 'How many', schema }) } },
      },
    );
    expect(definition).toEqual({
      name: 'getAllData',
      title: 'Get all planets',
      description: 'Get all planets\n\nEvery *one*.',
      inputSchema: { type: 'object', properties: { limit: { ...schema, description: 'How many' } }, required: [] },
      annotations: { readOnlyHint: true, destructiveHint: false },
    });
  });

  test('arion: petstore.getPet', () => {
    const parameters = [inPath('petId'), query('verbose', { schema: { type: 'boolean' } })];
    const { definition, plan } = toolOf(
      { operationId: 'getPet', summary: 'Get one pet', description: 'More.', parameters },
      { path: '/pets/{petId}', method: 'get', settings: { preset: 'arion', namespace: 'petstore' } },
    );
    expect(definition).toEqual({
      name: 'petstore.getPet',
      description: 'Get one pet',
      inputSchema: {
        type: 'object',
        properties: { petId: { type: 'string' }, verbose: { type: 'boolean' } },
        required: ['petId'],
      },
    });
    expect(plan.server).toEqual({ url: 'https://api.example.com/v1' });
  });
});

test.each([
  ['default', ['get_users_id']],
  ['oas2mcp', ['get__users__id']],
  ['arion', ['get_users_id']],
  ['scalar', []],
] as const)('%s names an operation without an id %j', (preset, want) => {
  expect(toolNames(catalogOf({ '/users/{id}': { get: {} } }, { preset }))).toEqual(want);
});

test('oas2mcp shortens with its own hash, cites the id, and counts duplicates', () => {
  const operationId = 'postApiV4ProjectsIdMergeRequestsNoteableIdDiscussionsDiscussionIdNotes';
  const catalog = catalogOf(
    { '/a': { get: { operationId }, put: { operationId: 'x' }, post: { operationId: 'x' } } },
    { preset: 'oas2mcp' },
  );
  expect(toolNames(catalog)).toEqual(['postApiV4ProjectsIdMergeRequestsNoteableIdDiscussionsDisc_081fda', 'x', 'x_2']);
  expect(catalog.tools[0].summary().description).toBe(`OpenAPI operationId: ${operationId}`);
});

test.each([
  ['deprecated', { deprecated: true }],
  ['a required header', { parameters: [header('X-A', { required: true })] }],
  ['an object parameter', { parameters: [query('a', { schema: { type: 'object' } })] }],
  [
    'an unexploded array',
    { parameters: [query('a', { explode: false, schema: { type: 'array', items: { type: 'string' } } })] },
  ],
  ['a form body', { requestBody: { content: { 'application/x-www-form-urlencoded': {} } } }],
  ['a reference into a schema', { requestBody: jsonBody({ $ref: '#/components/schemas/a/properties/b' }) }],
  [
    'a response that refers outside components',
    { responses: { 200: jsonBody({ type: 'object', properties: { a: { $ref: '#/x-shared' } } }) } },
  ],
  ['a reference outside components', { requestBody: jsonBody({ $ref: '#/x-shared' }) }],
  ['colliding arguments', { parameters: [query('a-b'), query('a_b')] }],
  ['a long name', { operationId: 'x'.repeat(129) }],
])('arion fails on %s, or skips it with a warning', (_, operation) => {
  const paths = { '/a': { post: { operationId: 'bad', ...operation }, get: { operationId: 'good' } } };
  expect(() => catalogOf(paths, { preset: 'arion' }, { 'x-shared': {} })).toThrow('POST /a');
  const catalog = catalogOf(paths, { preset: 'arion', unsupported: 'skip' }, { 'x-shared': {} });
  expect(toolNames(catalog)).toEqual(['good']);
  expect(catalog.earlyDiagnostics).toMatchObject([{ code: 'unsupported-operation', operation: 'POST /a' }]);
  expect(toolNames(catalogOf(paths, { preset: 'arion', exclude: ['POST *'] }))).toEqual(['good']);
});

test.each([
  ['default', ['X-A', 'c'], false],
  ['oas2mcp', ['X-A'], true],
  ['arion', [], true],
  ['scalar', [], true],
] as const)('%s lists the header and cookie arguments %j', (preset, want, warns) => {
  const { args, codes } = toolOf(
    { parameters: [header('X-A'), query('c', { in: 'cookie' })] },
    { settings: { preset } },
  );
  expect(Object.keys(args)).toEqual(want);
  expect(codes.includes('input-dropped')).toBe(warns);
});

test('each preset lays out a recursive schema its own way', () => {
  const schemas = {
    Node: { type: 'object', properties: { id: { type: 'string', readOnly: true }, next: ref('Node') } },
  };
  const under = (preset: any) => bodyOf(ref('Node'), schemas, { preset });
  expect(under('oas2mcp').body.properties).toEqual({
    id: { type: 'string', readOnly: true },
    next: { type: 'object' },
  });
  expect(under('arion').body).toEqual({ $ref: '#/$defs/Node' });
  expect(Object.keys(under('arion').input.$defs.Node.properties)).toEqual(['id', 'next']);
  expect(Object.keys(under('scalar').input.$defs.Node.properties)).toEqual(['next']);
});

test('no preset lists a credential, and one whose system would says so', () => {
  const components = { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } } };
  const { args, codes } = toolOf({ parameters: [header('x-key')] }, { components, settings: { preset: 'oas2mcp' } });
  expect(args).toEqual({});
  expect(codes).toContain('gateway-exposes-credential');
});

describe('output schemas', () => {
  const pet = {
    type: 'object',
    required: ['id'],
    additionalProperties: false,
    properties: {
      id: { type: 'integer', format: 'int64' },
      born: { type: 'string', format: 'date' },
      secret: { type: 'string', writeOnly: true },
    },
  };
  const outputOf = (responses: any, settings: any) =>
    toolOf({ responses }, { settings, components: { schemas: { pet } } }).definition.outputSchema;

  test('are off by default, and loose when on', () => {
    expect(outputOf({ 200: ok(ref('pet')) }, {})).toBeUndefined();
    expect(outputOf({ 200: ok(ref('pet')), 201: ok(ref('pet')) }, { outputSchema: true })).toEqual({
      type: 'object',
      properties: { id: { type: ['integer', 'string', 'null'] }, born: { type: ['string', 'null'] } },
    });
  });

  test.each([
    ['a 204 beside a 200', { 200: ok(pet), 204: {} }],
    ['an array', { 200: ok({ type: 'array' }) }],
    ['only a default', { default: ok(pet) }],
  ])('are not declared for %s', (_, responses) => {
    expect(outputOf(responses, { outputSchema: true })).toBeUndefined();
  });

  test("follow arion's order, with an object at the root", () => {
    expect(
      outputOf({ default: ok({ type: 'object' }), 201: ok(ref('pet')), 204: {} }, { preset: 'arion' }),
    ).toMatchObject({ type: 'object', required: ['id'] });
  });
});
