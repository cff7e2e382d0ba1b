import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { sendJson, startLoopback } from '../../e2e/support/loopback.ts';
import { createDirectTransport } from './http-transport.ts';

const plain = await startLoopback();
const proxy = await startLoopback((_, response) => sendJson(response, 'proxy'));

afterEach(() => vi.unstubAllEnvs());
afterAll(() => {
  plain.close();
  proxy.close();
});

async function get(url: string, context = {}): Promise<string> {
  return String((await createDirectTransport()({ method: 'GET', url, headers: {} }, context)).body);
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
  await expect(get(plain.origin, { onBytes })).rejects.toThrow('no room');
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
});
