import { expect, test } from 'vitest';
import { notesDocument } from '../../e2e/behaviour/notes-api.ts';
import { connect, ERAS, toolNames } from '../../e2e/support/clients.ts';
import { recordingTransport } from '../call/transport.fixture.ts';
import { createCatalog } from '../mapping/create-catalog.ts';
import { createFetchHandler } from './fetch-handler.ts';
import { createGateway } from './gateway.ts';

const URL = 'http://localhost/mcp';
const handler = createFetchHandler({ maxBodyBytes: 2000 });

function gatewayOf(settings = {}, sent = []) {
  const transport = recordingTransport(sent);
  return createGateway([{ catalog: createCatalog(notesDocument('https://notes.invalid'), settings), transport }]);
}

const through = (current) => (url, init) => handler.fetch(new Request(url, init), current());
const posting = (body: string, headers = {}) =>
  new Request(URL, { method: 'POST', body, headers: { 'content-type': 'application/json', ...headers } });

test.each(ERAS)('a %s client sees an edited list at once', async (era) => {
  let gateway = gatewayOf({ include: ['getNote'] });
  const client = await connect({ url: URL, fetch: through(() => gateway) }, era);
  expect(await toolNames(client)).toEqual(['getNote']);
  gateway = gatewayOf({ include: ['getCover'] });
  expect(await toolNames(client)).toEqual(['getCover']);
});

test("callers at once never get each other's credential, and Authorization stays here", async () => {
  const sent = [];
  const gateway = gatewayOf({}, sent);
  const calls = Array.from({ length: 20 }, async (_, at) => {
    const tracestate = `caller=${at}`;
    const traceparent = `00-${'1'.repeat(32)}-${'1'.repeat(16)}-01`;
    const headers = {
      'toolwright-credential-apikey': tracestate,
      authorization: 'Bearer mine',
      traceparent,
      tracestate,
    };
    const client = await connect({ url: URL, headers, fetch: through(() => gateway) }, ERAS[at % 2]);
    await client.callTool({ name: 'getAccount' });
  });
  await Promise.all(calls);
  expect(sent).toHaveLength(20);
  for (const { headers } of sent)
    expect([headers['x-api-key'], headers.authorization]).toEqual([headers.tracestate, undefined]);
});

test('malformed trace context is not passed on', async () => {
  const sent = [];
  const gateway = gatewayOf({}, sent);
  const client = await connect({ url: URL, fetch: through(() => gateway) });
  await client.callTool({ name: 'listNotes', _meta: { traceparent: '00-1\r\nx-admin: 1' } });
  expect(Object.keys(sent[0].headers)).not.toContain('traceparent');
});

test.each([
  [405, new Request(URL)],
  [415, posting('{}', { 'content-type': 'text/plain' })],
  [400, posting('{')],
  [400, posting('null')],
  [400, posting('{"hello": 1}')],
  [413, posting(' '.repeat(2001))],
  [413, posting('{}', { 'content-length': '2001' })],
])('a request that is no message gets %i and a JSON-RPC error', async (status, request) => {
  const response = await handler.fetch(request, gatewayOf());
  expect([response.status, (await response.json()).error.message]).toEqual([status, expect.any(String)]);
});

test.each(['', '{"query": " "}', '{"query": "a", "limit": 0}', '{"query": "a", "limt": 1}'])(
  'the search route refuses %j',
  async (body) => {
    const response = await handler.search(posting(body), gatewayOf()).catch((error) => error.toResponse());
    expect([response.status, response.headers.get('content-type')]).toEqual([400, 'application/problem+json']);
  },
);
