import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jsonBody } from '../document/document.fixture.ts';
import { api, compare } from './compare.fixture.ts';
import { hasChanges } from './text.ts';

const RUNS = { seed: 17, numRuns: 30 };
const word = fc.constantFrom('alpha', 'bravo', 'delta', 'hotel', 'kilo');

const { schema } = fc.letrec<any>((tie) => ({
  schema: fc.oneof(
    { maxDepth: 3 },
    fc.record({ type: fc.constantFrom('string', 'integer', 'boolean') }),
    fc.record({ type: fc.constant('string'), enum: fc.uniqueArray(word, { minLength: 1 }) }),
    fc.record({ $ref: fc.constantFrom('#/components/schemas/A', '#/components/schemas/B') }),
    fc.record({ type: fc.constant('array'), items: tie('schema') }),
    fc.record({ anyOf: fc.array(tie('schema'), { minLength: 2, maxLength: 3 }) }),
    tie('object'),
  ),
  object: fc
    .dictionary(word, tie('schema'), { maxKeys: 3 })
    .chain((properties) =>
      fc.subarray(Object.keys(properties)).map((required) => ({ type: 'object', properties, required })),
    ),
}));

const operation = fc.record({
  method: fc.constantFrom('get', 'post', 'put'),
  parameters: fc.dictionary(word, schema, { maxKeys: 3 }),
  body: schema,
});

/** Each has the operation `target`, with the parts that the changes below work on, among generated ones. */
const documents = fc
  .tuple(fc.array(operation, { maxLength: 4 }), schema, schema, schema)
  .map(([others, a, b, sibling]) => {
    const paths = others.map(({ method, parameters, body }, at) => [
      `/other${at}`,
      {
        [method]: {
          operationId: `other${at}`,
          parameters: Object.entries(parameters).map(([name, schema]) => ({ name, in: 'query', schema })),
          ...(method !== 'get' && { requestBody: jsonBody(body) }),
        },
      },
    ]);
    const inner = {
      type: 'object',
      properties: { size: { type: 'number' }, shade: { type: 'string', enum: ['red', 'green'] }, sibling },
    };
    const target = {
      operationId: 'target',
      summary: 'Does it.',
      parameters: [{ name: 'tenant', in: 'query', schema: { type: 'string' } }],
      requestBody: jsonBody({ type: 'object', properties: { lines: { type: 'array', items: inner } } }),
    };
    const schemas = { A: { type: 'object', properties: { a } }, B: { type: 'object', properties: { b } } };
    const securitySchemes = { token: { type: 'http', scheme: 'bearer' } };
    return copy(
      api(
        { ...Object.fromEntries(paths), '/target': { post: target } },
        { security: [], components: { schemas, securitySchemes } },
      ),
    );
  });

const copy = (value) => JSON.parse(JSON.stringify(value));

function shuffled(value, next: () => number) {
  if (typeof value !== 'object' || value === null) return value;
  const entries = Object.entries(value)
    .map(([key, member]) => ({ key, member: shuffled(member, next), place: next() }))
    .sort((a, b) => a.place - b.place);
  return Array.isArray(value)
    ? entries.map(({ member }) => member)
    : Object.fromEntries(entries.map(({ key, member }) => [key, member]));
}

const orders = fc.infiniteStream(fc.noBias(fc.nat())).map((stream) => () => stream.next().value);

test('a document has no changes against itself, in any order', () => {
  fc.assert(
    fc.property(documents, orders, (document, next) => {
      expect(hasChanges(compare(document, copy(document)))).toBe(false);
      expect(compare(document, shuffled(document, next)).tools).toEqual([]);
    }),
    RUNS,
  );
});

const CHANGES: [kind: string, marks: string, apply: (parts: any) => unknown, argument?: string][] = [
  ['added', 'widens', ({ paths }) => Object.assign(paths, { '/new': { delete: { operationId: 'erase' } } })],
  ['removed', 'breaks', ({ paths }) => delete paths['/target']],
  ['renamed', 'breaks', ({ target }) => Object.assign(target, { operationId: 'goal' })],
  ['route', 'widens', ({ paths }) => Object.assign(paths, { '/moved': paths['/target'] }) && delete paths['/target']],
  ['description', '', ({ target }) => Object.assign(target, { summary: 'Does more.' })],
  ['server', 'widens', ({ target }) => Object.assign(target, { servers: [{ url: 'https://api.example.com/live' }] })],
  ['security', 'widens, breaks', ({ target }) => Object.assign(target, { security: [{ token: [] }] })],
  ['argument-added', '', ({ inner }) => Object.assign(inner.properties, { note: {} }), 'body.lines[].note'],
  [
    'argument-added',
    'breaks',
    ({ target }) => target.parameters.push({ name: 'zone', in: 'query', required: true }),
    'zone',
  ],
  ['argument-removed', 'breaks', ({ inner }) => delete inner.properties.sibling, 'body.lines[].sibling'],
  ['argument-renamed', 'breaks', ({ target }) => Object.assign(target.parameters[0], { name: 'tenantId' }), 'tenantId'],
  ['argument-required', 'breaks', ({ inner }) => Object.assign(inner, { required: ['size'] }), 'body.lines[].size'],
  [
    'argument-type',
    'breaks',
    ({ inner }) => Object.assign(inner.properties.size, { type: 'integer' }),
    'body.lines[].size',
  ],
  ['argument-values', 'breaks', ({ inner }) => inner.properties.shade.enum.pop(), 'body.lines[].shade'],
  ['argument-values', '', ({ inner }) => inner.properties.shade.enum.push('blue'), 'body.lines[].shade'],
  [
    'argument-limit',
    'breaks',
    ({ inner }) => Object.assign(inner.properties.size, { maximum: 5 }),
    'body.lines[].size',
  ],
];

test.each(CHANGES)('a change of the kind %s is reported as that alone, marked "%s"', (kind, marks, apply, argument) => {
  fc.assert(
    fc.property(documents, orders, (document, next) => {
      const changed = copy(document);
      const target = changed.paths['/target'].post;
      apply({
        paths: changed.paths,
        target,
        inner: target.requestBody.content['application/json'].schema.properties.lines.items,
      });
      const found = compare(document, shuffled(changed, next)).tools.flatMap(({ changes }) => changes);
      expect(found).toMatchObject([
        { kind, breaks: marks.includes('breaks'), widens: marks.includes('widens'), ...(argument && { argument }) },
      ]);
    }),
    RUNS,
  );
});
