import { describe, expect, test } from 'vitest';
import { commandOf, runCli } from './support/cli.ts';
import { bodyOf, ERAS, textOf } from './support/clients.ts';
import { bearer, client, folder, gateway, logOf, notesApi, post } from './support/gateway.ts';

const SOON = { timeout: 20_000 };
const SLOW = { name: 'getNote', arguments: { id: 'slow' } };

test('the log names tools, origins and each call, and no argument or secret', async () => {
  const api = await notesApi();
  const server = await gateway([{ document: api.document }], {}, { TOOLWRIGHT_CREDENTIAL_APIKEY: 'hush-key' });
  const traceparent = '00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01';
  const user = await client({ url: server.url, headers: { traceparent, tracestate: 'vendor=1' } });
  await user.callTool({ name: 'getAccount' });
  expect(api.last().headers).toMatchObject({ traceparent, tracestate: 'vendor=1' });
  await user.callTool({ name: 'getNote', arguments: { id: 'hush-id' } });
  await user.callTool({ name: 'listNotes', arguments: { limit: 'hush-limit' } });
  await expect(user.callTool({ name: 'hush-name' })).rejects.toThrow();
  await server.stop();

  expect(logOf(server, 'source loaded')).toMatchObject([
    {
      origins: [api.origin],
      tools: expect.arrayContaining(['getNote']),
      credentials: { TOOLWRIGHT_CREDENTIAL_APIKEY: 'set' },
    },
  ]);
  expect(logOf(server, 'call')).toMatchObject([
    { tool: 'getAccount', outcome: 'success', status: 200, ms: expect.any(Number), traceId: traceparent.split('-')[1] },
    { tool: 'getNote', outcome: 'success' },
    { tool: 'listNotes', outcome: 'refused' },
    { tool: '', outcome: 'unknown_tool' },
  ]);
  expect(server.stderr()).not.toContain('hush');
});

test('metrics count calls and latency by tool, for a scraper with the token', async () => {
  const { document } = await notesApi();
  const env = { TOOLWRIGHT_SERVER_TOKEN: 'caller', TOOLWRIGHT_METRICS_TOKEN: 'scraper' };
  const server = await gateway([{ document }], { metrics: true }, env);
  const user = await client({ url: server.url, headers: bearer('caller') });
  for (const id of ['n7', 'n7', 'missing']) await user.callTool({ name: 'getNote', arguments: { id } });

  expect((await fetch(server.at('/metrics'), { headers: bearer('caller') })).status).toBe(401);
  const text = await (await fetch(server.at('/metrics'), { headers: bearer('scraper') })).text();
  expect(text).toContain('toolwright_tool_calls_total{tool="getNote",outcome="success"} 2');
  expect(text).toContain('toolwright_tool_calls_total{tool="getNote",outcome="http_error"} 1');
  expect(text).toContain('toolwright_tool_call_duration_seconds_count{tool="getNote"} 3');
});

describe.each(ERAS)('with a %s client', (era) => {
  test('SIGTERM ends readiness, lets the call in flight finish, and exits 0', async () => {
    const api = await notesApi();
    const server = await gateway([{ document: api.document }]);
    const probes = () =>
      Promise.all(['/healthz', '/readyz'].map(async (path) => (await fetch(server.at(path))).status));
    expect(await probes()).toEqual([200, 200]);
    const call = (await client({ url: server.url }, era, () => {})).callTool(SLOW);
    await expect.poll(api.holding, SOON).toBe(1);

    server.child.kill('SIGTERM');
    await expect.poll(probes, SOON).toEqual([200, 503]);
    expect((await post(server.url)).status).toBe(503);
    api.release();
    expect(textOf(await call)).toContain('At last');
    expect(await server.exited).toBe(0);
  });

  test('leaving or cancelling aborts the upstream request', async () => {
    const api = await notesApi();
    const server = await gateway([{ document: api.document }]);
    const remote = await client({ url: server.url }, era);
    const local = await client(commandOf(['serve', server.files.file('0.json')]), era);
    const cancel = new AbortController();
    const options = [...(era === 'legacy' ? [undefined] : []), { signal: cancel.signal }];
    const calls = Promise.allSettled([
      remote.callTool(SLOW, ...(era === 'legacy' ? options : [])),
      local.callTool(SLOW, ...options),
    ]);
    await expect.poll(api.holding, SOON).toBe(2);
    cancel.abort();
    // An older client's closed connection is no cancellation.
    if (era === 'modern') await remote.close();
    await calls;
    await expect.poll(api.holding, SOON).toBe(0);
    await server.waitFor(/"outcome":"cancelled"/);
  });
});

test('the drain ends at its timeout', async () => {
  const api = await notesApi();
  const server = await gateway([{ document: api.document }], { drainTimeout: '100ms' });
  const call = (await client({ url: server.url })).callTool(SLOW).catch(() => 'cut');
  await expect.poll(api.holding, SOON).toBe(1);
  expect(await server.stop()).toBe(0);
  expect(await call).toBe('cut');
  expect(logOf(server, 'calls were cut at the drain timeout')).toMatchObject([{ unfinished: 1 }]);
});

test('a call piped to stdin is answered before the server exits', async () => {
  const document = folder({ 'api.json': (await notesApi()).document }).file('api.json');
  const message = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: { name: 'getNote', arguments: { id: 'n7' } } };
  const { code, stdout } = await runCli(['serve', document], { input: `${JSON.stringify(message)}\n` });
  expect([code, bodyOf(JSON.parse(stdout).result).text]).toEqual([0, 'From the API']);
});
