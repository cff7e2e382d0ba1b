import { isObject, type JsonObject, listOf, objectOf, own, put } from '../../document/json.ts';
import type { Schema } from '../../mapping/catalog.ts';
import { asFile, FILE_SHAPE, FileArgument, isFileSchema } from './file-argument.ts';
import { brokenLimit, canonical } from './limits.ts';
import { choiceText, type Path, type Problem, schemaText, typesOf, typeText, unknownNameText } from './problem.ts';
import { hasType, mayBeRounded, unquoted } from './repair.ts';
import { explainUnion } from './union-problems.ts';

// Validators report on a value but cannot repair it inside a union, stop on a budget, or say "this depends on a
// pattern that I did not run". This walk rejects only what the schema certainly rejects; the API judges the rest.

export interface ConformOptions {
  resolve(reference: string): unknown;
  /** Turn JSON text into what the schema asks for. */
  repair?: boolean;
  /** Take a file object wherever the schema has a file or a string. */
  files?: boolean;
  /** Judge as a client's validator does: `oneOf` is exclusive, and this says what a string's pattern or format wants. */
  strictText?: (text: string, schema: Schema) => string | undefined;
  /** Shared between walks that must be bounded together. */
  budget?: { steps: number };
}

interface Walk extends ConformOptions {
  budget: { steps: number };
  path: Path;
  depth: number;
  problems: Problem[];
  /** Within `not` or `if`, where passing can lead to a rejection. */
  inCondition: boolean;
  /** Whether the value passed only because something was not checked. */
  unsure: boolean;
}

const MAX_STEPS = 1_000_000;
const MAX_DEPTH = 500;
const MAX_PROBLEMS = 20;
const UNCHECKED = [
  ...['pattern', 'format', 'oneOf', 'patternProperties', 'propertyNames', 'contains', '$dynamicRef'],
  ...['dependencies', 'dependentSchemas', 'unevaluatedItems', 'unevaluatedProperties'],
];
const ROUNDED =
  'this number is too large to have arrived exactly; send its digits as a string, such as "9007199254740993"';

/** Checks a value against a schema and gives it back repaired. The input is never changed. */
export function conform(value: unknown, schema: unknown, options: ConformOptions, path: Path = []) {
  const { resolve, repair, files, strictText, budget = { steps: MAX_STEPS } } = options;
  const walk: Walk = {
    resolve,
    repair,
    files,
    strictText,
    budget,
    path,
    depth: 0,
    problems: [],
    inCondition: false,
    unsure: false,
  };
  return { value: visit(value, schema, walk), problems: walk.problems };
}

function report(walk: Walk, kind: Problem['kind'], expected: () => string, found?: unknown, key?: string): void {
  if (walk.problems.length >= MAX_PROBLEMS) return;
  walk.problems.push({ path: key === undefined ? [...walk.path] : [...walk.path, key], kind, expected, found });
}

function visit(given: unknown, schema: unknown, walk: Walk): unknown {
  if (schema === false) report(walk, 'other', () => 'no value is allowed here');
  if (!isObject(schema) || given instanceof FileArgument || (given === null && schema.nullable === true)) return given;
  if (--walk.budget.steps < 0 || walk.depth > MAX_DEPTH) {
    walk.unsure = true;
    return given;
  }
  const known = walk.problems.length;
  let value = fitType(given, schema, walk);
  if (walk.problems.length > known || value instanceof FileArgument) return value;
  walk.depth++;
  if (Array.isArray(value)) value = visitItems(value, schema, walk);
  else if (isObject(value)) value = visitFields(value, schema, walk);
  value = visitApplicators(value, schema, walk);
  walk.depth--;
  return fitValue(value, schema, walk);
}

function visitChild(value: unknown, schema: unknown, key: string | number, walk: Walk): unknown {
  walk.path.push(key);
  const result = visit(value, schema, walk);
  walk.path.pop();
  return result;
}

function fitType(given: unknown, schema: Schema, walk: Walk): unknown {
  const types = typesOf(schema);
  const wantsFile = walk.files && isFileSchema(schema);
  const file = wantsFile || (walk.files && types.includes('string')) ? asFile(given) : undefined;
  if (file) return file;
  if (types.length === 0) return given;
  let value = given;
  if (walk.repair && typeof given === 'string' && !types.includes('string')) {
    walk.budget.steps -= given.length / 32;
    value = unquoted(given) ?? given;
  }
  if (wantsFile && value !== null) {
    value = asFile(value);
    if (!value) report(walk, 'type', () => FILE_SHAPE, isObject(given) ? undefined : given);
  } else if (!types.some((type) => hasType(value, type))) report(walk, 'type', () => typeText(types), given);
  else if (!walk.strictText && mayBeRounded(value, types)) report(walk, 'other', () => ROUNDED);
  return value ?? given;
}

function isAmong(value: unknown, choices: unknown[], walk: Walk): boolean {
  walk.budget.steps -= choices.length / 8;
  if (typeof value === 'bigint') return choices.includes(Number(value)) || choices.includes(String(value));
  if (typeof value !== 'object' || value === null) return choices.includes(value);
  const text = canonical(value);
  walk.budget.steps -= text.length + choices.length;
  return choices.some((choice) => typeof choice === 'object' && canonical(choice) === text);
}

function fitValue(given: unknown, schema: Schema, walk: Walk): unknown {
  if (given instanceof FileArgument) return given;
  let value = given;
  const choices = schema.const === undefined ? schema.enum : [schema.const];
  if (Array.isArray(choices) && !isAmong(value, choices, walk)) {
    value = walk.repair && typeof given === 'string' ? unquoted(given) : undefined;
    if (value === undefined || !isAmong(value, choices, walk)) {
      report(walk, 'choice', () => choiceText(choices), given);
      return given;
    }
  }
  const limit =
    brokenLimit(value, schema, (steps) => {
      walk.budget.steps -= steps;
    }) ?? (typeof value === 'string' ? walk.strictText?.(value, schema) : undefined);
  if (limit) report(walk, 'other', () => `expected ${limit}`, typeof value === 'number' ? value : undefined);
  walk.unsure ||= walk.inCondition && UNCHECKED.some((keyword) => schema[keyword] !== undefined);
  return value;
}

function visitItems(items: unknown[], schema: Schema, walk: Walk): unknown[] {
  const isTuple = Array.isArray(schema.items);
  const first = listOf(isTuple ? schema.items : schema.prefixItems);
  const rest = isTuple ? schema.additionalItems : schema.items;
  if (rest === undefined && first.length === 0) return items;
  walk.budget.steps -= items.length / 4;
  return items.map((item, index) => visitChild(item, first[index] ?? rest, index, walk));
}

function visitFields(fields: JsonObject, schema: Schema, walk: Walk): Record<string, unknown> {
  const properties = objectOf(schema.properties);
  const others = schema.patternProperties === undefined ? schema.additionalProperties : undefined;
  const keys = Object.keys(fields);
  let required = listOf(schema.required);
  let result: Record<string, unknown> = fields;
  for (const key of keys) {
    const field = own(properties, key);
    if (fields[key] === undefined) continue;
    if (schema.dependentRequired) required = required.concat(listOf(own(objectOf(schema.dependentRequired), key)));
    if (field === undefined && others === false) {
      report(walk, 'other', () => unknownNameText(key, Object.keys(properties), 'field'), undefined, key);
      continue;
    }
    const value = visitChild(fields[key], field ?? others, key, walk);
    if (value === fields[key]) continue;
    if (result === fields) result = { ...fields };
    put(result, key, value);
  }
  walk.budget.steps -= (keys.length + required.length) / 2;
  for (const key of required) {
    if (typeof key !== 'string' || own(fields, key) !== undefined) continue;
    report(walk, 'other', () => missingText(own(properties, key), walk), undefined, key);
  }
  return result;
}

export function missingText(schema: unknown, { resolve }: Pick<ConformOptions, 'resolve'>): string {
  const { $ref } = objectOf(schema);
  const target = objectOf(typeof $ref === 'string' ? resolve($ref) : schema);
  return `missing; expected ${isFileSchema(target) ? FILE_SHAPE : schemaText(target)}`;
}

/** Tries a schema without reporting what it finds. */
function attempt(value: unknown, schema: unknown, walk: Walk, repair: boolean) {
  const trial: Walk = { ...walk, repair, problems: [], unsure: false };
  walk.budget.steps -= 2;
  return { value: visit(value, schema, trial), problems: trial.problems, unsure: trial.unsure };
}

function visitApplicators(given: unknown, schema: Schema, walk: Walk): unknown {
  let value = typeof schema.$ref === 'string' ? visit(given, walk.resolve(schema.$ref), walk) : given;
  if (schema.allOf) for (const member of listOf(schema.allOf)) value = visit(value, member, walk);
  if (schema.anyOf) value = visitUnion(value, listOf(schema.anyOf), walk);
  if (schema.oneOf) value = visitUnion(value, listOf(schema.oneOf), walk);
  if (schema.oneOf && walk.strictText) {
    const fits = listOf(schema.oneOf).filter((branch) => attempt(value, branch, walk, false).problems.length === 0);
    if (fits.length > 1) report(walk, 'other', () => 'fits more than one branch of a oneOf');
  }
  if (schema.not !== undefined) {
    const { problems, unsure } = attempt(value, schema.not, { ...walk, inCondition: true }, false);
    if (problems.length === 0 && unsure) walk.unsure = true;
    else if (problems.length === 0) report(walk, 'other', () => `must not be ${schemaText(objectOf(schema.not))}`);
  }
  if (schema.if !== undefined) {
    const { problems, unsure } = attempt(value, schema.if, { ...walk, inCondition: true }, false);
    if (problems.length === 0 && unsure) walk.unsure = true;
    else value = visit(value, problems.length === 0 ? schema.then : schema.else, walk);
  }
  return value;
}

/** A value that fits some branch as it is never gets repaired to fit another. */
function visitUnion(value: unknown, branches: unknown[], walk: Walk): unknown {
  let failures: Problem[][] = [];
  for (const repair of walk.repair ? [false, true] : [false]) {
    failures = [];
    for (const branch of branches) {
      const trial = attempt(value, branch, walk, repair);
      if (trial.problems.length === 0) {
        walk.unsure ||= trial.unsure;
        return trial.value;
      }
      failures.push(trial.problems);
    }
  }
  walk.problems.push(...explainUnion(failures, walk.path.length).slice(0, MAX_PROBLEMS - walk.problems.length));
  return value;
}
