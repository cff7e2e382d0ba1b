import { describe, expect, onTestFinished, test } from 'vitest';
import { commandOf } from './support/cli.ts';
import { type Address, ERAS, textOf } from './support/clients.ts';
import { client, closing, folder, http, post } from './support/gateway.ts';
import { sendJson, startLoopback } from './support/loopback.ts';
import { itemsDocument, startPlayground } from './support/playground.ts';

const SETTINGS = { disclosure: 'code' };

/** An API that holds each write until `answer` is called, and notes the ones whose caller hung up. */
async function slowApi() {
  const held = new Map<string, any>();
  const dropped: string[] = [];
  const api = await startLoopback(({ url }, response) => {
    if (!url.includes('slow')) return sendJson(response, { ok: true });
    held.set(url, response);
    response.on('close', () => response.writableEnded || dropped.push(url));
  });
  const answer = () => held.forEach((response) => void sendJson(response, { ok: true }));
  return closing({ ...api, held, dropped, answer, urls: () => api.seen.map(({ url }) => url).sort() });
}

function serveArguments({ origin }) {
  const document = folder({ 'openapi.json': itemsDocument(origin) }).file('openapi.json');
  return ['serve', document, '--settings', JSON.stringify(SETTINGS)];
}

async function hosted({ origin, host }, env = {}) {
  const playground = await startPlayground(env, ['--allow-host', host]);
  onTestFinished(async () => void (await playground.stop()));
  return { url: (await playground.endpoint(itemsDocument(origin), SETTINGS)).url };
}

const TARGETS: Record<string, (api) => Promise<Address>> = {
  stdio: async (api) => commandOf(serveArguments(api)),
  'serve --http': async (api) => ({ url: (await http(serveArguments(api))).url }),
  hosted,
};

const script = (who: string) => ({
  name: 'run_code',
  arguments: {
    code: `await tools.item_post({ id: '${who}-slow' }).catch(() => {}); await tools.item_post({ id: '${who}-next' }); return 'done'`,
  },
});
const until = (read: () => unknown) => expect.poll(read, { timeout: 20_000 });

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
});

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
