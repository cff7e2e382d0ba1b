import { describe, expect, test, vi } from 'vitest';
import { startLoopback } from '../../e2e/support/loopback.ts';
import { sendFollowing } from '../call/redirects.ts';
import { allowsHost, parseAllowedHost } from './allowed-hosts.ts';
import { createGuardedTransport, isPublicAddress } from './guarded-transport.ts';

// The resolver and the dialer are stand-ins, so none of these addresses is ever contacted.
const PUBLIC = '93.184.216.34';
const get = (url: string) => ({ method: 'GET', url, headers: {} });
const empty = (status = 200, headers = {}) => ({ status, headers, body: new Uint8Array() });

function guard(names: Record<string, string[]> = {}, allowed: string[] = []) {
  const dial = vi.fn(async (..._: unknown[]) => empty());
  const resolve = vi.fn(async (host: string) => names[host] ?? [PUBLIC]);
  const isAllowed = (host, port) => allowsHost(allowed.map(parseAllowedHost), host, port);
  return { dial, resolve, transport: createGuardedTransport({ isAllowed, resolve, dial }) };
}

test('only public unicast addresses are public', () => {
  const others = `0.0.0.0 10.1.2.3 100.64.0.1 127.9.9.9 169.254.1.1 172.31.0.1 192.0.0.1 192.0.2.1 192.168.0.1 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 ::ffff:10.0.0.1 ::ffff:${PUBLIC} ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001::1
    2001:db8::1 fc00::1 fe80::1%eth0 fec0::1 ff02::1 100::1 nonsense`;
  expect(others.split(/\s+/).filter(isPublicAddress)).toEqual([]);
  expect([PUBLIC, '172.32.0.1', '2606:2800:220:1::1'].every(isPublicAddress)).toBe(true);
});

test.each([
  ['http://127.0.0.1:8000/x', '127.0.0.1:8000'],
  ['https://10.0.0.1/', '10.0.0.1:443'],
  ['http://2130706433/', '127.0.0.1:80'],
  ['http://0x7f.1/', '127.0.0.1:80'],
  ['http://①②⑦.0.0.1./', '127.0.0.1:80'],
  ['http://[::1]:81/', '[::1]:81'],
  ['http://[::ffff:127.0.0.1]/', '[::ffff:7f00:1]:80'],
  ['http://LocalHost.:3000/', 'localhost:3000'],
  ['http://app.localhost/', 'app.localhost:80'],
  ['http://public.test@10.0.0.1/', '10.0.0.1:80'],
  ['https://Inside.test./', 'inside.test:443'],
  ['http://mixed.test/', 'mixed.test:80'],
])('%s is refused undialled, with the flag that allows it', async (url, target) => {
  const names = { 'inside.test': ['192.168.1.1'], 'mixed.test': [PUBLIC, '::1'] };
  const { transport, dial } = guard(names);
  await expect(transport(get(url), {})).rejects.toMatchObject({
    target,
    sent: false,
    message: expect.stringContaining(`--allow-host ${target}`),
  });
  expect(dial).not.toHaveBeenCalled();
  await expect(guard(names, [target]).transport(get(url), {})).resolves.toMatchObject({ status: 200 });
});

test('a name is resolved once, and that address is dialled', async () => {
  const { transport, dial, resolve } = guard();
  await transport(get('https://api.test/a'), {});
  expect([resolve.mock.calls, dial.mock.calls[0][2]]).toEqual([[['api.test']], [PUBLIC]]);
});

test('each redirect is checked', async () => {
  const { transport, dial } = guard();
  dial.mockResolvedValueOnce(empty(302, { location: 'http://10.0.0.1/' }));
  await expect(sendFollowing(get('https://api.test/'), transport)).rejects.toThrow('--allow-host 10.0.0.1:80');
  expect(dial).toHaveBeenCalledOnce();
});

test('another scheme is refused, and a lookup that hangs ends with the signal', async () => {
  const { transport, dial, resolve } = guard();
  await expect(transport(get('ftp://api.test/'), {})).rejects.toThrow('Only http and https');
  resolve.mockReturnValue(new Promise(() => {}));
  await expect(transport(get('http://api.test/'), { signal: AbortSignal.timeout(1) })).rejects.toThrow(/time/);
  expect(dial).not.toHaveBeenCalled();
});

test('the real dialer goes to the resolved address, and sets Host and the framing itself', async () => {
  const api = await startLoopback();
  const host = api.host.replace('127.0.0.1', 'api.test');
  const transport = createGuardedTransport({
    isAllowed: (name) => name === 'api.test',
    resolve: async () => ['127.0.0.1'],
  });
  const headers = { host: 'other.test', 'transfer-encoding': 'chunked', upgrade: 'h2c', 'content-length': '1' };
  await transport({ method: 'POST', url: `http://${host}/a`, headers, body: 'abc' }, {});
  api.close();
  expect(api.last().headers).toMatchObject({ host, 'content-length': '3' });
  expect(Object.keys(api.last().headers).join()).not.toMatch(/transfer-encoding|upgrade/);
});

describe('an --allow-host entry', () => {
  test.each([
    ['LocalHost.', { host: 'localhost' }],
    ['localhost:80', { host: 'localhost', port: 80 }],
    ['https://api.test/', { host: 'api.test', port: 443 }],
    ['[0::1]:8000', { host: '::1', port: 8000 }],
    ['::1', { host: '::1' }],
  ])('%s is read', (entry, wanted) => expect(parseAllowedHost(entry)).toEqual(wanted));

  test.each(['', '*', '10.0.0.0/8', 'a:b', 'a:99999', 'a,b', 'me@a'])('%j is refused', (entry) => {
    expect(() => parseAllowedHost(entry)).toThrow('expected HOST or HOST:PORT');
  });

  test('with a port allows no other', () => {
    expect([8000, 8001].map((port) => allowsHost([parseAllowedHost('a:8000')], 'a', port))).toEqual([true, false]);
  });
});
