import { expect, test } from 'vitest';
import { libraryDocument, textOf } from '../discovery/library.fixture.ts';
import { createCatalog } from '../mapping/create-catalog.ts';
import { createGateway } from '../mcp/gateway.ts';
import { createThreadRunner } from './thread-runner.ts';

const ID = '123456789012345678901';
const CODE = '987654321098765432109';
const PRICE = '1.234567890123456789';
const ALMOST_ONE = '1.000000000000000000001';
const BOOK = `{"id":${ID},"id_str":"${ID}","code":"${CODE}","price":${PRICE},"copies":1,"cost":19.989999999999998,"rates":[${ALMOST_ONE},2,9007199254740993]}`;
const runCode = createThreadRunner();

const properties = { name: { type: 'string' }, owner: { type: 'integer' }, amount: { type: 'number' }, any: {} };
const document = libraryDocument();
document.paths['/shelves/{id}'].patch.requestBody.content['application/json'].schema.properties = properties;
const catalog = createCatalog(document, { disclosure: 'code' });

/** The script has `book`, and `save(body)` sends a body that has the fields above and takes others. */
async function run(code: string, book = BOOK) {
  const requests = [];
  const transport = async (request) => {
    requests.push(request);
    return { status: 200, headers: { 'content-type': 'application/json' }, body: Buffer.from(book) };
  };
  const start = `const book = await tools.getBook({ id: '1' }), save = (body) => tools.updateShelf({ id: '1', body });`;
  const result = await createGateway([{ catalog, transport }], { runCode }).call('run_code', { code: start + code });
  return { text: textOf(result), sent: requests[1]?.body, url: requests[1]?.url };
}

test.each([
  ['book', BOOK],
  ['{ ...book, more: 3 }', `${BOOK.slice(0, -1)},"more":3}`],
  ['JSON.parse(JSON.stringify(book))', BOOK],
  [
    '(function copy(v) { return Array.isArray(v) ? v.map(copy) : typeof v === "object" ? Object.fromEntries(Object.entries(v).map(([k, x]) => [k, copy(x)])) : v })(book)',
    BOOK,
  ],
  ['{ any: { rates: book.rates.reverse() } }', `{"any":{"rates":[9007199254740993,2,${ALMOST_ONE}]}}`],
  ['{ a: [book.price, book.code], b: { id: book.id } }', `{"a":[${PRICE},"${CODE}"],"b":{"id":${ID}}}`],
  ['{ name: book.id, owner: book.id, amount: book.price }', `{"name":"${ID}","owner":${ID},"amount":${PRICE}}`],
  ['{ name: BigInt(book.id), next: BigInt(book.id) + 1n }', `{"name":"${ID}","next":123456789012345678902}`],
  [
    '{ amount: book.cost, price: book.price * 2, mole: 6.02e23 }',
    '{"amount":19.99,"price":2.4691357802469134,"mole":6.02e+23}',
  ],
  ['{ id: asString(book.id), any: asNumber(book.id) }', `{"id":"${ID}","any":${ID}}`],
  [`{ rates: [asNumber(1)], any: asNumber('${ALMOST_ONE}') }`, `{"rates":[1],"any":${ALMOST_ONE}}`],
  ['{ amount: asNumber(book.price) }', `{"amount":${PRICE}}`],
  [`{ name: 'Order ' + asString(book.id) + '/' + asNumber(book.id) }`, `{"name":"Order ${ID}/${ID}"}`],
])('a script writes %s with the digits and types that it read', async (body, want) => {
  expect((await run(`await save(${body});`)).sent).toBe(want);
});

test.each([
  ['{ metadata: { order: String(book.id) } }', BOOK, /`body.metadata.order`.*asString/],
  ['{ any: book.id }', BOOK, /`body.any`.*asString/],
  ['{ amount: book.rates[0] }', BOOK, /`body.amount`.*asNumber\("1.000000000000000000001"\)/],
  ['book', `{"rates":[${ALMOST_ONE},1]}`, /`body.rates\[0\]`/],
  ['book', `{"rates":[${PRICE},${PRICE}1]}`, /`body.rates\[0\]`/],
  ['book', '{"rates":[0.10000000000000001,0.1000000000000000001]}', /`body.rates\[0\]`/],
  ['book', `{"ids":[${ID},"${ID}"]}`, /`body.ids\[0\]`/],
  ['{ id: Number(book.rates[2]) }', BOOK, /too large to have arrived exactly/],
  ['{ id: asNumber(Number(book.rates[2])) }', BOOK, /too large to have arrived exactly/],
  ['book', '{"n":1e400}', /Infinity/],
  ['{ n: asNumber("1,2") }', BOOK, /is not a number/],
])('a write of %s is refused where it would be a guess', async (body, book, message) => {
  const { text, sent } = await run(`await save(${body});`, book);
  expect([text, sent]).toEqual([expect.stringMatching(message), undefined]);
});

test('a list that was a whole response goes back as a whole body', async () => {
  const requestBody = { content: { 'application/json': { schema: { type: 'array' } } } };
  const paths = { '/ids': { get: { operationId: 'read' }, put: { operationId: 'write', requestBody } } };
  const bodies = [];
  const transport = async ({ body }) => {
    bodies.push(body);
    return { status: 200, headers: { 'content-type': 'application/json' }, body: Buffer.from(`[${ID}]`) };
  };
  const source = { catalog: createCatalog({ ...document, paths }, { disclosure: 'code' }), transport };
  await createGateway([source], { runCode }).call('run_code', {
    code: 'await tools.write({ body: await tools.read() })',
  });
  expect(bodies[1]).toBe(`[${ID}]`);
});

test('asNumber keeps its digits in a result', async () => {
  expect((await run('return [asNumber(book.id), asNumber("5"), asString(5)];')).text).toBe(`["${ID}",5,"5"]`);
});

test('in a URL a large integer needs no type', async () => {
  expect((await run('await tools.deleteShelf({ id: book.rates[2] });')).url).toMatch(/\/9007199254740993$/);
});

test('a script has plain numbers, and its result has their digits', async () => {
  const prices = '[19.989999999999998,0.10000000000000001,0.10000000000000001,5.5]';
  const facts = 'book.every(Number.isFinite), new Set(book).size, book.indexOf(Math.max(...book)), book[0] === 19.99';
  expect((await run(`return { facts: [${facts}] };`, prices)).text).toBe('{"facts":[true,3,0,true]}');
  const { text } = await run(`return [book.id, typeof book.price, book.price.toFixed(2), book.price];`);
  expect(text).toBe(`["${ID}","number","1.23",${PRICE}]`);
});

test('a script that has read too many numbers to remember must say which it means', async () => {
  const page = (index: number) => `[${Array.from({ length: 300_000 }, (_, at) => at + index * 300_000)},${PRICE}]`;
  const { text } = await run('await save({ amount: 1 });', `{"a":${page(0)},"b":${page(1)}}`);
  expect(text).toContain('asNumber');
});
