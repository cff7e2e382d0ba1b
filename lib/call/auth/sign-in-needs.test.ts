import { expect, test } from 'vitest';
import { loadValue } from '../../document/load.ts';
import { catalogOf } from '../../mapping/catalog.fixture.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { parseSettings } from '../../settings/schema.ts';
import { signInNeeds } from './sign-in-needs.ts';

const code = { authorizationUrl: 'https://id.test/authorize', tokenUrl: '/token', scopes: {} };
const SCHEMES = {
  inQuery: { type: 'apiKey', in: 'query', name: 'key' },
  inHeader: { type: 'apiKey', in: 'header', name: 'X-Key' },
  user: { type: 'oauth2', flows: { authorizationCode: code } },
};
const apiOf = (security: Record<string, any[]>, settings = {}, securitySchemes: any = SCHEMES) => {
  const paths = Object.entries(security).map(([key, each]) => {
    const [method, name] = key.split(' ');
    return [`/${name}`, { [method]: { operationId: name, security: each } }];
  });
  return catalogOf(Object.fromEntries(paths), parseSettings(settings), { components: { securitySchemes } });
};
const choicesOf = (catalog) =>
  signInNeeds(catalog).choices.map((all) => all.map(({ scheme }) => scheme.name).join('+'));
const anyOf = (...scopes: string[]) => scopes.map((scope) => ({ user: [scope] }));

test('a browser comes before a key, and a header before a query', () => {
  const catalog = apiOf({ 'get a': [{ inQuery: [] }, { inHeader: [] }, { user: ['read'] }], 'get open': [] });
  expect(choicesOf(catalog)).toEqual(['user', 'inHeader', 'inQuery']);
  expect(signInNeeds(catalog).choices[0][0]).toMatchObject({
    methods: ['browser', 'key'],
    scopes: ['read'],
    origins: ['https://api.example.com'],
    signInOrigins: ['https://id.test', 'https://api.example.com'],
  });
  expect(choicesOf(apiOf({ 'get open': [] }))).toEqual([]);
});

test('a choice serves every tool, and holds nothing that it can do without', () => {
  const either = [{ user: [] }, { inHeader: [] }];
  expect(choicesOf(apiOf({ 'get a': either, 'get b': [{ inHeader: [] }] }))).toEqual(['inHeader']);
  expect(choicesOf(apiOf({ 'get a': [{ user: [] }], 'get b': [{ inHeader: [] }] }))).toEqual(['user+inHeader']);
});

test('of scopes that would each do, the narrowest is asked for', () => {
  const security = {
    'get list': anyOf('drive', 'drive.metadata', 'drive.readonly'),
    'get read': anyOf('drive', 'drive.readonly'),
    'delete erase': anyOf('drive'),
    'post send': [{ user: ['mail', 'contacts'] }],
  };
  const scopes = (settings) => signInNeeds(apiOf(security, settings)).choices[0][0].scopes;
  expect(scopes({ readOnly: true })).toEqual(['drive.readonly']);
  expect(scopes({ exclude: ['send'] })).toEqual(['drive']);
  expect(scopes({})).toEqual(['contacts', 'drive', 'mail']);
  const catalog = apiOf(security);
  expect(signInNeeds(catalog, [catalog.byName.get('read')]).choices[0][0].scopes).toEqual(['drive.readonly']);
});

const AT = 'https://api.example.com';

test.each([
  ['openid:/.well-known/openid-configuration a b', { discoveryUrl: `${AT}/.well-known/openid-configuration` }],
  [
    'oauth2-code:https://id.test/a /t a b',
    { flows: { browser: { startUrl: 'https://id.test/a', tokenUrl: `${AT}/t` } } },
  ],
  ['oauth2-device:/d /t a b', { flows: { device: { startUrl: `${AT}/d`, tokenUrl: `${AT}/t` } } }],
  ['oauth2-password:/t a b', { flows: { password: { tokenUrl: `${AT}/t` } }, clientCredentials: false }],
  ['oauth2:https://id.test/t a b', { tokenUrl: 'https://id.test/t', clientCredentials: true, flows: undefined }],
])('`auth` declares %s', (form, scheme) => {
  const { choices } = signInNeeds(apiOf({ 'get a': [{ inQuery: [] }, {}] }, { auth: { inQuery: form } }));
  expect(choices).toMatchObject([[{ scheme, scopes: ['a', 'b'] }]]);
});

test.each([
  'oauth2-code:/only-one',
  'openid:javascript:x',
  'openid://id.test/x',
  'oauth2-password:https://a:b@id.test/',
])('`auth` refuses %s', (form) => expect(() => parseSettings({ auth: { id: form } })).toThrow('Expected bearer'));

test('each flow keeps its own URLs, and only the one for calls adds to the origins', () => {
  const flows = {
    authorizationCode: { authorizationUrl: 'javascript:alert(1)', tokenUrl: 'https://a.test/t' },
    deviceAuthorization: { deviceAuthorizationUrl: 'https://b.test/d', tokenUrl: 'https://b.test/t' },
    clientCredentials: { tokenUrl: 'https://c.test/t' },
  };
  const user = { type: 'oauth2', flows, oauth2MetadataUrl: 'https://d.test/m' };
  const catalog = apiOf({ 'get a': anyOf('x') }, {}, { user });
  expect(signInNeeds(catalog).schemes[0].signInOrigins).toEqual(['https://b.test', 'https://d.test']);
  expect(catalog.origins()).toEqual([AT, 'https://c.test']);
});

test.each([
  ['accessCode', ['browser', 'key']],
  ['password', ['password', 'key']],
  ['implicit', ['key']],
])("Swagger's %s flow", async (flow, methods) => {
  const { document } = await loadValue({
    swagger: '2.0',
    info: { title: 'Old', version: '1' },
    host: 'api.example.com',
    securityDefinitions: { user: { type: 'oauth2', flow, ...code } },
    paths: { '/a': { get: { security: anyOf('x'), responses: {} } } },
  });
  expect(signInNeeds(createCatalog(document)).choices).toMatchObject([[{ methods }]]);
});
