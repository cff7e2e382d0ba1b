import { describe, expect, test } from 'vitest';
import { ERAS, textOf } from './support/clients.ts';
import { client, post } from './support/gateway.ts';
import { hosted, script, slowApi, TARGETS, until } from './support/slow-calls.ts';

function callWith(caller, era: string, params, signal: AbortSignal) {
  return era === 'legacy' ? caller.callTool(params, undefined, { signal }) : caller.callTool(params, { signal });
}

describe.each(Object.keys(TARGETS))('%s', (target) => {
  test.each(ERAS)(
    "a %s client stops its own script and call, and not another's with the same id",
    async (era) => {
      const api = await slowApi();
      const address = await TARGETS[target](api);
      const [first, second] = [await client(address, era), await client(address, era)];
      const controller = new AbortController();
      const stopped = [script('a'), { name: 'item_post', arguments: { id: 'direct-slow' } }].map((params) =>
        callWith(first, era, params, controller.signal).catch(() => 'cancelled'),
      );
      const other = second.callTool(script('b'));
      await until(() => api.held.size).toBe(3);

      controller.abort();
      await until(() => api.dropped.toSorted()).toEqual(['/item/a-slow', '/item/direct-slow']);
      api.answer();
      expect(textOf(await other)).toBe('"done"');
      expect(await Promise.all(stopped)).toEqual(['cancelled', 'cancelled']);
      expect(textOf(await first.callTool({ name: 'item_get', arguments: { id: 'after' } }))).toContain('200 OK');
      expect(api.urls().filter((url) => url.endsWith('next'))).toEqual(['/item/b-next']);
    },
    60_000,
  );
});

describe.each(['serve --http', 'hosted'])('%s, without a client', (target) => {
  const session = { 'mcp-session-id': crypto.randomUUID() };
  const call = (id: number, who: string) => ({ jsonrpc: '2.0', id, method: 'tools/call', params: script(who) });
  const cancel = (requestId: number) => ({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId } });

  test('a cancellation needs its session, may overtake its call, and picks one call of a batch', async () => {
    const api = await slowApi();
    const { url } = (await TARGETS[target](api)) as { url: string };
    await post(url, session, cancel(1));
    expect((await post(url, session, call(1, 'overtaken'))).status).toBe(202);

    const anonymous = post(url, {}, call(2, 'anonymous'));
    const batch = post(url, session, [call(2, 'kept'), call(3, 'stopped')]);
    await until(() => api.held.size).toBe(3);
    await post(url, {}, cancel(2));
    await post(url, session, cancel(3));
    await until(() => api.dropped).toEqual(['/item/stopped-slow']);
    api.answer();
    expect(await (await batch).json()).toMatchObject([
      { id: 2, result: {} },
      { id: 3, error: {} },
    ]);
    expect((await anonymous).status).toBe(200);
    expect(api.urls().filter((url) => /next|overtaken/.test(url))).toEqual(['/item/anonymous-next', '/item/kept-next']);
  }, 60_000);

  test('a closed connection stops an older client only if it has no session to cancel with', async () => {
    const api = await slowApi();
    const { url } = (await TARGETS[target](api)) as { url: string };
    const connection = new AbortController();
    post(url, session, call(1, 'session'), connection.signal).catch(() => {});
    post(url, {}, call(1, 'anonymous'), connection.signal).catch(() => {});
    await until(() => api.held.size).toBe(2);
    connection.abort();
    await until(() => api.dropped).toEqual(['/item/anonymous-slow']);
    api.answer();
    await until(() => api.urls().filter((url) => url.endsWith('next'))).toEqual(['/item/session-next']);
  }, 60_000);
});

test('a hosted call that outlives its connection still counts against the limit', async () => {
  const api = await slowApi();
  const { url } = await hosted(api, { TOOLWRIGHT_MAX_CALLS_AT_ONCE: '1' });
  const connection = new AbortController();
  const call = { jsonrpc: '2.0', id: 1, method: 'tools/call', params: script('a') };
  const left = post(url, { 'mcp-session-id': crypto.randomUUID() }, call, connection.signal).catch(() => {});
  await until(() => api.held.size).toBe(1);
  connection.abort();
  await left;
  for (const _ of [1, 2, 3]) expect((await post(url)).status).toBe(429);
  api.answer();
  await until(async () => (await post(url)).status).toBe(200);
}, 60_000);

test('a hosted endpoint at its limit of calls still hears a cancellation', async () => {
  const api = await slowApi();
  const caller = await client(await hosted(api, { TOOLWRIGHT_MAX_CALLS_AT_ONCE: '2' }), 'legacy');
  await caller.listTools();
  const controller = new AbortController();
  for (const who of ['a', 'b']) callWith(caller, 'legacy', script(who), controller.signal).catch(() => {});
  await until(() => api.held.size).toBe(2);
  controller.abort();
  await until(() => api.dropped.length).toBe(2);
}, 60_000);
