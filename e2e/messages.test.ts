import { request } from 'node:http';
import { expect, onTestFinished, test } from 'vitest';
import { BUSY } from '../lib/mcp/request-body.ts';
import { runCli, startCli } from './support/cli.ts';
import { closing, folder, http } from './support/gateway.ts';
import { sendJson, startLoopback } from './support/loopback.ts';
import { send } from './support/playground.ts';

const MB = 1024 * 1024;
const FRACTION = '1.234567890123456789';

async function setUp(answer?) {
  const api = closing(await startLoopback(answer));
  const post = {
    operationId: 'save',
    requestBody: { content: { 'application/json': { schema: { type: 'object' } } } },
  };
  const info = { title: 'Things', version: '1' };
  const document = { openapi: '3.1.0', info, servers: [{ url: api.origin }], paths: { '/things': { post } } };
  return { api, document: folder({ 'openapi.json': document }).file('openapi.json') };
}

const params = (body: string) => `"params":{"name":"save","arguments":{"body":${body}}}`;
const call = (id: number, body = '{}') => `{"jsonrpc":"2.0","id":${id},"method":"tools/call",${params(body)}}`;
const filler = (megabytes: number) => `{"id":1,"text":"${'x'.repeat(megabytes * MB)}"}`;

function stdio(document: string) {
  const server = startCli(['serve', document]);
  onTestFinished(() => void server.child.kill('SIGKILL'));
  const write = (line: string) => server.child.stdin.write(`${line}\n`);
  const hello = { protocolVersion: '2025-11-25', capabilities: {}, clientInfo: { name: 'test', version: '1' } };
  write(JSON.stringify({ jsonrpc: '2.0', id: 0, method: 'initialize', params: hello }));
  const answers = () =>
    server
      .stdout()
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line))
      .filter(({ id }) => id !== 0);
  return { ...server, write, answers };
}

test('stdio answers oversized and malformed lines, and still answers the write in flight', async () => {
  let held;
  const { api, document } = await setUp((_, response) => {
    held = response;
  });
  const server = stdio(document);
  server.write(call(1));
  const lines = [
    [call(2, filler(49)), 2, -32600],
    [`{"method":"tools/call",${params(filler(49))},"jsonrpc":"2.0","id":"last"}`, 'last', -32600],
    ['x'.repeat(49 * MB), null, -32600],
    [call(3).slice(0, -5), 3, -32700],
    [`{"method":"tools/call",${params('{"a":NaN}')},"jsonrpc":"2.0","id":4}`, 4, -32700],
    ['{"method":"tools/call","params":{"name":"save","arguments":{"a":0,"id":1}', null, -32700],
    ['{"jsonrpc":"2.0","id":5}', 5, -32600],
    [`[${call(6)}]`, null, -32600],
  ] as const;
  for (const [line] of lines) server.write(`${line}\r\n`);
  await expect.poll(() => server.answers().length, { timeout: 30_000 }).toBe(lines.length);
  expect(server.answers().map(({ id, error }) => [id, error.code])).toEqual(lines.map(([, id, code]) => [id, code]));

  await expect.poll(() => held).toBeDefined();
  sendJson(held, {});
  server.child.stdin.end('{"jsonrpc":"2.0","id":7,"method":"ping"}');
  expect(await server.exited).toBe(0);
  const last = server.answers().slice(lines.length);
  expect(last.map(({ id, result }) => result && id).sort()).toEqual([1, 7]);
  expect(api.seen).toHaveLength(1);
}, 60_000);

test('over stdio, a large request past the budget is refused, and pings and cancellations still pass', async () => {
  const held = [];
  const { document } = await setUp((_, response) => held.push(response));
  const server = stdio(document);
  for (const id of [1, 2, 3]) server.write(call(id, filler(40)));
  server.write('{"jsonrpc":"2.0","id":4,"method":"ping"}');
  server.write(call(5, filler(1)));
  await expect.poll(() => held.length, { timeout: 30_000 }).toBe(3);
  await expect.poll(server.answers).toMatchObject([{ id: 3, error: { message: BUSY } }, { id: 4 }]);

  server.write('{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":1}}');
  await expect.poll(() => held.filter(({ destroyed }) => destroyed).length, { timeout: 30_000 }).toBe(1);
  server.write(call(6, filler(40)));
  await expect.poll(() => held.length, { timeout: 30_000 }).toBe(4);
}, 60_000);

test('over HTTP, stalled uploads hold up no ordinary call, and a large one is refused until they end', async () => {
  const { url } = await http(['serve', (await setUp()).document]);
  const headers = { 'content-type': 'application/json', 'content-length': 48 * MB };
  const stalled = [1, 2].map(() => request(url, { method: 'POST', headers }).on('error', () => {}));
  await Promise.all(stalled.map((upload) => new Promise((sent) => upload.write(Buffer.alloc(47 * MB, ' '), sent))));
  const answer = async (megabytes: number) => (await send('POST', url, call(1, filler(megabytes)))).body;
  await expect.poll(() => answer(9), { timeout: 30_000 }).toMatchObject({ error: { message: BUSY } });
  expect((await answer(1.5)).result.isError).toBe(false);
  for (const upload of stalled) upload.destroy();
  await expect.poll(() => answer(9), { timeout: 30_000 }).toMatchObject({ result: { isError: false } });
}, 60_000);

test('a long fraction that comes as a JSON number keeps its digits: by stdio, HTTP and `call`', async () => {
  const { api, document } = await setUp();
  const body = `{"n":[${FRACTION}],"s":"${FRACTION}"}`;
  const server = stdio(document);
  server.write(call(1, body));
  await server.waitFor(/200 OK/);
  await send('POST', (await http(['serve', document])).url, call(1, body));
  await runCli(['call', document, 'save', `{"body":${body}}`]);
  expect(api.seen.map((request) => String(request.body))).toEqual([body, body, body]);
}, 60_000);
