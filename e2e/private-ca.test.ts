import { once } from 'node:events';
import { createServer } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { generate } from 'selfsigned';
import { afterAll, expect, test } from 'vitest';
import { folderWith, runCli } from './support/cli.ts';
import { startLoopback } from './support/loopback.ts';

const { cert, private: key } = await generate(undefined, {
  keyType: 'ec',
  algorithm: 'sha256',
  extensions: [{ name: 'subjectAltName', altNames: [{ type: 7, ip: '127.0.0.1' }] }],
});
const api = createServer({ cert, key }, (_, response) => response.end('secure'));
await once(api.listen(0, '127.0.0.1'), 'listening');
const { port } = api.address() as AddressInfo;

const tunnels: unknown[] = [];
const proxy = await startLoopback();
proxy.server.on('connect', (request, client) => {
  tunnels.push(request.url);
  const upstream = connect(port, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
  for (const socket of [client, upstream]) socket.on('error', () => socket.destroy());
  client.pipe(upstream).pipe(client);
});

const folder = folderWith({
  'ca.pem': cert,
  'api.json': {
    openapi: '3.1.0',
    servers: [{ url: `https://127.0.0.1:${port}` }],
    paths: { '/': { post: { operationId: 'act' } } },
  },
});

afterAll(() => {
  api.close().closeAllConnections();
  proxy.close();
  folder.remove();
});

test.each([
  ['directly', {}, []],
  ['through HTTPS_PROXY', { HTTPS_PROXY: proxy.origin }, [`127.0.0.1:${port}`]],
])('%s, a private CA is refused with advice until it is named', async (_, env, tunnelled) => {
  const call = async (more = {}) =>
    (await runCli(['call', folder.file('api.json'), 'act'], { env: { ...env, ...more } })).stdout;
  expect(await call()).toMatch(/not trusted.*NODE_EXTRA_CA_CERTS.*Nothing was sent/);
  tunnels.length = 0;
  expect(await call({ NODE_EXTRA_CA_CERTS: folder.file('ca.pem') })).toContain('secure');
  expect(tunnels).toEqual(tunnelled);
});
