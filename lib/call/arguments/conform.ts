import { isObject, type JsonObject, listOf, objectOf, own, put } from '../../base/json.ts';
import { isNullable, itemKeywords } from '../../schema/dialects.ts';
import { isFileSchema } from '../../schema/files.ts';
import type { Schema } from '../../schema/keywords.ts';
import { fitType, fitValue } from './assertions.ts';
import { FILE_SHAPE, FileArgument } from './file-argument.ts';
import { choiceText, type Path, type Problem, schemaText, unknownNameText } from './problem.ts';
import { type ConformOptions, isDone, report, startWalk, trialOf, type Walk } from './walk.ts';

const MAX_OPTIONS = 200;

/** The problem that shows a branch to be meant for other values: the wrong type, or the wrong discriminator. */
function mismatchOf(problems: Problem[], depth: number): Problem | undefined {
  return problems.find(({ path, kind }) =>
    path.length === depth ? kind !== 'other' : path.length === depth + 1 && kind === 'choice',
  );
}

/** Why a value fits no branch: the problems of the branch that it was most likely meant for, or else the options. */
function explainUnion(failures: Problem[][], depth: number): Problem[] {
  const plausible = failures.filter((problems) => !mismatchOf(problems, depth));
  if (plausible.length > 0) return plausible.reduce((best, next) => (next.length < best.length ? next : best));
  const mismatches = failures.flatMap((problems) => mismatchOf(problems, depth) ?? []);
  const deepest = mismatches.find(({ path }) => path.length > depth) ?? mismatches[0];
  if (!deepest) return [];
  const alike = mismatches.filter(({ path }) => path.at(-1) === deepest.path.at(-1)).slice(0, MAX_OPTIONS);
  if (alike.every((problem) => problem.choices)) {
    const choices = [...new Set(alike.flatMap((problem) => problem.choices?.slice(0, MAX_OPTIONS)))];
    return [{ ...deepest, choices, expected: () => choiceText(choices) }];
  }
  const expected = () =>
    [...new Set(alike.slice(0, 8).map((problem) => problem.expected().slice(0, 300)))].join(' or ');
  return [{ ...deepest, choices: undefined, expected }];
}

const MAX_DEPTH = 500;

// Validators report on a value but cannot repair it inside a union, stop on a budget, or say "this depends on a
// pattern that I did not run". This walk rejects only what the schema certainly rejects; the API judges the rest.

/** Checks a value against a schema and gives it back repaired. The input is never changed. */
export function conform(value: unknown, schema: unknown, options: ConformOptions, path: Path = []) {
  const walk = startWalk(options, path);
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
  if (Array.isArray(value)) value = visitItems(value, schema, walk);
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
  walk.budget.steps -= required.length / 2;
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

/** Whether a value passes a condition: undefined when that depends on something unchecked. */
function passes(value: unknown, condition: unknown, walk: Walk): boolean | undefined {
  const trial = trialOf(walk, false, 1);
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
  for (const repair of walk.repair ? [false, true] : [false]) {
    failures = [];
    for (const branch of branches) {
      // Only the last round's problems are reported.
      const trial = trialOf(walk, repair, repair === walk.repair ? walk.maxProblems : 1);
      const result = visit(value, branch, trial);
      if (trial.problems.length === 0) {
        walk.unsure ||= trial.unsure;
        return result;
      }
      failures.push(trial.problems);
    }
  }
  walk.problems.push(...explainUnion(failures, walk.path.length).slice(0, walk.maxProblems - walk.problems.length));
  return value;
}
