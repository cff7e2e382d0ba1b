import { describe, expect, test } from 'vitest';
import { header } from '../../document/document.fixture.ts';
import { toolOf } from '../catalog.fixture.ts';

describe('servers', () => {
  const regional = {
    url: 'https://{region}.example.com/{base}/',
    variables: { region: { default: 'eu' }, base: { enum: ['v2'] } },
  };
  test.each([
    [[regional], {}, 'https://eu.example.com/v2'],
    [[regional], { serverVariables: { region: 'us' }, pathPrefix: '/api' }, 'https://us.example.com/api'],
    [[{ url: 'http://example.com/a' }, { url: 'https://example.com/a' }], {}, 'https://example.com/a'],
    [[{ url: 'http://localhost:1' }, { url: 'https://example.com' }], {}, 'http://localhost:1'],
    [[{ url: '//example.com' }], {}, 'https://example.com'],
    [[{ url: '/v1' }, { url: 'example.com/v1' }], {}, 'https://example.com/v1'],
    [[{ url: 'https://me:secret@example.com' }], {}, 'https://example.com'],
    [[], { baseUrl: 'http://127.0.0.1:9/x/' }, 'http://127.0.0.1:9/x'],
  ])('%j with %j is %s', (servers, settings, url) => {
    const { plan, catalog } = toolOf({}, { servers, settings });
    expect([plan.server, catalog.origins()]).toEqual([{ url }, [new URL(url).origin]]);
  });

  test.each([
    [[], '`baseUrl`'],
    [[{ url: '/v1' }], '`baseUrl`'],
    [[{ url: 'https://{tenant}.example.com' }], '`serverVariables`'],
  ])('%j keeps the tool and says to set %s', (servers, setting) => {
    const { plan, codes } = toolOf({}, { servers, method: 'get' });
    expect(plan.server.problem).toContain(setting);
    expect(codes).toEqual(['no-server']);
  });

  test("an operation's own server holds until `baseUrl` overrides it, which its own `baseUrl` beats", () => {
    const under = (settings: any) =>
      toolOf({ servers: [{ url: 'https://uploads.example.com' }] }, { settings, method: 'get' });
    expect(under({}).plan.server.url).toBe('https://uploads.example.com');
    expect(under({ baseUrl: 'https://a.test' })).toMatchObject({
      plan: { server: { url: 'https://a.test' } },
      codes: ['server-overridden'],
    });
    expect(
      under({ baseUrl: 'https://a.test', operations: { op: { baseUrl: 'https://b.test' } } }).plan.server.url,
    ).toBe('https://b.test');
  });
});

describe('security', () => {
  const oauth = { type: 'oauth2', flows: { clientCredentials: { tokenUrl: 'https://id.example.com/token' } } };
  const components = {
    securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' }, one: oauth, two: oauth },
  };
  const needs = (operation: any, rest: any = {}) =>
    toolOf(operation, { components, ...rest }).plan.security.map((all: any) =>
      all.map(({ scheme }: any) => scheme.name).join('+'),
    );

  test.each([
    [{}, { security: [{ key: [], one: [] }, {}, { two: [] }] }, ['key+one', 'two']],
    [{ security: [] }, { security: [{ key: [] }], settings: { auth: { mine: 'bearer' } } }, []],
    [{ security: [{ one: [], two: [] }] }, {}, ['one', 'two']],
    [{ security: [{ one: [] }], parameters: [header('x-key')] }, {}, ['key+one']],
    [{}, {}, ['key', 'one', 'two']],
    [{}, { components: {}, settings: { auth: { token: 'bearer' } } }, ['token']],
    [{ security: [{ unknown: [] }] }, {}, []],
  ])('%j in %j takes %j', (operation, rest, want) => {
    expect(needs(operation, rest)).toEqual(want);
  });

  test("token URLs count among a catalog's origins", () => {
    const { catalog } = toolOf({ security: [{ one: ['read'] }] }, { components });
    expect(catalog.origins()).toEqual(['https://api.example.com', 'https://id.example.com']);
    expect(catalog.schemes()).toMatchObject([{ name: 'one', type: 'oauth', clientCredentials: true }]);
  });
});

test.each(['awsSigv4', 'awsS3'])('an API key marked %s signs the request and is never sent as it is', (authtype) => {
  const hmac = { type: 'apiKey', in: 'header', name: 'Authorization', 'x-amazon-apigateway-authtype': authtype };
  const { plan } = toolOf({ security: [{ hmac: [] }] }, { components: { securitySchemes: { hmac } } });
  expect(plan.security[0][0].scheme.type).toBe('aws');
});
