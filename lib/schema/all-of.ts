import { distinct, isObject, type Json, listOf, objectOf, own, put, valueKey } from '../base/json.ts';
import { withNumericBounds } from './dialects.ts';
import { ANNOTATIONS, READ_ONLY, type Schema, without } from './keywords.ts';
import { admits, typeKeyword, typesOf } from './types.ts';

/** A hundred levels of inheritance: each takes one step into `allOf` and one through a `$ref`. */
const MAX_STEPS_UP = 200;
export const MAX_FLATTENED_PARTS = 200;
const CONDITION = ['if', 'then', 'else'];

export interface MergeOptions {
  /** Makes one schema of several that describe the same property or item. */
  nested(schemas: Schema[]): Schema;
  /** Where parts contradict each other, the author meant one to override: the last, unless this is set. */
  firstWins?: boolean;
}

/** Makes one value of the two or more that the parts give a keyword. */
type Combine = (values: Json[], options: MergeOptions) => Json;

function pairwise(combine: (loser: Json, winner: Json) => Json): Combine {
  return (values, { firstWins }) => (firstWins ? values.reduceRight(combine) : values.reduce(combine));
}

const largest = pairwise((one, other) => Math.max(Number(one), Number(other)));
const smallest = pairwise((one, other) => Math.min(Number(one), Number(other)));
const overridden = pairwise((_, winner) => winner);
const forAll = (keywords: string[], combine: Combine) => Object.fromEntries(keywords.map((key) => [key, combine]));

/** Two parts that share nothing contradict each other. So do two that share only null because both are nullable. */
function contradict(common: Json[], loser: Json[], nullValue: Json): boolean {
  return common.length === 0 || (loser.length > 1 && common.every((value) => value === nullValue));
}

const COMBINERS = new Map<string, Combine>(
  Object.entries({
    type: pairwise((loser, winner) => {
      const [these, those] = [typesOf({ type: loser }), typesOf({ type: winner })];
      const common = [...these, ...those].filter((type) => admits(these, type) && admits(those, type));
      return contradict(common, these, 'null') ? winner : typeKeyword(common);
    }),
    enum: pairwise((loser, winner) => {
      const keys = new Set(listOf(loser).map(valueKey));
      const common = listOf(winner).filter((value) => keys.has(valueKey(value)));
      return contradict(common, listOf(loser), null) ? winner : common;
    }),
    properties(values, { nested }) {
      const merged: Schema = {};
      const repeated = new Map<string, Json[]>();
      for (const [name, schema = {}] of values.flatMap(entriesOf)) addValue(merged, repeated, name, schema);
      for (const [name, schemas] of repeated) put(merged, name, nested(schemas as Schema[]));
      return merged;
    },
    ...forAll(['patternProperties', READ_ONLY], (values) => Object.fromEntries(values.flatMap(entriesOf))),
    additionalProperties(values, { nested }) {
      const schemas = values.filter(isObject);
      return !values.includes(false) && (schemas.length > 1 ? nested(schemas) : (schemas[0] ?? true));
    },
    items: (values, { nested }) => nested(values as Schema[]),
    uniqueItems: (values) => values.includes(true),
    required: (values) => distinct(values.flatMap(listOf)),
    allOf: (values) => [...new Set(values.flatMap(listOf))],
    ...forAll(['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'], largest),
    ...forAll(['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'], smallest),
    ...forAll([...ANNOTATIONS, 'const', 'format', 'contentEncoding', 'contentMediaType'], overridden),
  } satisfies Record<string, Combine>),
);

function entriesOf(value: Json) {
  return Object.entries(objectOf(value));
}

/** Puts a key's first value in `firsts`, and all of them in `repeated` once they differ. False if they may not. */
function addValue(firsts: Schema, repeated: Map<string, Json[]>, key: string, value: Json, mayDiffer = true): boolean {
  const first = own(firsts, key);
  if (first === undefined) put(firsts, key, value);
  else if (repeated.has(key)) repeated.get(key)?.push(value);
  else if (first !== value && mayDiffer) repeated.set(key, [first, value]);
  else return first === value;
  return true;
}

/**
 * One schema for `allOf: parts`, none of which is a reference, in time linear in their size. It accepts all that they
 * all do. A closed object is closed over the properties of every part, which is what authors mean by it.
 * What cannot be combined, such as a second `pattern` or `anyOf`, stays apart under `allOf`.
 */
export function merge(parts: Schema[], options: MergeOptions): Schema {
  const merged = { ...parts[0] };
  const repeated = new Map<string, Json[]>();
  for (const part of parts.slice(1)) {
    const hasCondition = merged.if !== undefined;
    let apart: Schema | undefined;
    for (const keyword in part) {
      const value = part[keyword];
      if (value === undefined) continue;
      const isSecondCondition = hasCondition && CONDITION.includes(keyword);
      if (!isSecondCondition && addValue(merged, repeated, keyword, value, COMBINERS.has(keyword))) continue;
      apart ??= {};
      put(apart, keyword, value);
    }
    if (apart) addValue(merged, repeated, 'allOf', [apart]);
  }
  for (const [keyword, values] of repeated) merged[keyword] = COMBINERS.get(keyword)?.(values, options);
  // An override such as `const: cat` makes the inherited enum redundant.
  return merged.const !== undefined && merged.enum ? without(merged, 'enum') : merged;
}

/**
 * The schema and those that apply to the same value through `$ref` and `allOf`, nearest first.
 * Those in `seen` are left out, and those found are added to it.
 */
export function allOfParts(
  schema: unknown,
  resolve: (reference: string) => unknown,
  most = Infinity,
  seen = new Set(),
) {
  const parts: Schema[] = [];
  let level = [schema];
  for (let steps = 0; level.length > 0 && steps <= MAX_STEPS_UP; steps++) {
    const next: unknown[] = [];
    for (const part of level) {
      if (!isObject(part) || seen.has(part) || seen.size > most) continue;
      seen.add(part);
      parts.push(part);
      if (typeof part.$ref === 'string') next.push(resolve(part.$ref));
      for (const member of listOf(part.allOf).slice(0, most)) next.push(member);
    }
    level = next;
  }
  return parts;
}

/** Reads one level of a schema in any dialect as if it had no `$ref` or `allOf`. The nearest part overrides. */
export function flatten(start: unknown, resolve: (reference: string) => unknown, seen?: Set<unknown>) {
  const parts = allOfParts(start, resolve, MAX_FLATTENED_PARTS, seen);
  const own = parts.map(({ $ref, allOf, ...keywords }) => withNumericBounds(keywords));
  return { schema: merge(own, { nested: (allOf) => ({ allOf }), firstWins: true }), parts };
}
