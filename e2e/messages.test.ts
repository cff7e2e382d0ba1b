import { expect, onTestFinished, test } from 'vitest';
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

test.each(['stdio', 'http'])(
  'over %s, large requests wait for room and are all answered',
  async (kind) => {
    const held = [];
    let holding = true;
    const { api, document } = await setUp((_, response) => (holding ? held.push(response) : sendJson(response, {})));
    const messages = Array.from({ length: 8 }, (_, at) => call(at + 1, filler(9)));
    let answers = [];
    const server = kind === 'stdio' ? stdio(document) : undefined;
    if (server) messages.forEach(server.write);
    else {
      const { url } = await http(['serve', document]);
      Promise.all(messages.map((message) => send('POST', url, message))).then((all) => {
        answers = all.map(({ body }) => body);
      });
    }
    await expect.poll(() => held.length, { timeout: 30_000 }).toBeGreaterThan(1);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    expect(held.length).toBeLessThanOrEqual(4);
    holding = false;
    for (const response of held) sendJson(response, {});
    const results = () => (server?.answers() ?? answers).map(({ result }) => result.isError);
    await expect.poll(results, { timeout: 30_000 }).toEqual(Array(8).fill(false));
    expect(api.seen).toHaveLength(8);
  },
  60_000,
);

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
