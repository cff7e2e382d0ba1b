import { MAX_NESTING, nestsTooDeep } from '../../base/exact-json.ts';
import { filterValues, isObject, type JsonObject, listOf, objectOf, own } from '../../base/json.ts';
import type { CallPlan } from '../../mapping/catalog.ts';
import { propertiesOf, READ_ONLY } from '../../schema/keywords.ts';
import { Refusal } from '../outcome.ts';
import { conform, MAX_STEPS, missingText } from './conform.ts';
import { FileArgument } from './file-argument.ts';
import { mayBeRounded, ROUNDED, unquoted } from './json-text.ts';
import { type Path, type Problem, problemText, unknownNameText, valueText } from './problem.ts';

export type Arguments = ReadonlyMap<string, unknown>;

const SHOWN_PROBLEMS = 10;
/** Digits stay a string where no schema asks for a number. */
const UNTYPED_ROUNDED = `${ROUNDED}, or give the object or list that holds it as JSON text`;

const HALF_REPAIRED =
  'this has another type than the schema names, and the argument is too large to be repaired throughout. Give every value in its own type (numbers, booleans, objects and lists without quotes), or send less at a time';
/** Each argument gets this many, so that a large one does not keep the next from being read. */
const LEAST_STEPS = 1000;

/** The place of a rounded id in a value. It finds those in free-form parts too, where no schema names a type. */
export function roundedAt(value: unknown): Path | undefined {
  if (typeof value !== 'object' || value === null) return mayBeRounded(value, ['number']) ? [] : undefined;
  const fields = value as Record<string, unknown>;
  for (const key of Array.isArray(value) ? value.keys() : Object.keys(value)) {
    const rest = roundedAt(fields[key]);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** The first place at which two values of one shape differ, such as an argument before and after its repair. */
export function firstDifference(given: unknown, checked: unknown): Path | undefined {
  if (given === checked || checked instanceof FileArgument) return undefined;
  // A symbol is an exact number, and two parses of one number give unequal symbols.
  if (typeof given === 'symbol') return undefined;
  if (typeof given !== 'object' || given === null || Array.isArray(given) !== Array.isArray(checked)) return [];
  const [before, after] = [given, checked] as [Record<string, unknown>, Record<string, unknown>];
  for (const key of Array.isArray(given) ? given.keys() : Object.keys(given)) {
    const rest = firstDifference(before[key], after[key]);
    if (rest) return [key, ...rest];
  }
  return undefined;
}

/** An argument that came as JSON text was parsed in one piece, which is no partial repair. */
function parsedWhole(given: unknown, checked: unknown): unknown {
  if (typeof checked !== 'object') return checked;
  return typeof given === 'string' ? (unquoted(given) ?? given) : given;
}

function argumentObject(args: unknown): JsonObject {
  const given = typeof args === 'string' ? (unquoted(args) ?? args) : (args ?? {});
  if (!isObject(given)) throw new Refusal(`The arguments must be an object, not ${valueText(given)}.`);
  if (nestsTooDeep(given)) throw new Refusal(`The arguments nest more than ${MAX_NESTING} levels deep.`);
  return given;
}

function unknownArgumentText(name: string, plan: CallPlan): string {
  const properties = objectOf(plan.schema.properties);
  const isBodyField = own(objectOf(objectOf(properties.body).properties), name) !== undefined;
  return isBodyField
    ? 'no such argument; this field belongs inside `body`'
    : unknownNameText(name, Object.keys(properties), 'argument');
}

/** A refusal for arguments that do not fit the tool's schema. */
export class InvalidArguments extends Refusal {
  /** False when some problem is one of safety, or a field that the schema lacks because it is fixed. */
  readonly isBySchema: boolean;

  constructor(problems: Problem[], { body, unchecked }: CallPlan) {
    const shown = problems.slice(0, SHOWN_PROBLEMS);
    const lines = new Set(shown.map((problem) => `- ${problemText(problem)}`));
    if (problems.length > SHOWN_PROBLEMS) lines.add('- And more.');
    super(`Invalid arguments:\n${[...lines].join('\n')}`);
    const isFixed = ({ path }: Problem) => body?.fixedFields.some((fixed) => fixed.path.at(-1) === path.at(-1));
    const isUnsafe = ({ expected }: Problem) => [ROUNDED, UNTYPED_ROUNDED, HALF_REPAIRED].includes(expected());
    this.isBySchema = !unchecked && !problems.some(isFixed) && !shown.some(isUnsafe);
  }
}

/** Empty text leaves such an argument out, whatever its type. */
function isOptionalSegment({ parameters }: CallPlan, name: string): boolean {
  return parameters.some(
    ({ optionalSegment, value }) => optionalSegment && 'argument' in value && value.argument === name,
  );
}

/** A form cannot write an empty list. One that was read, and that the API would ignore, is no reason to refuse. */
function withoutEmptyReadOnly(fields: unknown, schema: JsonObject): unknown {
  if (!isObject(fields) || !schema[READ_ONLY]) return fields;
  const isReadOnly = (name: string) => own(objectOf(schema[READ_ONLY]), name) && !own(propertiesOf(schema), name);
  return filterValues(fields, (value, name) => !(Array.isArray(value) && value.length === 0 && isReadOnly(name)));
}

/** Repairs and validates a call's arguments, or refuses it with all that is wrong. */
export function checkArguments(plan: CallPlan, args: unknown): Arguments {
  const given = argumentObject(args);
  const properties = objectOf(plan.schema.properties);
  const required: unknown[] = plan.unchecked?.required ?? listOf(plan.schema.required);
  const { lenient } = plan;
  const resolve = (reference: string) => plan.resolve(reference);
  const budget = { steps: MAX_STEPS };
  const checked = new Map<string, unknown>();
  const problems: Problem[] = [];
  const report = (path: Path, expected: () => string) => problems.push({ path, kind: 'other', expected });

  for (const name of Object.keys(given)) {
    const value = given[name];
    // A `body` that is not listed is fixed or omitted, or is one that this method cannot have.
    const schema = own(properties, name) ?? (plan.unchecked && name !== 'body' ? {} : undefined);
    if (value === undefined || (value === '' && isOptionalSegment(plan, name))) continue;
    if (schema === undefined) {
      report([name], () => unknownArgumentText(name, plan));
      continue;
    }
    const body = name === 'body' && plan.body?.listed ? plan.body : undefined;
    const files = body?.kind === 'multipart' || body?.kind === 'binary';
    budget.steps = Math.max(budget.steps, LEAST_STEPS);
    // Null means "none" unless the document says that it is a value.
    const unchecked = plan.unchecked !== undefined && value !== null;
    const nullLists = lenient && body?.kind === 'json';
    const result = conform(value, schema, { resolve, repair: true, lenient, nullLists, unchecked, files, budget }, [
      name,
    ]);
    const isJsonNull = body?.kind === 'json' && result.problems.length === 0;
    if (value === null && !required.includes(name) && !isJsonNull) continue;
    problems.push(...result.problems);
    const rounded = result.problems.length === 0 && roundedAt(result.value);
    if (rounded) report([name, ...rounded], () => UNTYPED_ROUNDED);
    const repaired = budget.steps < 0 && firstDifference(parsedWhole(value, result.value), result.value);
    if (repaired) report([name, ...repaired], () => HALF_REPAIRED);
    const isForm = body?.kind === 'form' || body?.kind === 'multipart';
    checked.set(name, isForm ? withoutEmptyReadOnly(result.value, objectOf(schema)) : result.value);
  }
  for (const name of required) {
    if (typeof name !== 'string' || checked.has(name)) continue;
    report([name], () => missingText(own(properties, name), { resolve }));
  }
  if (problems.length === 0) return checked;
  throw new InvalidArguments(problems, plan);
}
