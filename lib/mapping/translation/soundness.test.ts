import { Validator } from '@cfworker/json-schema';
import { Ajv } from 'ajv';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { ref } from '../../document/document.fixture.ts';
import { assemble } from '../../schema/references.ts';
import { bodyOf } from '../catalog.fixture.ts';

const key = fc.constantFrom('a', 'b', 'type', 'required');
const scalar = fc.constantFrom(null, true, 0, 1, 2.5, -3, '', 'a', '1', 'abc');
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    scalar,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { noNullPrototype: true }),
  ),
}));

/** Schemas of 2020-12 plus `nullable`. A reference stands only under a property or an item, or points forward. */
function schemas(sameValue: string[]) {
  const type = fc.constantFrom('string', 'number', 'integer', 'boolean', 'array', 'object', 'null');
  const small = fc.nat(2);
  const leaf = fc.record(
    {
      type: fc.oneof(type, fc.uniqueArray(type, { minLength: 1, maxLength: 3 })),
      nullable: fc.boolean(),
      minimum: small,
      exclusiveMaximum: small,
      minLength: small,
      maxItems: small,
      pattern: fc.constantFrom('^a', 'c$'),
      required: fc.uniqueArray(key, { maxLength: 1 }),
    },
    { requiredKeys: [] },
  );
  const sparse = fc
    .tuple(leaf, fc.nat(255), fc.nat(255))
    .map(([schema, a, b]) => Object.fromEntries(Object.entries(schema).filter((_, n) => a & b & (1 << n))));
  return fc.letrec((tie) => {
    const inner = fc.oneof(tie('schema'), fc.constantFrom('A', 'B').map(ref), fc.boolean());
    const list = fc.array(tie('schema'), { minLength: 1, maxLength: 3 });
    const part = fc.oneof(
      fc.record({ enum: fc.uniqueArray(scalar, { minLength: 1 }) }),
      fc.record({ const: scalar }),
      fc.record(
        { properties: fc.dictionary(key, inner), additionalProperties: inner },
        { requiredKeys: ['properties'] },
      ),
      fc.record({ items: inner, prefixItems: list }, { requiredKeys: ['items'] }),
      ...['allOf', 'allOf', 'anyOf', 'oneOf'].map((keyword) => fc.record({ [keyword]: list })),
      fc.record({ not: tie('schema') }),
      fc.record(Object.fromEntries(['if', 'then', 'else'].map((keyword) => [keyword, tie('schema')]))),
      ...sameValue.map((name) => fc.constant(ref(name))),
    );
    return {
      schema: fc.oneof({ maxDepth: 3 }, sparse, {
        weight: 3,
        arbitrary: fc.tuple(sparse, part, part).map((parts) => Object.assign({}, ...parts)),
      }),
    };
  }).schema;
}

/** The source as plain JSON Schema. OpenAPI 3.0 lets `nullable` add null to a stated type, and nothing more. */
function asJsonSchema(source: any): any {
  return JSON.parse(JSON.stringify(source), (_, node) =>
    node?.nullable === true && node.type ? { ...node, type: [node.type, 'null'].flat() } : node,
  );
}

const validator = (schema: any) => {
  const compiled = new Validator(structuredClone(schema), '2020-12');
  return (instance: any) => compiled.validate(instance).valid;
};

test('a value that the source accepts is accepted, whole or pruned', () => {
  const [draft07, draft2020] = [new Ajv({ strict: false }), new Ajv2020({ strict: false })];
  let accepted = 0;
  const property = fc.property(
    schemas(['A', 'B']),
    schemas(['B']),
    schemas([]),
    fc.array(value, { minLength: 20, maxLength: 20 }),
    (root, A, B, values) => {
      const wrapped = { type: 'object', properties: { a: root } };
      const source = validator(asJsonSchema({ ...wrapped, components: { schemas: { A, B } } }));
      const { input, plan } = bodyOf(wrapped, { A, B });
      expect(draft07.validateSchema(input) && draft2020.validateSchema(input)).toBe(true);
      const pruned = assemble(plan.schema, plan.resolve, { references: 'auto', maxSchemaBytes: 300 }).schema;
      const translations = [input, pruned].map(validator);
      for (const a of values.filter((each) => source({ a: each }))) {
        accepted++;
        for (const accepts of translations) expect(accepts({ body: { a } }), JSON.stringify({ a, input })).toBe(true);
      }
    },
  );
  fc.assert(property, { seed: 11, numRuns: Number(process.env.PROPERTY_RUNS ?? 400) });
  expect(accepted).toBeGreaterThan(1000);
});
