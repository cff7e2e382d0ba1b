import { execFileSync } from 'node:child_process';
import type { ServerResponse } from 'node:http';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { type Answerer, connect, ERAS, textOf } from '../support/clients.ts';
import { sendJson, startLoopback } from '../support/loopback.ts';
import { bearer, itemsDocument, rpc, startPlayground } from '../support/playground.ts';
import { person, signIn } from '../support/sign-in.ts';

const held: ServerResponse[] = [];
const api = await startLoopback(({ url }, response) =>
  url.endsWith('/hold') ? held.push(response) : sendJson(response, { url }),
);
// An answer must get in although the call that waits for it has the endpoint's only place.
const server = await startPlayground({ TOOLWRIGHT_ALLOW_HOSTS: api.host, TOOLWRIGHT_MAX_CALLS_AT_ONCE: '1' });
afterAll(async () => {
  api.close();
  await server.stop();
});

const APPROVE = { action: 'accept', content: { approve: true } };
const timesSeen = (url: string) => api.seen.filter((seen) => seen.url === url).length;

/** It is the server's oldest child. */
async function killSharedWorker() {
  const ends = () => server.stderr().split('worker ended').length;
  const before = ends();
  process.kill(Number(execFileSync('pgrep', ['-o', '-P', String(server.child.pid)])), 'SIGKILL');
  await vi.waitUntil(() => ends() > before, 20_000);
}

async function clientOf(url: string, era, answer?: Answerer, headers = {}) {
  const client = await connect({ url, headers }, era, undefined, answer);
  onTestFinished(() => client.close());
  // The 1.x client opens a stream after it has connected, which would take the place.
  await vi.waitFor(() => client.listTools());
  return client;
}

describe.each(ERAS)('confirm on a hosted endpoint, for a %s client', (era) => {
  const newEndpoint = () => server.endpoint(itemsDocument(api.origin, era), { confirm: 'writes' });
  const post = (client, id: string) => client.callTool({ name: `${era}_post`, arguments: { id } });

  test('sends what was approved, and nothing that was declined or could not be asked', async () => {
    const { url } = await newEndpoint();
    const client = await clientOf(url, era, ({ message }) =>
      message.includes('/yes') ? APPROVE : { action: 'decline' },
    );
    expect(textOf(await post(client, 'yes'))).toContain('HTTP 200');
    expect(textOf(await post(client, 'no'))).toContain('declined');
    expect(textOf(await post(await clientOf(url, era), 'mute'))).toContain('cannot ask');
    expect(['yes', 'no', 'mute'].map((id) => timesSeen(`/${era}/${id}`))).toEqual([1, 0, 0]);
    await server.waitFor(new RegExp(`"route":"/${era}/\\{id\\}".*"confirmation":"approved"`));
  });

  test('sends nothing by an approval whose worker was lost', async () => {
    const answers = [() => killSharedWorker().then(() => APPROVE), () => ({ action: 'decline' })];
    const client = await clientOf((await newEndpoint()).url, era, () => answers.shift()());
    expect(textOf(await post(client, 'lost'))).toMatch(era === 'modern' ? /not open here/ : /declined/);
    expect(timesSeen(`/${era}/lost`)).toBe(0);
  });

  test('neither sends nor asks again for an approved write that loses its worker', async () => {
    const answer = vi.fn(() => APPROVE);
    const client = await clientOf((await newEndpoint()).url, era, answer);
    const outcome = post(client, 'hold').then(textOf, (error) => error.message);
    await vi.waitUntil(() => held.length === 1, 20_000);
    await killSharedWorker();
    sendJson(held.pop(), {});
    expect(await outcome).toContain('may have taken effect');
    expect([timesSeen(`/${era}/hold`), answer.mock.calls.length]).toEqual([1, 1]);
  });
});

test('a question ends with its connection, and frees its place', async () => {
  const { url } = await server.endpoint(itemsDocument(api.origin, 'left'), { confirm: 'writes' });
  const asked = vi.fn(() => new Promise(() => {}));
  const client = await clientOf(url, 'legacy', asked);
  client.callTool({ name: 'left_post', arguments: { id: '1' } }).catch(() => {});
  await vi.waitUntil(() => asked.mock.calls.length === 1, 20_000);
  await client.close();
  await server.waitFor(/"tool":"left_post".*"confirmation":"disconnected"/);
  expect([(await rpc(url, 'ping')).status, timesSeen('/left/1')]).toEqual([200, 0]);
});

test.each(ERAS)(
  "a %s client's script asks for each write, and sends it with the signed-in person's key",
  async (era) => {
    const { url } = await server.signInEndpoint(itemsDocument(api.origin), { confirm: 'writes', disclosure: 'code' });
    const app = await signIn(url, person({ '/key': `the key of ${era}` }));
    const answer = vi.fn(() => APPROVE);
    const client = await clientOf(url, era, answer, bearer(app.kept.tokens.access_token));
    const code = 'for (const id of ["a", "b"]) await tools.item_post({ id }); return "both"';
    expect(textOf(await client.callTool({ name: 'run_code', arguments: { code } }))).toContain('both');
    expect(answer).toHaveBeenCalledTimes(2);
    expect(api.seen.slice(-2).map(({ url, headers }) => `${url} ${headers['x-key']}`)).toEqual([
      `/item/a the key of ${era}`,
      `/item/b the key of ${era}`,
    ]);
  },
);
