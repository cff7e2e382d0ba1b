import { expect, test } from 'vitest';
import { loadValue } from '../document/load.ts';
import { mapSource } from './load-source.ts';
import { findUnsentCredentials } from './unsent-credentials.ts';

const loaded = await loadValue({
  openapi: '3.1.0',
  servers: [{ url: 'https://api.example.invalid' }],
  security: [{ basic: [] }, { token: [] }, { o: [] }],
  paths: {
    '/x': { get: { operationId: 'read' }, delete: { operationId: 'drop', security: [{ admin: [] }, { o: [] }] } },
  },
  components: {
    securitySchemes: {
      basic: { type: 'http', scheme: 'basic' },
      token: { type: 'http', scheme: 'bearer' },
      admin: { type: 'apiKey', in: 'header', name: 'X-Admin' },
      o: { type: 'oauth2', flows: { clientCredentials: { tokenUrl: '/token', scopes: {} } } },
    },
  },
});

async function warnings(names: string[], settings = {}) {
  const source = await mapSource({ config: { document: 'a', ...settings }, explain: async (error) => error }, loaded);
  const env = Object.fromEntries(names.map((name) => [name.replace('*', 'TOOLWRIGHT_CREDENTIAL_'), 'hunter2']));
  const found = findUnsentCredentials([source], {
    ...env,
    TOOLWRIGHT_CREDENTIAL_EMPTY: '',
    TOOLWRIGHT_SERVER_TOKEN: 'x',
  });
  return found.map(({ message }) =>
    message.replaceAll('TOOLWRIGHT_CREDENTIAL_', '*').replace(' is set and never sent', ''),
  );
}

test.each([
  [['*TOKEN'], {}, []],
  [['*TOKEN', '*PETSTORE_TOKEN'], {}, []],
  [['*BASIC', '*ADMIN'], {}, []],
  [['*BASIC', '*O_CLIENT_ID', '*O_CLIENT_SECRET'], {}, []],
  [['*O_REFRESH_TOKEN'], {}, []],
  [['*O_CLIENT_ID', '*O_REFRESH_TOKEN'], {}, []],
  [['*TOKNE'], {}, ['*TOKNE: no source reads it. Did you mean *TOKEN?']],
  [['*token'], {}, ['*token: no source reads it. Did you mean *TOKEN?']],
  [['TOOLWRIGHT_CREDENTIALS_TOKEN'], {}, ['TOOLWRIGHT_CREDENTIALS_TOKEN: no source reads it. Did you mean *TOKEN?']],
  [['*TOKEN'], { namespace: 'gitea' }, ['*TOKEN: no source reads it. Did you mean *GITEA_TOKEN?']],
  [['*PETSTORE_TOKEN'], {}, ['*PETSTORE_TOKEN: no source reads it. Did you mean *TOKEN?']],
  [['*ADMIN'], { readOnly: true }, ['*ADMIN: no served tool uses the scheme `admin`.']],
  [['*BASIC', '*TOKEN'], {}, ['*TOKEN: the credential for `basic` comes first for every tool. Unset one of them.']],
  [['*O_CLIENT_ID'], {}, ['*O_CLIENT_ID: no token can be asked for without *O_CLIENT_SECRET.']],
  [['*O', '*O_CLIENT_SECRET'], {}, ['*O_CLIENT_SECRET: the token in *O is used instead.']],
])('%j with %j', async (names, settings, wanted) => {
  expect(await warnings(names, settings)).toEqual(wanted);
});

test("another server's variable is not reported once this one has its own, but a slip still is", async () => {
  const source = await mapSource({ config: { document: 'a' }, explain: async (error) => error }, loaded);
  const names = ['TOKEN', 'BILLING_TOKEN', 'MAIL_BASIC', 'WIKI_KEY', 'ADMNI'];
  const env = Object.fromEntries(names.map((name) => [`TOOLWRIGHT_CREDENTIAL_${name}`, `value of ${name}`]));
  expect(findUnsentCredentials([source], env).map(({ message }) => message)).toEqual([
    expect.stringMatching(/_ADMNI is set and never sent.*_ADMIN\?/),
  ]);
});
