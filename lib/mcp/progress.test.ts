import { Client, InMemoryTransport } from '@modelcontextprotocol/client';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { HttpError } from './problem.ts';
import { streamWhenSlow } from './progress.ts';
import { createServer } from './server.ts';

beforeEach(() => void vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] }));
afterEach(() => {
  expect(vi.getTimerCount()).toBe(0);
  vi.useRealTimers();
});

/** Work that has started these calls 20 s ago, and ends as the test says. */
function slow(calls, accept = 'application/json, text/event-stream') {
  const work: any = {};
  const answer = streamWhenSlow(new Request('http://localhost/mcp', { headers: { accept } }), (onCall) => {
    calls.forEach(onCall);
    return new Promise((resolve, reject) => Object.assign(work, { resolve, reject }));
  });
  vi.advanceTimersByTime(20_000);
  return { answer, ...work };
}

const messagesOf = async (answer) =>
  [...(await (await answer).text()).matchAll(/^data: (.*)$/gm)].map(([, json]) => JSON.parse(json));

test('progress only grows, also for a call that started twice, and the result comes last', async () => {
  const call = { id: 1, progressToken: 0 };
  const { answer, resolve } = slow([call, call, { id: 2 }]);
  resolve(Response.json({ id: 1, result: { text: 'a\nb' } }));
  expect(await messagesOf(answer)).toMatchObject([
    { params: { progressToken: 0, progress: 10 } },
    { params: { progressToken: 0, progress: 20 } },
    { id: 1, result: { text: 'a\nb' } },
  ]);
});

test.each([
  [new HttpError('too-costly', 'Too costly.'), 'Too costly.'],
  [new Error('a secret'), 'The server failed to answer. Its log has the cause.'],
])('a failure after the stream has opened answers each call (%#)', async (error, message) => {
  const { answer, reject } = slow([{ id: 1 }, { id: 'b' }]);
  reject(error);
  expect(await messagesOf(answer)).toMatchObject([1, 'b'].map((id) => ({ id, error: { message } })));
});

test('so does a refusal, whose status can no longer be sent', async () => {
  const { answer, resolve } = slow([{ id: 1 }]);
  resolve(new Response(null, { status: 503 }));
  expect(await messagesOf(answer)).toMatchObject([{ id: 1, error: { code: -32603 } }]);
});

test('a cancelled call ends its stream without an answer', async () => {
  const { answer, resolve } = slow([{ id: 1 }]);
  resolve(new Response(null, { status: 202 }));
  expect(await messagesOf(answer)).toEqual([]);
});

test('a reader that leaves does no harm', async () => {
  const { answer, resolve } = slow([{ id: 1, progressToken: 1 }]);
  await (await answer).body.cancel();
  vi.advanceTimersByTime(10_000);
  resolve(Response.json({}));
  await vi.waitFor(() => expect(vi.getTimerCount()).toBe(0));
});

test.each([
  ['a client that takes only JSON', [{ id: 1 }], 'application/json'],
  ['a request that has started no call', [], undefined],
])('%s gets the plain answer', async (_, calls, accept) => {
  const { answer, resolve } = slow(calls, accept);
  const plain = Response.json({});
  resolve(plain);
  expect(await answer).toBe(plain);
});

test("the library's server sends progress over any transport, until the call ends", async () => {
  const running = [];
  const call = () => new Promise((resolve) => running.push(resolve));
  const [near, far] = InMemoryTransport.createLinkedPair();
  await createServer({ title: () => 'Slow', instructions: () => undefined, call } as any).connect(far);
  const client = new Client({ name: 'test', version: '1' });
  await client.connect(near);
  const seconds = [];
  const result = client.callTool({ name: 'slow' }, { onprogress: ({ progress }) => seconds.push(progress) });
  await expect.poll(() => running).toHaveLength(1);
  await vi.advanceTimersByTimeAsync(20_000);
  running[0]({ content: [] });
  await result;
  expect(seconds).toEqual([10, 20]);
});
