import { brotliCompressSync, deflateSync, gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { answering, startApi } from '../call/api.fixture.ts';
import { fetchDocument } from './fetch-document.ts';

const api = await startApi();
const CSV = Array.from({ length: 5000 }, (_, at) => `${at},${Math.sin(at)}`).join('\n');
const half = (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1);

describe.each([
  ['gzip', gzipSync],
  ['deflate', deflateSync],
  ['br', brotliCompressSync],
])('a %s body', (encoding, compress) => {
  const encoded = (body: Buffer, status = 200) => answering('text/csv', body, status, { 'content-encoding': encoding });
  const whole = compress(CSV);

  test('fails wherever it is cut, although HTTP ends it properly', async () => {
    for (const cut of [whole.subarray(0, 1), half(whole), whole.subarray(0, -1)]) {
      const { result, text } = await api.call({}, {}, encoded(cut));
      expect([result.isError, text]).toEqual([true, expect.stringContaining('stops before its end')]);
    }
  });

  test('passes when it is whole, or when there is none', async () => {
    expect((await api.call({}, {}, encoded(whole))).outcome.body.text).toBe(CSV);
    expect((await api.call({ method: 'head' }, {}, encoded(whole))).outcome.status).toBe(200);
    expect((await api.call({}, {}, encoded(Buffer.alloc(0), 204))).outcome.status).toBe(204);
  });

  test('is no document when it is cut', async () => {
    const paths = Array.from({ length: 500 }, (_, at) => `  /p${Math.sin(at)}: {}\n`).join('');
    const yaml = `openapi: 3.1.0\ninfo: { title: Cut, version: '1' }\npaths:\n${paths}`;
    await api.call({}, {}, encoded(half(compress(yaml))));
    await expect(fetchDocument(`${api.origin}/openapi.yaml`, api.transport)).rejects.toThrow('stops before its end');
  });
});

const raw = (rest: string) => ({ answer: (_, response) => response.socket.end(`HTTP/1.1 200 OK\r\n${rest}`) });

test.each([
  ['its length', 'content-length: 9\r\n\r\nhalf'],
  ['its last chunk', 'transfer-encoding: chunked\r\n\r\n4\r\nhalf\r\n'],
  ['the end of its JSON', 'content-type: application/json; charset=utf-8\r\n\r\n{"items":["}]",'],
])('a plain body that stops before %s fails', async (_, rest) => {
  expect((await api.call({}, {}, raw(rest))).outcome.kind).toBe('failed');
});

test('whole JSON that the connection ends passes', async () => {
  const { outcome } = await api.call({}, {}, raw('content-type: application/json\r\n\r\n{"a":"[{"}'));
  expect(outcome.body.value).toEqual({ a: '[{' });
});

test('a token is not taken from a cut answer', async () => {
  const flows = { clientCredentials: { tokenUrl: `${api.origin}/token`, scopes: {} } };
  const root = { security: [{ app: [] }], components: { securitySchemes: { app: { type: 'oauth2', flows } } } };
  const cut = gzipSync('{"access_token":"abc"}').subarray(0, -4);
  const credentials = (_, part: string) => (part.startsWith('client') ? 'the-client' : undefined);
  const answer = answering('application/json', cut, 200, { 'content-encoding': 'gzip' });
  const { text, all } = await api.call({ root }, {}, { ...answer, credentials });
  expect([text, all.map(({ url }) => url)]).toEqual([expect.stringContaining('stops before its end'), ['/token']]);
});
