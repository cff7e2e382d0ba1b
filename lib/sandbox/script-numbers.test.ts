import { expect, test } from 'vitest';
import { librarySurface, textOf } from '../discovery/library.fixture.ts';
import { createThreadRunner } from './thread-runner.ts';

const ID = '123456789012345678901';
const CODE = '987654321098765432109';
const PRICE = '1.234567890123456789';
const ALMOST_ONE = '1.000000000000000000001';
const BOOK = `{"id":${ID},"id_str":"${ID}","code":"${CODE}","price":${PRICE},"rates":[${ALMOST_ONE},1,9007199254740993,"9007199254740993"]}`;
const runCode = createThreadRunner();

/** The script has `book`, and `save(body)` sends a body whose only declared field is the string `name`. */
async function run(code: string) {
  const { call, requests } = librarySurface({ disclosure: 'code' }, { runCode, respond: () => ({ text: BOOK }) });
  const start = `const book = await tools.getBook({ id: '1' }), save = (body) => tools.updateShelf({ id: '1', body });`;
  const text = textOf(await call('run_code', { code: start + code }));
  return { text, sent: requests[1]?.body };
}

test.each([
  ['book', BOOK],
  ['{ ...book, more: 1 }', `${BOOK.slice(0, -1)},"more":1}`],
  ['JSON.parse(JSON.stringify(book))', BOOK],
  ['{ a: [book.price, book.code], b: { id: book.id } }', `{"a":[${PRICE},"${CODE}"],"b":{"id":${ID}}}`],
  ['{ name: book.id }', `{"name":"${ID}"}`],
  ['{ name: BigInt(book.id), next: BigInt(book.id) + 1n }', `{"name":"${ID}","next":123456789012345678902}`],
  ['{ rounded: Number(book.price), mole: 6.02e23 }', '{"rounded":1.2345678901234567,"mole":6.02e+23}'],
])('a script writes %s with the digits and types that it read', async (body, want) => {
  expect((await run(`await save(${body});`)).sent).toBe(want);
});

test('a large integer is a string in a script, and a long fraction computes as a number', async () => {
  const { text } = await run(
    `return [book.id === '${ID}', book.price + 1 > 2, book.price.toFixed(2), String(book.price), book.price];`,
  );
  expect(text).toBe(`[true,true,"1.23","${PRICE}",${PRICE}]`);
});

test('an id that the script rounded is refused', async () => {
  const { text, sent } = await run('await save({ id: Number(book.rates[2]) });');
  expect([text, sent]).toEqual([expect.stringContaining('too large to have arrived exactly'), undefined]);
});
