import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { loadValue } from '../../document/load.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import {
  AWKWARD,
  AWKWARD_DOCUMENT,
  AWKWARD_SETTINGS,
  documentOf,
  exported,
  ok,
  PETS,
  runWithStandIn,
} from '../export.fixture.ts';

const CURATED = {
  namespace: 'shop',
  exclude: ['tag:admin'],
  rename: ['^list=all'],
  operations: { createPet: { name: 'adopt', description: 'Take one home.' } },
};

const DIFFICULT = documentOf(
  {
    '/upload': {
      post: {
        operationId: 'upload',
        requestBody: { content: { 'multipart/form-data': { schema: { type: 'object' } } } },
        responses: ok(),
      },
    },
    '/find': {
      get: {
        operationId: 'find',
        security: [{ key: [] }],
        parameters: [
          { name: 'ids', in: 'query', explode: false, schema: { type: 'array', items: { type: 'string' } } },
          { name: 'theme', in: 'cookie', schema: { type: 'string' } },
          { name: 'owner', in: 'query', schema: { type: 'string' } },
        ],
        responses: ok(),
      },
    },
    '/files': { get: { operationId: 'files', servers: [{ url: 'https://files.example.com' }], responses: ok() } },
  },
  { components: { securitySchemes: { key: { type: 'apiKey', in: 'query', name: 'key' } } } },
);

/** What the gateway would list, by its preset. */
function advertised(text, settings) {
  const { tools } = createCatalog(JSON.parse(text['openapi.json']), settings);
  return tools.map((tool) => [tool.name, tool.summary().description]);
}

describe('oas2mcp', () => {
  const run = (line, text, env) => runWithStandIn('oas2mcp', line, text, env);

  it('carries the selection, the names and the descriptions', () => {
    const { text, warnings } = exported('oas2mcp', PETS, { ...CURATED, outputSchema: true, annotations: false });
    expect(advertised(text, { preset: 'oas2mcp' })).toEqual([
      ['shop_allPets', 'List pets'],
      ['shop_adopt', 'Take one home.'],
    ]);
    const { args, env } = run('sh oas2mcp.sh http', text, { TOOLWRIGHT_CREDENTIAL_SHOP_APIKEY: 'secret' });
    expect(args).toEqual([
      '--openapi-file=openapi.json',
      '--base-url=https://pets.example.com/v1',
      '--include-regex=^(shop_allPets|shop_adopt)$',
      '--auto-tool-annotations=false',
      '--tool-output-schema',
      'http',
    ]);
    expect(env.UPSTREAM_HEADERS).toBe('X-Api-Key: secret');
    expect(warnings).toEqual([]);
    expect(() => run('sh oas2mcp.sh', text, {})).toThrow('TOOLWRIGHT_CREDENTIAL_SHOP_APIKEY');
  });

  it('keeps awkward text as text in the script, the env file and the Compose service', () => {
    const { text } = exported('oas2mcp', AWKWARD_DOCUMENT, AWKWARD_SETTINGS);
    const [variable] = /TOOLWRIGHT_CREDENTIAL_\w+/.exec(text['oas2mcp.sh']);
    const expected = {
      BASE_URL: "https://pets.example.com/$(touch)/it's/$HOME",
      UPSTREAM_HEADERS: `X-Note: ${AWKWARD_SETTINGS.headers['X-Note']}\nX-Version: 1.10\nX-\`id\`'$HOME: secret`,
    };
    const script = run('sh oas2mcp.sh', text, { [variable]: 'secret' });
    expect(script).toMatchObject({ ran: false, env: { UPSTREAM_HEADERS: expected.UPSTREAM_HEADERS } });
    expect(script.args).toContain(`--base-url=${expected.BASE_URL}`);
    expect(run('set -a; . ./oas2mcp.env; oas2mcp', text, { [variable]: 'secret' })).toMatchObject({
      ran: false,
      env: expected,
    });
    const [{ environment }] = Object.values<any>(parse(text['compose.yaml'], { version: '1.1' }).services);
    const interpolate = (value) =>
      value.replace(/\$(\$|\{[^}]*\}|\w*)/g, (_, name) => ({ $: '$', [`{${variable}:?}`]: 'secret' })[name]);
    for (const [name, value] of Object.entries(expected)) expect(interpolate(environment[name])).toBe(value);
    expect(JSON.parse(text['openapi.json']).info.title).toBe(AWKWARD);
  });

  it('passes OAuth client credentials through the environment', () => {
    const flows = { clientCredentials: { tokenUrl: 'https://auth.example.com/token', scopes: {} } };
    const document = {
      ...PETS,
      security: [{ auth: ['read'] }],
      components: { ...PETS.components, securitySchemes: { auth: { type: 'oauth2', flows } } },
    };
    const secrets = { TOOLWRIGHT_CREDENTIAL_AUTH_CLIENT_ID: 'me', TOOLWRIGHT_CREDENTIAL_AUTH_CLIENT_SECRET: 'hunter2' };
    const { args, env } = run('sh oas2mcp.sh', exported('oas2mcp', document).text, secrets);
    expect(args.slice(2)).toEqual([
      '--upstream-oauth-token-url=https://auth.example.com/token',
      '--upstream-oauth-scope=read',
    ]);
    expect(env).toMatchObject({ UPSTREAM_OAUTH_CLIENT_ID: 'me', UPSTREAM_OAUTH_CLIENT_SECRET: 'hunter2' });
  });

  it('leaves out the tools that need confirmation, and says what it cannot do for a credential', () => {
    const auth = { id: 'oauth2:https://id.example.com/token?audience=pets' };
    const { warnings, text } = exported('oas2mcp', PETS, { confirm: 'writes', auth });
    expect(Object.keys(JSON.parse(text['openapi.json']).paths['/pets'])).toEqual(['get']);
    expect(warnings.join('\n')).toMatch(/cannot ask the person.*createPet.*\n(.*\n)*It leaves the `audience`/);
  });

  it('lists what it cannot do', () => {
    const { warnings } = exported('oas2mcp', DIFFICULT, { fixed: { owner: 'me' }, retries: 2, disclosure: 'search' });
    expect(warnings).toEqual(
      [
        /left out: files/,
        /cannot fix.* find/,
        /as JSON.* upload/,
        /cookie.* find/,
        /explode.* find/,
        /cannot authorize find/,
        /no search/,
        /`retries`/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  it('keeps names apart that its own rules would merge, and says that a long integer may be rounded', () => {
    const parameters = [{ name: 'id', in: 'query', schema: { type: 'integer', enum: [1, 2 ** 63] } }];
    const document = documentOf({ '/a': { get: { operationId: 'a', parameters }, put: { operationId: 'b' } } });
    const { text, warnings } = exported('oas2mcp', document, { operations: { b: { name: '_a_' } } });
    expect(advertised(text, { preset: 'oas2mcp' }).map(([name]) => name)).toEqual(['a', 'a_2']);
    expect(warnings).toEqual([expect.stringContaining('rounded')]);
  });

  it('pins the image', () => {
    const [{ image }] = Object.values<any>(parse(exported('oas2mcp', PETS).text['compose.yaml']).services);
    expect(image).toMatch(/oas2mcp:\d+\.\d+\.\d+$/);
  });
});

describe('arion', () => {
  function arion(document, settings = {}, options = {}) {
    const result = exported('arion', document, settings, options);
    const { listeners, clusters } = parse(result.text['arion.yaml'], { version: '1.1' }).envoy_bootstrap
      .static_resources;
    const gateway = listeners[0].filter_chains[0].filters[0].typed_config.http_filters[0].typed_config;
    return { ...result, gateway, source: gateway.open_api_tool_sources[0], cluster: clusters[0] };
  }

  it('carries the selection, the names and the descriptions, in the config and in the resource', () => {
    const { text, source, gateway, cluster } = arion(PETS, CURATED);
    expect(source).toEqual({
      namespace: 'shop',
      cluster: cluster.name,
      disclosure_mode: 'EAGER',
      upstream_policy: { authority: 'pets.example.com', timeout: '30s' },
      skip_unsupported_operations: true,
      include_operations: ['allPets', 'adopt'],
      spec: { filename: 'openapi.json' },
    });
    expect(gateway.tools_mode).toEqual({});
    expect(advertised(text, { preset: 'arion', namespace: 'shop' })).toEqual([
      ['shop.allPets', 'List pets'],
      ['shop.adopt', 'Take one home.'],
    ]);
    const resource = JSON.parse(text['tool-source.json']);
    expect(resource).toEqual({
      ...source,
      '@type': expect.stringMatching(/\.OpenApiToolSource$/),
      spec: { inline_string: expect.any(String) },
    });
    expect(JSON.parse(resource.spec.inline_string)).toEqual(JSON.parse(text['openapi.json']));
  });

  it.each([
    ['https://pets.example.com/v1', 'STRICT_DNS', 'pets.example.com', 443],
    ['http://127.0.0.1:8000', 'STATIC', '127.0.0.1', 8000],
    ['http://[::1]/v1', 'STATIC', '::1', 80],
  ])('has a cluster for %s', (baseUrl, type, address, port_value) => {
    const { cluster, text } = arion(PETS, { baseUrl });
    expect(cluster.type).toBe(type);
    expect(cluster.load_assignment.endpoints[0].lb_endpoints[0].endpoint.address.socket_address).toEqual({
      address,
      port_value,
    });
    const tls = cluster.transport_socket?.typed_config;
    expect([tls?.sni, Boolean(tls?.common_tls_context.validation_context.trusted_ca)]).toEqual(
      port_value === 443 ? [address, true] : [undefined, false],
    );
    expect(JSON.parse(text['openapi.json']).servers).toEqual([{ url: baseUrl }]);
  });

  it('chooses the progressive mode only when asked to, and says what it needs', () => {
    const large = documentOf(Object.fromEntries(Array.from({ length: 101 }, (_, at) => [`/a${at}`, { get: {} }])));
    expect(arion(large).source.disclosure_mode).toBe('EAGER');
    for (const settings of [{}, { disclosure: 'search' }]) {
      expect(arion(large, settings).warnings).toEqual([expect.stringContaining('calls tools which are not listed')]);
    }
  });

  it('follows the disclosure, in either spelling', () => {
    expect(arion(PETS, { disclosure: 'search' }).source).not.toHaveProperty('disclosure_mode');
    expect(arion(PETS, {}, { arionWebsiteFields: true }).source.tool_disclosure_mode).toBe('EAGER');
    expect(Object.keys(arion(PETS, { disclosure: 'code' }).gateway).filter((key) => key.endsWith('_mode'))).toEqual([
      'code_mode',
    ]);
  });

  it('keeps awkward text as text', () => {
    const { text, source, gateway } = arion(AWKWARD_DOCUMENT, AWKWARD_SETTINGS);
    expect(gateway.server_info.version).toContain('`touch ran` ${HOME} $(touch ran)');
    expect([source.namespace, ...source.include_operations].join('')).toMatch(/^[\w-]+$/);
    expect(JSON.parse(JSON.parse(text['tool-source.json']).spec.inline_string).info.title).toBe(AWKWARD);
  });

  it('lists what it cannot do', () => {
    expect(arion(DIFFICULT, { headers: { 'X-A': 'b' } }).warnings).toEqual(
      [/skips upload/, /skips find/, /left out: files/, /credential.* find/, /cookie.* find/, /`headers`/].map(
        (pattern) => expect.stringMatching(pattern),
      ),
    );
  });
});

it.each(['oas2mcp', 'arion'])('%s gets a 3.x document from Swagger 2.0', async (target) => {
  const swagger = {
    swagger: '2.0',
    host: 'example.com',
    basePath: '/v2',
    paths: { '/a': { get: { responses: ok() } } },
  };
  const { text } = exported(target, (await loadValue(swagger)).document);
  expect(JSON.parse(text['openapi.json'])).toMatchObject({
    openapi: expect.stringMatching(/^3\./),
    servers: [{ url: 'https://example.com/v2' }],
  });
});

describe.each(['oas2mcp', 'arion'])("%s's document", (target) => {
  const string = { type: 'string' };
  const json = (schema) => ({ content: { 'application/json': { schema } } });
  const written = (document, settings = {}) => {
    const { text, warnings } = exported(target, document, settings);
    return { document: JSON.parse(text['openapi.json']), text, warnings };
  };

  it('asks the model for no credential, in a parameter or a body, and for nothing omitted', () => {
    const token = { ...string, description: 'Authentication token' };
    const message = { type: 'object', required: ['token', 'text'], properties: { token, text: string } };
    const source = documentOf(
      {
        '/chat': {
          parameters: [{ name: 'X-Key', in: 'header', required: true, schema: string }],
          post: {
            operationId: 'post',
            parameters: ['token', 'debug', 'room'].map((name) => ({
              name,
              in: 'query',
              description: name === 'token' ? token.description : name,
              schema: string,
            })),
            requestBody: json({ $ref: '#/components/schemas/Message' }),
          },
        },
      },
      {
        security: [{ key: [] }],
        components: {
          schemas: { Message: message },
          securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } },
        },
      },
    );
    const { document, warnings } = written(source, { omit: ['debug'] });
    const { post, ...rest } = document.paths['/chat'];
    expect([rest, post.parameters.map(({ name }) => name)]).toEqual([{}, ['room']]);
    expect(post.requestBody).toEqual(json({ type: 'object', required: ['text'], properties: { text: string } }));
    expect(warnings.join()).not.toContain('skips');
  });

  it('has no body that is omitted whole, or that holds only a credential', () => {
    const form = (properties) => ({
      content: { 'application/x-www-form-urlencoded': { schema: { type: 'object', properties } } },
    });
    const source = documentOf(
      {
        '/leave': { post: { requestBody: form({ token: { ...string, description: 'Authentication token' } }) } },
        '/ping': { post: { operationId: 'ping', requestBody: form({ note: string }) } },
      },
      { security: [{ key: [] }], components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } } },
    );
    const { paths } = written(source, { operations: { ping: { omit: ['body'] } } }).document;
    expect([paths['/leave'].post.requestBody, paths['/ping'].post.requestBody]).toEqual([undefined, undefined]);
  });

  it('has references to whole components only, and no operation that is left out', () => {
    const node = { type: 'object', properties: { example: { $ref: '#/components/schemas/Tree/properties/root' } } };
    const source = documentOf(
      {
        '/a': { get: { operationId: 'a', responses: { 200: { $ref: '#/paths/~1b/delete/responses/200' } } } },
        '/b': { delete: { operationId: 'b', responses: { 200: json(node) } } },
      },
      { components: { schemas: { Tree: { properties: { root: node } }, root: string } } },
    );
    const { document, text, warnings } = written(source, { exclude: ['b'] });
    expect(advertised(text, { preset: 'arion' }).map(([name]) => name)).toEqual(['a']);
    expect(warnings).toEqual([]);
    const at = ({ $ref }) =>
      $ref
        .split('/')
        .slice(1)
        .reduce((value, key) => value[key], document);
    const root = at(at(document.paths['/a'].get.responses[200]).content['application/json'].schema.properties.example);
    expect(at(root.properties.example)).toBe(root);
  });

  it("keeps the query of the server's URL as an argument, and says so", () => {
    const { document, warnings } = written(documentOf({ '/a': { get: {} } }), {
      baseUrl: 'https://a.example/v1?api-version=7',
    });
    expect(document.paths['/a'].get.parameters).toEqual([
      { name: 'api-version', in: 'query', required: true, schema: { type: 'string', enum: ['7'] } },
    ]);
    expect(warnings).toEqual([expect.stringMatching(/drops the query.*`api-version`/)]);
  });

  it('escapes what libyaml refuses', () => {
    const summary = 'a\u0080\u0085\u009f\u007f \u2028 \uffff😀é';
    const { document, text } = written(documentOf({ '/a': { get: { summary, description: 'half \ud83d' } } }));
    expect(document.paths['/a'].get).toMatchObject({ summary, description: 'half \ufffd' });
    const inline = target === 'arion' ? JSON.parse(text['tool-source.json']).spec.inline_string : '';
    expect(text['openapi.json'] + inline).not.toMatch(/[\x7f-\x9f\u2028\uffff]|\\ud[89a-f]/);
  });
});
