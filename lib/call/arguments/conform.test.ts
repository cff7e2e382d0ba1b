import Ajv from 'ajv/dist/2020.js';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conform } from './conform.ts';

const key = fc.constantFrom('a', 'b', 'c');
const small = fc.integer({ min: 0, max: 3 });
const scalar = fc.oneof(small, fc.constantFrom(null, true, 1.5, '', 'a', 'ab', '1', '😀'));
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    scalar,
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(key, tie('value'), { noNullPrototype: true }),
  ),
}));

function schemas(loose: boolean) {
  return fc.letrec((tie) => {
    const sub = tie('schema');
    const list = fc.array(sub, { minLength: 1, maxLength: 3 });
    const one = (keywords) =>
      fc.oneof(...Object.entries(keywords).map(([name, given]: any) => fc.record({ [name]: given })));
    const assertion = one({
      type: fc.constantFrom('string', 'integer', 'number', 'object', 'array', 'null', ['string', 'null']),
      enum: fc.uniqueArray(scalar, { minLength: 1 }),
      const: value,
      ...{
        minimum: small,
        exclusiveMaximum: small,
        multipleOf: fc.constantFrom(0.5, 2),
        minLength: small,
        maxLength: small,
      },
      ...{ minItems: small, maxProperties: small, uniqueItems: fc.constant(true), required: fc.uniqueArray(key) },
      dependentRequired: fc.dictionary(key, fc.uniqueArray(key)),
      ...(loose && { pattern: fc.constant('^a'), patternProperties: fc.constant({ '^a': { type: 'string' } }) }),
    });
    const applicator = one({
      ...{ properties: fc.dictionary(key, sub), additionalProperties: fc.oneof(sub, fc.constant(false)), items: sub },
      ...{ prefixItems: list, allOf: list, anyOf: list, not: sub, ...(loose && { oneOf: list, contains: sub }) },
    });
    const conditional = fc
      .tuple(sub, sub, sub)
      .map((parts) => Object.fromEntries(['if', 'then', 'else'].map((name, at) => [name, parts[at]])));
    const keywords = fc.array(fc.oneof({ maxDepth: 3 }, assertion, applicator, conditional), {
      minLength: 1,
      maxLength: 2,
    });
    return { schema: keywords.map((all) => Object.assign({}, ...all)) };
  }).schema as fc.Arbitrary<any>;
}

function compare(loose: boolean, check: (ours: boolean, theirs: boolean, one, schema) => void) {
  const ajv = new Ajv({ strict: false, validateSchema: false });
  // Its tracking of evaluated properties, which these schemas do not need, throws on some of them.
  ajv.opts.unevaluated = false;
  const property = fc.property(schemas(loose), fc.array(value, { minLength: 20, maxLength: 20 }), (schema, values) => {
    const validate = ajv.compile(schema);
    for (const one of values)
      check(conform(one, schema, { resolve: () => true }).problems.length === 0, validate(one), one, schema);
  });
  fc.assert(property, { seed: 7, numRuns: 300 });
}

test('it agrees with Ajv on the keywords that it checks', () => {
  compare(false, (ours, theirs) => expect(ours).toBe(theirs));
});

test('what it leaves unchecked never rejects a good value, even under not or if', () => {
  compare(true, (ours, theirs) => expect(ours || !theirs).toBe(true));
});

test('no repair touches a value that Ajv accepts, and without validation none of these is changed or refused', () => {
  const options = { resolve: () => true, repair: true, lenient: true };
  compare(false, (_, isValid, one, schema) => {
    if (isValid) expect(conform(one, schema, options)).toEqual({ value: one, problems: [] });
    expect(conform(one, schema, { ...options, unchecked: true })).toEqual({ value: one, problems: [] });
  });
});

test.each(['allOf', 'anyOf'])('a schema that doubles at every level of %s spends only its budget', (keyword) => {
  let lookups = 0;
  const resolve = (level: string) => {
    lookups++;
    const next = { $ref: String(Number(level) + 1) };
    return level === '60' ? { type: keyword === 'allOf' ? 'integer' : 'null' } : { [keyword]: [next, next] };
  };
  expect(conform(1, { $ref: '0' }, { resolve, repair: true, budget: { steps: 10_000 } }).problems).toEqual([]);
  expect(lookups).toBeLessThan(10_000);
});

test('a schema that refers to itself ends', () => {
  expect(conform('a', { $ref: 'self' }, { resolve: () => ({ allOf: [{ $ref: 'self' }] }) }).problems).toEqual([]);
});

test("subtypes that each repeat their parent's union are told apart by their tag", () => {
  const oneOf = [...'abcdefghijkl'].map(($ref) => ({ $ref }));
  const resolve = (tag: string) => ({ properties: { tag: { const: tag }, size: { type: 'integer' } }, oneOf });
  const budget = { steps: 2000 };
  expect(conform({ tag: 'l', size: '1' }, { oneOf }, { resolve, repair: true, budget }).value).toEqual({
    tag: 'l',
    size: 1,
  });
  expect(budget.steps).toBeGreaterThan(0);
});

test('repair leaves its input alone, and __proto__ is a field like any other', () => {
  const given = JSON.parse('{"__proto__":"1"}');
  const schema = JSON.parse('{"properties":{"__proto__":{"type":"integer"}},"required":["__proto__","toString"]}');
  const { value: repaired, problems } = conform(given, schema, { resolve: () => true, repair: true });
  expect([JSON.stringify(given), JSON.stringify(repaired)]).toEqual(['{"__proto__":"1"}', '{"__proto__":1}']);
  expect(problems.map(({ path }) => path)).toEqual([['toString']]);
});
