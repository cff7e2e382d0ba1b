import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startLoopback } from '../../e2e/support/loopback.ts';
import { certificateFor, startProxy, startTls } from '../../e2e/support/tls.ts';
import { createDirectTransport } from './http-transport.ts';

const [nas, other, me] = await Promise.all(['nas', 'other', 'me'].map(certificateFor));
const pinned = { pin: nas.fingerprint };

afterEach(() => vi.unstubAllEnvs());

async function server(options) {
  const started = await startTls(options);
  onTestFinished(started.close);
  return started;
}

function setProxy(origin: string) {
  for (const name of Object.keys(process.env)) if (/proxy/i.test(name)) vi.stubEnv(name, '');
  vi.stubEnv('HTTPS_PROXY', origin);
}

describe.each([
  ['TLSv1.3', false],
  ['TLSv1.2', false],
  ['TLSv1.3', true],
])('%s, through a proxy: %s', (maxVersion, isProxied) => {
  async function setUp(options) {
    const proxy = await startProxy();
    onTestFinished(proxy.close);
    setProxy(isProxied ? proxy.origin : '');
    const api = await server({ ...options, maxVersion });
    const transport = createDirectTransport();
    const request = { method: 'POST', url: api.origin, headers: { authorization: 'secret' }, body: 'data' };
    return { api, proxy, send: (tls?) => transport(request, { tls }) };
  }

  test('the pinned certificate may name another host, on kept and on new connections', async () => {
    const { api, proxy, send } = await setUp(nas);
    await send(pinned);
    await send(pinned);
    expect(api.counts.connections).toBe(1);
    api.server.closeAllConnections();
    await vi.waitFor(() => send(pinned));
    expect([api.seen.length, api.counts.connections, proxy.tunnels.length]).toEqual([3, 2, isProxied ? 2 : 0]);
  });

  test('a server with another certificate gets no byte', async () => {
    const { api, send } = await setUp(other);
    for (const _ of [1, 2]) {
      const message = expect.stringContaining(`not the pinned one (its SHA-256 fingerprint is ${other.fingerprint})`);
      await expect(send(pinned)).rejects.toMatchObject({ message, sent: false, retryable: false });
    }
    await send({ pin: other.fingerprint });
    const { bytes } = api.counts;
    await send({ pin: other.fingerprint });
    expect([api.seen.length, api.counts.bytes]).toEqual([2, 2 * bytes]);
    expect(bytes).toBeGreaterThan(0);
  });

  test("a pin's connection serves no other request", async () => {
    const { api, send } = await setUp(nas);
    await send(pinned);
    await expect(send()).rejects.toThrow(/not trusted.*pinnedCertificate/);
    await expect(send({ pin: other.fingerprint, trustsAuthorities: true })).rejects.toThrow('not the pinned one');
    expect(api.seen).toHaveLength(1);
  });

  test('a session is not resumed with a server that has changed its certificate', async () => {
    const { api, send } = await setUp(nas);
    await send(pinned);
    api.server.setSecureContext({ ...other, maxVersion, ticketKeys: api.server.getTicketKeys() } as any);
    api.server.closeAllConnections();
    await vi.waitFor(() => expect(send(pinned)).rejects.toThrow('not the pinned one'));
    expect(api.seen).toHaveLength(1);
  });

  test('a client certificate is presented, and asked for by name when it is missing', async () => {
    const { api, send } = await setUp({ ...nas, requestCert: true, ca: me.cert });
    await expect(send(pinned)).rejects.toThrow('`clientCertificate`');
    await send({ ...pinned, client: { cert: me.cert, key: me.key } });
    expect(api.seen).toEqual([{ url: '/', client: 'me' }]);
  });
});

test("a proxy's refusal of the tunnel ends a pinned request", async () => {
  const proxy = await startLoopback();
  onTestFinished(proxy.close);
  proxy.server.on('connect', (_, client) => client.end('HTTP/1.1 407 Who\r\ncontent-length: 0\r\n\r\n'));
  setProxy(proxy.origin);
  const { origin } = await server(nas);
  const response = await createDirectTransport()({ method: 'GET', url: origin, headers: {} }, { tls: pinned });
  expect(response.status).toBe(407);
});
