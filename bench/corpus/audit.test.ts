import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { loadDocument } from '../../lib/document/load.ts';
import { createCatalog } from '../../lib/mapping/create-catalog.ts';
import { audit } from './audit.ts';
import { listingOf } from './listing.ts';
import { readSource } from './source.ts';

const NOTE = {
  type: 'object',
  properties: {
    title: { type: 'string', nullable: true },
    tags: { type: 'array', items: { type: 'string' } },
    created: { type: 'string', readOnly: true },
  },
};
const ID = { name: 'id', in: 'query' };
const KEY = { name: 'Idempotency-Key', in: 'header' };

const OPENAPI = {
  openapi: '3.0.3',
  components: { schemas: { Note: NOTE }, parameters: { id: { ...ID, schema: { type: 'integer' } } } },
  paths: {
    '/notes': {
      parameters: [{ $ref: '#/components/parameters/id' }],
      post: {
        parameters: [{ ...KEY, schema: { type: 'string' } }],
        requestBody: {
          content: { 'application/json': { schema: { allOf: [{ $ref: '#/components/schemas/Note' }] } } },
        },
      },
      put: { parameters: [{ ...KEY, schema: { type: 'string' } }] },
      delete: { 'x-internal': true },
    },
  },
};
const SWAGGER = {
  swagger: '2.0',
  definitions: { Note: NOTE },
  parameters: { id: { ...ID, type: 'integer' } },
  paths: {
    '/notes': {
      parameters: [{ $ref: '#/parameters/id' }],
      post: {
        parameters: [
          { name: 'note', in: 'body', schema: { $ref: '#/definitions/Note' } },
          { ...KEY, type: 'string' },
        ],
      },
      put: {
        parameters: [
          { name: 'cover', in: 'formData', type: 'file' },
          { ...KEY, type: 'string' },
        ],
      },
    },
  },
};
const POST = '/paths/~1notes/post';

/** The findings for the product's real tools, after `damage` has changed a copy of them. */
async function findingsOf(document, damage = (_: any): unknown => undefined) {
  const text = JSON.stringify(document);
  const listing = JSON.parse(JSON.stringify(listingOf(createCatalog((await loadDocument(text)).document))));
  const [tool] = listing.tools;
  const { properties } = tool.inputSchema;
  const note = (code, pointer, message = '') =>
    listing.diagnostics.push({ code, pointer, message, operation: tool.operation });
  const header = listing.diagnostics.find(({ code }) => code === 'header-managed');
  damage({ listing, tool, properties, fields: properties.body.properties, note, header });
  return audit(readSource(text), listing).findings;
}

const DAMAGE: [string, (parts: any) => unknown, string][] = [
  ['a tool is missing', ({ listing }) => listing.tools.pop(), 'no tool: PUT /notes'],
  ['two tools share a name', ({ listing, tool }) => (listing.tools[1].name = tool.name), 'bad tool: shares its name'],
  ['a schema does not compile', ({ fields }) => (fields.title.pattern = '('), 'bad tool: SyntaxError'],
  [
    '`id` is missing, beside a note on Idempotency-Key',
    ({ properties }) => delete properties.id,
    'lost parameter: query id',
  ],
  ['an argument is never sent', ({ tool }) => tool.sent.pop(), 'lost parameter: query id'],
  ['an argument goes to the wrong place', ({ tool }) => (tool.sent[0].location = 'header'), 'lost parameter: query id'],
  ['a parameter has another type', ({ properties }) => (properties.id.type = 'number'), 'changed type: query id'],
  ['a parameter has no type', ({ properties }) => delete properties.id.type, 'changed type: query id'],
  [
    'a parameter has one type more',
    ({ properties }) => (properties.id.type = ['integer', 'string']),
    'changed type: query id',
  ],
  ['a field refuses null', ({ fields }) => (fields.title.type = 'string'), 'changed type: body.title'],
  ['items have another type', ({ fields }) => (fields.tags.items.type = 'integer'), 'changed type: body.tags'],
  ['the body is missing', ({ properties }) => delete properties.body, 'lost body'],
  ['a field is missing', ({ fields }) => delete fields.title, 'lost field: body.title'],
  [
    'one field is missing from a loosened schema',
    ({ fields, note }) => delete fields.title && note('schema-loosened', POST),
    'lost field: body.title',
  ],
  [
    "a field is missing, with another field's note",
    ({ fields, note }) => delete fields.title && note('credential-hidden', POST, '`body.title2`'),
    'lost field: body.title',
  ],
  [
    'a body with fields is called empty',
    ({ properties, note }) => delete properties.body && note('empty-body', POST),
    'lost body',
  ],
  [
    'a type is changed, with a repair of another schema',
    ({ properties, note }) => {
      note('invalid-schema', '/components/schemas/Note');
      properties.id.type = 'string';
    },
    'changed type: query id',
  ],
  ['a note points elsewhere', ({ header }) => (header.pointer = POST), 'lost parameter: header idempotency-key'],
  [
    'a note has another code',
    ({ header }) => (header.code = 'argument-renamed'),
    'lost parameter: header idempotency-key',
  ],
  ['a note leaves out an operation', ({ header }) => header.operations.pop(), 'lost parameter: header idempotency-key'],
];

describe.each([
  ['OpenAPI 3', OPENAPI],
  ['Swagger 2.0', SWAGGER],
])('the audit of %s', (_, document) => {
  test('passes the real tools, and says what it excused', async () => {
    const excused = { kind: 'lost parameter', what: 'header idempotency-key', excuse: 'header-managed' };
    expect(await findingsOf(document)).toEqual([
      { operation: 'POST /notes', ...excused },
      { operation: 'PUT /notes', ...excused },
    ]);
  });

  test.each(DAMAGE)('fails when %s', async (_, damage, expected) => {
    const failures = (await findingsOf(document, damage)).filter(({ excuse }) => !excuse);
    expect(failures.map(({ kind, what }) => `${kind}: ${what}`)).toContainEqual(expect.stringContaining(expected));
  });

  test('excuses the fields of a body that is advertised by its type alone', async () => {
    const findings = await findingsOf(document, ({ properties, note }) => {
      properties.body = { type: 'object' };
      note('schema-loosened', POST);
    });
    expect(findings.filter(({ kind }) => kind === 'lost field')).toMatchObject([
      { what: 'body.title', excuse: 'schema-loosened' },
      { what: 'body.tags', excuse: 'schema-loosened' },
    ]);
  });
});

test('the audit fails when a Swagger form field is missing', async () => {
  const findings = await findingsOf(
    SWAGGER,
    ({ listing }) => (listing.tools[1].inputSchema.properties.body.properties = {}),
  );
  expect(findings).toContainEqual({
    operation: 'PUT /notes',
    kind: 'lost field',
    what: 'body.cover',
    excuse: undefined,
  });
});

test.each(['audit', 'source', 'schemas', 'compile'])('%s.ts imports nothing of the product', (name) => {
  expect(readFileSync(new URL(`${name}.ts`, import.meta.url), 'utf8')).not.toMatch(/from '(\.\.|\.\/listing)/);
});
