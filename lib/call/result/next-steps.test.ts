// A reader that does only what the notes say must get everything, in order.

import { describe, expect, test } from 'vitest';
import { bodyOf as jsonOf, textOf } from '../../../e2e/support/clients.ts';
import { integer } from '../../document/document.fixture.ts';
import { createGateway } from '../../mcp/gateway.ts';
import { createThreadRunner } from '../../sandbox/thread-runner.ts';
import { answering, bodyOf, startApi, toolOf } from '../api.fixture.ts';
import { lostFrom } from '../shorten/cut-marks.ts';

const api = await startApi();
const BUDGET = 2000;
const JSON_TYPE = 'application/json';
const ITEMS = Array.from({ length: 250 }, (_, id) => ({ id, name: `The item ${id} of the list`, n: id }));
const parameters = ['page', 'limit'].map((name) => ({ name, in: 'query', schema: integer }));

async function serving(respond: (query: URLSearchParams) => unknown, settings = {}, sketch = {}) {
  const { catalog } = await toolOf(
    { parameters, ...sketch, settings: { maxResultChars: BUDGET, ...settings } },
    api.origin,
  );
  const transport = async ({ url }) => {
    const value = respond(new URL(url).searchParams);
    const [type, text] = typeof value === 'string' ? ['text/csv', value] : [JSON_TYPE, JSON.stringify(value)];
    return { status: 200, headers: { 'content-type': type }, body: new TextEncoder().encode(text) };
  };
  return createGateway([{ catalog, transport }], { runCode: createThreadRunner() });
}

function paged(query: URLSearchParams) {
  const [page, limit] = [Number(query.get('page') ?? 1), Number(query.get('limit'))];
  return { total: ITEMS.length, 'the-data': ITEMS.slice((page - 1) * limit, page * limit) };
}

async function follow(gateway, name: string, first: object): Promise<any[]> {
  const results = [];
  for (let args = first; args; ) {
    const result = await gateway.call(name, args);
    const text = textOf(result);
    expect([result.isError, text.length <= BUDGET, results.push(result) < 100]).toEqual([false, true, true]);
    const select = /To read on, call again with select: ("(?:\\.|[^"])*")/.exec(text)?.[1];
    const next = /call again with (\{.*)/.exec(text)?.[1];
    args = select ? { ...args, select: JSON.parse(select) } : next && JSON.parse(next);
  }
  return results;
}

const itemsIn = (result) => {
  const items = jsonOf(result)['the-data'] ?? jsonOf(result);
  return lostFrom(items) ? items.slice(0, -1) : items;
};

describe('following the notes gives every item once', () => {
  test.each([
    ['a listed tool', {}, 'act', { limit: 100 }],
    ['a select', {}, 'act', { limit: 100, select: '"the-data"[].{id: id, name: name}' }],
    ['a default select', { operations: { act: { select: '"the-data"' } } }, 'act', { limit: 100 }],
    ['a default that is set aside', { operations: { act: { select: 'total' } } }, 'act', { limit: 100, select: '@' }],
    ['search mode', { disclosure: 'search' }, 'call_read_tool', { name: 'act', arguments: { limit: 100 } }],
  ])('with %s', async (_, settings, name, args) => {
    const results = await follow(await serving(paged, settings), name, args);
    expect(results.flatMap(itemsIn).map(({ id }) => id)).toEqual(ITEMS.map(({ id }) => id));
  });

  test.each(['"the-data"[0:20]', '"the-data"[:90]', '"the-data"[0:25].{id: id}'])(
    'after the slice %s',
    async (select) => {
      const results = await follow(await serving(paged), 'act', { limit: 100, select });
      expect(results.flatMap(itemsIn).map(({ id }) => id)).toEqual(ITEMS.map(({ id }) => id));
    },
  );

  test('or at least once, for a tool without select', async () => {
    const results = await follow(await serving(paged, { preset: 'oas2mcp' }), 'act', { limit: 100 });
    expect([...new Set(results.flatMap(itemsIn).map(({ id }) => id))]).toEqual(ITEMS.map(({ id }) => id));
  });

  test('of a map', async () => {
    const map = Object.fromEntries(ITEMS.map((item) => [item.id % 9 ? `k${item.id}` : `account${item.id}`, item]));
    const [first, ...rest] = await follow(await serving(() => map), 'act', {});
    const keys = [...Object.keys(jsonOf(first)), ...rest.flatMap(itemsIn).map(([key]) => key)];
    expect(keys).toEqual(expect.arrayContaining(Object.keys(map)));
  });
});

test.each([
  ['a CSV', (text) => text, (result) => textOf(result).replace(/^.*?\n\n/s, '')],
  ['a field', (content) => ({ id: 1, content }), (result) => jsonOf(result).content ?? jsonOf(result)],
])('following the notes gives the whole text of %s', async (_, wrap, unwrap) => {
  const text = ITEMS.map(({ id, name }) => `${id},"${name} 😀"\n`).join('');
  const results = await follow(await serving(() => wrap(text)), 'act', {});
  expect(results.map((result) => unwrap(result).replace(/…\[cut \d+ chars]$/, '')).join('')).toBe(text);
});

test('the selects that a note offers give what was left out', async () => {
  const items = ITEMS.slice(0, 8).map((item) => ({ ...item, text: 'Many words. '.repeat(25) }));
  const gateway = await serving(() => ({ items }));
  const offered = [...textOf(await gateway.call('act', {})).matchAll(/select: "(.*?)"/g)].map(([, select]) => select);
  const [slice, fields] = await Promise.all(
    offered.map(async (select) => jsonOf(await gateway.call('act', { select }))),
  );
  expect([slice, fields[0]]).toEqual([items.slice(0, 4), { id: 0, text: items[0].text }]);
});

test('long arguments are given by what changes, which includes the slice that was for this page', async () => {
  const sketch = { parameters: [...parameters, { name: 'q', in: 'query', schema: {} }] };
  const gateway = await serving(paged, {}, sketch);
  const result = await gateway.call('act', { q: 'q'.repeat(1000), limit: 10, select: '"the-data"[5:]' });
  expect(textOf(result)).toContain('the same arguments, but for {"select":null,"page":2}');
});

test('a note gives the rest of an item that is too long alone', async () => {
  const text = 'Many words. '.repeat(250);
  const gateway = await serving(() => [{ text }, { text }]);
  const first = await gateway.call('act', { select: '[].{text: text}' });
  const [, select] = /For the rest of .*? use select: "(.*?)"/.exec(textOf(first));
  const start = jsonOf(first)[0].text.replace(/….*/, '');
  expect(start + jsonOf(await gateway.call('act', { select }))).toBe(text);
});

test('a long structuredContent says how to ask for less', async () => {
  const content = { [JSON_TYPE]: { schema: { type: 'object' } } };
  const gateway = await serving(
    paged,
    { outputSchema: true },
    { responses: { 200: { description: 'Done', content } } },
  );
  const { structuredContent } = await gateway.call('act', { limit: 100 });
  expect(structuredContent['toolwright/notes']).toMatch(/some clients cut it.*select: "\\"the-data\\"\[0:\d+]"/);
});

test.each([
  ['act', {}, {}],
  ['run_code', { code: 'return tools.act({})' }, { disclosure: 'code' }],
])('%s keeps within the bytes that Codex counts', async (name, args, settings) => {
  const gateway = await serving(() => '長い文章。\n'.repeat(4500), {
    client: 'codex',
    maxResultChars: 30_000,
    ...settings,
  });
  const text = textOf(await gateway.call(name, args));
  expect([Buffer.byteLength(text) <= 48_000, text.includes('Cut to')]).toEqual([true, true]);
});

test.each(['scalar', 'arion'])('the %s preset gives a bare body despite an ETag', async (preset) => {
  const { text } = await api.call({ settings: { preset } }, {}, answering(JSON_TYPE, '{}', 200, { etag: '"1"' }));
  expect(text).toBe('{}');
});

test('a read that times out is given a step, and a write is not', async () => {
  const call = (sketch) => api.call({ ...sketch, settings: { timeout: 1 } }, {}, { answer: () => {} });
  const [read, write] = await Promise.all([call({}), call({ method: 'post' })]);
  expect([read, write].map(({ text }) => text.includes('Ask for less'))).toEqual([true, false]);
});

describe('a write', () => {
  const sketch = { ...bodyOf(JSON_TYPE, {}), parameters };

  test('is never offered again', async () => {
    const gateway = await serving(paged, {}, sketch);
    const text = textOf(await gateway.call('act', { limit: 100, body: {} }));
    expect([/Do not repeat this write/.test(text), /call again/.test(text)]).toEqual([true, false]);
    const code = 'return tools.act({ limit: 100, body: {} })';
    const scripted = await serving(paged, { disclosure: 'code' }, sketch);
    expect(textOf(await scripted.call('run_code', { code }))).toContain('Do not run this script again');
  });

  test.each([
    [{ a: 1, '…': 3 }],
    [{ a: ['x', '…[cut 2 items]'] }],
    [{ a: 'Start…[cut 9 chars] and more' }],
    ['{"…":3}'],
  ])('of the shortened %j is refused', async (body) => {
    const { text, all } = await api.call(sketch, { body });
    expect([text, all]).toEqual([expect.stringContaining('would lose data'), []]);
  });

  test('may hold an ordinary ellipsis', async () => {
    expect((await api.call(sketch, { body: { '…': 'Wait…' } })).all).toHaveLength(1);
  });
});

test('a script is told where it stopped in a list', async () => {
  const gateway = await serving(paged, { disclosure: 'code' });
  const run = async (pages) =>
    textOf(
      await gateway.call('run_code', {
        code: `for (const page of [${pages}]) await tools.act({ page, limit: 100 }); return 1`,
      }),
    );
  expect(await run([1, 2])).toContain('act has a next page, with the arguments {"page":3,"limit":100}');
  expect(await run([1, 2, 3])).toBe('1');
});

test.each([
  [202, '', /^Notes:\nCall 1 \(act\): HTTP 202 Accepted.* Location: \/jobs\/1\n\n1$/],
  [201, '', /^Notes:\nCall 1 \(act\): HTTP 201 Created. Location: \/jobs\/1\n\n1$/],
  [201, '{"id":1}', /^1$/],
])('a script is told where a %i with the body "%s" leads, if it cannot see that', async (status, text, expected) => {
  const { catalog } = await toolOf(
    { method: 'post', settings: { disclosure: 'code', maxResultChars: BUDGET } },
    api.origin,
  );
  let count = 0;
  const transport = async () => {
    const headers = { 'content-type': JSON_TYPE, location: `/jobs/${++count}` };
    return { status, headers, body: new TextEncoder().encode(text) };
  };
  const gateway = createGateway([{ catalog, transport }], { runCode: createThreadRunner() });
  const run = async (calls) =>
    textOf(
      await gateway.call('run_code', { code: `for (let i = 0; i < ${calls}; i++) await tools.act({}); return 1` }),
    );
  expect(await run(1)).toMatch(expected);
  expect(await run(12)).toMatch(text ? /^1$/ : /Call 10 .*\nFurther such notes, not shown: 2\.\n\n1$/);
});

test('the notes count towards the limit, however long the headers', async () => {
  const headers = { link: `<?page=2&x=${'x'.repeat(3000)}>; rel="next"` };
  const sketch = { parameters, settings: { maxResultChars: 500 } };
  const { text, result } = await api.call(sketch, {}, answering(JSON_TYPE, JSON.stringify(ITEMS), 200, headers));
  expect([text.length <= 500, jsonOf(result)[0].id]).toEqual([true, 0]);
  expect(text).toMatch(/left out for their length: Link.*To read on.*\{"page":2}/s);
});
