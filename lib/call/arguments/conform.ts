import { asDouble, digitsOf, isExact } from '../../base/exact-json.ts';
import { isObject, type JsonObject, listOf, objectOf, own, put, valueKey } from '../../base/json.ts';
import { isNullable, itemKeywords } from '../../schema/dialects.ts';
import { isFileSchema } from '../../schema/files.ts';
import { allowedValues, propertiesOf, READ_ONLY, type Schema } from '../../schema/keywords.ts';
import { expand } from '../../schema/references.ts';
import { hasType, typesOf } from '../../schema/types.ts';
import { asFile, FILE_SHAPE, FileArgument } from './file-argument.ts';
import { mayBeRounded, ROUNDED, unquoted } from './json-text.ts';
import { brokenLimit } from './limits.ts';
import { choiceText, explainUnion, type Path, type Problem, schemaText, typeText, unknownNameText } from './problem.ts';

// Validators report on a value but cannot repair it inside a union, stop on a budget, or say "this depends on a
// pattern that I did not run". This walk rejects only what the schema certainly rejects; the API judges the rest.

export const MAX_STEPS = 1_000_000;
const MAX_PROBLEMS = 20;
const MAX_DEPTH = 500;
interface ConformOptions {
  resolve(reference: string): unknown;
  /** Turn JSON text into what the schema asks for. */
  repair?: boolean;
  /** Take read-only fields and, with `repair`, a whole number for a string and one value for a list. */
  lenient?: boolean;
  /** Take null for an optional field that is a list or a map, which is how Go and Java write one that is not set. */
  nullLists?: boolean;
  /** Refuse nothing, and repair only objects, lists and long numbers that came as JSON text. */
  unchecked?: boolean;
  /** Take a file object wherever the schema has a file or a string. */
  files?: boolean;
  /** Judge as a client's validator does: `oneOf` is exclusive, and this says what a string's pattern or format wants. */
  strictText?: (text: string, schema: Schema) => string | undefined;
  /** Shared between walks that must be bounded together. */
  budget?: { steps: number };
  /** The walk ends once it has found this many. */
  maxProblems?: number;
}

interface Walk extends ConformOptions {
  repair: boolean;
  /** Whether a repair may give a value another type than the caller did. */
  converts: boolean;
  /** The length of the path to a value that was put in a list, and may not be put in another. */
  wrappedAt: number;
  budget: { steps: number };
  maxProblems: number;
  path: Path;
  depth: number;
  /** The references being followed, each with the length of the path at which it was entered. */
  entered: string[];
  problems: Problem[];
  /** The length of the path at which a branch is being tried, or -1. */
  branchAt: number;
  /** Within `not` or `if`, where passing can lead to a rejection. */
  inCondition: boolean;
  /** Whether the value passed only because something was not checked. */
  unsure: boolean;
}

type Repairs = Pick<Walk, 'repair' | 'converts'>;

const AS_GIVEN: Repairs = { repair: false, converts: false };
const UNQUOTED: Repairs = { repair: true, converts: false };

/** A walk from the same place, whose problems are its own. */
function trialOf(walk: Walk, repairs: Repairs, maxProblems: number): Walk {
  return { ...walk, ...repairs, maxProblems, problems: [], branchAt: walk.path.length, unsure: false };
}

function isDone(walk: Walk): boolean {
  return walk.problems.length >= walk.maxProblems;
}

/** An unchecked walk still needs the problems of a trial, to find the branch that a value is meant for. */
function takesProblems(walk: Walk): boolean {
  return !isDone(walk) && !(walk.unchecked && walk.branchAt === -1);
}

function report(walk: Walk, kind: Problem['kind'], expected: () => string, found?: unknown, key?: string): void {
  if (!takesProblems(walk)) return;
  walk.problems.push({ path: key === undefined ? [...walk.path] : [...walk.path, key], kind, expected, found });
}

/** Checks a value against a schema and gives it back repaired. The input is never changed. */
export function conform(value: unknown, schema: unknown, options: ConformOptions, path: Path = []) {
  const walk: Walk = {
    resolve: options.resolve,
    repair: options.repair ?? false,
    lenient: options.lenient,
    nullLists: options.nullLists,
    unchecked: options.unchecked,
    converts: Boolean(options.repair && options.lenient && !options.unchecked),
    wrappedAt: -1,
    files: options.files,
    strictText: options.strictText,
    budget: options.budget ?? { steps: MAX_STEPS },
    maxProblems: options.maxProblems ?? MAX_PROBLEMS,
    path,
    depth: 0,
    entered: [],
    problems: [],
    branchAt: -1,
    inCondition: false,
    unsure: false,
  };
  return { value: visit(value, schema, walk), problems: walk.problems };
}

function visit(given: unknown, schema: unknown, walk: Walk): unknown {
  if (isDone(walk)) return given;
  if (schema === false) report(walk, 'other', () => 'no value is allowed here');
  if (!isObject(schema) || given instanceof FileArgument || (given === null && isNullable(schema))) return given;
  if (--walk.budget.steps < 0 || walk.depth > MAX_DEPTH) {
    walk.unsure = true;
    return given;
  }
  const known = walk.problems.length;
  let value = fitType(given, schema, walk);
  if (walk.problems.length > known || value instanceof FileArgument) return value;
  walk.depth++;
  if (value === ONE_ITEM) value = visitOneItem(given, schema, walk);
  else if (Array.isArray(value)) value = visitItems(value, schema, walk);
  else if (isObject(value)) value = visitFields(value, schema, walk);
  value = visitApplicators(value, schema, walk);
  walk.depth--;
  return isDone(walk) ? value : fitValue(value, schema, walk);
}

function visitChild(value: unknown, schema: unknown, key: string | number, walk: Walk): unknown {
  walk.path.push(key);
  const result = visit(value, schema, walk);
  walk.path.pop();
  return result;
}

function visitItems(items: unknown[], schema: Schema, walk: Walk): unknown[] {
  const [tupleKey, restKey] = itemKeywords(schema);
  const [first, rest] = [listOf(schema[tupleKey]), schema[restKey]];
  if (rest === undefined && first.length === 0) return items;
  walk.budget.steps -= items.length / 4;
  return items.map((item, index) => visitChild(item, first[index] ?? rest, index, walk));
}

/** One value as a list. If it is of another kind than the items, the caller is told that a list is wanted. */
function visitOneItem(item: unknown, schema: Schema, walk: Walk): unknown {
  const depth = walk.path.length + 1;
  const trial = { ...trialOf(walk, { repair: true, converts: true }, walk.maxProblems), wrappedAt: depth };
  const list = visitItems([item], schema, trial);
  if (trial.problems.some(({ path, kind }) => path.length === depth && kind === 'type')) {
    report(walk, 'type', () => typeText(typesOf(schema)), item);
    return item;
  }
  walk.problems.push(...trial.problems.slice(0, walk.maxProblems - walk.problems.length));
  return list;
}

/** A discriminator rules out most branches of a union, before any of their other fields is walked. */
function hasOtherTag(fields: JsonObject, keys: string[], properties: JsonObject, walk: Walk): boolean {
  return keys.some((key) => {
    const field = objectOf(own(properties, key));
    if (typeof fields[key] !== 'string' || (field.const === undefined && field.enum === undefined)) return false;
    const known = walk.problems.length;
    visitChild(fields[key], field, key, walk);
    return walk.problems.length > known;
  });
}

function visitFields(fields: JsonObject, schema: Schema, walk: Walk): Record<string, unknown> {
  const properties = objectOf(schema.properties);
  const others = schema.patternProperties === undefined ? schema.additionalProperties : undefined;
  const keys = Object.keys(fields);
  walk.budget.steps -= keys.length / 2;
  if (walk.branchAt === walk.path.length && hasOtherTag(fields, keys, properties, walk)) {
    walk.maxProblems = walk.problems.length;
    return fields;
  }
  const readOnly = walk.lenient ? (schema[READ_ONLY] as JsonObject | undefined) : undefined;
  const isReadOnly = (key: string) => own(properties, key) === undefined && own(readOnly, key) !== undefined;
  // `author: { id }` refers to something that exists, and needs none of the fields that would make a new one.
  const isReference = readOnly && walk.path.length > 1 && keys.some(isReadOnly);
  let required = isReference ? [] : listOf(schema.required);
  let result: Record<string, unknown> = fields;
  for (const key of keys) {
    const field = own(properties, key);
    if (fields[key] === undefined) continue;
    if (schema.dependentRequired) required = required.concat(listOf(own(objectOf(schema.dependentRequired), key)));
    const readOnlyField = field === undefined ? own(readOnly, key) : undefined;
    if (field === undefined && readOnlyField === undefined && others === false) {
      report(walk, 'other', () => unknownNameText(key, Object.keys(properties), 'field'), undefined, key);
      continue;
    }
    if (fields[key] === null && walk.nullLists && isListOrMap(field, walk) && !required.includes(key)) continue;
    const value = readOnlyField
      ? readOnlyValue(fields[key], readOnlyField, walk)
      : visitChild(fields[key], field ?? others, key, walk);
    if (value === fields[key]) continue;
    if (result === fields) result = { ...fields };
    put(result, key, value);
  }
  walk.budget.steps -= required.length / 2;
  for (const key of required) {
    if (typeof key !== 'string' || own(fields, key) !== undefined) continue;
    report(walk, 'other', () => missingText(own(properties, key), walk), undefined, key);
  }
  return result;
}

/** A reference's target, and any other schema as it is. */
function targetOf(schema: unknown, resolve: ConformOptions['resolve']): Schema {
  const { $ref } = objectOf(schema);
  return objectOf(typeof $ref === 'string' ? resolve($ref) : schema);
}

function isListOrMap(field: unknown, { resolve }: Walk): boolean {
  const schema = targetOf(field, resolve);
  return typesOf(schema).includes('array') || (isObject(schema.additionalProperties) && !schema.properties);
}

/** A read-only field is not checked: the API wrote it, and knows better than its document. */
function readOnlyValue(value: unknown, schema: unknown, walk: Walk): unknown {
  const types = typesOf(objectOf(schema));
  const number = walk.repair && typeof value === 'string' && !types.includes('string') ? unquoted(value) : undefined;
  return isExact(number) && hasType(number, types) ? number : value;
}

export function missingText(schema: unknown, { resolve }: Pick<ConformOptions, 'resolve'>): string {
  const target = targetOf(schema, resolve);
  return `missing; expected ${isFileSchema(target) ? FILE_SHAPE : schemaText(target)}`;
}

/** Whether a value passes a condition: undefined when that depends on something unchecked. */
function passes(value: unknown, condition: unknown, walk: Walk): boolean | undefined {
  const trial = trialOf(walk, AS_GIVEN, 1);
  trial.inCondition = true;
  visit(value, condition, trial);
  if (trial.problems.length > 0) return false;
  walk.unsure ||= trial.unsure;
  return trial.unsure ? undefined : true;
}

/** A subtype may lead back to itself through its parent's `oneOf`. Meeting it again on the same value adds nothing. */
function visitReference(value: unknown, reference: string, walk: Walk): unknown {
  const key = `${walk.path.length} ${reference}`;
  if (walk.entered.includes(key)) return value;
  walk.entered.push(key);
  const result = visit(value, walk.resolve(reference), walk);
  walk.entered.pop();
  return result;
}

function visitApplicators(given: unknown, schema: Schema, walk: Walk): unknown {
  let value = typeof schema.$ref === 'string' ? visitReference(given, schema.$ref, walk) : given;
  if (schema.allOf) for (const member of listOf(schema.allOf)) value = visit(value, member, walk);
  if (schema.anyOf) value = visitUnion(value, listOf(schema.anyOf), walk);
  if (schema.oneOf) value = visitUnion(value, listOf(schema.oneOf), walk);
  if (schema.oneOf && walk.strictText && listOf(schema.oneOf).filter((one) => passes(value, one, walk)).length > 1) {
    report(walk, 'other', () => 'fits more than one branch of a oneOf');
  }
  if (schema.not !== undefined && passes(value, schema.not, walk)) {
    report(walk, 'other', () => `must not be ${schemaText(objectOf(schema.not))}`);
  }
  const verdict = schema.if === undefined ? undefined : passes(value, schema.if, walk);
  return verdict === undefined ? value : visit(value, verdict ? schema.then : schema.else, walk);
}

/** A value that fits some branch as it is never gets repaired to fit another. */
function visitUnion(value: unknown, branches: unknown[], walk: Walk): unknown {
  if (isDone(walk)) return value;
  let failures: Problem[][] = [];
  const last = { repair: walk.repair, converts: walk.converts };
  // "5" is the number before it is a list of one text.
  const between = walk.converts && typeof value === 'string' ? [UNQUOTED] : [];
  for (const repairs of walk.repair ? [AS_GIVEN, ...between, last] : [last]) {
    failures = [];
    for (const branch of branches) {
      // Only the last round's problems are reported.
      const trial = trialOf(walk, repairs, repairs === last ? walk.maxProblems : 1);
      const result = visit(value, branch, trial);
      if (trial.problems.length === 0) {
        walk.unsure ||= trial.unsure;
        return result;
      }
      failures.push(trial.problems);
    }
  }
  if (!takesProblems(walk)) return value;
  walk.problems.push(...explainUnion(failures, walk.path.length).slice(0, walk.maxProblems - walk.problems.length));
  return value;
}

const LEFT_TO_API = [
  ...['pattern', 'format', 'oneOf', 'patternProperties', 'propertyNames', 'contains', '$dynamicRef'],
  ...['dependencies', 'dependentSchemas', 'unevaluatedItems', 'unevaluatedProperties'],
];

/** Stands for a value that is to be put in a list. */
const ONE_ITEM = {};
/** A number for one of these is a mistake, such as a timestamp for a date. */
const NEVER_DIGITS = /^(date|date-time|time|duration|email|uri|url|uuid|ipv[46]|byte|binary)$/;

/** The text for a value that a string schema takes in its place. A fraction may have lost a digit: 1.10 reads as 1.1. */
function asText(given: unknown, schema: Schema, walk: Walk): string | undefined {
  // Many APIs answer with an id as a number and take it as a string.
  if (typeof given === 'bigint' && !walk.unchecked) return String(given);
  if (!walk.converts || typeof given === 'object' || typeof given === 'symbol') return undefined;
  const isId = Number.isSafeInteger(given) && !NEVER_DIGITS.test(String(schema.format));
  return isId || allowedValues(schema)?.includes(String(given)) ? String(given) : undefined;
}

/** Empty text, broken JSON, and an object with none of an item's fields are more likely mistakes. */
function mayBeOneItem(given: unknown, schema: Schema, walk: Walk): boolean {
  if (!walk.converts || given === null || walk.wrappedAt === walk.path.length) return false;
  if (typeof given === 'string') return !/^\s*(\[|$)/.test(given);
  if (!isObject(given)) return true;
  const item = expand(objectOf(schema.items), (reference) => objectOf(walk.resolve(reference)));
  if (!item.properties) return Object.keys(item).length > 0;
  return Object.keys(given).some((key) => own(propertiesOf(item), key) ?? own(objectOf(item[READ_ONLY]), key));
}

/** JSON text as its value, if this walk repairs that kind of value. */
function repairedText(text: string, walk: Walk): unknown {
  const value = walk.repair ? unquoted(text) : undefined;
  return !walk.unchecked || typeof value === 'object' || isExact(value) ? value : undefined;
}

/** The value as the type that the schema names, if it is that or can be repaired to it. */
function fitType(given: unknown, schema: Schema, walk: Walk): unknown {
  const types = typesOf(schema);
  const wantsFile = walk.files && isFileSchema(schema);
  const file = wantsFile || (walk.files && types.includes('string')) ? asFile(given) : undefined;
  if (file) return file;
  if (types.length === 0) return given;
  let value = given;
  if (walk.repair && typeof given === 'string' && !types.includes('string')) {
    walk.budget.steps -= given.length / 32;
    value = repairedText(given, walk) ?? given;
  }
  if (wantsFile && value !== null) {
    value = asFile(value);
    if (!value) report(walk, 'type', () => FILE_SHAPE, isObject(given) ? undefined : given);
    return value ?? given;
  }
  if (hasType(value, types)) {
    if (!walk.strictText && mayBeRounded(value, types)) report(walk, 'other', () => ROUNDED);
    return value;
  }
  const text = walk.repair && types.includes('string') ? asText(given, schema, walk) : undefined;
  if (text !== undefined) return text;
  if (types.includes('array') && mayBeOneItem(given, schema, walk)) return ONE_ITEM;
  if (walk.converts && types.includes('string') && mayBeRounded(given, ['integer']))
    report(walk, 'other', () => ROUNDED);
  else report(walk, 'type', () => typeText(types), given);
  return given;
}

function isAmong(value: unknown, choices: unknown[], walk: Walk): boolean {
  walk.budget.steps -= choices.length / 8;
  // The document's own numbers are doubles.
  if (isExact(value)) return choices.includes(asDouble(value)) || choices.includes(digitsOf(value));
  if (typeof value !== 'object' || value === null) return choices.includes(value);
  const text = valueKey(value);
  walk.budget.steps -= text.length + choices.length;
  return choices.some((choice) => typeof choice === 'object' && valueKey(choice) === text);
}

/** Checks `const`, `enum` and the limits. */
function fitValue(given: unknown, schema: Schema, walk: Walk): unknown {
  if (given instanceof FileArgument) return given;
  // Documents give defaults that their own enum or bounds rule out.
  if (walk.lenient && given === schema.default && !walk.inCondition) return given;
  let value = given;
  const choices = allowedValues(schema);
  if (choices && !isAmong(value, choices, walk)) {
    value =
      typeof given === 'string' ? repairedText(given, walk) : walk.converts ? asText(given, schema, walk) : undefined;
    if (value === undefined || !isAmong(value, choices, walk)) {
      const expected = () => choiceText(choices);
      if (takesProblems(walk))
        walk.problems.push({ path: [...walk.path], kind: 'choice', expected, choices, found: given });
      return given;
    }
  }
  const limit =
    brokenLimit(value, schema, walk.budget) ??
    (typeof value === 'string' ? walk.strictText?.(value, schema) : undefined);
  if (limit) report(walk, 'other', () => `expected ${limit}`, typeof value === 'number' ? value : undefined);
  walk.unsure ||= walk.inCondition && LEFT_TO_API.some((keyword) => schema[keyword] !== undefined);
  return value;
}
