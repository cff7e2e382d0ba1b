import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { exactNumber, parseExact, printExact } from '../../base/exact-json.ts';
import { isObject } from '../../base/json.ts';
import { cutJson, cutText, isShortened } from './cut.ts';
import { CUT_KEY, holdsCutMark, lostFrom } from './cut-marks.ts';
import { shortenJson } from './drop-detail.ts';

const times = (count: number, make: (at: number) => unknown): any[] =>
  Array.from({ length: count }, (_, at) => make(at));
const user = (id: number) => ({ id, login: `u${id}`, bio: 'Likes maps. '.repeat(20), admin: false });
const issue = (id: number) => ({
  id,
  url: `https://api.example/issues/${id}`,
  state: 'open',
  locked: false,
  closed: null,
  user: user(id % 3),
  body: `Report ${id}. `.repeat(60),
});
const shaped = (value: unknown, room: number, asked?: Set<string>) => JSON.parse(shortenJson(value, room, asked).text);

describe('detail goes before items', () => {
  const issues = times(20, issue);
  const reduced = { id: 0, login: 'u0', [CUT_KEY]: 2 };
  const { body } = issues[0];

  test.each([
    [30_000, issues[0]],
    [20_000, { ...issues[0], user: reduced }],
    [18_500, { id: 0, state: 'open', locked: false, user: reduced, body, [CUT_KEY]: 2 }],
    [5000, { id: 0, state: 'open', user: reduced, body: `${body.slice(0, 80)}…[cut 520 chars]`, [CUT_KEY]: 3 }],
  ])('in %i characters', (room, first) => {
    const items = shaped(issues, room);
    expect([items.length, items[0]]).toEqual([20, first]);
  });

  test('and links that take much go although they would fit', () => {
    const linked = issues.map((item) => ({ ...item, body: 'Short.', url: `${item.url}?${'x'.repeat(200)}` }));
    expect(shaped(linked, 9000)[0].url).toBeUndefined();
  });

  test('and what is the same in every item is given once', () => {
    expect(shortenJson(issues, 5000).shared).toBe('{"locked":false}');
    expect(shortenJson([...issues, { ...issue(20), locked: true }], 5000).shared).toBeUndefined();
  });

  test('in a wrapped list, whose cursors stay', () => {
    const paging = { next: `https://api.example/issues?after=${'c'.repeat(600)}`, previous: null };
    const result = shaped({ data: { issues }, paging }, 6000);
    expect([result.data.issues.length, result.paging]).toEqual([20, paging]);
  });

  test('in a map by id', () => {
    const result = shaped(Object.fromEntries(issues.map((item) => [`next${item.id}`, item])), 5000);
    expect([Object.keys(result).length, result.next0.user]).toEqual([20, reduced]);
  });

  test('but not the fields that were asked for', () => {
    expect(shaped(issues, 5000, new Set(['url', 'body']))[0]).toMatchObject({ url: issues[0].url, body });
  });
});

test('an item in an envelope is not taken for a reference', () => {
  const edges = times(20, (id) => ({ cursor: 'c'.repeat(200) + id, node: { ...issue(id), user: user(100 + id) } }));
  expect(shaped(edges, 11_000)[0]).toMatchObject({ cursor: edges[0].cursor, node: { id: 0, state: 'open' } });
});

test('an item without an id keeps its first link', () => {
  const items = times(20, (at) => ({ url: `https://a.example/${at}`, icon: `https://a.example/${'i'.repeat(200)}` }));
  expect(shaped(items, 2000)[0]).toEqual({ url: 'https://a.example/0', [CUT_KEY]: 1 });
});

test.each([
  ['one holds a huge map', (id) => ({ id, files: id === 5 ? { ...times(5000, String) } : {} })],
  ['each has hundreds of empty fields', (id) => ({ id, fields: { ...times(300, () => null), summary: 'Fix it' } })],
])('all items stay when %s', (_, make) => {
  expect(shaped(times(20, make), 5000).map(({ id }) => id)).toEqual(times(20, (id) => id));
});

test('a list of records too wide to read through says where it stopped', () => {
  const { text, cuts } = shortenJson(
    times(100, (id) => ({ id, ...times(499, () => null) })),
    5000,
  );
  expect([JSON.parse(text).at(-1), cuts]).toEqual([
    '…[cut 80 items]',
    [{ path: [], kept: 20, total: 100, unit: 'items' }],
  ]);
});

test("an error's message outlasts its list", () => {
  const message = 'The import failed. '.repeat(40);
  expect(shaped({ message, errors: times(5000, (line) => ({ line })) }, 30_000).message).toBe(message);
});

test('a CSV ends with a whole record', () => {
  const record = '1,"a ""b""\nc\nd"\n';
  for (let room = 500; room < 520; room++)
    expect(cutText(record.repeat(99), room).cuts[0].kept % record.length).toBe(0);
});

test('small fields outlast a huge list before them', () => {
  const result = shaped({ rows: times(100_000, (at) => [at, 'x']), unit: 'cents' }, 2000);
  expect([result.unit, result.rows.length - 1 + lostFrom(result.rows)]).toEqual(['cents', 100_000]);
});

/** Every part is the true one, or its start with a mark that counts what is missing. */
function expectFaithful(shown: any, truth: any): void {
  const lost = lostFrom(shown);
  if (Array.isArray(shown)) {
    const items = lost ? shown.slice(0, -1) : shown;
    expect(items.length + lost).toBe(truth.length);
    for (const [at, item] of items.entries()) expectFaithful(item, truth[at]);
  } else if (isObject(shown)) {
    const keys = Object.keys(shown).filter((key) => key !== CUT_KEY);
    expect(keys.length + lost).toBe(Object.keys(truth).length);
    for (const key of keys) expectFaithful(shown[key], truth[key]);
  } else if (lost) {
    const head = shown.slice(0, shown.lastIndexOf(CUT_KEY));
    expect([truth.startsWith(head), head.length + lost]).toEqual([true, truth.length]);
  } else expect(printExact(shown)).toBe(printExact(truth));
}

test.each([shortenJson, cutJson])('%o always fits, stays JSON, and marks every loss', (shorten) => {
  const scalar = fc.oneof(
    fc.jsonValue({ maxDepth: 1, stringUnit: 'binary' }),
    fc.lorem({ maxCount: 150 }),
    fc.webUrl(),
    fc.constantFrom(null, '', [], 2n ** 63n, exactNumber('0.12345678901234567890123'), '"\n😀'.repeat(90), user(1)),
  );
  const key = fc.oneof(fc.constantFrom('id', 'name', 'next', 'user', 'url', '__proto__'), fc.string());
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, scalar, fc.array(tie('value')), fc.dictionary(key, tie('value'))),
  }));
  const alike = fc
    .tuple(fc.dictionary(key, scalar), fc.nat(150))
    .map(([all, count]) => times(count, (id) => ({ ...all, id })));
  const body = fc.oneof(
    fc.array(value),
    alike,
    fc.dictionary(key, fc.oneof(value, alike)),
    alike.map((items) => ({ ...items })),
  );
  const property = fc.property(body, fc.integer({ min: 100, max: 6000 }), (truth, room) => {
    const fitted = shorten(truth, room);
    const shown = parseExact(fitted.text);
    expect(fitted.text.length).toBeLessThanOrEqual(room);
    expectFaithful(shown, truth);
    const isLong = printExact(truth).length > room;
    expect([isShortened(fitted), holdsCutMark(shown)]).toEqual([isLong, isLong]);
  });
  fc.assert(property, { seed: 2, numRuns: 300 });
});

test('a map of a few dozen like objects loses its last entries, and not the end of each', () => {
  const entry = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`field${at}`, `value${at}`]));
  const alarms = Object.fromEntries(Array.from({ length: 30 }, (_, at) => [`alarm${at}`, entry]));
  const { text, cuts } = shortenJson({ alarms }, 10_000);
  expect(cuts.map(({ path }) => path)).toEqual([['alarms']]);
  expect(JSON.parse(text).alarms.alarm10).toEqual(entry);
});
