import { describe, expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { callTool } from '../../call/call-tool.ts';
import { recordingTransport } from '../../call/transport.fixture.ts';
import { jsonBody, query } from '../../document/document.fixture.ts';
import { loadValue } from '../../document/load.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { parseConfig, settingsOf } from '../../settings/config.ts';
import { parseSettings } from '../../settings/schema.ts';
import { documentOf, exported } from '../export.fixture.ts';
import { TARGETS } from '../targets.ts';
import { withholdSecrets, withholdSecretsInText } from './withhold.ts';

const SECRET = 'hush';
const post = {
  operationId: 'add',
  parameters: [query('license_key'), query('sort_key')],
  requestBody: jsonBody({ type: 'object', properties: { name: {}, login: { type: 'object' } } }),
};
const api = (more = {}, item = {}, operation = {}) =>
  documentOf({ '/a': { post: { ...post, ...operation }, ...item } }, more);
const at = (url: string, more = {}) => ({ servers: [{ url, ...more }] });
const oauth = (tokenUrl: string) => ({
  components: {
    securitySchemes: { example: { type: 'oauth2', flows: { clientCredentials: { tokenUrl, scopes: {} } } } },
  },
});
const swagger = (more: object) => ({
  swagger: '2.0',
  info: { title: 'A', version: '1' },
  paths: { '/a': { get: {} } },
  ...more,
});

describe.each<[string, any, any?]>([
  ['a password', api(at('https://me:hush@a.example/v1'))],
  ['a password that no URL parser takes', api(at('https://me:hush/#hush@a.example'))],
  ['a token as the user', api(at('//hush@a.example'))],
  ['a query', api(at('https://a.example/v1?api-version=1&api%5Fkey=hush&sig=hush'))],
  ["a path's server", api({}, at('https://b.example?key=hush'))],
  ["an operation's server", api({}, {}, at('https://me:hush@b.example'))],
  [
    "a link's server",
    api({}, {}, { responses: { default: { links: { a: { server: { url: 'https://hush@b.example' } } } } } }),
  ],
  [
    'a variable in the query',
    api(at('https://a.example?token={t}', { variables: { t: { default: SECRET, enum: [SECRET] } } })),
  ],
  ['a variable in the path', api(at('https://a.example/{botToken}', { variables: { botToken: { default: SECRET } } }))],
  ['a variable that is a URL', api(at('{base}', { variables: { base: { default: 'https://me:hush@a.example' } } }))],
  ['a chosen variable', api(at('https://{u}:{p}@a.example')), { serverVariables: { u: SECRET, p: SECRET } }],
  ['a token URL', api(oauth('https://me:hush@id.example/token?client_secret=hush'))],
  ["Swagger's host", swagger({ host: 'me:hush@a.example', basePath: '/v1?api_key=hush' })],
  [
    'a header',
    api(),
    { headers: { 'X-Auth-Key': SECRET, 'X-Acme-Key': SECRET, 'X-Callback': 'https://a:hush@b.example' } },
  ],
  [
    'a base URL',
    api(),
    { baseUrl: 'https://a.example?key=hush', operations: { add: { baseUrl: 'https://b.example?sig=hush' } } },
  ],
  ['a token URL under `auth`', api(), { auth: { main: 'oauth2:https://id.example/token?client_secret=hush read' } }],
])('%s', (_, written, settings = {}) => {
  test('reaches no export, with a warning', async () => {
    const { document } = await loadValue(written);
    const connection = { kind: 'serve', documentUrl: 'https://a.example/openapi.json' };
    for (const target of TARGETS) {
      const result = exported(target, document, settings, { connection });
      expect(JSON.stringify(result), target).not.toContain(SECRET);
      expect(result.warnings.join(), target).toMatch(/looks like a credential|user and password/);
    }
  });

  test('reaches no share, and what is left is shared as it is', async () => {
    const shared = await withholdSecretsInText(stringify(written), parseSettings(settings));
    expect(JSON.stringify(shared)).not.toContain(SECRET);
    expect(shared.notes).not.toEqual([]);
    expect(await withholdSecretsInText(shared.text, parseSettings(shared.settings))).toEqual({ ...shared, notes: [] });
  });

  test.each([
    ['a syntax error at its end', (text) => `${text}x: [`],
    ['an unknown version', (text) => text.replace(/^(openapi|swagger): .*/m, 'openapi: 9.0.0')],
    ['JSON with escapes', () => JSON.stringify(written).replaceAll('/', '\\/').replaceAll('&', '\\u0026')],
  ])('reaches no share of a document with %s', async (_, damage) => {
    const shared = await withholdSecretsInText(damage(stringify(written)), parseSettings(settings));
    expect(JSON.stringify(shared)).not.toContain(SECRET);
    expect(shared.notes).not.toEqual([]);
  });
});

test('harmless names and URLs stay', async () => {
  const document = api({
    ...at('https://a.example:8443/@me/v1?api-version=2024-01-01&page_token=a'),
    'x-sample': { example: at('https://me:pass@example.com') },
  });
  const settings = {
    headers: { 'Idempotency-Key': 'a1b2c3d4e5f6a7b8c9d0', 'X-Auth-Email': 'a@b.example', 'X-Partition-Key': 'eu' },
    fixed: {
      sort_key: 'name',
      page_token: 'a1b2c3d4e5f6a7b8c9d0',
      key: 'PROJ',
      projectKey: 'A',
      'body.has_password': true,
    },
    serverVariables: { user: 'a@b.example' },
  };
  expect(withholdSecrets(document, settings)).toEqual({ document, settings, notes: [] });
  const text = `# A comment\n${stringify(document)}`;
  expect((await withholdSecretsInText(text, settings)).text).toBe(text);
});

test('a bundle takes what was withheld as credentials, and the model gets no argument in its place', async () => {
  const settings = { headers: { 'X-Auth-Key': SECRET }, fixed: { license_key: 'WITHHELD' } };
  const { text } = exported('bundle', api(at('https://a.example/v1?api_key=hush&v=2')), settings);
  expect(text['.env.example']).toMatch(/CREDENTIAL_X_AUTH_KEY=.*CREDENTIAL_API_KEY=/s);
  const [source] = parseConfig(parse(text['toolwright.yaml'])).sources;
  const [tool] = createCatalog(JSON.parse(text['openapi.json']), settingsOf(source)).tools;
  expect(Object.keys(tool.definition().inputSchema.properties)).toEqual(['sort_key', 'body']);
  const sent = [];
  await callTool(tool, { body: {} }, { transport: recordingTransport(sent), credentials: (scheme) => `for-${scheme}` });
  expect(sent[0]).toMatchObject({
    url: 'https://a.example/v1/a?license_key=WITHHELD&v=2&api_key=for-api_key',
    headers: { 'x-auth-key': 'for-X-Auth-Key' },
  });
});

test("a client's config names a withheld header as the bundle does, and not for an endpoint, which keeps it", () => {
  const configFor = (connection) =>
    JSON.stringify(exported('cursor', api(), { headers: { 'X-Auth-Key': SECRET } }, { connection }).files);
  expect(configFor({ kind: 'bundle', serverPath: '/a/server.mjs' })).toContain('CREDENTIAL_X_AUTH_KEY');
  expect(configFor({ kind: 'endpoint', url: 'https://a.example/mcp' })).not.toMatch(/hush|auth.key/i);
});

test("one server's key is not declared for the requests to another", () => {
  const document = api({}, { get: at('https://b.example?key=hush') });
  expect(withholdSecrets(document, {}).settings).toEqual({});
});

test.each([
  ['url: https://me:hush@a.example?key=hush # main', 'url: "https://a.example" # main'],
  ['url: >-\n      https://me:hush@a.example', 'url: "https://a.example"'],
])('a share changes nothing in the text but the credential: %s', async (written, want) => {
  const text = (server) => `# Ours\nopenapi: 3.1.0\nservers:\n  - ${server}\nx-id: 1234567890123456789\npaths: {}\n`;
  expect((await withholdSecretsInText(text(written), {})).text).toBe(text(want));
});

test('a share cleans the URLs of a text that cannot be read at all', async () => {
  const { text } = await withholdSecretsInText('a: *b\n"[\nservers: [{url: https://me:hush@a.example?key=hush}]', {});
  expect(text).toBe('a: *b\n"[\nservers: [{url: https://a.example}]');
});

describe('a fixed value', () => {
  const parameters = [
    ...['key', 'license_key', 'userKey', 'max_token', 'accountKey'].map(query),
    { name: 'X-Tenant-Key', in: 'header' },
    { name: 'session_id', in: 'path', required: true },
  ];
  const document = documentOf({ '/a/{session_id}': { post: { ...post, parameters } } });
  const connection = { kind: 'serve', documentUrl: 'https://a.example/openapi.json' };

  test.each([
    [{ fixed: { license_key: SECRET } }, 'fixed.license_key'],
    [{ fixed: { key: SECRET } }, 'fixed.key'],
    [{ fixed: { accountKey: `${SECRET}1b2c3d4e5f6a7b8c` } }, 'fixed.accountKey'],
    [{ operations: { add: { fixed: { 'body.login': { user: 'a', pass: SECRET } } } } }, 'add.fixed.body.login'],
  ])('that is a credential stops each export and share that would hold it: %j', async (settings, path) => {
    const refusal = `${path}: This looks like a credential`;
    for (const target of TARGETS) {
      const run = () => exported(target, document, settings, { connection });
      if (['tools', 'oas2mcp', 'arion'].includes(target)) expect(JSON.stringify(run())).not.toContain(SECRET);
      else expect(run, target).toThrow(refusal);
    }
    await expect(withholdSecretsInText(stringify(document), settings)).rejects.toThrow(refusal);
  });

  test('that is still to be filled in is named by the export', () => {
    const { warnings } = exported('bundle', document, { fixed: { key: 'WITHHELD', userKey: 'me' } });
    expect(warnings).toEqual([expect.stringContaining('`fixed.key` says `WITHHELD`')]);
  });

  test('that is none stays fixed', async () => {
    const ids = { userKey: 'alice@example.com', 'X-Tenant-Key': 'acme', session_id: 'a1b2c3d4e5f6a7b8c9d0' };
    const settings = { fixed: { ...ids, max_token: 100, key: 'WITHHELD' } };
    expect(parse(exported('bundle', document, settings).text['toolwright.yaml']).sources[0]).toMatchObject(settings);
    expect(await withholdSecretsInText(stringify(document), settings)).toMatchObject({ settings, notes: [] });
  });
});
