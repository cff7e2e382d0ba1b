import { printExact } from '../base/exact-json.ts';
import { filterValues, isObject, type Json, type JsonObject, listOf, objectOf, own, put } from '../base/json.ts';
import { conform } from '../call/arguments/conform.ts';
import type { Document } from '../document/document.ts';
import { resolveExample } from '../document/examples.ts';
import { flatten } from '../schema/all-of.ts';
import { boundOf, itemKeywords } from '../schema/dialects.ts';
import { isFileSchema } from '../schema/files.ts';
import type { Schema } from '../schema/keywords.ts';
import { impliedType, typesOf } from '../schema/types.ts';
import { countOf, fitPattern, sampleNumber, sampleString } from './scalars.ts';

// Sampler libraries copy examples of the wrong type, ignore `multipleOf` and `uniqueItems`, and have no bound on cost.
// Here each example and each branch of a union is tried against the validator that the sample has to pass.

interface SampleOptions {
  resolve(reference: string): unknown;
  /** Where the references in examples lead. */
  document: Document;
  /** A request leaves out `readOnly` fields and a response `writeOnly` ones. */
  hides?: 'readOnly' | 'writeOnly';
  /** How many levels show their optional fields, and how many such fields there may be in all. */
  optional: { depth: number; count: number };
  /** Whether a file goes where the schema asks for one. */
  files?: boolean;
}

interface Sampling extends SampleOptions {
  budget: { steps: number };
  /** How many more patterns may be compiled. */
  patterns: number;
}

interface Place {
  name: string;
  depth: number;
  /** Which of several different values is wanted. */
  variant: number;
}

const MAX_STEPS = 200_000;
const MAX_DEPTH = 24;
const MAX_ITEMS = 1000;
const MAX_PATTERNS = 40;

export const SAMPLE_FILE = { text: 'A sample file.\n', filename: 'sample.txt' };

function fits(value: unknown, schema: unknown, { resolve, budget, files }: Sampling): boolean {
  return conform(value, schema, { resolve, budget, files, maxProblems: 1 }).problems.length === 0;
}

/** Charges a text's length to the budget, so that the budget bounds a sample's size as well as its time. */
function charge(text: string, { budget }: Sampling): string {
  budget.steps -= text.length / 2;
  return text;
}

/**
 * Flattens a schema, and returns separately the unions in which a branch is still to be chosen.
 * `seen` holds the parts that are already merged, as when a subtype's `allOf` leads back to its parent's `oneOf`.
 */
function readSchema(start: unknown, { resolve, budget }: Sampling, seen?: Set<unknown>) {
  const { schema: flat, parts } = flatten(budget.steps < 0 ? {} : start, resolve, seen);
  const { allOf, anyOf, oneOf, ...schema } = flat;
  for (const part of parts) {
    for (const keyword in part) {
      if (schema[keyword] === undefined) continue;
      // A keyword that had to be merged is charged by its size.
      const value = part[keyword];
      budget.steps -= value === schema[keyword] || typeof value !== 'object' ? 1 : Object.keys(value ?? {}).length;
    }
  }
  const unions = parts.flatMap((part) => [listOf(part.anyOf), listOf(part.oneOf)]);
  return { schema, unions: unions.filter((branches) => branches.length > 0) };
}

function isHidden(field: unknown, sampling: Sampling): boolean {
  return sampling.hides !== undefined && readSchema(field, sampling).schema[sampling.hides] === true;
}

/** Drops the `readOnly` or `writeOnly` fields from an example that requests and responses share. */
function visiblePart(example: Json | undefined, schema: Schema, sampling: Sampling): Json | undefined {
  if (!isObject(example)) return example;
  return filterValues(example, (_, name) => !isHidden(own(objectOf(schema.properties), name), sampling));
}

function declaredValue(schema: Schema, { variant }: Place, sampling: Sampling): Json | undefined {
  const examples = variant ? [] : [schema.example, ...listOf(schema.examples).slice(0, 3), schema.default];
  const suggested = examples.map((example) => resolveExample(example, sampling.document, sampling.budget));
  const choices = listOf(schema.enum).slice(variant, variant + 20);
  const values = [schema.const, ...suggested, ...choices].filter((value) => value !== undefined);
  const usable = values.find((value) => value !== null && value !== '' && fits(value, schema, sampling));
  return visiblePart(usable, schema, sampling) ?? (schema.const === undefined ? choices[0] : schema.const);
}

function sampleObject(schema: Schema, place: Place, sampling: Sampling): JsonObject {
  const properties = objectOf(schema.properties);
  const required = new Set(listOf(schema.required).map(String));
  const least = Math.min(countOf(schema.minProperties, 0), MAX_ITEMS);
  const most = countOf(schema.maxProperties, Infinity);
  const result: JsonObject = {};
  let count = 0;
  const add = (name: string) => {
    const field = own(properties, name) ?? schema.additionalProperties;
    if (isHidden(field, sampling)) return;
    const value = sampleAt(field, { name, depth: place.depth + 1, variant: place.variant }, sampling);
    if (!required.has(name) && !fits(value, field, sampling)) return;
    put(result, charge(name, sampling), value);
    count++;
  };
  for (const name of required) if (sampling.budget.steps > 0) add(name);
  for (const name of Object.keys(properties)) {
    if (count >= most || sampling.budget.steps < 0) break;
    if (required.has(name)) continue;
    if (count < least || (place.depth < sampling.optional.depth && sampling.optional.count-- > 0)) add(name);
  }
  for (let key = 1; count < least && key <= least; key++) add(`key${key}`);
  return result;
}

function sampleArray(schema: Schema, place: Place, sampling: Sampling): Json[] {
  const [tupleKey, restKey] = itemKeywords(schema);
  const first = listOf(schema[tupleKey]);
  // Deep down, an empty list is what ends a recursive schema.
  const wanted = place.depth <= sampling.optional.depth + 2 ? Math.max(1, first.length) : 0;
  const least = Math.max(countOf(schema.minItems, 0), wanted);
  const length = Math.min(least, countOf(schema.maxItems, MAX_ITEMS), MAX_ITEMS);
  const items: Json[] = [];
  for (let index = 0; index < length && sampling.budget.steps > 0; index++) {
    const variant = schema.uniqueItems === true ? index : place.variant;
    items.push(sampleAt(first[index] ?? schema[restKey], { ...place, depth: place.depth + 1, variant }, sampling));
  }
  return schema.minItems || fits(items, schema, sampling) ? items : [];
}

function sampleText(schema: Schema, { name, variant }: Place, sampling: Sampling): string {
  const plain = sampleString(schema, name, variant);
  const { pattern } = schema;
  return typeof pattern === 'string' && sampling.patterns-- > 0 ? fitPattern(plain, pattern, schema, variant) : plain;
}

function typeToSample(schema: Schema): string | undefined {
  const types = typesOf(schema);
  if (types.length > 0) return types.find((type) => type !== 'null') ?? 'null';
  return impliedType(schema) ?? (boundOf(schema, 'minimum') || boundOf(schema, 'maximum') ? 'number' : undefined);
}

function sampleOfType(schema: Schema, place: Place, sampling: Sampling): Json {
  const type = typeToSample(schema);
  if (type === 'object') return sampleObject(schema, place, sampling);
  if (type === 'array') return sampleArray(schema, place, sampling);
  if (type === 'integer' || type === 'number') return sampleNumber(schema, type === 'integer', place.variant);
  if (type === 'boolean') return place.variant === 0;
  return type === 'null' ? null : charge(sampleText(schema, place, sampling), sampling);
}

/** Whether a branch's discriminator is ruled out by what has been decided already. */
function contradicts(branch: unknown, decided: Schema, sampling: Sampling): boolean {
  return Object.entries(objectOf(readSchema(branch, sampling).schema.properties)).some(([name, field]) => {
    const tag = objectOf(field).const;
    return tag !== undefined && !fits(tag, own(objectOf(decided.properties), name), sampling);
  });
}

function sampleAt(start: unknown, place: Place, sampling: Sampling, seen = new Set<unknown>()): Json {
  if (place.depth > MAX_DEPTH || --sampling.budget.steps < 0) return null;
  const { schema, unions } = readSchema(start, sampling, seen);
  if (sampling.files && isFileSchema(schema)) return SAMPLE_FILE;
  const [branches, ...undecided] = unions;
  const declared = declaredValue(schema, place, sampling);
  if (declared !== undefined) charge(printExact(declared), sampling);
  if (!branches) return declared === undefined ? sampleOfType(schema, place, sampling) : declared;
  if (declared !== undefined && fits(declared, start, sampling)) return declared;
  let fallback: Json = null;
  for (const branch of branches) {
    if (sampling.budget.steps < 0) break;
    if (contradicts(branch, schema, sampling)) continue;
    const decided = { allOf: [branch, schema, ...undecided.map((anyOf) => ({ anyOf }))] };
    const value = sampleAt(decided, place, sampling, new Set(seen));
    if (value !== null && fits(value, start, sampling)) return value;
    if (!fits(null, start, sampling)) fallback ??= value;
  }
  return fallback;
}

/** A value for a schema, from its own examples where they fit it. The same schema always gives the same value. */
export function sampleValue(schema: unknown, name: string, options: SampleOptions): Json {
  const budgets = { optional: { ...options.optional }, budget: { steps: MAX_STEPS }, patterns: MAX_PATTERNS };
  return sampleAt(schema, { name, depth: 0, variant: 0 }, { ...options, ...budgets });
}
