import { gzipSync } from 'node:zlib';
import { expect, onTestFinished, test } from 'vitest';
import { startLoopback } from '../../e2e/support/loopback.ts';
import { toolOf } from '../call/api.fixture.ts';
import { callTool } from '../call/call-tool.ts';
import { withBudget } from './budgeted-transport.ts';
import { createDirectTransport } from './http-transport.ts';

const MB = 1024 * 1024;
const BODY = Buffer.alloc(4 * MB, 'x');

async function setUp(answer) {
  const api = await startLoopback(answer);
  onTestFinished(api.close);
  const direct = createDirectTransport();
  const held = { now: 0, most: 0 };
  const counting = async (request, context) => {
    let own = 0;
    const onBytes = (count: number) => {
      own += count;
      held.now += count;
      held.most = Math.max(held.most, held.now);
      return context.onBytes(count);
    };
    return direct(request, { ...context, onBytes }).finally(() => {
      held.now -= own;
    });
  };
  const transport = withBudget(counting, MB, MB / 4);
  const call = async (path: string, settings = {}, signal?): Promise<any> =>
    callTool(await toolOf({ path, settings }, api.origin), {}, { transport, signal });
  return { call, held };
}

test.each(['identity', 'gzip'])('large %s responses take turns, and all arrive whole', async (encoding) => {
  const body = encoding === 'gzip' ? gzipSync(BODY) : BODY;
  const { call, held } = await setUp((_, response) =>
    response.writeHead(200, { 'content-type': 'image/png', 'content-encoding': encoding }).end(body),
  );
  const outcomes = await Promise.all(Array.from({ length: 20 }, () => call('/large')));
  expect(outcomes.map(({ body }) => body.bytes.length)).toEqual(Array(20).fill(BODY.length));
  // The budget, two whole bodies, and for each other its free start and a chunk.
  expect(held.most).toBeLessThan(MB + 2 * BODY.length + 20 * 0.4 * MB);
});

test('behind stalled responses a small one passes, and a large one waits, times out or is cancelled', async () => {
  const { call, held } = await setUp(({ url }, response) => {
    response.writeHead(200, { 'content-type': 'image/png' });
    if (url === '/stalled') response.write(BODY);
    else response.end(url === '/small' ? 'ok' : BODY);
  });
  const [blockers, impatient] = [new AbortController(), new AbortController()];
  const stalled = [1, 2].map(() => call('/stalled', {}, blockers.signal));
  await expect.poll(() => held.now).toBe(2 * BODY.length);
  const [waiting, cancelled] = [call('/large'), call('/large', {}, impatient.signal)];
  expect((await call('/small')).status).toBe(200);
  expect((await call('/large', { timeout: 1 })).notes).toEqual([
    expect.stringContaining('busy with other large'),
    expect.stringContaining('Ask for less'),
  ]);
  impatient.abort();
  expect((await cancelled).message).toContain('cancelled');
  blockers.abort();
  await Promise.all(stalled);
  expect((await waiting).body.bytes.length).toBe(BODY.length);
});

test('with the default limits, slow responses that fill the budget do not hold up one of 2 MB', async () => {
  const api = await startLoopback(({ url }, response) => {
    if (url === '/slow') response.write(Buffer.alloc(12 * MB));
    else response.end(Buffer.alloc(2 * MB));
  });
  onTestFinished(api.close);
  const transport = withBudget(createDirectTransport());
  let read = 0;
  const get = (path: string, onBytes?) =>
    transport({ method: 'GET', url: api.origin + path, headers: {} }, { onBytes });
  void Promise.allSettled(Array.from({ length: 10 }, () => get('/slow', (count) => (read += count))));
  await expect.poll(() => read).toBeGreaterThan(36 * MB);
  expect((await get('/ordinary')).body.length).toBe(2 * MB);
});
