import { describe, expect, test } from 'vitest';
import { inPath, integer, string } from '../../document/document.fixture.ts';
import { bodyOf, startApi } from '../api.fixture.ts';

const api = await startApi();
const json = (schema) => bodyOf('application/json', schema);
const field = (schema) => json({ type: 'object', properties: { v: schema } });
const int64 = { type: 'integer', format: 'int64' };

test.each([
  [integer, '5', '5'],
  [{ type: 'number' }, '-1.5', '-1.5'],
  [{ type: 'boolean' }, 'false', 'false'],
  [{ type: 'array', items: integer }, '["1", 2]', '[1,2]'],
  [{ type: 'object' }, '{"id": 9007199254740993}', '{"id":9007199254740993}'],
  [{ enum: [1, 2] }, '2', '2'],
  [{ anyOf: [integer, { enum: ['all'] }] }, '5', '5'],
  [{ anyOf: [integer, string] }, '5', '"5"'],
  [{}, '{"a":1}', '"{\\"a\\":1}"'],
  [int64, '9223372036854775807', '9223372036854775807'],
  [{ type: 'number' }, 1e21, '1e+21'],
  [{ type: 'number', multipleOf: 0.01 }, 19.99, '19.99'],
  [{ type: 'string', pattern: '^a$', format: 'uuid' }, 'b', '"b"'],
  [{ type: 'string', not: { pattern: '^a$' } }, 'b', '"b"'],
  [{ oneOf: [{ type: 'object' }, { type: 'object', properties: { a: string } }] }, {}, '{}'],
])('under %j, %j is sent as %s', async (schema, v, wire) => {
  expect(String((await api.call(field(schema), { body: { v } })).sent.body)).toBe(`{"v":${wire}}`);
});

test('a rounded id is refused where no schema names its type', async () => {
  const { text, all } = await api.call(json({ type: 'object' }), { body: { size: 1e18, ids: [1, 2 ** 60] } });
  expect([text, all]).toEqual([expect.stringMatching(/`body.ids\[1]`: this number is too large.*as JSON text/), []]);
});

test('the digits of a 64-bit integer reach the path and the query exactly', async () => {
  const parameters = [inPath('id', { schema: int64 }), { name: 'since', in: 'query', schema: int64 }];
  const { sent } = await api.call(
    { path: '/t/{id}', parameters },
    { id: '9007199254740993', since: 9007199254740995n },
  );
  expect(sent.url).toBe('/t/9007199254740993?since=9007199254740995');
});

describe('a refusal names the argument and what is expected, and sends nothing', () => {
  const pet = (kind: string, own: string) => ({
    type: 'object',
    required: ['kind', own],
    properties: { kind: { const: kind }, [own]: integer },
  });
  const pets = { oneOf: [pet('cat', 'lives'), pet('dog', 'tricks')] };

  test.each([
    [integer, 'five', '`body.v`: expected an integer, got "five".'],
    [integer, '1.5', 'expected an integer'],
    [string, 1.5, '`body.v`: expected a string, got 1.5.'],
    [string, null, 'expected a string, got null.'],
    [int64, 2 ** 53 + 2, 'send its digits as a string'],
    [{ type: 'number' }, 2 ** 53 + 2, 'send its digits as a string'],
    [{ enum: ['a', 'b'] }, 'c', 'expected one of "a", "b", got "c".'],
    [{ ...integer, maximum: 3 }, '4', 'expected at most 3, got 4.'],
    [
      { type: 'array', items: { type: 'object', required: ['id'], properties: { id: string } } },
      [{}],
      '`body.v[0].id`: missing; expected a string.',
    ],
    [
      { type: 'object', additionalProperties: false, properties: { colour: string } },
      { color: 1 },
      'did you mean `colour`?',
    ],
    [pets, { kind: 'dog' }, '`body.v.tricks`: missing'],
    [pets, { kind: 'eel' }, '`body.v.kind`: expected one of "cat", "dog", got "eel".'],
    [{ anyOf: [integer, { type: 'array', items: string }] }, true, 'expected an integer or an array, got true.'],
  ])('%j and %j', async (schema, v, message) => {
    const { result, text, all } = await api.call(field(schema), { body: { v } });
    expect([result.isError, text, all]).toEqual([true, expect.stringContaining(message), []]);
  });

  const sketch = { ...field(string), path: '/t/{petId}', parameters: [inPath('petId')] };

  test.each([
    [{ pet_id: 'a', body: {} }, /`pet_id`: no such argument \(did you mean `petId`\?\).*\n.*`petId`: missing/],
    [{ petId: 'a', v: 'x' }, /`v`: .*inside `body`/],
    [
      JSON.parse('{"petId":"a","body":{},"__proto__":1,"constructor":1}'),
      /`__proto__`: no such.*\n.*`constructor`: no such/,
    ],
    [[1], /must be an object/],
    [{ petId: 'a', body: JSON.parse(`${'{"a":'.repeat(5000)}1${'}'.repeat(5000)}`) }, /levels deep/],
  ])('arguments %#', async (args, message) => {
    const { text, all } = await api.call(sketch, args);
    expect([text, all]).toEqual([expect.stringMatching(message), []]);
  });
});
