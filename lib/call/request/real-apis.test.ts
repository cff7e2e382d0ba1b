import { match } from 'path-to-regexp';
import { describe, expect, it } from 'vitest';
import { pruneDocument } from '../../export/prune/prune-document.ts';
import { catalogOf, toolNames } from '../../mapping/catalog.fixture.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { answering, bodyOf, startApi, toolOf } from '../api.fixture.ts';
import { callTool } from '../call-tool.ts';

const api = await startApi();
const [JSON_TYPE, MERGE, STEPS, STRATEGIC] = [
  'json',
  'merge-patch+json',
  'json-patch+json',
  'strategic-merge-patch+json',
].map((type) => `application/${type}`) as [string, string, string, string];
const text = { type: 'string' };
const object = { type: 'object' };
const contentOf = (schemas: any) =>
  Object.fromEntries(Object.entries(schemas).map(([type, schema]) => [type, { schema }]));
const wire = ({ sent }: any) => sent && [sent.headers['content-type'], String(sent.body)];
const codesOf = async (sketch: any) => (await toolOf(sketch, api.origin)).catalog.diagnostics().map(({ code }) => code);

describe('a patch', () => {
  const patch = (schemas: any, settings = {}) => ({
    method: 'patch',
    settings,
    requestBody: { required: true, content: contentOf(schemas) },
  });
  const untyped = { [STEPS]: object, [STRATEGIC]: object, [MERGE]: object, 'application/apply-patch+yaml': object };
  const fields = { type: 'object', properties: { name: text, owner: text } };
  const list = { type: 'array', items: { type: 'object', properties: { op: text, path: text, value: {} } } };
  const holder = { type: 'object', properties: { operations: { ...list, readOnly: true } } };
  const steps = [{ op: 'replace', path: '/name', value: 'a' }];

  it.each([
    [untyped, MERGE, STEPS],
    [{ [STEPS]: list, [MERGE]: fields }, MERGE, STEPS],
    [{ [STEPS]: list, [MERGE]: { anyOf: [fields, object] } }, MERGE, STEPS],
    [{ [JSON_TYPE]: fields, [STEPS]: list }, JSON_TYPE, STEPS],
    [{ [STEPS]: object }, STEPS, STEPS],
    [{ [STEPS]: fields, [JSON_TYPE]: fields }, JSON_TYPE, undefined],
    [{ [MERGE]: fields }, MERGE, undefined],
    [{ [STEPS]: list, [MERGE]: list }, MERGE, STEPS],
    [{ [JSON_TYPE]: list, [MERGE]: fields }, MERGE, JSON_TYPE],
    [{ [STEPS]: fields }, STEPS, STEPS],
    [{ [STEPS]: holder, [JSON_TYPE]: holder }, JSON_TYPE, STEPS],
  ])('of %j goes by its value', async (schemas, forObject, forList) => {
    expect(wire(await api.call(patch(schemas), { body: { name: 'a' } }))).toEqual([forObject, '{"name":"a"}']);
    for (const body of [steps, JSON.stringify(steps)])
      expect(wire(await api.call(patch(schemas), { body }))).toEqual(forList && [forList, JSON.stringify(steps)]);
  });

  it('that is a list under every type is a JSON Patch only if its items are steps', async () => {
    const both = (schema: any) => patch({ [JSON_TYPE]: schema, [STEPS]: schema });
    expect(wire(await api.call(both(list), { body: steps }))[0]).toBe(STEPS);
    expect(wire(await api.call(both({ type: 'array', items: fields }), { body: [{}] }))[0]).toBe(JSON_TYPE);
  });

  it('takes the declared type that `headers` names, for an object', async () => {
    const sketch = patch(untyped, { headers: { 'Content-Type': STRATEGIC } });
    expect(wire(await api.call(sketch, { body: {} }))[0]).toBe(STRATEGIC);
    expect(wire(await api.call(sketch, { body: steps }))[0]).toBe(STEPS);
  });

  it("keeps another preset's one form", async () => {
    expect(wire(await api.call(patch(untyped, { preset: 'oas2mcp' }), { body: {} }))[0]).toBe(STEPS);
  });

  it.each([
    [untyped, { operations: { act: { fixed: { 'body.owner': 'me' } } } }, { name: 'a', owner: 'me' }],
    [untyped, { operations: { act: { omit: ['body.owner'] } } }, { name: 'a' }],
    [{ [STEPS]: list, [MERGE]: fields }, { fixed: { 'body.owner': 'me' } }, { name: 'a', owner: 'me' }],
    [{ [STEPS]: list, [MERGE]: fields }, { omit: ['body.owner'] }, { name: 'a' }],
  ])('holds what is pinned in either form: %#', async (schemas, settings, merged) => {
    const send = async (body: any) => wire(await api.call(patch(schemas, settings), { body }));
    expect(await send({ name: 'a' })).toEqual([MERGE, JSON.stringify(merged)]);
    // A list would go without the fixed field.
    expect(await send(steps)).toEqual('owner' in merged ? undefined : [STEPS, JSON.stringify(steps)]);
    for (const body of [
      { Owner: 'you' },
      [{ op: 'replace', path: '/owner', value: 'you' }],
      [{ op: 'remove', path: '/owner' }],
      [{ op: 'copy', from: '/name', path: '/owner' }],
      [{ op: 'move', from: '/owner', path: '/name' }],
      [{ op: 'replace', path: '', value: { owner: 'you' } }],
    ])
      expect(await send(body)).toBeUndefined();
  });

  it.each([true, false])(
    'offers and sends no list that would lack a fixed field, with validate: %s',
    async (validate) => {
      const sketch = patch(untyped, { validate, operations: { act: { fixed: { 'body.dry_run': true } } } });
      expect((await toolOf(sketch, api.origin)).definition().inputSchema).toMatchObject({
        properties: { body: object },
      });
      for (const body of [steps, []]) expect((await api.call(sketch, { body })).all).toEqual([]);
    },
  );
});

describe('an absent optional body', () => {
  const fields = { type: 'object', properties: { a: text } };
  it.each([
    ['post', fields, {}, true],
    ['put', { anyOf: [fields, { type: 'null' }] }, {}, true],
    ['post', { type: 'object', additionalProperties: false }, {}, true],
    ['post', fields, { reads: ['act'] }, true],
    ['post', { ...fields, required: ['a'] }, {}, false],
    ['post', { type: 'array' }, {}, false],
    ['post', undefined, {}, true],
    ['post', { additionalProperties: text }, {}, true],
    ['post', { enum: ['a'] }, {}, false],
    ['get', fields, {}, false],
    ['delete', fields, {}, false],
    ['post', fields, { omit: ['body'] }, false],
    ['post', fields, { preset: 'oas2mcp' }, false],
  ])('of a %s with %j under %j goes as {}: %s', async (method, schema, settings, isSent) => {
    const called = await api.call({ method, settings, requestBody: { content: { [JSON_TYPE]: { schema } } } });
    expect(wire(called)).toEqual(isSent ? [JSON_TYPE, '{}'] : [undefined, '']);
  });
});

describe('headers', () => {
  const file = { type: 'string', format: 'binary' };
  const fields = { type: 'object', properties: { a: text } };
  it.each([
    [{ [JSON_TYPE]: fields, 'application/pdf': file }, 'application/json, application/pdf;q=0.8'],
    [{ 'application/zip': undefined, [JSON_TYPE]: undefined }, 'application/json, application/zip;q=0.8'],
    [{ [JSON_TYPE]: fields, 'image/*': file }, 'application/json, image/*;q=0.8'],
    [{ [JSON_TYPE]: file }, 'application/json, */*;q=0.8'],
    [{ 'application/pdf': file }, 'application/pdf'],
    [{ [JSON_TYPE]: text, 'application/x-msgpack': text }, JSON_TYPE],
    [{ [JSON_TYPE]: fields, 'application/x-protobuf': fields }, JSON_TYPE],
  ])('a response of %j is asked for as %s', async (schemas, accept) => {
    const { sent } = await api.call({ responses: { 200: { description: '', content: contentOf(schemas) } } });
    expect(sent.headers.accept).toBe(accept);
  });

  it.each([
    ['Acme-Version', false, '2025-09-03', '2025-09-03'],
    ['X-Api-Version', true, 2, '2'],
    ['revision', true, '2024-10-15', '2024-10-15'],
    ['X-Conversion', false, 'none', undefined],
    ['If-Version', false, 1, undefined],
  ])('the default of %s is sent only if it is a version', async (name, required, value, want) => {
    const parameters = [{ name, in: 'header', required, schema: { type: typeof value, default: value } }];
    const header = async (args: any, settings = {}) =>
      (await api.call({ parameters, settings }, args)).sent.headers[name.toLowerCase()];
    expect([await header({}), await header({ [name]: '7' }), await header({}, { omit: [name] })]).toEqual([
      want,
      '7',
      undefined,
    ]);
  });

  it.each([
    ['ApiKey', 'secret', 'ApiKey secret'],
    ['SSWS', 'ssws secret', 'SSWS secret'],
    ['apiKey', 'secret', 'apiKey secret'],
    ['BEARER', 'secret', 'Bearer secret'],
    ['token', 'secret', 'Token secret'],
  ])('the scheme %s keeps its spelling', async (scheme, secret, want) => {
    const root = { components: { securitySchemes: { key: { type: 'http', scheme } } } };
    const { sent } = await api.call(
      { root, security: [{ key: [] }] },
      {},
      { credentials: (_, part) => (part === 'value' ? secret : undefined) },
    );
    expect(sent.headers.authorization).toBe(want);
  });
});

describe('a path value', () => {
  const inPath = (fields: any) => ({
    path: '/p/{id}/x',
    parameters: [{ name: 'id', in: 'path', schema: text, ...fields }],
  });
  const encoded = { description: 'The ID or URL-encoded path of the project' };
  it.each([
    [encoded, 'group/project', 'group%2Fproject'],
    [encoded, 'group%2fproject', 'group%2Fproject'],
    [encoded, '100%', '100%25'],
    [encoded, 'http://a/b%20c', 'http%3A%2F%2Fa%2Fb%2520c'],
    [encoded, '%2e%2e', undefined],
    [{ ...encoded, 'x-multi-segment': true }, 'a%2Fb/c', 'a%2Fb/c'],
    [{ description: 'It must not be URL-encoded' }, 'a%2Fb', 'a%252Fb'],
    [{}, 'a%2Fb', 'a%252Fb'],
    [{ allowReserved: true }, 'urn:a@b,c=d%20e', 'urn:a@b,c=d%20e'],
    [{ allowReserved: true }, 'a/b?c#d[e] 5%', 'a%2Fb%3Fc%23d%5Be%5D%205%25'],
    [{ allowReserved: true }, '%c0%ae', '%25c0%25ae'],
    [{ allowReserved: true }, '..;', undefined],
  ])('declared with %j: %s goes as %s', async (fields, id, want) => {
    expect((await api.call(inPath(fields), { id })).sent?.url).toBe(want && `/p/${want}/x`);
  });

  it('may be called URL-encoded by a schema that it refers to', async () => {
    const root = { components: { schemas: { Id: { ...text, ...encoded } } } };
    const sketch = { ...inPath({ schema: { allOf: [{ $ref: '#/components/schemas/Id' }] } }), root };
    expect((await api.call(sketch, { id: 'a%2Fb' })).sent.url).toBe('/p/a%2Fb/x');
  });

  it.each([encoded, { allowReserved: true }])('declared with %j reaches no withheld route', async (fields) => {
    const root = {
      paths: { '/p/me/x': { get: { operationId: 'me' } }, '/p/{id}/keys/x': { get: { operationId: 'keys' } } },
    };
    const sketch = { ...inPath(fields), root, settings: { exclude: ['me', 'keys'] } };
    for (const id of ['me', '%6De', '%256De', 'me;a', '7%2Fkeys', '7%252Fkeys', '7/keys'])
      expect((await api.call(sketch, { id })).all).toEqual([]);
  });
});

describe('an optional end of a path', () => {
  const inPath = (name: string, fields = {}) => ({ name, in: 'path', required: true, schema: text, ...fields });
  const sketchOf = (fields: any, more = {}) => ({
    path: '/x/{a}/{b}',
    parameters: [inPath('a'), inPath('b', fields)],
    ...more,
  });
  const urlOf = async (sketch: any, args: any) => (await api.call(sketch, args)).sent?.url;
  const optional = { required: false };
  const twoSigns = { description: 'Optional parameter.', examples: { omitted: { value: '' } } };

  it.each([
    [optional, {}, '/x/1'],
    [{ description: '(Optional) The page.' }, {}, '/x/1'],
    [{ description: 'The page (optional)' }, {}, '/x/1'],
    [{ description: 'The page. Optional.' }, {}, '/x/1'],
    [{ 'x-optional': true, schema: { type: 'integer' } }, {}, '/x/1'],
    [{}, { path: '/x/{a}/{b?}', method: 'delete' }, '/x/1'],
    [twoSigns, { method: 'delete' }, '/x/1'],
    [optional, { path: '/x/{a}/{b}/' }, '/x/1/'],
    [optional, { method: 'delete' }, undefined],
    [{ required: undefined }, {}, undefined],
    [{ example: '' }, {}, undefined],
    [{ description: 'A name, with an optional tag.' }, {}, undefined],
    [optional, { path: '/x/{b}/{a}' }, undefined],
    [optional, { settings: { preset: 'oas2mcp' } }, undefined],
  ])('marked %j in %j gives %s', async (fields, more, want) => {
    for (const args of [{ a: '1' }, { a: '1', b: '' }]) expect(await urlOf(sketchOf(fields, more), args)).toBe(want);
  });

  it('goes from the end only', async () => {
    const sketch = { path: '/x/{a}/{b}', parameters: [inPath('a', optional), inPath('b', optional)] };
    const urls = [];
    for (const args of [{}, { a: '1' }, { a: '1', b: '2' }, { b: '2' }]) urls.push(await urlOf(sketch, args));
    expect(urls).toEqual(['/x', '/x/1', '/x/1/2', undefined]);
  });

  it('may be left out of a HEAD that has a GET of the same path, unless that is withheld', async () => {
    const { parameters } = sketchOf(optional);
    const paths = {
      '/things': {},
      '/x/{a}/{b}': { parameters, head: { operationId: 'act' }, get: { operationId: 'other' } },
    };
    expect(await urlOf({ root: { paths } }, { a: '1' })).toBe('/x/1');
    expect(await urlOf({ root: { paths }, settings: { exclude: ['other'] } }, { a: '1' })).toBeUndefined();
  });

  it('can be omitted, and no slash brings it back', async () => {
    const sketch = sketchOf(optional, { settings: { omit: ['b'] } });
    expect([await urlOf(sketch, { a: '1' }), await urlOf(sketch, { a: '1/2' })]).toEqual(['/x/1', undefined]);
  });

  it.each([
    ['/x/me/{b}', optional, 'get', ['/x/1']],
    ['/x/me/{b}', optional, 'delete', ['/x/1']],
    ['/x/me/{b?}', {}, 'get', ['/x/1']],
    ['/x/{a}/keys/{b}', twoSigns, 'get', ['/x/1', '/x/me']],
    ['/x/me/{b}', {}, 'get', ['/x/1', '/x/me']],
  ])('of the withheld %s marked %j is guarded in a %s', async (path, fields, method, want) => {
    const root = { paths: { [path]: { [method]: { operationId: 'other', parameters: [inPath('b', fields)] } } } };
    const settings = { exclude: ['other'] };
    const { catalog } = await toolOf({ method, path: '/x/{a}', parameters: [inPath('a')], root, settings }, api.origin);
    const pruned = createCatalog(pruneDocument({ catalog, settings } as any), settings);
    for (const { byName } of [catalog, pruned]) {
      const before = api.seen.length;
      for (const a of ['1', 'me', ...(path.includes('keys') ? ['1/keys'] : [])])
        await callTool(byName.get('act') as any, { a }, { transport: api.transport });
      expect(api.seen.slice(before).map(({ url }) => url)).toEqual(want);
    }
  });

  it.each(['/x/{id}', '/x/me', '/{kind}/me', '/x/{id}.json', '/x/{id}/keys/all', '/x'])(
    'never leads to %s, served, withheld or pruned',
    async (other) => {
      for (const settings of [{}, { exclude: ['other'] }]) {
        const root = { paths: { [other]: { get: { operationId: 'other' } } } };
        const { catalog } = await toolOf(sketchOf(optional, { root, settings }), api.origin);
        const pruned = createCatalog(pruneDocument({ catalog, settings } as any), settings);
        const takes = match(other.replace(/\{(\w+)\}/g, ':$1'));
        for (const tool of [catalog, pruned].map(({ byName }) => byName.get('act') as any)) {
          const before = api.seen.length;
          for (const a of ['1', 'me', 'ME', '1.json', '1/keys/all'])
            await callTool(tool, { a }, { transport: api.transport });
          const urls = api.seen.slice(before).map(({ url }) => (settings.exclude ? decodeURIComponent(url) : url));
          expect(urls.filter((url) => takes(url))).toEqual([]);
          expect(urls.includes('/x/1')).toBe(other !== '/x/{id}');
        }
      }
    },
  );
});

describe('OpenAPI 3.2', () => {
  const form = (type: string) =>
    bodyOf(type, { type: 'object', properties: { a: text } }, { encoding: { a: { contentType: JSON_TYPE } } });
  it.each([
    ['plain', '"plain"'],
    ['12', '"12"'],
    ['{"b":1}', '{"b":1}'],
    ['{oops', '"{oops"'],
  ])('the JSON-typed form string %s goes as %s', async (a, want) => {
    for (const type of ['application/x-www-form-urlencoded', 'multipart/form-data']) {
      const { sent } = await api.call(form(type), { body: { a } });
      expect((await new Response(sent.body, { headers: sent.headers as any }).formData()).get('a')).toBe(want);
    }
  });

  it.each([
    ['application/jsonl', undefined, { itemSchema: object }],
    ['multipart/mixed', { type: 'array' }, { prefixEncoding: [{}] }],
    ['multipart/mixed', { type: 'array' }, { itemEncoding: {} }],
    ['multipart/form-data', object, { encoding: { a: { encoding: {} } } }],
  ])('says what it cannot build in %s: %#', async (type, schema, media) => {
    expect(await codesOf(bodyOf(type, schema, media))).toContain('unsupported-encoding');
    expect(await codesOf(bodyOf(type, schema))).not.toContain('unsupported-encoding');
  });
});

it.each([
  ['api_key', undefined, true],
  ['api_key', 'Filter by API key', true],
  ['apiKey', 'The API key to look up', true],
  ['api_key', 'API key to get the usage for', true],
  ['api_key', 'API key to get access', false],
  ['access_token', 'The access token to revoke', true],
  ['api_key', 'Your API key', false],
  ['access_token', undefined, false],
])('beside a bearer token, the query parameter %s (%s) is an argument: %s', async (name, description, isArgument) => {
  const sketch = {
    settings: { auth: { token: 'bearer' } },
    parameters: [{ name, description, in: 'query', schema: text }],
  };
  expect((await api.call(sketch, { [name]: 'k' })).sent?.url).toBe(isArgument ? `/things?${name}=k` : undefined);
});

it.each([
  ['Authorization', '/things?api_key=k'],
  ['X-Api-Key', undefined],
])('beside an API key scheme in %s, an undescribed `api_key` gives %s', async (name, url) => {
  const root = { components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name } } } };
  const sketch = { root, security: [{ key: [] }], parameters: [{ name: 'api_key', in: 'query', schema: text }] };
  expect((await api.call(sketch, { api_key: 'k' })).sent?.url).toBe(url);
});

it.each([
  ['写入-set', {}, 'set'],
  ['__heartbeat__', {}, 'heartbeat__'],
  ['2fa.enable', {}, 'post_2fa_enable'],
  ['--', {}, 'post_x'],
  ['2fa', { namespace: 'id' }, 'id_2fa'],
  ['a', { operations: { a: { name: '_mine' } } }, '_mine'],
  ['2fa', { preset: 'scalar' }, '2fa'],
])('the operationId %s under %j gives the name %s', (operationId, settings: any, name) => {
  expect(toolNames(catalogOf({ '/x': { post: { operationId } } }, settings))).toEqual([name]);
});

describe('credentials that a document gets wrong', () => {
  it.each([
    ['Authorization: Bearer', 'Bearer t0ken'],
    ['authorization: Token <key>', 'Token t0ken'],
    ['Authorization', 't0ken'],
  ])('sends a key whose header is named %s', async (name, header) => {
    const root = { components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name } } } };
    const { sent } = await api.call({ root, security: [{ key: [] }] }, {}, { credentials: () => 't0ken' });
    expect(sent.headers.authorization).toBe(header);
  });

  it.each([401, 403])('names `auth` after a %i to an operation that declares none', async (status) => {
    expect((await api.call({}, {}, answering('text/plain', 'No', status))).text).toContain('the `auth` setting');
  });
});

describe('a media type that the API does not take', () => {
  const posting = (schemas: any) => ({ method: 'post', requestBody: { content: contentOf(schemas) } });

  it('is named after a 415', async () => {
    const { text } = await api.call(posting({ [JSON_TYPE]: object }), { body: {} }, answering('text/plain', 'No', 415));
    expect(text).toContain('The body was sent as application/json.');
  });

  it('is foreseen where another JSON type has another schema', async () => {
    const beside = (schema: any) => codesOf(posting({ [JSON_TYPE]: object, 'application/geo+json': schema }));
    expect(await beside({ ...object, required: ['geometry'] })).toContain('other-body-type');
    expect(await beside(object)).not.toContain('other-body-type');
  });
});
