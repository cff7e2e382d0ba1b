import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseExact, printExact } from '../base/exact-json.ts';
import { librarySurface, textOf } from '../discovery/library.fixture.ts';
import { inPath, integer, object, string } from '../document/document.fixture.ts';
import { answering, bodyOf, startApi } from './api.fixture.ts';

const api = await startApi();
const number = { type: 'number' };
const FRACTION = '1.234567890123456789';
const INTEGER = '123456789012345678901';

describe.each([FRACTION, INTEGER, '-0.10000000000000001', '1e400', '1.5E-400', '9007199254740993.5'])('%s', (text) => {
  test('goes out whole in a path, a query, a header and a cookie', async () => {
    const others = ['query', 'header', 'cookie'].map((place) => ({ name: `in_${place}`, in: place, schema: number }));
    const list = { name: 'list', in: 'query', schema: { type: 'array', items: number } };
    const { sent } = await api.call(
      { path: '/things/{id}', parameters: [inPath('id', { schema: number }), ...others, list] },
      { id: text, in_query: text, in_header: text, in_cookie: text, list: `[${text},1]` },
    );
    expect(sent.url).toBe(`/things/${text}?in_query=${text}&list=${text}&list=1`);
    expect(sent.headers).toMatchObject({ in_header: text, cookie: `in_cookie=${text}` });
  });

  test('is a number in a JSON body, where a string of digits stays a string', async () => {
    const sketch = bodyOf('application/json', object({ n: number, s: string }));
    const typed = await api.call(sketch, { body: { n: text, s: text, open: text } });
    expect(String(typed.sent.body)).toBe(`{"n":${text},"s":"${text}","open":"${text}"}`);
    const body = `{"n":${text},"s":"${text}","open":[{"n":${text}},"${text}"]}`;
    expect(String((await api.call(sketch, { body })).sent.body)).toBe(body);
  });

  test.each(['application/x-www-form-urlencoded', 'multipart/form-data'])('goes out whole in %s', async (type) => {
    const sketch = bodyOf(type, object({ n: number, inner: object({ n: number }) }));
    const { sent } = await api.call(sketch, { body: { n: text, inner: { n: text } } });
    const form = await new Response(sent.body, { headers: sent.headers as any }).formData();
    expect(Object.fromEntries(form)).toEqual({ n: text, inner: `{"n":${text}}` });
  });

  test('is whole in a cut text', async () => {
    const body = `[${Array(500).fill(`{"n":${text}}`)}]`;
    const result = await api.call({ settings: { maxResultChars: 500 } }, {}, answering('application/json', body));
    expect(result.text).toContain(`[{"n":${text}},`);
    expect(result.text).toContain('Cut to 500');
  });
});

test('a long fraction is no integer, and is held to bounds that it certainly breaks', async () => {
  const call = (schema, n) => api.call({ parameters: [{ name: 'n', in: 'query', schema }] }, { n });
  expect((await call(integer, '1.0000000000000000001')).text).toContain('expected an integer');
  expect((await call({ ...number, maximum: 1 }, FRACTION)).text).toContain('at most 1');
  expect((await call({ ...number, exclusiveMinimum: 1 }, '1.0000000000000000001')).sent.url).toContain('00001');
});

test('any number keeps its value through parsing and printing', () => {
  const spelled = fc.stringMatching(/^-?(0|[1-9]\d{0,24})(\.\d{1,24})?(e-?\d{1,3})?$/, { size: 'medium' });
  const scaled = (text: string) => {
    const [, whole, fraction = '', exponent = 0] = /^(-?\d+)(?:\.(\d+))?(?:e(.+))?$/.exec(text);
    return BigInt(whole + fraction) * 10n ** BigInt(1100 + Number(exponent) - fraction.length);
  };
  const keeps = (text: string) => scaled(printExact(parseExact(`[${text}]`)).slice(1, -1)) === scaled(text);
  fc.assert(fc.property(spelled, keeps), { seed: 14, numRuns: 3000 });
});

test('a number for a key stays malformed', () => {
  expect(() => parseExact(`{ ${INTEGER} : 1}`)).toThrow(SyntaxError);
});

describe('an argument too large to be checked whole', () => {
  const sketch = {
    ...bodyOf('application/json', { type: 'array', items: integer }),
    parameters: [{ name: 'ids', in: 'query', schema: { type: 'array', items: integer } }],
  };
  const many = (item) => Array(900_000).fill(item);

  test('is refused rather than half repaired', async () => {
    for (const body of [many('5'), JSON.stringify(many('5'))]) {
      const { text, all } = await api.call(sketch, { body });
      expect([text, all]).toEqual([expect.stringMatching(/`body\[0\]`.*too large to be repaired/), []]);
    }
  });

  test('is sent when it needs no repair, and the next argument is still read', async () => {
    const body = JSON.stringify(many(5));
    const { sent } = await api.call(sketch, { body, ids: '[1,2]' });
    expect([sent.url, String(sent.body) === body]).toEqual(['/things?ids=1&ids=2', true]);
  });
});

test.each([
  ['[0].{id: id, n: n, s: s}', `{"id":${INTEGER},"n":${FRACTION},"s":"${INTEGER}"}`],
  [`[?id == '${INTEGER}'].n`, `[${FRACTION}]`],
  ["[?id > '99999999999999999'].id", `[${INTEGER}]`],
  ['[?n > `1` && n < `2`].n', `[${FRACTION}]`],
  ['sort_by(@, &n)[].n', `[0.5,${FRACTION}]`],
  ['[max([].n), max_by(@, &n).id, sort([].n)]', `[${FRACTION},${INTEGER},[0.5,${FRACTION}]]`],
  ['[0].[to_string(n), type(n), floor(n * `2`), ceil(-n)]', `["${FRACTION}","number",2,-1]`],
])('select %s keeps every digit', async (select, want) => {
  const text = `[{"id":${INTEGER},"n":${FRACTION},"s":"${INTEGER}"},{"id":9007199254740993,"n":0.5}]`;
  const { call } = librarySurface({ disclosure: 'search' }, { respond: () => ({ text }) });
  const result = await call('call_read_tool', { name: 'getBook', arguments: { id: '1' }, select });
  expect(textOf(result)).toBe(`HTTP 200 OK\n\n${want}`);
});
