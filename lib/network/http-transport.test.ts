import { once } from 'node:events';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { generate } from 'selfsigned';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { sendJson, startLoopback } from '../../e2e/support/loopback.ts';
import { createDirectTransport } from './http-transport.ts';

const altNames = [{ type: 7 as const, ip: '127.0.0.1' }];
const { cert, private: key } = await generate(undefined, {
  keyType: 'ec',
  algorithm: 'sha256',
  extensions: [{ name: 'subjectAltName', altNames }],
});
const secure = createServer({ cert, key }, (_, response) => response.end('secure'));
await once(secure.listen(0, '127.0.0.1'), 'listening');
const securePort = (secure.address() as any).port;
const plain = await startLoopback();
const proxy = await startLoopback((_, response) => sendJson(response, 'proxy'));

afterEach(() => vi.unstubAllEnvs());
afterAll(() => {
  secure.close().closeAllConnections();
  plain.close();
  proxy.close();
});

async function get(url: string, options = {}, context = {}): Promise<string> {
  return String((await createDirectTransport(options)({ method: 'GET', url, headers: {} }, context)).body);
}

test('the path goes as it is, over one kept connection', async () => {
  const opened = vi.fn();
  plain.server.on('connection', opened);
  const transport = createDirectTransport();
  for (let count = 0; count < 3; count++)
    await transport({ method: 'GET', url: `${plain.origin}/a%2Fb/%2e?q='`, headers: {} }, {});
  expect([plain.last().url, opened.mock.calls.length]).toEqual(["/a%2Fb/%2e?q='", 1]);
});

test('onBytes can end an exchange', async () => {
  const onBytes = () => {
    throw new Error('no room');
  };
  await expect(get(plain.origin, {}, { onBytes })).rejects.toThrow('no room');
});

test('a private CA is refused with advice, until it is given', async () => {
  const url = `https://127.0.0.1:${securePort}/`;
  await expect(get(url)).rejects.toMatchObject({
    sent: false,
    message: expect.stringMatching(/not trusted.*NODE_EXTRA_CA_CERTS/),
  });
  expect(await get(url, { ca: cert })).toBe('secure');
});

describe('proxy variables', () => {
  function setProxy(variables: Record<string, string>) {
    for (const name of Object.keys(process.env)) if (/proxy/i.test(name)) vi.stubEnv(name, '');
    for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  }

  test('HTTP_PROXY takes plain requests, with its password', async () => {
    setProxy({ HTTP_PROXY: `http://me:p%40ss@${proxy.host}` });
    expect(await get(`${plain.origin}/a?b=1`)).toBe('"proxy"');
    expect(proxy.last()).toMatchObject({
      url: `${plain.origin}/a?b=1`,
      headers: { 'proxy-authorization': `Basic ${btoa('me:p@ss')}` },
    });
  });

  test('NO_PROXY sets a host apart', async () => {
    setProxy({ http_proxy: proxy.origin, no_proxy: 'example.test,127.0.0.1' });
    expect(await get(plain.origin)).toBe('{"ok":true}');
  });

  test('HTTPS_PROXY tunnels, and the certificate is still checked', async () => {
    const targets: unknown[] = [];
    proxy.server.on('connect', (request, client) => {
      targets.push(request.url);
      const upstream = connect(securePort, '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
      for (const socket of [client, upstream]) socket.on('error', () => socket.destroy());
      client.pipe(upstream).pipe(client);
    });
    setProxy({ HTTPS_PROXY: proxy.origin });
    expect(await get(`https://127.0.0.1:${securePort}/`, { ca: cert })).toBe('secure');
    expect(targets).toEqual([`127.0.0.1:${securePort}`]);
    await expect(get(`https://127.0.0.1:${securePort}/`)).rejects.toThrow('not trusted');
  });
});
