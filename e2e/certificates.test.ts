import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { generate } from 'selfsigned';
import { expect, test, vi } from 'vitest';
import { commandOf, runCli } from './support/cli.ts';
import { client, closing, folder, http, logOf } from './support/gateway.ts';
import { certificateFor, startProxy, startTls } from './support/tls.ts';

const [nas, me, you, loopback] = await Promise.all(['nas', 'me', 'you', '127.0.0.1'].map(certificateFor));
const PEMS = { 'nas.pem': nas.cert, 'me.pem': me.cert, 'me.key': me.key, 'ca.pem': loopback.cert };
const MUTUAL = ['--pinned-certificate', 'nas.pem', '--client-certificate', 'me.pem', '--client-key', 'me.key'];
const OAUTH = { TOOLWRIGHT_CREDENTIAL_O_CLIENT_ID: 'id', TOOLWRIGHT_CREDENTIAL_O_CLIENT_SECRET: 'client-secret' };

const documentFor = (url: string, tokenUrl?: string) => ({
  openapi: '3.1.0',
  servers: [{ url }],
  paths: { '/x': { get: { operationId: 't' } } },
  ...(tokenUrl && {
    components: { securitySchemes: { o: { type: 'oauth2', flows: { clientCredentials: { tokenUrl, scopes: {} } } } } },
  }),
});
const asksForClient = { requestCert: true, rejectUnauthorized: false };

test.each([false, true])(
  'the document, the token and the call use both certificates (proxy: %s)',
  async (isProxied) => {
    const routes = { '/api.json': documentFor('/', '/token'), '/token': { access_token: 'token-123' } };
    const api = closing(await startTls({ ...nas, requestCert: true, ca: me.cert }, routes));
    const proxy = closing(await startProxy());
    const env = { ...OAUTH, ...(isProxied && { HTTPS_PROXY: proxy.origin }) };
    const { stdout } = await runCli(['call', `${api.origin}/api.json`, 't', ...MUTUAL], {
      cwd: folder(PEMS).path,
      env,
    });
    expect(stdout).toContain('secure');
    expect(api.seen).toEqual(['/api.json', '/token', '/x'].map((url) => ({ url, client: 'me' })));
    expect(proxy.tunnels.length > 0).toBe(isProxied);
  },
);

test('a certificate for another host names the remedy, which takes every usual form', async () => {
  const api = closing(await startTls(nas));
  const files = folder({
    ...PEMS,
    'api.json': documentFor(api.origin),
    'nas.der': new X509Certificate(nas.cert).raw,
    'utf16.pem': Buffer.from(`\ufeff${nas.cert}`, 'utf16le'),
  });
  const call = async (args: string[], env = {}) =>
    (await runCli(['call', 'api.json', 't', ...args], { cwd: files.path, env })).stdout;
  expect(await call([], { NODE_EXTRA_CA_CERTS: files.file('nas.pem') })).toMatch(/another host.*--pinned-certificate/);
  const forms = [
    'nas.der',
    'utf16.pem',
    `sha256 Fingerprint=${nas.fingerprint}`,
    nas.fingerprint.replaceAll(':', '').toLowerCase(),
  ];
  for (const pin of forms) expect(await call(['--pinned-certificate', pin])).toContain('secure');
});

test('neither certificate applies where a redirect leads, nor does the client come back from there', async () => {
  const twin = closing(await startTls(nas));
  const third = closing(await startTls({ ...loopback, ...asksForClient }));
  const api = closing(await startTls({ ...nas, ...asksForClient }, { '/x': twin.origin }));
  const files = folder({ ...PEMS, 'api.json': documentFor(api.origin) });
  const launch = { cwd: files.path, env: { NODE_EXTRA_CA_CERTS: files.file('ca.pem') } };
  const call = async () => (await runCli(['call', 'api.json', 't', ...MUTUAL], launch)).stdout;
  expect(await call()).toMatch(/redirected.*not trusted/);
  expect(twin.seen).toEqual([]);

  [api.routes['/x'], third.routes['/']] = [third.origin, `${api.origin}/back`];
  expect(await call()).toContain('secure');
  expect([...third.seen, api.seen.at(-1)]).toEqual([{ url: '/' }, { url: '/back' }]);
});

test("the API must show the pinned certificate, while its token's host may have an ordinary one", async () => {
  const issuer = closing(await startTls(loopback, { '/token': { access_token: 'token-123' } }));
  const api = closing(await startTls(nas));
  const files = folder({ ...PEMS, 'api.json': documentFor(api.origin, `${issuer.origin}/token`) });
  const launch = { cwd: files.path, env: { ...OAUTH, NODE_EXTRA_CA_CERTS: files.file('ca.pem') } };
  const call = async () => (await runCli(['call', 'api.json', 't', ...MUTUAL], launch)).stdout;
  expect(await call()).toContain('secure');
  api.server.setSecureContext(loopback);
  expect(await call()).toMatch(/not the pinned one.*Nothing was sent/);
});

test.each([
  [['--pinned-certificate', 'AB:CD'], /--pinned-certificate: Cannot read.*64 hex digits/],
  [['--pinned-certificate', 'me.key'], /no PEM certificate/],
  [['--client-certificate', 'me.pem'], /no private key.*clientKey/],
  [['--client-key', 'me.key'], /needs its `clientCertificate`/],
  [['--client-certificate', 'nas.pem', '--client-key', 'me.key'], /not the key of/],
  [
    ['--client-certificate', 'me.pem', `--client-key=${me.key}`],
    /^--client-key: Expected the path of a file, not its text.\nSee/,
  ],
])('a bad file stops the start: %#', async (args, message) => {
  const files = folder({ ...PEMS, 'api.json': documentFor('https://api.example.invalid') });
  expect((await runCli(['tools', 'api.json', ...args], { cwd: files.path })).stderr).toMatch(message);
});

test('a bundle reads its certificates beside its config, and the passphrase from .env; no export holds them', async () => {
  const api = closing(await startTls({ ...nas, ...asksForClient }));
  const files = folder({ ...PEMS, 'api.json': documentFor(api.origin) });
  const exported = await runCli(['export', 'api.json', '--target', 'bundle', '--out', '.', ...MUTUAL], {
    cwd: files.path,
  });
  expect(exported.stderr).toContain('only an operator sets: pinnedCertificate, clientCertificate, clientKey');
  const config = readFileSync(files.file('toolwright.yaml'), 'utf8');
  expect(config).not.toMatch(/nas|me\./);

  const locked = createPrivateKey(me.key).export({
    type: 'pkcs8',
    format: 'pem',
    cipher: 'aes-256-cbc',
    passphrase: 'open',
  });
  files.write('both.pem', `${me.cert}\n${locked}`);
  files.write('toolwright.yaml', `${config}    pinnedCertificate: nas.pem\n    clientCertificate: both.pem\n`);
  const launch = { script: files.file('server.mjs') };
  expect((await runCli([], launch)).stderr).toMatch(/line \d+: .*Set TOOLWRIGHT_CLIENT_KEY_PASSPHRASE/);
  files.write('.env', 'TOOLWRIGHT_CLIENT_KEY_PASSPHRASE=shut');
  expect((await runCli([], launch)).stderr).toContain('is not its passphrase');
  files.write('.env', 'TOOLWRIGHT_CLIENT_KEY_PASSPHRASE=open');
  await (await client(commandOf([], launch))).callTool({ name: 't', arguments: {} });
  expect(api.seen).toEqual([{ url: '/x', client: 'me' }]);
});

test('a watching server takes up a renewed client certificate', async () => {
  const api = closing(await startTls({ ...nas, ...asksForClient }));
  const files = folder({ ...PEMS, 'api.json': documentFor(api.origin) });
  const server = await http(['serve', 'api.json', '--watch', ...MUTUAL], { cwd: files.path });
  const mcp = await client({ url: server.url });
  await mcp.callTool({ name: 't', arguments: {} });
  files.write('me.pem', you.cert);
  files.write('me.key', you.key);
  await vi.waitFor(() => expect(logOf(server, 'source loaded')).toHaveLength(2), 10_000);
  await mcp.callTool({ name: 't', arguments: {} });
  expect(api.seen.map((request) => request.client)).toEqual(['me', 'you']);
});

test('a certificate for a server on plain HTTP is reported', async () => {
  const files = folder({ ...PEMS, 'api.json': documentFor('http://api.example.invalid') });
  const { stdout } = await runCli(['check', 'api.json', ...MUTUAL], { cwd: files.path });
  expect(stdout).toContain('No certificate is checked or presented at http://api.example.invalid');
});

test.each(['pkcs8', 'sec1'] as const)('a chain may start with its issuer, and a key be DER (%s)', async (type) => {
  const api = closing(await startTls({ ...nas, ...asksForClient }));
  const key = createPrivateKey(me.key).export({ type, format: 'der' });
  const chain = `${you.cert}\n${me.cert}`.replaceAll(/\r?\n/g, '\r\n');
  const files = folder({ ...PEMS, 'me.pem': chain, 'me.key': key, 'api.json': documentFor(api.origin) });
  await runCli(['call', 'api.json', 't', ...MUTUAL], { cwd: files.path });
  expect(api.seen).toEqual([{ url: '/x', client: 'me' }]);
});

test('a key that TLS finds too weak stops the start', async () => {
  const { cert, private: key } = await generate([{ name: 'commonName', value: 'old' }], { keySize: 512 });
  const files = folder({ ...PEMS, 'me.pem': cert, 'me.key': key, 'api.json': documentFor('https://a.invalid') });
  const { stderr } = await runCli(['tools', 'api.json', ...MUTUAL], { cwd: files.path });
  expect(stderr).toMatch(/^--client-certificate: TLS cannot use it \(.*too small/);
});

test('a mutualTLS scheme asks for a certificate only while there is none', async () => {
  const security = { security: [{ m: [] }], components: { securitySchemes: { m: { type: 'mutualTLS' } } } };
  const files = folder({ ...PEMS, 'api.json': { ...documentFor('https://a.invalid'), ...security } });
  const check = async (args: string[]) => (await runCli(['check', 'api.json', ...args], { cwd: files.path })).stdout;
  expect(await check([])).toMatch(/warning no-client-certificate.*warning: 1/s);
  expect(await check(MUTUAL)).toContain('warning: 0');
});

test('a replaced pin counts as wider access, so the old one holds until the file has settled', async () => {
  const api = closing(await startTls(nas));
  const files = folder({ ...PEMS, 'api.json': documentFor(api.origin) });
  const server = await http(['serve', 'api.json', '--watch', '--pinned-certificate', 'nas.pem'], { cwd: files.path });
  const mcp = await client({ url: server.url });
  const call = async () => JSON.stringify(await mcp.callTool({ name: 't', arguments: {} }));
  expect(await call()).toContain('secure');
  files.write('nas.pem', you.cert);
  await server.waitFor(/would widen access.*trusts another certificate/);
  await server.waitFor(/access widened/);
  expect(await call()).toContain('not the pinned one');
  api.server.setSecureContext(you);
  expect(await call()).toContain('secure');
}, 30_000);

test('a server that a reload moves keeps the pin, and gets no client certificate', async () => {
  const [pinned, trusted] = await Promise.all([nas, loopback].map((own) => startTls({ ...own, ...asksForClient })));
  const files = folder({ ...PEMS, 'api.json': documentFor('https://a.invalid') });
  const launch = { cwd: files.path, env: { NODE_EXTRA_CA_CERTS: files.file('ca.pem') } };
  const server = await http(['serve', 'api.json', ...MUTUAL], launch);
  const mcp = await client({ url: server.url });
  for (const api of [pinned, trusted].map(closing)) {
    files.write('api.json', documentFor(api.origin));
    server.child.kill('SIGHUP');
    await server.waitFor(new RegExp(`source loaded.*${api.host}`));
    await mcp.callTool({ name: 't', arguments: {} });
  }
  expect([pinned.seen, trusted.seen]).toEqual([[{ url: '/x' }], []]);
}, 30_000);
