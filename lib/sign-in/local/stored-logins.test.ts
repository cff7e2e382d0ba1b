import { cpSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import type { Transport } from '../../call/transport.ts';
import { loadValue } from '../../document/load.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { rotatingCredential } from './rotated-tokens.ts';
import { storedLogins } from './stored-logins.ts';

const TOKEN_URL = 'https://id.example.com/token';
const { document } = await loadValue({
  openapi: '3.1.0',
  info: { title: 'Notes', version: '1' },
  servers: [{ url: 'https://api.example.com/v1' }],
  paths: { '/notes': { get: { responses: {} } } },
});

let data = '';
beforeEach(() => {
  data = mkdtempSync(join(tmpdir(), 'toolwright-logins-'));
  cpSync(join(import.meta.dirname, 'fixtures/data-v1'), data, { recursive: true });
  vi.stubEnv('TOOLWRIGHT_DATA_DIR', data);
  // After the fixture's tokens have expired, and before its records do.
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2027-06-01') });
});
afterEach(() => {
  vi.useRealTimers();
  vi.unstubAllEnvs();
  rmSync(data, { recursive: true, maxRetries: 3 });
});

/** Its access token is the request that earned it. */
const echo: Transport = async ({ url, body }) => ({
  status: 200,
  headers: {},
  body: Buffer.from(JSON.stringify({ access_token: `${url} ${body}` })),
});

function stored(scheme: string, namespace?: string) {
  const catalog = createCatalog(document, { namespace });
  const source = {
    catalog,
    config: { document: 'https://api.example.com/openapi.json', namespace },
    loginCommand: () => 'login',
  };
  return storedLogins(() => source).stored?.(scheme, catalog.tools[0]);
}

test.each([
  ['key', undefined, 'a-stored-key'],
  [
    'id',
    'refresh',
    `${TOKEN_URL} grant_type=refresh_token&refresh_token=a-stored-refresh-token&client_id=an-application`,
  ],
  [
    'id',
    'password',
    `${TOKEN_URL} grant_type=password&username=a-user&password=a-password&scope=read&client_id=an-application`,
  ],
  ['id', 'client', `${TOKEN_URL} grant_type=client_credentials&scope=read&client_id=an-application`],
])('a login of version 1 opens: %s %s', async (scheme, namespace, value) => {
  const credential = stored(scheme, namespace);
  expect([credential?.origins, (await credential?.read(echo))?.value]).toEqual([['https://api.example.com'], value]);
});

test('a login of version 1 opens: a cookie session', () => {
  expect(stored('web')).toMatchObject({ user: { username: 'a-user', password: 'a-password' } });
});

test("the successor of a variable's refresh token, of version 1, opens for its own token URL only", async () => {
  const sentTo = async (tokenUrl: string) =>
    (await rotatingCredential({ provider: { tokenUrl }, client: {}, refreshToken: 'from-the-variable' }).read(echo))
      .value;
  expect(await sentTo(TOKEN_URL)).toContain('refresh_token=its-successor');
  expect(await sentTo('https://moved.example.com/token')).toContain('refresh_token=from-the-variable');
});

test('a damaged login stops the call, and says what to do', async () => {
  for (const name of readdirSync(join(data, 'logins'))) writeFileSync(join(data, 'logins', name), '{"vers');
  await expect(stored('key')?.read(echo)).rejects.toThrow(/\.json is damaged.*`login`/);
});
