import { expect, test, vi } from 'vitest';
import { commandOf, runCli } from './support/cli.ts';
import { bearer, client, closing, folder, gateway, logOf } from './support/gateway.ts';
import { startIssuer } from './support/issuer.ts';
import { sendJson, startLoopback } from './support/loopback.ts';

const documentFor = (url = 'https://api.example.invalid') => ({
  openapi: '3.1.0',
  servers: [{ url }],
  paths: { '/x': { get: { operationId: 'read' }, delete: { operationId: 'drop' } } },
  components: { securitySchemes: { key: { type: 'http', scheme: 'bearer' } } },
});

/** A document's host that answers 503, or holds its answers, until it is `up`. */
async function startHost(fault: 'down' | 'hanging' = 'down') {
  const held: (() => void)[] = [];
  let isUp = false;
  const host = closing(
    await startLoopback((_, response) => {
      const answer = () => sendJson(response, documentFor(host.origin));
      if (isUp) answer();
      else if (fault === 'down') sendJson(response, {}, 503);
      else held.push(answer);
    }),
  );
  const up = () => {
    isUp = true;
    for (const answer of held) answer();
  };
  return { ...host, url: `${host.origin}/private/api.json?key=hunter2`, up };
}

const names = async (mcp) => (await mcp.listTools()).tools.map(({ name }) => name);
const soon = (check: () => unknown) => vi.waitFor(check, 15_000);
const configOf = (sources: object[], files = {}) =>
  folder({ 'a.json': documentFor(), ...files, 'toolwright.yaml': { version: 1, sources } }).file('toolwright.yaml');

test.each(['down', 'hanging'] as const)(
  'the others are served while a host is %s, and it joins them later',
  async (fault) => {
    const [host, api] = [await startHost(fault), closing(await startLoopback())];
    const server = await gateway([
      { document: host.url, namespace: 'b', readOnly: true, reloadEvery: '100ms' },
      { document: documentFor(api.origin), namespace: 'a' },
    ]);
    const changed = vi.fn();
    const headers = { 'Toolwright-Credential-a-key': 'for-a', 'Toolwright-Credential-b-key': 'for-b' };
    const mcp = await client({ url: server.url, headers }, 'modern', changed);
    const ready = async () => (await fetch(server.at('/readyz'))).json();
    expect(await names(mcp)).toEqual(['a_read', 'a_drop']);
    await mcp.callTool({ name: 'a_read', arguments: {} });
    expect(api.last().headers.authorization).toBe('Bearer for-a');
    expect(await ready()).toEqual({ status: 'ready', unavailable: [{ source: 'b', since: expect.any(String) }] });
    expect(server.stderr()).toContain(fault === 'down' ? 'answered with HTTP 503' : 'starting without a source');

    host.up();
    await soon(() => expect(changed).toHaveBeenCalled());
    expect(await names(mcp)).toEqual(['b_read', 'a_read', 'a_drop']);
    expect(await ready()).toEqual({ status: 'ready' });
    const asked = host.seen.length;
    await soon(() => expect(host.seen.length).toBeGreaterThan(asked));
    expect(server.stderr()).not.toContain('hunter2');
  },
);

test('a client on stdio is told too', async () => {
  const host = await startHost();
  const config = configOf([{ document: 'a.json' }, { document: host.url, namespace: 'b' }]);
  const changed = vi.fn();
  const mcp = await client(commandOf(['serve', '--config', config]), 'legacy', changed);
  expect(await names(mcp)).toHaveLength(2);
  host.up();
  await soon(() => expect(changed).toHaveBeenCalled());
  expect(await names(mcp)).toHaveLength(4);
});

test('a reload does not wait for it, and changes what it will serve', async () => {
  const host = await startHost();
  const sources = [
    { document: '0.json', namespace: 'a' },
    { document: host.url, namespace: 'b' },
  ];
  const server = await gateway([{ ...sources[0], document: documentFor() }, sources[1]]);
  const mcp = await client({ url: server.url });
  server.files.write('toolwright.yaml', { version: 1, sources: sources.map((one) => ({ ...one, readOnly: true })) });
  server.child.kill('SIGHUP');
  await soon(async () => expect(await names(mcp)).toEqual(['a_read']));
  host.up();
  await soon(async () => expect(await names(mcp)).toEqual(['a_read', 'b_read']));
});

test('a host that goes down later holds back no new restriction', async () => {
  const host = await startHost();
  host.up();
  const sources = [
    { document: '0.json', namespace: 'a' },
    { document: host.url, namespace: 'b' },
  ];
  const server = await gateway([{ ...sources[0], document: documentFor() }, sources[1]]);
  const mcp = await client({ url: server.url });
  expect(await names(mcp)).toEqual(['a_read', 'a_drop', 'b_read', 'b_drop']);
  host.close();
  server.files.write('toolwright.yaml', { version: 1, sources: sources.map((one) => ({ ...one, readOnly: true })) });
  server.child.kill('SIGHUP');
  await soon(async () => expect(await names(mcp)).toEqual(['a_read', 'b_read']));
  expect(server.stderr()).toContain('the last document is kept');
  expect(server.stderr()).not.toContain('hunter2');
});

test('a late source keeps its roles, and stays out if a restriction matches nothing', async () => {
  const [host, issuer] = [await startHost(), closing(await startIssuer())];
  const everyone = [{ claims: {} }];
  const server = await gateway(
    [
      { document: documentFor(), namespace: 'a', roles: everyone },
      { document: host.url, namespace: 'b', roles: [{ claims: {}, readOnly: true }] },
      { document: host.url, namespace: 'c', roles: everyone, exclude: ['dropp'] },
    ],
    issuer.options,
  );
  host.up();
  await soon(() => expect(logOf(server, 'source unavailable').at(-1).cause).toContain('dropp'));
  const mcp = await client({ url: server.url, headers: bearer(await issuer.sign()) });
  await soon(async () => expect(await names(mcp)).toEqual(['a_read', 'a_drop', 'b_read']));
});

test('the admin API can delete it, but not replace it unawares', async () => {
  const host = await startHost();
  const sources = [
    { document: documentFor(), namespace: 'a' },
    { document: host.url, namespace: 'b', readOnly: true },
  ];
  const token = 'an-admin-token-of-some-length-0123456789';
  const server = await gateway(sources, {}, { TOOLWRIGHT_ADMIN_TOKEN: token });
  const send = async (method: string, body?: string) =>
    (await fetch(server.at('/admin/sources/b'), { method, body, headers: bearer(token) })).status;
  const push = JSON.stringify({ document: documentFor() });
  expect([await send('PUT', push), await send('DELETE'), await send('PUT', push)]).toEqual([422, 204, 201]);
  expect(await (await fetch(server.at('/readyz'))).json()).toEqual({ status: 'ready' });
});

test('a start still fails where it must, and so does check', async () => {
  const host = await startHost();
  const [here, away] = [
    { document: 'a.json', namespace: 'a' },
    { document: host.url, namespace: 'b' },
  ];
  const serve = (sources: object[], env = {}) => runCli(['serve', '--config', configOf(sources)], { env });
  const failure = (text: string) => ({ code: 1, stderr: expect.stringContaining(text) });
  expect(await serve([here, { ...away, roles: [{ claims: {} }] }])).toMatchObject(failure('a has no `roles`'));
  expect(await serve([{ ...here, document: 'gone.json' }, away])).toMatchObject(failure('no such file'));
  expect(await serve([{ ...away, namespace: 'a' }, away])).toMatchObject(failure('HTTP 503'));
  const unnamed = [{ document: 'a.json' }, { document: host.url }];
  expect(await serve(unnamed, { TOOLWRIGHT_CREDENTIAL_KEY: 'whose' })).toMatchObject(failure('its own namespace'));
  expect((await runCli(['check', '--config', configOf([here, away])])).code).toBe(1);
});
