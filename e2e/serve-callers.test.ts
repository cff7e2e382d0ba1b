import { expect, test } from 'vitest';
import { EXCHANGES_KEY } from '../lib/mcp/exchange.ts';
import { textOf } from './support/clients.ts';
import { bearer, client, closing, gateway, logOf } from './support/gateway.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const keyIn = (name: string) => ({ type: 'apiKey', in: 'header', name });

function shopDocument(url: string) {
  const responses = { 200: { description: 'OK' } };
  return {
    openapi: '3.1.0',
    info: { title: 'Shop', version: '1' },
    servers: [{ url }],
    components: { securitySchemes: { key: keyIn('X-Key'), user: keyIn('X-User'), old: keyIn('X-Old') } },
    paths: {
      '/orders': { post: { operationId: 'order', security: [{ key: [] }, { user: [] }], responses } },
      '/admin': { get: { operationId: 'admin', security: [{ key: [] }], responses } },
      '/status': { get: { operationId: 'status', parameters: [{ name: 'tenant', in: 'query' }], responses } },
    },
  };
}

/** Calls a tool with some headers, and gives the credentials that the API got, or else the refusal. */
function asking(server, api) {
  return async (name: string, credentials: Record<string, string>, others = {}) => {
    const named = Object.entries(credentials).map(([scheme, value]) => [`Toolwright-Credential-${scheme}`, value]);
    const headers = { ...bearer('admission'), ...Object.fromEntries(named), ...others };
    api.seen.length = 0;
    const result = await (await client({ url: server.url, headers })).callTool({ name });
    return api.seen.length > 0 ? [api.last().headers['x-key'], api.last().headers['x-user']].join() : textOf(result);
  };
}

test("a caller that offers a credential never gets the server's", async () => {
  const api = closing(await startLoopback());
  const env = { TOOLWRIGHT_CREDENTIAL_KEY: 'root', TOOLWRIGHT_SERVER_TOKEN: 'admission' };
  const ask = asking(
    await gateway([{ document: shopDocument(api.origin), forwardHeaders: ['X-User', 'X-Toolwright-Team'] }], {}, env),
    api,
  );
  expect(await ask('order', {})).toBe('root,');
  expect(await ask('order', { user: '' })).toBe('root,');
  expect(await ask('order', { user: 'ann' })).toBe(',ann');
  expect(await ask('admin', { user: 'ann' })).toBe(',');
  expect(await ask('order', {}, { 'X-User': 'ann' })).toBe(',ann');

  // An exported config with one of its headers filled in.
  for (const key of ['', '${env:KEY}', '<TOOLWRIGHT_CREDENTIAL_KEY>']) {
    expect(await ask('order', { key, user: 'ann', old: 'unused' })).toBe(',ann');
  }

  const unusable = [
    { usr: 'ann' },
    { old: 'ann' },
    { user: '${USER}' },
    { user: '<USER>' },
    { user: 'Bearer ${USER}' },
    { user: 'ann:${PASSWORD}' },
    { user: 'Bearer admission' },
  ];
  for (const credentials of unusable) {
    expect(await ask('order', credentials)).toMatch(/Toolwright-Credential-user\b.*\nNothing was sent/);
    expect(await ask('status', credentials)).toBe(',');
  }
  expect(await ask('order', { key: 'own', usr: 'ann' })).toContain('toolwright-credential-usr names no credential');
  const misspelt = [
    'Toolwright-Credentials',
    'Toolright-Credential',
    'Toolwright-Cerdential',
    'Tool-Wright-Credential',
    'Tolwrite-Credentials',
    'X-Credential',
  ];
  for (const start of misspelt) {
    expect(await ask('order', {}, { [`${start}-user`]: 'ann' })).toContain('names no credential');
  }
  expect(await ask('order', {}, { 'X-Toolwright-Team': 'a', 'X-Credential-Identifier': 'from-a-proxy' })).toBe('root,');
});

test("a credential for one source leaves the server's to another, and one that could mean both is refused", async () => {
  const api = closing(await startLoopback());
  const sources = ['a', 'b'].map((namespace) => ({ document: shopDocument(api.origin), namespace }));
  const env = { TOOLWRIGHT_CREDENTIAL_A_KEY: 'root-a', TOOLWRIGHT_CREDENTIAL_B_KEY: 'root-b' };
  const ask = asking(await gateway(sources, {}, env), api);
  expect(await ask('a_order', { 'a-user': 'ann' })).toBe(',ann');
  expect(await ask('b_order', { 'a-user': 'ann' })).toBe('root-b,');
  expect(await ask('b_order', { user: 'ann' })).toContain('could mean two APIs. Send Toolwright-Credential-b-user.');
});

test("a caller cannot read the API's cookies or the operator's values, and the log has each write's status", async () => {
  const headers = { 'set-cookie': 'session=hidden', 'x-subject-token': 'hidden', etag: '"1"' };
  const api = closing(
    await startLoopback(({ method }, out) => sendJson(out, {}, method === 'GET' ? 200 : 504, headers)),
  );
  const settings = { headers: { 'X-Org': 'hidden' }, fixed: { tenant: 'hidden' } };
  const server = await gateway([{ document: shopDocument(api.origin), ...settings }]);
  const user = await client({ url: server.url });
  const result = await user.callTool({ name: 'status', _meta: { [EXCHANGES_KEY]: true } });
  expect(api.last()).toMatchObject({ url: '/status?tenant=hidden', headers: { 'x-org': 'hidden' } });
  expect(result._meta[EXCHANGES_KEY]).toMatchObject([{ request: { method: 'GET' }, headers: { etag: '"1"' } }]);
  expect(JSON.stringify(result)).not.toContain('hidden');

  await user.callTool({ name: 'order' });
  await expect.poll(() => logOf(server, 'call').map(({ write }) => write)).toEqual([undefined, 'unknown']);
});
