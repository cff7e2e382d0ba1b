import { describe, expect, test } from 'vitest';
import { header, inPath, jsonBody, query } from '../../document/document.fixture.ts';
import { catalogOf, toolOf } from '../catalog.fixture.ts';

const sent = (plan: any) => Object.fromEntries(plan.parameters.map((each: any) => [each.name, each.value]));
const bearer = { security: [{ b: [] }], components: { securitySchemes: { b: { type: 'http', scheme: 'Bearer' } } } };

describe('arguments', () => {
  test.each([
    [
      [query('filter[a]'), query('$top'), query('ids[]'), query('__proto__')],
      ['filter_a', 'top', 'ids', 'proto'],
    ],
    [
      [query('Date<'), query('Date>'), query('Date')],
      ['Date_lt', 'Date_gt', 'Date'],
    ],
    [
      [query('id'), header('id')],
      ['query_id', 'header_id'],
    ],
    [
      [query('$filter'), query('filter')],
      ['query_filter', 'filter'],
    ],
    [[query('body')], ['query_body']],
  ])('%j are called %j', (parameters, want) => {
    const { args, plan } = toolOf({ parameters, requestBody: jsonBody({}) });
    expect(Object.keys(args)).toEqual([...want, 'body']);
    expect(plan.parameters.map((each: any) => each.name)).toEqual(parameters.map((each) => each.name));
  });

  test("an operation's parameter overrides its path's, and placeholders are always required", () => {
    const item = {
      parameters: [header('X-A'), inPath('gone')],
      get: { parameters: [header('x-a', { schema: { type: 'integer' } })] },
    };
    const catalog = catalogOf({ '/a/{id}': item });
    expect(catalog.tools[0].definition().inputSchema).toEqual({
      type: 'object',
      properties: { 'x-a': { type: 'integer' }, id: { type: 'string' } },
      required: ['id'],
    });
    expect(catalog.diagnostics().map(({ code }) => code)).toEqual([
      'unused-path-parameter',
      'undeclared-path-parameter',
    ]);
  });

  test('a path parameter with only read-only fields is a string', () => {
    const schema = { type: 'object', additionalProperties: false, properties: { major: { readOnly: true } } };
    expect(toolOf({ parameters: [inPath('v', { schema })] }, { path: '/{v}' }).args.v).toEqual({
      type: 'string',
    });
  });

  test('a missing parameter costs only itself', () => {
    const { args, codes } = toolOf({ parameters: [{ $ref: '#/nowhere' }, query('a'), null] });
    expect(Object.keys(args)).toEqual(['a']);
    expect(codes).toEqual(['missing-reference', 'invalid-parameter']);
  });

  test('headers that the server manages are never arguments', () => {
    const parameters = [
      'Accept',
      'Content-Type',
      'Host',
      'Authorization',
      'Idempotency-Key',
      'X-Request-ID',
      'X-Tenant',
    ].map((name) => header(name));
    const { args, plan, codes } = toolOf({ parameters }, { settings: { headers: { 'x-tenant': 'acme' } } });
    expect(args).toEqual({});
    expect(sent(plan)).toEqual({
      'Idempotency-Key': { from: 'generated' },
      'X-Request-ID': { from: 'generated' },
      'X-Tenant': { from: 'fixed', value: 'acme' },
    });
    expect(codes).toContain('undeclared-credential');
  });

  test('a switch that is named after a request id is not generated', () => {
    const { args } = toolOf({ parameters: [header('return-client-request-id', { schema: { type: 'boolean' } })] });
    expect(Object.keys(args)).toEqual(['return-client-request-id']);
  });

  test('`fixed` and `omit` hide arguments, and an operation beats its source', () => {
    const settings = { fixed: { owner: 'acme', page: 1 }, omit: ['debug'], operations: { op: { fixed: { page: 2 } } } };
    const parameters = [inPath('owner'), query('page'), query('debug', { required: true })];
    const { input, plan, codes } = toolOf({ parameters }, { path: '/{owner}', settings });
    expect(input).toEqual({ type: 'object', properties: {} });
    expect(sent(plan)).toEqual({ owner: { from: 'fixed', value: 'acme' }, page: { from: 'fixed', value: 2 } });
    expect(codes).toEqual([]);
  });

  test('omitting a path parameter makes a call say what to do', () => {
    expect(toolOf({}, { path: '/{id}', settings: { omit: ['id'] } }).plan.server.problem).toContain('`fixed`');
  });
});

describe('what the biggest APIs need', () => {
  test('a required parameter with one value is sent, not listed', () => {
    const only = { schema: { type: 'string', enum: ['Svc.Op'] } };
    const { args, plan } = toolOf({
      parameters: [header('X-Amz-Target', { required: true, ...only }), query('optional', only)],
    });
    expect(Object.keys(args)).toEqual(['optional']);
    expect(sent(plan)['X-Amz-Target']).toEqual({ from: 'fixed', value: 'Svc.Op' });
  });

  test("api-version falls back to the document's dated version", () => {
    const under = (version: string) =>
      toolOf({ parameters: [query('api-version', { required: true })] }, { info: { version } });
    expect(sent(under('2019-06-01-preview').plan)['api-version'].fallback).toBe('2019-06-01-preview');
    expect(under('2019-06-01-preview').input.required).toBeUndefined();
    expect(under('1.0').input.required).toEqual(['api-version']);
  });

  test.each([
    [query('token', { description: 'Authentication token. Requires scope: `chat`' }), false],
    [query('key', { description: 'API key. It identifies your project.' }), false],
    [query('access_token'), false],
    [query('token'), false],
    [query('key'), true],
    [query('token', { description: 'The token from the invitation.' }), true],
    [query('page_token'), true],
  ])('beside a scheme, %j is an argument: %s', (parameter, listed) => {
    expect(parameter.name in toolOf({ parameters: [parameter] }, bearer).args).toBe(listed);
  });

  test('a finding that recurs is given once, with its operations', () => {
    const withKey = () => ({ get: { parameters: [query('api_key')] } });
    expect(catalogOf({ '/a': withKey(), '/b': withKey() }).diagnostics()).toMatchObject([
      { code: 'undeclared-credential', operations: ['GET /a', 'GET /b'] },
    ]);
  });

  test('without a scheme a token stays, with a warning', () => {
    const { args, codes } = toolOf({ parameters: [query('token')] });
    expect([Object.keys(args), codes]).toEqual([['token'], ['undeclared-credential']]);
  });

  test.each([
    ['/repos/{p}', { 'x-multi-segment': true }, {}, true],
    ['/a/{p}', { 'x-ms-skip-url-encoding': true }, {}, true],
    ['/{p}/providers/Acme', {}, {}, true],
    ['/v1/{p}:run', {}, { servers: [{ url: 'https://acme.googleapis.com/' }] }, true],
    ['/v1/{p}', { description: 'As `projects/{project}/topics/{topic}`.' }, {}, true],
    ['/a/{p}', {}, { settings: { multiSegment: ['p'] } }, true],
    ['/v1/{p}', {}, {}, false],
  ])('%s with %j and %j keeps slashes: %s', (path, more, options, want) => {
    expect(toolOf({ parameters: [inPath('p', more)] }, { path, ...options }).plan.parameters[0].multiSegment).toBe(
      want,
    );
  });

  test('an excluded twin of a multi-segment route is reported', () => {
    const paths = { '/v1/{name}': { get: {} }, '/v1/{parent}': { get: {} } };
    const catalog = catalogOf(paths, { multiSegment: ['name'], exclude: ['GET /v1/{parent}'] });
    expect(catalog.diagnostics().map(({ code }) => code)).toContain('unguarded-route');
  });

  test('an argument of nearly every tool is suggested for `fixed`', () => {
    const paths = Object.fromEntries(
      ['a', 'b', 'c'].map((name) => [`/{Sid}/${name}`, { get: { parameters: [inPath('Sid')] } }]),
    );
    expect(catalogOf(paths).diagnostics()).toMatchObject([
      { code: 'suggest-fixed', message: expect.stringContaining('`Sid`') },
    ]);
  });

  test('other response types become an `accept` argument, but XML twins do not', () => {
    const responses = (...types: string[]) => ({
      200: { content: Object.fromEntries(types.map((type) => [type, {}])) },
    });
    const twin = toolOf({ responses: responses('application/xml', 'application/json') });
    expect([twin.args, twin.plan.accept]).toEqual([{}, { default: 'application/json' }]);
    const settings = { operations: { op: { accept: ['text/x-patch'] } } };
    expect(toolOf({ responses: responses('text/x-diff', 'application/json') }, { settings }).args.accept.enum).toEqual([
      'application/json',
      'text/x-diff',
      'text/x-patch',
    ]);
  });
});

test.each([
  header('X-Original-Request-Id'),
  header('X-Request-Id', { schema: { type: 'integer' } }),
  header('Idempotency-Key', { schema: { type: 'string', maxLength: 32 } }),
  header('key', { description: 'The cache entry' }),
])('the header $name, which the server cannot fill, is an argument', (parameter) => {
  const { args } = toolOf({ parameters: [parameter] }, { settings: { auth: { main: 'bearer' } } });
  expect(Object.keys(args)).toEqual([parameter.name]);
});

test('an argument whose name hides its parameter says which it is, in any order', () => {
  const parameters = ['f[a]', 'f.a', '住所1'].map((name) => query(name));
  const { args } = toolOf({ parameters });
  expect(Object.values(args).map((each: any) => each.description)).toEqual(
    parameters.map(({ name }) => `Sent as \`${name}\`.`),
  );
  expect(toolOf({ parameters: parameters.toReversed() }).args).toEqual(args);
});
