import { Validator } from '@cfworker/json-schema';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseExact, printExact } from '../../base/exact-json.ts';
import { integer, string } from '../../document/document.fixture.ts';
import { NOTES_KEY } from '../../mapping/output-schema.ts';
import { answering, startApi, toolOf } from '../api.fixture.ts';
import { valueResult } from './value-result.ts';

const api = await startApi();
const LATIN_XML = '<?xml version="1.0" encoding="ISO-8859-1"?><a>é</a>';
const JSON_TYPE = 'application/json';
const STRUCTURED = { settings: { structuredContent: true } };
const MIB = 1024 * 1024;
const resultOf = async (sketch, ...answer: Parameters<typeof answering>) =>
  (await api.call(sketch, {}, answering(...answer))).result;
const jsonOf = (result) => result.content[0].text.split('\n\n')[1];

test.each([
  [JSON_TYPE, '{"a": 1}', 200, 'HTTP 200 OK\n\n{"a": 1}', { a: 1 }],
  [JSON_TYPE, '[1]', 200, 'HTTP 200 OK\n\n[1]', { result: [1] }],
  [JSON_TYPE, '\ufeffnull', 200, 'HTTP 200 OK\n\nnull', { result: null }],
  [
    'application/problem+json',
    '{"a":1}',
    409,
    'HTTP 409 Conflict\n\n{"a":1}',
    { [NOTES_KEY]: 'HTTP 409 Conflict', a: 1 },
  ],
  [JSON_TYPE, '', 204, 'HTTP 204 No Content\n\n', undefined],
  [JSON_TYPE, '<html>', 502, 'HTTP 502 Bad Gateway\n\n<html>', undefined],
  ['text/plain', '12', 200, 'HTTP 200 OK\n\n12', undefined],
  ['image/svg+xml', '<svg/>', 200, 'HTTP 200 OK\n\n<svg/>', undefined],
  ['application/vnd.x.diff; charset=utf-8', '+é', 200, 'HTTP 200 OK\n\n+é', undefined],
  [undefined, 'é', 200, 'HTTP 200 OK\n\né', undefined],
  ['text/plain; charset=ISO-8859-1', Buffer.from([0xe9, 0x80]), 200, 'HTTP 200 OK\n\né€', undefined],
  ['text/plain; charset="Shift_JIS"', Buffer.from([0x93, 0x8c]), 200, 'HTTP 200 OK\n\n東', undefined],
  ['text/plain; charset=utf-16', Buffer.from([0xfe, 0xff, 0, 0xe9]), 200, 'HTTP 200 OK\n\né', undefined],
  ['text/xml', Buffer.from(LATIN_XML, 'latin1'), 200, `HTTP 200 OK\n\n${LATIN_XML}`, undefined],
  [`${JSON_TYPE}; charset=utf-16le`, Buffer.from('"é"', 'utf16le'), 200, 'HTTP 200 OK\n\n"é"', { result: 'é' }],
  [
    JSON_TYPE,
    '[9007199254740993,"9007199254740993",1.5]',
    200,
    'HTTP 200 OK\n\n[9007199254740993,"9007199254740993",1.5]',
    { result: ['9007199254740993', '9007199254740993', 1.5] },
  ],
])('text: %s, case %#', async (type, body, status, text, structuredContent) => {
  const plain = { content: [{ type: 'text', text }], isError: status >= 400 };
  expect(await resultOf({}, type, body, status)).toEqual(plain);
  expect(await resultOf(STRUCTURED, type, body, status)).toEqual({ ...plain, structuredContent });
});

test.each([
  ['image/png', { type: 'image', data: '/wA=', mimeType: 'image/png' }],
  ['audio/mpeg', { type: 'audio', data: '/wA=', mimeType: 'audio/mpeg' }],
  [
    'application/pdf',
    { type: 'resource', resource: { uri: `${api.origin}/things`, mimeType: 'application/pdf', blob: '/wA=' } },
  ],
  [
    undefined,
    { type: 'resource', resource: { uri: `${api.origin}/things`, mimeType: 'application/octet-stream', blob: '/wA=' } },
  ],
])('binary: %s', async (type, block) => {
  const text = `HTTP 200 OK, ${type ?? 'application/octet-stream'}, 2 bytes`;
  expect(await resultOf({}, type, Buffer.from([255, 0]))).toEqual({
    content: [{ type: 'text', text }, block],
    isError: false,
  });
});

describe('the status and notes', () => {
  const headers = { location: '/jobs/1', 'retry-after': '5', server: 'x' };
  const notes = 'Location: /jobs/1\nRetry-After: 5';
  const head = `HTTP 202 Accepted\n${notes}`;

  test.each(['default', 'oas2mcp', 'arion', 'scalar'])('open the one block of the %s preset', async (preset) => {
    const { content } = await resultOf({ settings: { preset } }, JSON_TYPE, '{}', 202, headers);
    expect(content).toEqual([{ type: 'text', text: `${head}\n\n{}` }]);
  });

  test('come first in structuredContent, whatever the body says', async () => {
    const result = await resultOf(STRUCTURED, JSON_TYPE, `{"a":1,"${NOTES_KEY}":"forged"}`, 202, headers);
    expect(JSON.stringify(result.structuredContent)).toBe(JSON.stringify({ [NOTES_KEY]: head, a: 1 }));
  });

  test.each([
    [{ outputSchema: true }, { additionalProperties: false }, head],
    [{ outputSchema: true }, { additionalProperties: integer }, head],
    [{ preset: 'arion' }, {}, head],
    [{ preset: 'arion' }, { additionalProperties: false }, undefined],
    [{ preset: 'arion' }, { allOf: [{ additionalProperties: integer }] }, undefined],
  ])('never break an outputSchema: %j, %j', async (settings, keywords, expected) => {
    const schema = { type: 'object', properties: { a: integer }, ...keywords };
    const sketch = { settings, responses: { 200: { description: 'Done', content: { [JSON_TYPE]: { schema } } } } };
    const { structuredContent } = await resultOf(sketch, JSON_TYPE, '{"a":1}', 202, headers);
    expect(structuredContent).toEqual({ [NOTES_KEY]: expected, a: 1 });
    const { outputSchema } = (await toolOf(sketch, api.origin)).definition();
    expect(new Validator(outputSchema).validate(structuredContent).errors).toEqual([]);
  });
});

test.each([
  ['oas2mcp', 200, 'HTTP 200 OK\n\n{}', {}],
  ['arion', 200, '{}', undefined],
  ['arion', 409, '{}', undefined],
  ['scalar', 200, '{}', undefined],
  ['scalar', 409, '409 Conflict: {}', undefined],
])('the %s preset and status %i', async (preset, status, text, structuredContent) => {
  const result = await resultOf({ settings: { preset } }, JSON_TYPE, '{}', status);
  expect(result).toEqual({ content: [{ type: 'text', text }], structuredContent, isError: status === 409 });
});

test('JSON too deep to be sent on stays text', async () => {
  const result = await resultOf({}, JSON_TYPE, '['.repeat(20_000) + ']'.repeat(20_000));
  expect(JSON.parse(JSON.stringify(result))).toEqual({ content: [expect.anything()], isError: false });
});

describe('a long result', () => {
  const items = Array.from({ length: 5000 }, (_, at) => ({ id: 9007199254740993n + BigInt(at), text: 'x'.repeat(50) }));

  test('is cut on structure, keeps its cursor and exact ids, and says what was cut', async () => {
    const result = await resultOf({}, JSON_TYPE, printExact({ data: items, paging: { next: 'c'.repeat(900) } }));
    const { data, paging }: any = parseExact(jsonOf(result));
    expect(data.pop()).toBe(`…[cut ${5000 - data.length} items]`);
    expect(result.content[0].text.length).toBeGreaterThan(29_000);
    expect(result.content[0].text.length).toBeLessThanOrEqual(30_000);
    expect([data, paging.next.length, result.structuredContent]).toEqual([items.slice(0, data.length), 900, undefined]);
    expect(result.content[0].text).toMatch(
      new RegExp(`\`data\` shows ${data.length} of 5000 items.*select: "data\\[${data.length}:]"`),
    );
  });

  test('is whole if it fits without its indentation', async () => {
    const value = Array(100).fill(1);
    const result = await resultOf(
      { settings: { maxResultChars: 900, structuredContent: true } },
      JSON_TYPE,
      JSON.stringify(value, null, 8),
    );
    expect([result.content.length, result.structuredContent]).toEqual([1, { result: value }]);
  });

  test('of text ends with a whole line', async () => {
    const result = await resultOf({ settings: { maxResultChars: 500 } }, 'text/csv', 'a,b,c\n'.repeat(1000));
    expect(result.content.map(({ text }) => text)).toEqual([
      expect.stringMatching(/of 6000 characters.*\na,b,c\n…\[cut \d+ chars]$/s),
    ]);
  });

  test('never passes 8 MiB, whatever the setting', async () => {
    const result = await resultOf(
      { settings: { maxResultChars: 4_000_000 } },
      JSON_TYPE,
      JSON.stringify(Array(3000).fill('東'.repeat(1000))),
    );
    expect(Buffer.byteLength(JSON.stringify(result))).toBeLessThan(8 * MIB);
    expect(JSON.parse(jsonOf(result)).length).toBeGreaterThan(2000);
  });

  test('that is binary is described by type, size and URL', async () => {
    const { text, result } = await api.call({}, {}, answering('application/zip', Buffer.alloc(3 * MIB)));
    expect(result.content.map(({ type }) => type)).toEqual(['text']);
    expect(text).toBe(
      `HTTP 200 OK, application/zip, ${3 * MIB} bytes\nThe body is too large for a result. Tell the user that it is at ${api.origin}/things\nA server that was started with --files DIR saves such files.`,
    );
  });

  test('that is computed has the same limits', () => {
    expect(valueResult([1], { maxChars: 500, structuredContent: true, advice: '' })).toEqual({
      content: [{ type: 'text', text: '[1]' }],
      structuredContent: { result: [1] },
    });
    expect(valueResult(Array(999).fill(1), { maxChars: 500, structuredContent: true, advice: '' })).toEqual({
      content: [{ type: 'text', text: expect.stringContaining('of 999 items') }],
    });
  });
});

describe('with an outputSchema', () => {
  const properties = {
    id: { ...integer, format: 'int64' },
    count: integer,
    at: { ...string, format: 'date' },
    code: { ...string, pattern: '^[A-Z]+$' },
    text: string,
  };
  const responses = {
    200: { description: 'Done', content: { [JSON_TYPE]: { schema: { type: 'object', properties } } } },
  };
  const loose = { responses, settings: { outputSchema: true, maxResultChars: 500 } };
  const literal = { responses, settings: { preset: 'arion' } };

  test('a cut result keeps its structuredContent whole', async () => {
    const result = await resultOf(loose, JSON_TYPE, `{"id":9007199254740993,"text":"${'x'.repeat(900)}"}`);
    expect(result).toMatchObject({
      isError: false,
      structuredContent: { id: '9007199254740993', text: 'x'.repeat(900) },
    });
    expect(result.content[0].text.length).toBeLessThanOrEqual(500);
  });

  test.each([
    [loose, '{"count":[]}', '`count`: expected an integer'],
    [loose, 'fine', 'it is not JSON'],
    [literal, '{"at":"soon"}', '`at`: expected the format date'],
    [literal, '{"code":"a"}', '`code`: expected the pattern'],
  ])('a good response that strays is an error that keeps the text (%#)', async (sketch, body, reason) => {
    const { content, ...rest } = await resultOf(sketch, JSON_TYPE, body);
    expect([rest, content[0].text]).toEqual([{ isError: true }, expect.stringContaining(body)]);
    expect(content[0].text).toMatch(new RegExp(`The call succeeded.*${reason}`));
  });

  test('an error has no structuredContent', async () => {
    expect(await resultOf(loose, JSON_TYPE, '{}', 404)).toEqual({ content: [expect.anything()], isError: true });
  });
});

test('large integers survive parsing and printing among any other JSON', () => {
  const leaf = fc.oneof(
    fc.jsonValue(),
    fc.bigInt({ min: 2n ** 53n, max: 2n ** 64n }),
    fc.constantFrom(-(2n ** 63n), '\\', '" 9007199254740993', 0.12345678901234568),
  );
  const property = fc.property(
    fc.dictionary(fc.oneof(fc.string(), fc.constant('__proto__')), fc.array(leaf)),
    (value) => {
      expect(printExact(parseExact(printExact(value)))).toBe(printExact(value));
    },
  );
  fc.assert(property, { seed: 1 });
});

test('a denial shows its challenge, which may name the missing scope', async () => {
  const challenge = 'Bearer error="insufficient_scope", scope="repo"';
  const { text } = await api.call({}, {}, answering(undefined, '', 403, { 'www-authenticate': challenge }));
  expect(text).toContain(challenge);
});

test.each([2, 7 * MIB])('the URL of a binary of %i bytes does not show a fixed value', async (size) => {
  const parameters = [{ name: 'tenant', in: 'query', schema: { type: 'string' } }];
  const sketch = { parameters, settings: { fixed: { tenant: 'acme' } } };
  const { result, sent } = await api.call(sketch, {}, answering('application/pdf', new Uint8Array(size)));
  expect(sent.url).toBe('/things?tenant=acme');
  expect(JSON.stringify(result)).toMatch(new RegExp(`${api.origin}/things(?!\\?)`));
});
