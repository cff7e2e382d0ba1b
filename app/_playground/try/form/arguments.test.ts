import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { holdsExact, parseExact, printExact } from '../../../../lib/base/exact-json.ts';
import { withSentAs } from '../../worker/form-schema.ts';
import { jsonViewOf, readArguments, sentText, withJsonText } from './arguments.ts';
import { controlFor, entryOf, freshEntry, otherReading, read, textIn } from './entry.ts';
import { shapeOf } from './shape.ts';

const [string, number, integer, nothing] = ['string', 'number', 'integer', 'null'].map((type) => ({ type }));
const ref = (name: string) => ({ $ref: `#/$defs/${name}` });
const object = (properties, required = []) => ({ type: 'object', properties, required });
const typed = (text: string): any => ({ kind: 'text', text });
const rows = (...pairs): any => ({
  kind: 'object',
  rows: pairs.map(([key, text]) => ({ key, entry: typed(text), isAdded: true })),
});
const list = (...texts): any => ({ kind: 'list', items: texts.map(typed) });

const $defs = {
  Count: integer,
  Null: nothing,
  MaybeCount: { anyOf: [ref('Count'), nothing] },
  Loop: { anyOf: [ref('Loop'), integer, nothing] },
  Pet: { ...object({ name: string }), oneOf: [ref('Cat'), ref('Dog')] },
  Cat: { allOf: [ref('Pet'), object({ kind: { const: 'cat' }, lives: integer }, ['kind'])] },
  Dog: { allOf: [ref('Pet'), object({ kind: { enum: ['dog'] }, tricks: integer }, ['kind'])] },
};
const shape = (schema) => shapeOf(schema, { $defs });

describe('a nullable integer is one plain input', () => {
  test.each([
    { anyOf: [integer, nothing] },
    { oneOf: [nothing, integer] },
    { anyOf: [ref('Count'), ref('Null')] },
    { anyOf: [integer, { const: null }] },
    { type: ['null', 'integer'] },
    { ...integer, nullable: true },
    { allOf: [ref('Count'), { nullable: true }] },
    ref('MaybeCount'),
  ])('as %j, alone, in a list and in a map', (schema) => {
    const [inList, inMap]: any[] = [{ items: schema }, { additionalProperties: schema }].map(
      (holder) => shape(holder).controls[0],
    );
    for (const each of [shape(schema), inList.item(0), inMap.field('a')]) {
      expect(each).toMatchObject({ isNullable: true, controls: [{ kind: 'scalar', types: ['integer'] }] });
      expect([typed('7'), typed(''), entryOf(null)].map((entry) => read(entry, each).value)).toEqual([
        7,
        undefined,
        null,
      ]);
    }
  });
});

test.each([
  [{ anyOf: [number, string] }, '12.50', '"12.50"'],
  [{ anyOf: [number, string] }, '12.5', '12.5'],
  [{ type: ['integer', 'string'] }, '007', '"007"'],
  [{ type: ['string', 'integer'] }, '7', '"7"'],
  [{ anyOf: [{ enum: ['now'] }, integer] }, 'now', '"now"'],
  [{ type: ['boolean', 'string'] }, 'true', 'true'],
  [number, '12.50', '12.5'],
  [number, ' -1e3 ', '-1000'],
  [number, '0.1234567890123456789', '0.1234567890123456789'],
  [integer, '9007199254740993', '9007199254740993'],
  [string, 'null', '"null"'],
  [{}, '1.10', '"1.10"'],
  [{}, 'tern', '"tern"'],
  [{}, '{"a": [9007199254740993]}', '{"a":[9007199254740993]}'],
])('under %j, %s is sent as %s', (schema, text, json) => {
  const { value, problem } = read(typed(text), shape(schema));
  expect([printExact(value), problem]).toEqual([json, undefined]);
});

test.each([
  [number, typed('12.'), 'not a number'],
  [integer, typed('-'), 'not a number'],
  [integer, typed('true'), 'not a number'],
  [{}, typed('{"a":'), 'Finish the JSON'],
  [{ items: integer }, list('1', '2x'), 'not a number'],
  [{ prefixItems: [number, number] }, list('', '2'), 'would move up'],
  [{ type: 'object' }, rows(['a', '1'], ['a', '2']), 'given twice'],
  [{ type: 'object' }, rows(['', '1']), 'no key'],
  [{}, { kind: 'file', file: new File([], 'a') }, 'being read'],
])('under %j, %j cannot be sent', (schema, entry, message) => {
  expect(read(entry, shape(schema)).problem?.text).toContain(message);
});

test('blank items and keys are left out, and any key is only a key', () => {
  expect(read(list('1', '', '3'), shape({ items: integer }))).toEqual({ value: [1, 3] });
  const { value } = read(rows(['', ''], ['a', ''], ['__proto__', '1']), shape({ additionalProperties: integer }));
  expect(JSON.stringify(value)).toBe('{"__proto__":1}');
});

test('a union shows the branch that a value names, and a change of branch keeps what both have', () => {
  const pet = shape(ref('Pet'));
  const dog = entryOf({ kind: 'dog', name: 'Rex', tricks: 2 });
  expect(pet.controls.map(({ title }) => title)).toEqual(['Cat', 'Dog']);
  expect(controlFor(dog, pet).title).toBe('Dog');
  expect(read(freshEntry(pet.controls[0], dog), pet).value).toEqual({ kind: 'cat', name: 'Rex' });
});

test('a branch with no name is called by its discriminator', () => {
  const oneOf = ['push', 'merge'].map((rule) => object({ type: { enum: [rule] }, on: string }, ['type']));
  expect(shape({ oneOf }).controls.map(({ title }) => title)).toEqual(['{ type: push }', '{ type: merge }']);
});

test.each([
  [[1], 1],
  [['1'], 0],
  [[{ kind: 'dog' }], 3],
  [[[1]], 4],
])('a union of lists shows %j on the branch of its items', (value, branch) => {
  const lists = shape({ anyOf: [string, integer, ref('Cat'), ref('Dog'), { items: {} }].map((items) => ({ items })) });
  expect(lists.controls.indexOf(controlFor(entryOf(value), lists))).toBe(branch);
});

test.each([
  [{ type: ['string', 'integer'] }, typed('7'), 7],
  [{ type: ['integer', 'string'] }, typed('7'), '7'],
  [{ type: ['number', 'string'] }, typed('12.50'), 12.5],
  [{ type: ['string', 'boolean'] }, typed('false'), 'false'],
  [{ type: ['string', 'integer'] }, typed('1.5'), undefined],
  [string, entryOf(7), '7'],
  [string, typed('7'), undefined],
  [string, entryOf(null), undefined],
  [integer, typed('7'), undefined],
])('under %j, %j could also mean %j', (schema, entry, other) => {
  expect(otherReading(entry, shape(schema).controls[0] as any)).toBe(other);
});

test('text that would be read as another type is shown in quotes', () => {
  const anything: any = shape({}).controls[0];
  expect(['7', 7, 'tern'].map((value) => textIn(entryOf(value), anything))).toEqual(['"7"', '7', 'tern']);
});

const fromJson = (text: string, hidden = new Map()) => withJsonText({}, { text, hidden });

test('any JSON is sent as it was typed, whatever the schema says', () => {
  const schemas = [{}, string, { items: integer }, ref('Pet'), ref('Loop'), { additionalProperties: ref('Pet') }];
  const property = fc.property(fc.jsonValue(), fc.constantFrom(...schemas), (body, schema) => {
    const text = JSON.stringify({ body });
    fc.pre(!holdsExact(parseExact(text)));
    const { sent, problem } = readArguments(fromJson(text), shape(object({ body: schema })));
    expect([JSON.stringify(sent), problem]).toEqual([text, undefined]);
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a long number travels in JSON text, or holds up the call where that text would be sent as text', () => {
  const long = fromJson('{"body":{"id":9007199254740993}}');
  const { sent } = readArguments(long, shape(object({ body: { anyOf: [ref('Pet'), nothing] } })));
  expect(sent).toEqual({ body: '{"id":9007199254740993}' });
  expect(sentText(sent)).toContain('"id": 9007199254740993');
  expect(readArguments(long, shape(object({ body: {} }))).problem).toContain('keeps its digits');

  const [bare, anything] = [fromJson('{"body":9007199254740993}'), object({ body: {} })];
  expect(readArguments(bare, shape(anything))).toMatchObject({
    sent: { body: '9007199254740993' },
    problem: undefined,
  });
  expect(readArguments(bare, shape(withSentAs(anything, 'body', 'json'))).problem).toContain('keeps its digits');
});

test("the JSON view shows a file's size, and an edit to the view keeps its bytes", () => {
  const file = { base64: 'AAEC'.repeat(500), filename: 'a.png' };
  const { text, hidden } = jsonViewOf({ body: { file, other: { base64: 'AA==' } } });
  expect(text).toMatch(/"\(file 1, 1.5 kB\)".*"AA=="/s);
  const edited = fromJson(text.replace('a.png', 'b.png'), hidden);
  expect(readArguments(edited, shape({ type: 'object' })).sent.body).toMatchObject({
    file: { ...file, filename: 'b.png' },
  });
});
