import { expect, test } from 'vitest';
import { bodyOf } from '../../call/api.fixture.ts';
import { EXCHANGES_KEY } from '../../mcp/exchange.ts';
import { answerMcp, keepWarm, openEndpoint } from './open-endpoints.ts';

const origins = ['https://api.example.invalid'];
const document = {
  openapi: '3.1.0',
  servers: [{ url: origins[0] }],
  paths: { '/notes': { post: { operationId: 'add', ...bodyOf('multipart/form-data', { type: 'object' }) } } },
};
keepWarm('1', openEndpoint({ document, settings: {}, upstream: 'live' } as any, origins), 1);

async function upload(note: string, _meta = {}) {
  const relayed = [];
  const params = { name: 'add', arguments: { body: { note } }, _meta };
  const response = await answerMcp(
    {
      revision: '1',
      origins,
      route: 'fetch',
      method: 'POST',
      headers: Object.entries({ 'content-type': 'application/json', accept: 'application/json, text/event-stream' }),
      body: Buffer.from(JSON.stringify({ jsonrpc: '2.0', id: 1, method: 'tools/call', params })),
    },
    {
      signal: new AbortController().signal,
      onCall() {},
      log() {},
      async exchange({ request }) {
        relayed.push(request);
        return { status: 204, headers: {}, body: new Uint8Array() };
      },
    } as any,
  );
  const [json] = /\{.*\}/s.exec(Buffer.from(response.body).toString());
  return { relayed, result: JSON.parse(json).result };
}

test("an upload's text comes back only to the call that asks, outside what a model reads", async () => {
  const { _meta, ...forModel } = (await upload('tern', { [EXCHANGES_KEY]: true })).result;
  expect(_meta[EXCHANGES_KEY]).toMatchObject([{ request: { parts: [{ text: 'tern' }] } }]);
  expect(JSON.stringify([forModel, (await upload('skua')).result])).not.toMatch(/tern|skua/);
});

test('the main process gets an upload once, as bytes', async () => {
  const [{ body, ...head }] = (await upload('tern')).relayed;
  expect(Buffer.from(body).toString()).toContain('tern');
  expect(JSON.stringify(head)).not.toContain('tern');
});
