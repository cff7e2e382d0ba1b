import { countTokens } from 'gpt-tokenizer/encoding/o200k_base';
import { expect, test } from 'vitest';
import { list, ref, string } from '../document/document.fixture.ts';
import { createCatalog } from '../mapping/create-catalog.ts';
import { createThreadRunner } from '../sandbox/thread-runner.ts';
import { librarySurface, textOf } from './library.fixture.ts';
import { responseShape } from './response-shape.ts';
import { createSurface } from './surface.ts';

const object = (properties) => ({ type: 'object', properties });
const integer = { type: 'integer' };

function catalogOf(media, schemas = {}, type = 'application/json') {
  const paths = { '/x': { get: { operationId: 't', responses: { 200: { content: media && { [type]: media } } } } } };
  return createCatalog({ openapi: '3.1.0', paths, components: { schemas } }, { disclosure: 'search' });
}

const SCHEMAS = {
  user: object({ id: integer, password: { ...string, writeOnly: true }, boss: ref('user') }),
  Loop: { oneOf: [list(ref('Loop')), string] },
  Self: ref('Self'),
};

test.each([
  ['a wrapped list', object({ items: list(object({ id: integer })), next: string }), '{items: {id: integer}[], next}'],
  ['a recursive type', list(ref('user')), 'User{id: integer, boss: User}[]'],
  [
    'a type at its shallowest place',
    object({ a: object({ by: ref('user') }), by: ref('user') }),
    '{a: {by: User}, by: User{id: integer, boss: User}}',
  ],
  ['allOf', { allOf: [object({ a: string }), object({ b: { enum: ['x', 1] } })] }, "{a, b: 'x'|1}"],
  ['a union', list({ anyOf: [string, object({ a: string }), { type: 'null' }] }), '(string|{a})[]'],
  ['a map and an odd name', object({ '@x.y': { additionalProperties: integer } }), '{"@x.y": {[key]: integer}}'],
  ['a loop without objects', ref('Loop'), '((any|any)[]|string)[]|string'],
  ['a reference to itself', ref('Self'), undefined],
  ['a missing reference', ref('Gone'), undefined],
])('the shape of %s', (_, schema, want) => {
  expect(responseShape(catalogOf({ schema }, SCHEMAS).tools[0], 600)?.text).toBe(want);
});

test('an example stands in for a schema that says nothing, and a media type for what is not JSON', () => {
  const shape = (...given: [any, any?, string?]) => responseShape(catalogOf(...given).tools[0], 600)?.text;
  expect(shape({ schema: { type: 'object' }, example: { rows: [{ n: 1 }] } })).toBe('{rows: {n: number}[]}');
  expect(shape({ schema: string }, {}, 'text/csv')).toBe('text/csv');
  expect(shape(undefined)).toBeUndefined();
});

test('describe_tool bounds a web of large types, shows the top whole, and gives more when asked', async () => {
  const fields = (at) => Array.from({ length: 40 }, (_, n) => [`f${at}x${n}`, ref(`T${(at * 7 + n + 1) % 300}`)]);
  const schemas = Object.fromEntries(
    Array.from({ length: 300 }, (_, at) => [`T${at}`, object(Object.fromEntries(fields(at)))]),
  );
  const surface = createSurface([catalogOf({ schema: object({ data: list(ref('T0')), has_more: string }) }, schemas)]);
  const described = async (select?) =>
    JSON.parse(textOf(await surface.call('describe_tool', { name: 't', select }, {} as any)));
  const { returns } = await described();
  expect(countTokens(returns)).toBeLessThan(700);
  expect(returns).toMatch(/f0x39: .*has_more}.*select "returns"/);
  expect((await described('returns')).length).toBeGreaterThan(returns.length * 5);
});

test('a script sees the shape, gets whole responses despite a default, and can select', async () => {
  const settings = { disclosure: 'code', operations: { getBook: { select: 'id' } } };
  const { call } = librarySurface(settings, {
    runCode: createThreadRunner(),
    respond: () => ({ json: { id: 'b', title: 'T' } }),
  });
  const code = `return [(await describe('getBook')).returns, await tools.getBook({ id: 'b' }), await tools.getBook({ id: 'b', select: 'title' })]`;
  expect(JSON.parse(textOf(await call('run_code', { code })))).toEqual([
    '{id, title, isbn}',
    { id: 'b', title: 'T' },
    'T',
  ]);
});
