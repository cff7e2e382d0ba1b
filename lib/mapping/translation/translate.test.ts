import { Ajv2020 } from 'ajv/dist/2020.js';
import { describe, expect, test } from 'vitest';
import { object, ref } from '../../document/document.fixture.ts';
import { bodyOf } from '../catalog.fixture.ts';

const text = { type: 'string' };
const accepts = (input: any, body: any) => new Ajv2020({ strict: false }).validate(input, { body });

test.each([
  [
    { type: 'string', nullable: true, enum: ['a'] },
    { type: ['string', 'null'], enum: ['a', null] },
  ],
  [{ type: 'string', nullable: false, 'x-mcp-header': 'A' }, text],
  [{ anyOf: [text], nullable: true }, { anyOf: [text, { type: 'null' }] }],
  [
    { type: 'number', minimum: 0, exclusiveMinimum: true, maximum: 5, exclusiveMaximum: false },
    { type: 'number', exclusiveMinimum: 0, maximum: 5 },
  ],
  [{ type: 'array' }, { type: 'array', items: {} }],
  [
    { type: 'array', items: [text], additionalItems: false },
    { type: 'array', prefixItems: [text], items: {}, maxItems: 1 },
  ],
  [
    { type: 'string', pattern: '^[\\w-.]+$' },
    { type: 'string', description: 'Pattern: ^[\\w-.]+$' },
  ],
  [
    { type: 'string', format: 'date', example: '2020-01-01' },
    { type: 'string', format: 'date', description: 'Format: date. Example: "2020-01-01"' },
  ],
  [
    { type: 'string', enum: [1, true] },
    { type: 'string', enum: ['1', 'true'] },
  ],
  [{ type: 'integer', enum: [2 ** 63], default: 2 ** 63, maximum: 2 ** 63 }, { type: 'integer' }],
  [object({ a: { ...text, required: true, title: 'A' }, b: true }), object({ a: text, b: {} }, { required: ['a'] })],
  [
    { type: 'object', additionalProperties: text },
    { type: 'object', additionalProperties: text },
  ],
  [{ not: { type: 'string', pattern: '[\\w-.]' } }, {}],
])('%j becomes %j', (schema, want) => {
  expect(bodyOf(schema).body).toEqual(want);
});

test("a closed object admits its branches' fields", () => {
  const { input } = bodyOf({
    type: 'object',
    additionalProperties: false,
    oneOf: [object({ a: text }), object({ b: text })],
  });
  expect(accepts(input, { a: 'x' })).toBe(true);
});

test('property names are data', () => {
  const names = ['type', 'required', '$ref', '__proto__', 'nullable', 'properties', 'readOnly'];
  const properties = Object.fromEntries(names.map((name) => [name, ref('Short')]));
  expect(JSON.stringify(bodyOf(object(properties), { Short: text }).body.properties)).toBe(
    JSON.stringify(Object.fromEntries(names.map((name) => [name, text]))),
  );
});

test('allOf is merged, without read-only properties at any depth', () => {
  const schemas = {
    Id: { ...text, readOnly: true },
    Base: object(
      { id: ref('Id'), name: { ...text, maxLength: 9 }, parts: { type: 'array', items: object({ id: ref('Id') }) } },
      { additionalProperties: false },
    ),
  };
  const { body, plan } = bodyOf(
    {
      allOf: [
        ref('Base'),
        { properties: { name: { minLength: 1 }, secret: { ...text, writeOnly: true } }, required: ['id', 'name'] },
      ],
    },
    schemas,
  );
  expect(body).toEqual(
    object(
      { name: { ...text, maxLength: 9, minLength: 1 }, parts: { type: 'array', items: object({}) }, secret: text },
      { required: ['name'] },
    ),
  );
  expect(plan.schema.properties.body.additionalProperties).toBe(false);
});

describe('references', () => {
  const schemas = { Address: object({ street: text }), Node: object({ next: ref('Node') }) };

  test('are inlined, with their siblings, unless repeated or recursive', () => {
    expect(bodyOf(object({ a: { ...ref('Address'), description: 'Home' } }), schemas).input).not.toHaveProperty(
      '$defs',
    );
    expect(bodyOf({ ...ref('Address'), required: ['street'] }, schemas).body).toEqual({
      ...schemas.Address,
      required: ['street'],
    });
    expect(bodyOf(object({ a: ref('Address'), b: ref('Address') }), schemas).input.$defs).toEqual({
      Address: schemas.Address,
    });
    const node = object({ next: { $ref: '#/$defs/Node' } });
    expect(bodyOf(ref('Node'), schemas).input).toMatchObject({ properties: { body: node }, $defs: { Node: node } });
  });

  test('that dangle or loop accept anything, with a diagnostic', () => {
    expect(bodyOf(object({ a: ref('Gone') }))).toMatchObject({ body: object({ a: {} }), codes: ['missing-reference'] });
    expect(bodyOf(ref('A'), { A: ref('B'), B: { allOf: [ref('A')] } })).toMatchObject({
      body: {},
      codes: ['invalid-schema'],
    });
  });

  test('that double at each level cost no more than the document', () => {
    const bomb = Object.fromEntries(
      Array.from({ length: 60 }, (_, n) => {
        const next = { allOf: [ref(`L${n + 1}`), ref(`L${n + 1}`), object({ [`p${n}`]: text })] };
        return [`L${n}`, object({ a: next, b: structuredClone(next) })];
      }),
    );
    for (const preset of ['default', 'oas2mcp'] as const) {
      const { input, codes } = bodyOf(ref('L0'), { ...bomb, L60: text }, { preset });
      expect(JSON.stringify(input).length).toBeLessThan(256_000);
      expect(codes).not.toContain('mapping-failed');
    }
  });
});

describe('discriminators', () => {
  const pet = object({ kind: text, name: text }, { required: ['kind'], discriminator: { propertyName: 'kind' } });
  const heirs = {
    Cat: { allOf: [ref('Pet'), object({ lives: { type: 'integer' } })] },
    Lion: { allOf: [ref('Cat'), object({ pride: text }, { required: ['pride'] })], 'x-ms-discriminator-value': 'lion' },
  };
  const labels = (schema: any) =>
    schema.oneOf.map((branch: any) => [branch.title, branch.properties.kind.const ?? branch.properties.kind.enum]);

  test("on a parent give a branch for every descendant, beside the parent's fields", () => {
    const { body, input } = bodyOf(object({ pets: { type: 'array', items: ref('Pet') } }), { Pet: pet, ...heirs });
    const { items } = body.properties.pets;
    expect(labels(items)).toEqual([
      ['Cat', 'Cat'],
      ['Lion', 'lion'],
      ['Pet', 'Pet'],
    ]);
    expect(Object.keys(items.oneOf[1].properties)).toEqual(['kind', 'lives', 'pride']);
    expect(accepts(input, { pets: [{ kind: 'lion', pride: 'a', name: 'b' }] })).toBe(true);
    expect(accepts(input, { pets: [{ kind: 'lion' }] })).toBe(false);
  });

  test('on a union follow the mapping, even when the branches inherit from the union', () => {
    const mapping = { cat: 'Cat', kitten: '#/components/schemas/Cat' };
    const Pet = { ...pet, oneOf: [ref('Cat'), ref('Dog')], discriminator: { propertyName: 'kind', mapping } };
    const { body, input } = bodyOf(ref('Pet'), { Pet, Cat: heirs.Cat, Dog: object({ kind: { enum: ['hound'] } }) });
    expect(labels(body)).toEqual([
      ['Cat', ['cat', 'kitten']],
      ['Dog', 'hound'],
    ]);
    expect(accepts(input, { kind: 'kitten', lives: 9 })).toBe(true);
  });

  test("never give a subtype its ancestors' unions", () => {
    const discriminator = { propertyName: 'kind', mapping: { big: 'Lion' } };
    const inPart = { Pet: pet, ...heirs, Cat: { allOf: [ref('Pet'), { ...object({ lives: text }), discriminator }] } };
    expect(labels(bodyOf(ref('Cat'), inPart).body)).toEqual([['Lion', 'big']]);
    for (const schemas of [inPart, { ...heirs, Pet: { ...pet, oneOf: [ref('Lion')] } }]) {
      expect(Object.keys(bodyOf(ref('Lion'), schemas).body).sort()).toEqual(['properties', 'required', 'type']);
    }
  });

  test("keep a type that only an ancestor's mapping names", () => {
    const mapped = (mapping: any) => ({ discriminator: { propertyName: 'kind', mapping } });
    const schemas = {
      Pet: { ...pet, ...mapped({ cat: 'Cat' }) },
      Lion: heirs.Lion,
      Cat: { ...heirs.Cat, ...mapped({ big: 'Lion' }) },
    };
    expect(labels(bodyOf(ref('Cat'), schemas).body)).toEqual([
      ['Lion', 'big'],
      ['Cat', 'cat'],
    ]);
  });

  test('are not guessed where the document contradicts the schema names', () => {
    const kind = { ...text, enum: ['x', 'y'] };
    const schemas = { A: object({ kind }), B: object({ kind }) };
    expect(
      accepts(bodyOf({ oneOf: [ref('A'), ref('B')], discriminator: { propertyName: 'kind' } }, schemas).input, {
        kind: 'y',
      }),
    ).toBe(true);
  });
});

describe('size', () => {
  test('a huge enum is advertised by examples and validated whole', () => {
    const values = Array.from({ length: 400 }, (_, n) => `v${n}`);
    const { body, plan, codes } = bodyOf({ ...text, enum: values });
    expect(body).toEqual({ ...text, description: expect.stringMatching(/^One of 400 values, such as "v0"/) });
    expect([plan.schema.properties.body.enum, codes]).toEqual([values, ['enum-shortened']]);
  });

  test('a large schema loses its deepest optional parts first', () => {
    const wide = (depth: number): any =>
      depth === 0
        ? { ...text, description: 'é'.repeat(40) }
        : object(Object.fromEntries(Array.from({ length: 8 }, (_, n) => [`f${n}`, wide(depth - 1)])));
    const needed = object(
      { a: object({ b: object({ c: { ...text, description: 'Kept.' } }, { required: ['c'] }) }, { required: ['b'] }) },
      { required: ['a'] },
    );
    const { input, body, codes } = bodyOf(object({ optional: wide(4), needed }, { required: ['needed'] }));
    expect(Buffer.byteLength(JSON.stringify(input))).toSatisfy((bytes: number) => bytes <= 32_000 && bytes > 30_000);
    expect(body.properties.needed).toEqual(needed);
    expect(Object.keys(body.properties.optional.properties)).toHaveLength(8);
    expect(codes).toEqual(['schema-loosened']);
  });
});

test('a numeric enum gives the names of its values', () => {
  const { body } = bodyOf({ type: 'integer', enum: [0, 2], 'x-enumNames': ['Open', 'Closed'] });
  expect(body).toEqual({ type: 'integer', enum: [0, 2], description: '0 = Open, 2 = Closed.' });
});

test('a name that a closed object requires and lacks is optional, unless a sibling part declares it', () => {
  const closed = { type: 'object', additionalProperties: false, properties: { a: {} }, required: ['a', 'b'] };
  const { body, codes } = bodyOf(closed);
  expect(body).toEqual({ ...closed, properties: { a: {}, b: {} }, required: ['a'] });
  expect(codes).toContain('invalid-schema');
  expect(bodyOf({ allOf: [closed, { properties: { b: {} } }] }).body.required).toEqual(['a', 'b']);
});

test.each(['{{PAGE_ID}}', '<string>'])('%s is no example', (example) => {
  expect(bodyOf({ type: 'string', example }).body).toEqual({ type: 'string' });
});

test('a property that 300 parts each give by reference keeps the fields of them all', () => {
  const names = Array.from({ length: 300 }, (_, at) => `f${at}`);
  const schemas = Object.fromEntries(names.map((name) => [name, { properties: { [name]: {} } }]));
  const { body } = bodyOf({ allOf: names.map((name) => ({ properties: { a: ref(name) } })) }, schemas);
  expect(Object.keys(body.properties.a.properties)).toEqual(names);
});
