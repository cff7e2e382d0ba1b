import { expect, test } from 'vitest';
import { resolveReference } from '../../base/pointer.ts';
import { loadValue } from '../load.ts';

const FORM = 'application/x-www-form-urlencoded';
const upgrade = (fields, options?): Promise<any> => loadValue({ swagger: '2.0', ...fields }, options);
const post = async (operation, fields = {}) =>
  (await upgrade({ ...fields, paths: { '/a': { post: operation } } })).document.paths['/a'].post;
const array = (place, collectionFormat) => ({ name: 'a', in: place, type: 'array', items: {}, collectionFormat });

test.each([
  ['query', undefined, 'form', false],
  ['query', 'multi', 'form', true],
  ['query', 'tsv', 'tabDelimited', false],
  ['path', 'pipes', 'pipeDelimited', false],
  ['header', 'ssv', 'spaceDelimited', false],
  ['header', undefined, 'simple', false],
])('an array in the %s with format %s has style %s', async (place, format, style, explode) => {
  const parameter = array(place, format);
  expect((await post({ parameters: [parameter] })).parameters).toMatchObject([{ style, explode }]);
  const { document } = await upgrade({ parameters: { a: parameter } });
  expect(document.components.parameters.a).toMatchObject({ style, explode, schema: { type: 'array' } });
});

test.each([
  [undefined, 'form'],
  ['tsv', 'tabDelimited'],
])('a form field with format %s has style %s', async (format, style) => {
  const { requestBody } = await post({ parameters: [array('formData', format)] });
  expect(requestBody.content[FORM].encoding).toEqual({ a: { style, explode: false } });
});

test.each([
  [{ in: 'body', schema: {} }, undefined, 'application/json'],
  [{ in: 'body', schema: {} }, [], 'application/json'],
  [{ in: 'body', schema: {} }, 'text/plain', 'text/plain'],
  [{ in: 'formData', type: 'string' }, ['application/json'], FORM],
  [{ in: 'formData', type: 'string' }, ['multipart/form-data; charset=utf-8'], 'multipart/form-data'],
  [{ in: 'formData', type: 'file' }, [FORM], 'multipart/form-data'],
])('%j with consumes %j is sent as %s', async (parameter, consumes, type) => {
  const { requestBody } = await post({ parameters: [{ name: 'a', required: true, ...parameter }] }, { consumes });
  expect([Object.keys(requestBody.content), requestBody.required]).toEqual([[type], true]);
});

test("a path's body or form reaches each operation that has none of its own", async () => {
  const field = (name, type) => ({ in: 'formData', name, type });
  const { document } = await upgrade({
    parameters: { file: field('file', 'file') },
    paths: {
      '/a': {
        parameters: [{ $ref: '#/parameters/file' }, field('note', 'string')],
        post: { parameters: [field('note', 'integer')] },
        put: { parameters: [{ in: 'body', name: 'b', schema: { type: 'string' } }] },
      },
    },
  });
  const { post, put } = document.paths['/a'];
  expect(post.requestBody.content['multipart/form-data'].schema.properties).toEqual({
    file: { type: 'string', format: 'binary' },
    note: { type: 'integer' },
  });
  expect(put.requestBody.content).toEqual({ 'application/json': { schema: { type: 'string' } } });
});

test("a shared response takes its operation's media types", async () => {
  const { responses } = await post(
    { produces: ['text/csv'], responses: { 200: { $ref: '#/responses/Ok' } } },
    { responses: { Ok: { schema: { type: 'string' } } } },
  );
  expect(Object.keys(responses[200].content)).toEqual(['text/csv']);
});

test('references into parts that the upgrade moves still lead to them', async () => {
  const parameters = [
    { in: 'body', name: 'b', schema: { title: 'Body' } },
    { in: 'query', name: 'q', type: 'string' },
  ];
  const put = {
    parameters: [{ $ref: '#/paths/~1a/post/parameters/1' }],
    responses: { 200: { schema: { $ref: '#/paths/~1a/post/parameters/0/schema' } } },
  };
  const { document } = await upgrade({ paths: { '/a': { post: { parameters }, put } } });
  const after = document.paths['/a'].put;
  expect(resolveReference(document, after.parameters[0].$ref)?.value).toMatchObject({ name: 'q' });
  const { schema } = after.responses[200].content['application/json'];
  expect(resolveReference(document, schema.$ref)?.value).toEqual({ title: 'Body' });
});

test.each([
  [{ host: 'a.example', basePath: 'v1' }, undefined, ['https://a.example/v1']],
  [{ host: 'a.example', schemes: ['http', 'wss', 'https'] }, undefined, ['http://a.example', 'https://a.example']],
  [{ host: 'https://a.example/' }, undefined, ['https://a.example']],
  [{ basePath: '/v1' }, undefined, ['/v1']],
  [{}, undefined, undefined],
  [{ basePath: '/v1', schemes: ['https', 'http'] }, 'http://b.example:81/s.json', ['http://b.example:81/v1']],
  [{ schemes: ['https'] }, 'http://b.example/s.json', ['https://b.example']],
  [{ 'x-ms-parameterized-host': { hostTemplate: '{name}.example' } }, undefined, ['https://{name}.example']],
])('%j from %s has servers %j', async (fields, url, servers) => {
  const { document } = await upgrade(fields, { location: url && new URL(url) });
  expect(document.servers?.map((server) => server.url)).toEqual(servers);
});

test('what cannot be carried over is reported', async () => {
  const body = (name) => ({ in: 'body', name, schema: {} });
  const parameters = [{ name: 'lost' }, body('first'), body('second')];
  const { diagnostics } = await upgrade({ paths: { '/a': { post: { parameters } } } });
  expect(diagnostics.map(({ message }) => message)).toEqual([
    expect.stringContaining('"lost"'),
    expect.stringContaining('"second"'),
  ]);
});

test('a wrong value anywhere never costs another operation', async () => {
  const sample = () => ({
    host: 'a.example',
    consumes: ['application/json'],
    securityDefinitions: { a: { type: 'oauth2', flow: 'implicit' } },
    definitions: { A: { discriminator: 'a', allOf: [{ $ref: '#/definitions/B' }], properties: { a: {} } }, B: {} },
    parameters: { q: array('query', 'csv'), b: { in: 'body', name: 'b', schema: {} }, c: { $ref: '#/parameters/q' } },
    responses: { Ok: { schema: {}, headers: { a: { type: 'string' } }, content: {} } },
    paths: {
      '/a': {
        parameters: [array('formData', 'csv')],
        put: { parameters: [{ $ref: '#/parameters/b' }, { $ref: '#/parameters/c' }], produces: ['text/csv'] },
        post: {
          schemes: ['http'],
          responses: { 200: { $ref: '#/responses/Ok' }, 201: { schema: {}, examples: { a: 1 } } },
        },
      },
    },
  });
  const places = (value) =>
    Object.entries(value).flatMap(([key, it]) => [
      [key],
      ...(typeof it === 'object' ? places(it) : []).map((rest) => [key, ...rest]),
    ]);
  const wrong = [null, 1, true, 'body', '', [], [null], {}, { $ref: 1 }, { $ref: '#/nowhere' }];
  for (const [keys, value] of places(sample()).flatMap((keys) => wrong.map((value) => [keys, value]))) {
    const fields = sample();
    keys.slice(0, -1).reduce((holder, key) => holder[key], fields)[keys.at(-1)] = value;
    const { document } = await upgrade({ ...fields, paths: { ...fields.paths, '/b': { get: { operationId: 'b' } } } });
    expect(document.paths['/b'].get.operationId).toBe('b');
  }
});

test('a media type cannot reach the prototype of all objects', async () => {
  await post({ produces: ['__proto__'], responses: { 200: { examples: JSON.parse('{"__proto__": 1}') } } });
  expect({}).not.toHaveProperty('example');
});

test.each([
  [{ type: 'file' }, undefined, '*/*'],
  [{ type: 'file' }, ['application/pdf'], 'application/pdf'],
  [{ type: 'object' }, undefined, 'application/json'],
])('a response of %j that produces %j is %s', async (schema, produces, type) => {
  const { responses } = await post({ responses: { 200: { description: 'Done', schema } } }, produces && { produces });
  expect(Object.keys(responses[200].content)).toEqual([type]);
});

test("schemas take OpenAPI 3's keywords, and examples stay as they are", async () => {
  const example = { type: 'file', 'x-nullable': true };
  const properties = { type: { type: 'file' }, discriminator: { $ref: '#/definitions/Pet', 'x-nullable': true } };
  const { document } = await upgrade({ definitions: { Pet: { discriminator: 'kind', properties, example } } });
  expect(document.components.schemas.Pet).toEqual({
    discriminator: { propertyName: 'kind' },
    required: ['kind'],
    properties: {
      type: { type: 'string', format: 'binary' },
      discriminator: { $ref: '#/components/schemas/Pet', nullable: true },
    },
    example,
  });
});

test.each([
  [{ type: 'basic' }, { type: 'http', scheme: 'basic' }],
  [
    { type: 'apiKey', in: 'query', name: 'key' },
    { type: 'apiKey', in: 'query', name: 'key' },
  ],
  [
    { type: 'oauth2', flow: 'application', tokenUrl: '/token', scopes: {} },
    { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token', scopes: {} } } },
  ],
])('the security scheme %j is %j', async (a, upgraded) => {
  expect((await upgrade({ securityDefinitions: { a } })).document.components.securitySchemes.a).toEqual(upgraded);
});

test('examples move to their parameter or media type', async () => {
  const JSON_TYPE = 'application/json';
  const { parameters, requestBody, responses } = await post({
    parameters: [
      { name: 'q', in: 'query', type: 'integer', 'x-example': 1 },
      { name: 'b', in: 'body', schema: {}, 'x-examples': { [JSON_TYPE]: { a: 2 } } },
    ],
    responses: { 200: { examples: { [JSON_TYPE]: 3, other: 4 }, headers: { a: { type: 'integer', 'x-example': 5 } } } },
  });
  expect(parameters).toEqual([{ name: 'q', in: 'query', schema: { type: 'integer' }, example: 1 }]);
  expect(requestBody.content[JSON_TYPE].examples).toEqual({ default: { value: { a: 2 } } });
  expect(responses[200]).toEqual({
    content: { [JSON_TYPE]: { example: 3, examples: { other: { value: 4 } } } },
    headers: { a: { schema: { type: 'integer' }, example: 5 } },
  });
});

test("a subtype's discriminator value joins the mapping of each ancestor", async () => {
  const extending = (parent, fields) => ({ allOf: [{ $ref: `#/definitions/${parent}` }], ...fields });
  const { document } = await upgrade({
    definitions: {
      Pet: { discriminator: { propertyName: 'kind', mapping: { dog: '#/definitions/Dog' } } },
      Cat: extending('Pet', { discriminator: 'kind', 'x-ms-discriminator-value': 'cat' }),
      Lion: extending('Cat', { 'x-discriminator-value': 'lion' }),
      Dog: extending('Pet', {}),
      Loop: extending('Loop', { 'x-discriminator-value': 'loop' }),
    },
  });
  const [dog, cat, lion] = ['Dog', 'Cat', 'Lion'].map((name) => `#/components/schemas/${name}`);
  expect(document.components.schemas.Pet.discriminator.mapping).toEqual({ dog, cat, lion });
  expect(document.components.schemas.Cat.discriminator.mapping).toEqual({ lion });
});

test.each([
  [{ type: 'string' }, { 'text/csv': 'a,b' }, ['text/csv']],
  [{ properties: { a: {} } }, { 'text/csv': 'a,b' }, ['application/json', 'text/csv']],
  [{ type: 'string' }, { 'n/a': 'a' }, ['application/json']],
])('a response of %j with examples %j is %j', async (schema, examples, types) => {
  expect(Object.keys((await post({ responses: { 200: { schema, examples } } })).responses[200].content)).toEqual(types);
});

test('a list of examples is kept', async () => {
  const { responses } = await post({ responses: { 200: { examples: [{ id: 5 }] } } });
  expect(responses[200].content['application/json'].examples).toEqual({ 0: { value: { id: 5 } } });
});

test('a file behind references is not taken for JSON', async () => {
  const { responses } = await post(
    { responses: { 200: { $ref: '#/responses/Ok' } } },
    { responses: { Ok: { schema: { $ref: '#/definitions/File' } } }, definitions: { File: { type: 'file' } } },
  );
  expect(Object.keys(responses[200].content)).toEqual(['*/*']);
});

test('a $ref in an example or a default is data', async () => {
  const data = { $ref: '#/definitions/A' };
  const A = { example: data, default: { inner: data }, enum: [data] };
  expect((await upgrade({ definitions: { A } })).document.components.schemas.A).toEqual(A);
});
