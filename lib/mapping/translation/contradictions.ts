import { groupBy } from '../../base/group-by.ts';
import { isObject, type Json, type JsonObject, listOf, objectOf } from '../../base/json.ts';
import { child, type Located } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { MAX_FLATTENED_PARTS, merge } from '../../schema/all-of.ts';
import { isNullable } from '../../schema/dialects.ts';
import { allowedValues, branchesOf, relaxOneOf, type Schema, without } from '../../schema/keywords.ts';
import { admits, hasType, typeKeyword, typeOfValue, typesOf } from '../../schema/types.ts';
import {
  conflictingTypes,
  conflictingValues,
  eitherOf,
  impossibleBounds,
  NUMBER_BOUNDS,
} from '../../schema/unsatisfiable.ts';
import { readAssertions } from './assertions.ts';
import type { TranslationContext } from './definitions.ts';
import { declaredTypes, lineage, targetOf } from './inheritance.ts';

// A schema that contradicts itself accepts either reading, and is reported where the document says so.

/** How far into the fields that several parts declare a contradiction is looked for. */
const MAX_DEPTH = 4;
const MAX_COMPARISONS = 2000;

const SCALAR_BOUNDS = [...NUMBER_BOUNDS, 'minLength', 'maxLength'];

const SHAPE_KEYWORDS = ['properties', 'additionalProperties', 'items'];

type Found = (contradiction: string) => void;

function withTypes(schema: Schema, added: string[]): Schema {
  const types = [...typesOf(schema), ...added];
  return { ...schema, type: typeKeyword(types), ...(added.includes('array') && { items: schema.items ?? {} }) };
}

/** `type: string` beside `properties` or `items`. A type that has its own such keyword makes the other a leftover. */
function typeAgainstShape(schema: Schema, found: Found): Schema {
  if (!schema.properties && !schema.items && !schema.additionalProperties) return schema;
  const types = typesOf(schema);
  const keywords = SHAPE_KEYWORDS.filter((keyword) => Object.keys(objectOf(schema[keyword])).length > 0);
  const shapes = keywords.map((keyword) => (keyword === 'items' ? 'array' : 'object'));
  if (shapes.length === 0 || shapes.some((shape) => types.includes(shape)) || schema.format === 'binary') return schema;
  found(`\`type\` is ${types.join(' or ')}, but \`${keywords[0]}\` says otherwise`);
  return withTypes(schema, shapes);
}

function typeAgainstUnion(document: Document, source: JsonObject, schema: Schema, found: Found): Schema {
  const union = (schema.anyOf || schema.oneOf) && lineage(document, source).find((part) => part.oneOf || part.anyOf);
  if (!union) return schema;
  const types = [...typesOf(schema), ...(isNullable(source) ? ['null'] : [])];
  const overlap = (one: string[], other: string[]) =>
    one.some((type) => admits(other, type)) || other.some((type) => admits(one, type));
  const branches = listOf(union.oneOf ?? union.anyOf).map((branch) => declaredTypes(document, objectOf(branch)));
  const added = branches.filter((branch) => !overlap(branch, types)).flat();
  if (added.length === 0) return schema;
  found(`\`type\` is ${typesOf(schema).join(' or ')}, but a branch of the union is ${added[0]}`);
  const widened = relaxOneOf(withTypes(without(schema, 'enum', 'const'), added));
  const values = allowedValues(schema);
  const isCovered = branches.some((branch) => branch.length === 0 || overlap(branch, typesOf(schema)));
  if (isCovered && !values) return widened;
  const own = { type: schema.type, ...(values && { enum: values }), ...(schema.items && { items: {} }) };
  return { ...widened, anyOf: [own, ...branchesOf(widened, 'anyOf')] };
}

function typeAgainstValues(source: JsonObject, schema: Schema, found: Found): Schema {
  const values = allowedValues(schema);
  if (!values) return schema;
  const types = typesOf(schema);
  if (schema.type === 'string' && values.every((value) => typeof value === 'string')) return schema;
  const misfits = values.filter((value) => !hasType(value, types) && !(value === null && isNullable(source)));
  if (misfits.length === 0) return schema;
  const keyword = schema.enum ? 'enum' : 'const';
  found(`\`type\` is ${types.join(' or ')}, but \`${keyword}\` has ${JSON.stringify(misfits[0]).slice(0, 40)}`);
  if (values.some((value) => hasType(value, types))) return withTypes(schema, misfits.map(typeOfValue));
  return eitherOf([{ [keyword]: schema[keyword] }, without(schema, 'enum', 'const')], schema);
}

function isOutOfBounds(value: Json, schema: Schema): boolean {
  const length = typeof value === 'string' ? [...value].length : undefined;
  const only = {
    minLength: length,
    maxLength: length,
    ...(typeof value === 'number' && { minimum: value, maximum: value }),
  };
  return impossibleBounds(merge([schema, only], { nested: () => ({}) })).length > 0;
}

/** Calls take such a default as it is, so the schema need not change. */
function reportInvalidDefault({ default: value }: JsonObject, schema: Schema, found: Found): void {
  if (typeof value !== 'string' && typeof value !== 'number') return;
  if (!hasType(value, typesOf(schema))) return;
  if (allowedValues(schema)?.includes(value) === false) found('`default` is not among the allowed values');
  else if (SCALAR_BOUNDS.some((keyword) => keyword in schema) && isOutOfBounds(value, schema))
    found('`default` is out of bounds');
}

/** The bounds that refuse each value of an enum. */
function boundsAgainstValues(schema: Schema, found: Found): Schema {
  if (!schema.enum) return schema;
  const bounds = SCALAR_BOUNDS.filter((keyword) => schema[keyword] !== undefined);
  if (bounds.length === 0 || !listOf(schema.enum).every((value) => isOutOfBounds(value, schema))) return schema;
  found(`No value of \`enum\` is within \`${bounds.join('` and `')}\``);
  return eitherOf([without(schema, ...bounds), without(schema, 'enum')], schema);
}

function boundsText(bounds: string[]): string {
  return `No value is within \`${bounds.join('` and `')}\``;
}

function reporter({ report }: TranslationContext, pointer: string): Found {
  return (contradiction) => report('invalid-schema', `${contradiction}, so either reading is accepted.`, pointer);
}

/** The translated schema, loosened wherever its own keywords contradict each other. */
export function withEitherReading(context: TranslationContext, source: JsonObject, pointer: string, strict: Schema) {
  const found = reporter(context, pointer);
  const bounds = impossibleBounds(strict);
  if (bounds.length > 0) found(boundsText(bounds));
  const schema = boundsAgainstValues(bounds.length > 0 ? without(strict, ...bounds) : strict, found);
  if (schema.type === undefined) return schema;
  reportInvalidDefault(source, schema, found);
  const shaped = typeAgainstUnion(context.document, source, typeAgainstShape(schema, found), found);
  return typeAgainstValues(source, shaped, found);
}

/** Some schemas and all that they inherit, each with its place. */
function locatedParts(document: Document, schemas: Located<Json | undefined>[]): Located<JsonObject>[] {
  const parts = new Map<JsonObject, Located<JsonObject>>();
  const pending = [...schemas];
  for (const { value, pointer } of pending) {
    if (parts.size === MAX_FLATTENED_PARTS) break;
    if (!isObject(value) || parts.has(value)) continue;
    parts.set(value, { value, pointer });
    const target = typeof value.$ref === 'string' && targetOf(document, value.$ref);
    if (target) pending.push(target);
    for (const [at, part] of listOf(value.allOf).slice(0, MAX_FLATTENED_PARTS).entries())
      pending.push({ value: part, pointer: `${pointer}/allOf/${at}` });
  }
  return [...parts.values()];
}

function conflictOf(sources: JsonObject[]): string | undefined {
  const parts = sources.map((source) => {
    const values = allowedValues(source);
    return { ...readAssertions(source, () => {}, ''), ...(values?.length && { enum: values }) };
  });
  const types = conflictingTypes(parts);
  if (types) return `The parts of this schema have different types (${types.join(', ')})`;
  if (conflictingValues(parts)) return 'The parts of this schema allow different values';
  const bounds = impossibleBounds(merge(parts, { nested: () => ({}) }));
  return bounds.length > 0 ? boundsText(bounds) : undefined;
}

/**
 * Reports what `$ref` and `allOf` bring together and cannot agree. It reads the source, since a merge of translated
 * schemas no longer knows their places, and may be shared by many.
 */
export function reportConflictingParts(context: TranslationContext, source: JsonObject, pointer: string): void {
  let left = MAX_COMPARISONS;
  const compare = (schemas: Located<Json | undefined>[], depth: number) => {
    const parts = left-- > 0 ? locatedParts(context.document, schemas) : [];
    const conflict = parts.length > 1 && conflictOf(parts.map(({ value }) => value));
    if (conflict) reporter(context, schemas[0]?.pointer ?? pointer)(conflict);
    if (depth === MAX_DEPTH) return;
    const holders = parts.filter(({ value }) => value.properties || value.items);
    if (holders.length < 2) return;
    const members = holders.flatMap((part) => [
      ...Object.keys(objectOf(part.value.properties)).map((name) => ({ part, name })),
      ...(part.value.items ? [{ part, name: undefined }] : []),
    ]);
    for (const group of groupBy(members, ({ name }) => name).values()) {
      if (group.length < 2) continue;
      const located = group.map(({ part: { value, pointer: at }, name }) =>
        name === undefined
          ? { value: value.items, pointer: `${at}/items` }
          : { value: objectOf(value.properties)[name], pointer: child(`${at}/properties`, name) },
      );
      compare(located, depth + 1);
    }
  };
  compare([{ value: source, pointer }], 0);
}
