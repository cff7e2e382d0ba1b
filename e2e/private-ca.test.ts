import { afterAll, expect, test } from 'vitest';
import { folderWith, runCli } from './support/cli.ts';
import { certificateFor, startProxy, startTls } from './support/tls.ts';

const { cert, key } = await certificateFor('127.0.0.1');
const api = await startTls({ cert, key });
const proxy = await startProxy();
const { tunnels } = proxy;

const folder = folderWith({
  'ca.pem': cert,
  'api.json': {
    openapi: '3.1.0',
    servers: [{ url: api.origin }],
    paths: { '/': { post: { operationId: 'act' } } },
  },
});

afterAll(() => {
  api.close();
  proxy.close();
  folder.remove();
});

test.each([
  ['directly', {}, []],
  ['through HTTPS_PROXY', { HTTPS_PROXY: proxy.origin }, [api.host]],
])('%s, a private CA is refused with advice until it is named', async (_, env, tunnelled) => {
  const call = async (more = {}) =>
    (await runCli(['call', folder.file('api.json'), 'act'], { env: { ...env, ...more } })).stdout;
  expect(await call()).toMatch(/not trusted.*NODE_EXTRA_CA_CERTS.*Nothing was sent/);
  tunnels.length = 0;
  expect(await call({ NODE_EXTRA_CA_CERTS: folder.file('ca.pem') })).toContain('secure');
  expect(tunnels).toEqual(tunnelled);
});
