import { distinct, isObject, type Json, listOf, own, put, valueKey } from '../document/json.ts';
import type { Definitions } from '../mapping/schema/definitions.ts';
import { ANNOTATIONS, branchesOf, type Schema, without } from './keywords.ts';
import { DEFINITION_PREFIX } from './references.ts';
import { typeKeyword, typesOf } from './types.ts';

const CONDITION = ['if', 'then', 'else'];

type Combine = (first: Json, second: Json, definitions: Definitions) => Json;

const larger: Combine = (first, second) => Math.max(first as number, second as number);
const smaller: Combine = (first, second) => Math.min(first as number, second as number);
const later: Combine = (_, second) => second;
const union: Combine = (first, second) => distinct([...listOf(first), ...listOf(second)]);

// Where two parts contradict each other, the author meant the later one to override.
const COMBINERS = new Map<string, Combine>(
  Object.entries({
    type(first, second) {
      const [these, those] = [typesOf({ type: first }), typesOf({ type: second })];
      const admits = (types: string[], type: string) =>
        types.includes(type) || (type === 'integer' && types.includes('number'));
      const common = [...these, ...those].filter((type) => admits(these, type) && admits(those, type));
      return common.length > 0 ? typeKeyword(common) : second;
    },
    enum(first, second) {
      const keys = new Set(listOf(first).map(valueKey));
      const common = listOf(second).filter((value) => keys.has(valueKey(value)));
      return common.length > 0 ? common : second;
    },
    properties(first, second, definitions) {
      const merged = { ...(first as Record<string, Schema>) };
      for (const [name, schema] of Object.entries(second as Record<string, Schema>)) {
        const earlier = own(merged, name);
        put(merged, name, earlier ? mergeNested(earlier, schema, definitions) : schema);
      }
      return merged;
    },
    additionalProperties(first, second, definitions) {
      if (isObject(first) && isObject(second)) return mergeNested(first, second, definitions);
      return first === true || second === false ? second : first;
    },
    items: (first, second, definitions) => mergeNested(first as Schema, second as Schema, definitions),
    uniqueItems: (first, second) => first === true || second === true,
    required: union,
    allOf: (first, second) => [...new Set([...listOf(first), ...listOf(second)])],
    ...Object.fromEntries(
      ['minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties'].map((key) => [key, larger]),
    ),
    ...Object.fromEntries(
      ['maximum', 'exclusiveMaximum', 'maxLength', 'maxItems', 'maxProperties'].map((key) => [key, smaller]),
    ),
    ...Object.fromEntries(
      [...ANNOTATIONS, 'const', 'format', 'contentEncoding', 'contentMediaType'].map((key) => [key, later]),
    ),
  } satisfies Record<string, Combine>),
);

function onlyAnnotates(schema: Schema): boolean {
  return Object.keys(schema).every((keyword) => ANNOTATIONS.has(keyword));
}

/** A merge that needs a reference's target waits until it is used, so recursive types merge like any other. */
function mergeNested(first: Schema, second: Schema, definitions: Definitions): Schema {
  if (first === second) return first;
  const reference = first.$ref ?? second.$ref;
  if (typeof reference !== 'string') return merge(first, second, definitions);
  if (first.$ref === second.$ref || onlyAnnotates(first) || onlyAnnotates(second)) return { ...first, ...second };
  const build = () => merge(definitions.expand(first), definitions.expand(second), definitions);
  return {
    $ref: definitions.define(JSON.stringify([first, second]), reference.slice(DEFINITION_PREFIX.length), build),
  };
}

/**
 * One schema for `allOf: [first, second]`, neither of which is a reference. It accepts all that both do.
 * A closed object is closed over the properties of both parts, which is what authors mean by it.
 */
export function merge(first: Schema, second: Schema, definitions: Definitions): Schema {
  const merged = { ...first };
  const apart: Schema = {};
  for (const keyword in second) {
    const [earlier, value] = [first[keyword], second[keyword] as Json];
    const combine = COMBINERS.get(keyword);
    if (first.if && CONDITION.includes(keyword)) apart[keyword] = value;
    else if (earlier === undefined || earlier === value) merged[keyword] = value;
    else if (combine) merged[keyword] = combine(earlier, value, definitions);
    else if (keyword === 'patternProperties') merged[keyword] = { ...(earlier as Schema), ...(value as Schema) };
    else apart[keyword] = value;
  }
  if (Object.keys(apart).length > 0) merged.allOf = [...branchesOf(merged, 'allOf'), apart];
  // An override such as `const: cat` makes the inherited enum redundant.
  return merged.const !== undefined && merged.enum ? without(merged, 'enum') : merged;
}
