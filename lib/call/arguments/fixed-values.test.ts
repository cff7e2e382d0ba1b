import { expect, test } from 'vitest';
import { jsonBody } from '../../document/document.fixture.ts';
import { catalogOf, toolOf } from '../../mapping/catalog.fixture.ts';
import { checkFixedValues, spotCheckFixedValues } from './fixed-values.ts';

const query = (name, schema, rest = {}) => ({ name, in: 'query', schema, ...rest });
const object = (properties) => ({ type: 'object', properties });
const LIMIT = query('limit', { type: 'integer', maximum: 100 });
const STATUS = { $ref: '#/components/schemas/Status' };
const OPERATION = {
  parameters: [
    LIMIT,
    query('status', STATUS),
    query('version', { type: 'string', enum: ['1.5', 'true'] }),
    query('tags', { type: 'array', items: STATUS }),
    query('id', { type: 'integer', format: 'int64' }),
    query('filter', object({ status: STATUS }), { style: 'deepObject' }),
  ],
  requestBody: jsonBody(
    object({
      zip: { type: 'string' },
      count: { type: 'integer' },
      lines: { type: 'array', items: object({ status: STATUS }) },
      pet: { oneOf: [object({ kind: { const: 'cat' } }), object({ kind: { const: 'dog' } })] },
    }),
  ),
};

function messagesOf(settings): string[] {
  const components = { schemas: { Status: { type: 'string', enum: ['paid', 'open'] } } };
  const { catalog } = toolOf(OPERATION, { settings, components });
  return checkFixedValues(catalog.tools).map(({ message }) => message);
}

test.each([
  [{ status: 'Payed' }, '`status`: expected one of "paid", "open", got "Payed".'],
  [{ limit: 5000 }, '`limit`: expected at most 100, got 5000.'],
  [{ LIMIT: '5000' }, 'at most 100'],
  [{ 'query:limit': 'many' }, 'expected an integer'],
  [{ tags: ['paid', 'x'] }, '`tags[1]`'],
  [{ 'filter.status': 'x' }, '`filter.status`: expected one of'],
  [{ 'body.lines.status': 'x' }, '`body.lines.status`: expected one of'],
  [{ 'body.pet.kind': 'eel' }, 'got "eel"'],
  [{ 'body.zip': 12345 }, 'expected a string, got 12345'],
  [{ 'body.count': '5' }, 'expected an integer, got "5"'],
  [{ body: { count: true } }, '`body.count`: expected an integer'],
])('%j is warned of, for the source or the operation', (fixed, message) => {
  for (const settings of [{ fixed }, { operations: { op: { fixed } } }]) {
    expect(messagesOf(settings)).toEqual([expect.stringContaining(message)]);
    expect(messagesOf({ ...settings, validate: false })).toEqual([]);
  }
});

test.each([
  { limit: '100' },
  { version: 1.5 },
  { version: true },
  { tags: 'paid' },
  { id: '9223372036854775807' },
  { 'body.pet.kind': 'dog' },
  { 'query:undeclared': 1 },
])('%j is sent as the document wants it', (fixed) => {
  expect(messagesOf({ fixed })).toEqual([]);
});

test("only the value that is sent counts: an operation's own beats the source's", () => {
  const [wrong, right] = [
    { limit: 5000, 'body.zip': 1 },
    { limit: 5, 'body.zip': '1' },
  ];
  expect(messagesOf({ fixed: wrong, operations: { op: { fixed: right } } })).toEqual([]);
});

test('a start meets each entry, and a full check counts the operations', () => {
  const paths = Array.from({ length: 100 }, (_, n) => [`/p${n}`, { get: { parameters: n < 70 ? [] : [LIMIT] } }]);
  const catalog = catalogOf(Object.fromEntries(paths), { fixed: { limit: 5000 } });
  expect(spotCheckFixedValues(catalog)).toMatchObject([
    { operation: 'GET /p70', message: expect.stringMatching(/5000\.$/) },
  ]);
  expect(checkFixedValues(catalog.tools)).toMatchObject([{ message: expect.stringContaining('(30 operations)') }]);
});

test('a start checks all of a small API, and only the first use of an entry in a large one', () => {
  const operationsAt = (length) => {
    const paths = Array.from({ length }, (_, n) => [
      `/p${n}`,
      { get: { parameters: [n === 0 ? query('limit', {}) : LIMIT] } },
    ]);
    return spotCheckFixedValues(catalogOf(Object.fromEntries(paths), { fixed: { limit: 5000 } })).map(
      ({ operation }) => operation,
    );
  };
  expect([operationsAt(2), operationsAt(100)]).toEqual([['GET /p1'], []]);
});
