import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { stringify } from 'yaml';
import { decodeText } from './decode.ts';
import { parseText } from './parse.ts';
import { countKeys, survey } from './survey.ts';
import { sourceOf } from './syntax/read.ts';
import { readTolerantYaml } from './syntax/tolerant-yaml.ts';
import { ValueBuilder } from './syntax/value-builder.ts';

const read = async (text) => (await parseText(text)).value;
const seeded = { seed: 7, numRuns: 300 };
const json = fc.jsonValue({ maxDepth: 4 }).map((value) => JSON.parse(JSON.stringify({ value })));

function readTolerantly(text) {
  const source = sourceOf(text);
  const builder = new ValueBuilder(source, {});
  readTolerantYaml(source, builder);
  return builder.value;
}

describe('as people save and paste', () => {
  test.each([
    ['comments and trailing commas', '// top\n{"a": [1, 2,], /* b */ "b": "//c",}'],
    ['a byte-order mark', '\uFEFF{"a": [1, 2], "b": "//c"}'],
    ['CRLF', 'a:\r\n  - 1\r\n  - 2\r\nb: //c\r\n'],
    ['CR', 'a:\r  - 1\r  - 2\rb: //c\r'],
    ['a fence', '```yaml\na: [1, 2]\nb: //c\n```\n'],
    ['a fence after a byte-order mark', '\uFEFF```json\n{"a": [1, 2], "b": "//c"}\n```'],
    ['a fence in prose', 'Here it is:\n\n~~~\na: [1, 2]\nb: //c\n~~~\nEnjoy: it works.'],
    ['an indented paste', '    a: [1, 2]\n    b: //c'],
    ['document markers', '%YAML 1.1\n---\na: [1, 2]\nb: //c\n...\n---\n'],
    ['a JavaScript literal', "{a: [1, 2], b: '//c'}"],
    ['a bracket at the indentation of its key', 'a: [\n  1, 2\n]\nb: //c'],
  ])('%s', async (_, text) => {
    expect(await parseText(text)).toMatchObject({ value: { a: [1, 2], b: '//c' }, diagnostics: [] });
  });

  test('the block that is a document is chosen, and fences in descriptions are text', async () => {
    const text = '```sh\ncurl x\n```\n```yaml\nopenapi: 3.1.0\nd: |\n  ```\n  x\n  ```\n```';
    expect(await read(text)).toEqual({ openapi: '3.1.0', d: '```\nx\n```\n' });
    expect(await read('openapi: 3.1.0\n```\n')).toEqual({ openapi: '3.1.0' });
  });

  test('UTF-16 is read by its byte-order mark, and Latin-1 is refused at its first letter', () => {
    const little = Buffer.from('\uFEFFa: é', 'utf16le');
    expect([decodeText(little), decodeText(Buffer.from(little).swap16())]).toEqual(['a: é', 'a: é']);
    expect(() => decodeText(Buffer.from('a: 1\nb: é', 'latin1'))).toThrow('Line 2, column 4: This is not UTF-8');
  });
});

describe('scalars', () => {
  test.each([
    ['info: {version: 1.10}', { info: { version: '1.10' } }],
    ['{"info": {"version": 1.10}}', { info: { version: '1.10' } }],
    ['%YAML 1.1\n---\na: [2020-01-01, no, 12:30, 02134, .inf]', { a: ['2020-01-01', 'no', '12:30', '02134', '.inf'] }],
    ['{200: a, 1.10: b, null: c}', { 200: 'a', '1.10': 'b', null: 'c' }],
    ['{enum: [1.10, NULL, null], type: string}', { enum: ['1.10', 'NULL', null], type: 'string' }],
    ['{default: 9223372036854775807, type: string}', { default: '9223372036854775807', type: 'string' }],
    ['{example: 2.50, schema: {type: string}}', { example: '2.50', schema: { type: 'string' } }],
    ['{default: 2.50, maximum: 1e3, type: number}', { default: 2.5, maximum: 1000, type: 'number' }],
    ['servers: [{variables: {v: {default: 2.0}}}]', { servers: [{ variables: { v: { default: '2.0' } } }] }],
    ['a: [!!str 1, !!int "2", ! 3, 0x1F, ~]', { a: ['1', 2, '3', 31, null] }],
  ])('%s', async (text, want) => {
    expect(await read(text)).toEqual(want);
    expect(readTolerantly(text)).toEqual(want);
  });

  test('the caller can say where numbers keep their spelling', async () => {
    const { value } = await parseText('{"a": 1.10, "b": 1.10}', { isText: ([key]) => key === 'a' });
    expect(value).toEqual({ a: '1.10', b: 1.1 });
  });

  test('__proto__ is a key like any other', async () => {
    expect(JSON.stringify(await read('__proto__: {a: 1}'))).toBe('{"__proto__":{"a":1}}');
  });
});

describe('anchors and repeated keys', () => {
  test("a map's own keys beat merged ones, and earlier sources beat later ones", async () => {
    const { value, diagnostics } = await parseText('a: &a {x: 1, y: 1}\nb: &b {y: 2, z: 2}\nc: {<<: [*a, *b], x: 3}');
    expect([value.c, diagnostics]).toEqual([{ x: 3, y: 1, z: 2 }, []]);
  });

  test('one anchor may be used thousands of times', async () => {
    expect((await read(`a: &a {x: 1}\nb: [${'*a,'.repeat(5000)}]`)).b).toHaveLength(5000);
  });

  test.each(['a:\n  /b: 1\n  /b: 2', '{"a": {\n"/b" : 1,\n"/b": 2}}'])('the last of %j wins', async (text) => {
    expect(await parseText(text)).toMatchObject({
      value: { a: { '/b': 2 } },
      diagnostics: [{ code: 'duplicate-key', pointer: '/a/~1b', message: expect.stringContaining('Line 3') }],
    });
  });

  test('an unknown tag is reported', async () => {
    const { value, diagnostics } = await parseText('a: !include b.yaml');
    expect([value, diagnostics]).toMatchObject([{ a: 'b.yaml' }, [{ code: 'yaml-tag', pointer: '/a' }]]);
  });
});

const bomb = Array.from({ length: 12 }, (_, n) => `a${n}: &a${n} [${(n ? `*a${n - 1},` : 'x,').repeat(9)}]`).join('\n');

test.each(
  [
    ['{"a": 1\n "b": 2}', 2, 2, 'A comma is missing'],
    ['{"a": [1 2]}', 1, 10, 'A comma is missing'],
    ['{"a": tru}', 1, 7, 'not a JSON value'],
    ['{“a”: 1}', 1, 2, 'straight double quotes'],
    ['{"a": {"b": 1}', 1, 1, 'The { that opens here is not closed'],
    ['```json\n{"a": 1}}\n```', 2, 9, 'already ended'],
    ['a:\n\tb: 1', 2, 1, 'Indent with spaces'],
    ['a: 1\nb: note: this', 2, 4, 'Quote a value'],
    ['a:\n\u00A0\u00A0b: 1', 2, 1, 'non-breaking spaces'],
    ['a:\u00A01\nb: 2', 1, 1, 'non-breaking spaces'],
    ['a: {{host}}', 1, 5, 'in quotes'],
    ['a: *b', 1, 4, 'no anchor'],
    ['a: &a [*a]', 1, 8, 'inside its own anchor'],
    ['a: 1\n---\nb: 2', 3, 1, 'second YAML document'],
    [bomb, 7, 26, 'Aliases add over 50 MB'],
    [`{"a":${'['.repeat(100_000)}${']'.repeat(100_000)}}`, 1, 261, 'nested more than 256'],
  ].map(([text, ...rest]) => [...rest, text]),
)('line %i, column %i: %s', async (line, column, cause, text) => {
  await expect(parseText(text)).rejects.toMatchObject({
    position: { line, column },
    message: expect.stringContaining(cause),
  });
});

test.each(['', 'b: [\n 1\n]\n'])('deep YAML after %j is refused', async (start) => {
  await expect(parseText(`${start}a: ${'['.repeat(10_000)}`)).rejects.toMatchObject({ code: 'too-deep' });
});

test('every parser gives back what was written', async () => {
  const styles = fc.constantFrom({}, { collectionStyle: 'flow' }, { defaultStringType: 'BLOCK_LITERAL' });
  const property = fc.asyncProperty(json, styles, async (value, style) => {
    const yaml = stringify(value, style);
    expect(await read(yaml)).toEqual(value);
    expect(readTolerantly(yaml)).toEqual(value);
    expect(await read(`//\n${JSON.stringify(value)}`)).toEqual(value);
  });
  await fc.assert(property, seeded);
});

test('the two key counts agree on JSON without repeats, so it is parsed once', () => {
  const tricky = fc.string({ unit: fc.constantFrom('"', ':', '\\', ' ', 'a', '\n') });
  const value = fc.dictionary(
    tricky.map((key) => `k${key}`),
    fc.oneof(tricky, fc.array(tricky)),
  );
  const property = fc.property(value, (it) => countKeys(JSON.stringify(it, null, 1)) === survey(it).keys);
  fc.assert(property, seeded);
});
