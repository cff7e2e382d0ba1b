import { asDouble, digitsOf, isExact } from '../../base/exact-json.ts';
import { isObject, valueKey } from '../../base/json.ts';
import { boundOf } from '../../schema/dialects.ts';
import { isFileSchema } from '../../schema/files.ts';
import { allowedValues, type Schema } from '../../schema/keywords.ts';
import { hasType, typesOf } from '../../schema/types.ts';
import { asFile, FILE_SHAPE, FileArgument } from './file-argument.ts';
import { choiceText, typeText } from './problem.ts';
import { mayBeRounded, ROUNDED, unquoted } from './repair.ts';
import { report, type Walk } from './walk.ts';

function numberLimit(value: number, schema: Schema): string | undefined {
  const low = boundOf(schema, 'minimum');
  if (low && (low.exclusive ? value <= low.at : value < low.at)) {
    return `${low.exclusive ? 'more than' : 'at least'} ${low.at}`;
  }
  const high = boundOf(schema, 'maximum');
  if (high && (high.exclusive ? value >= high.at : value > high.at)) {
    return `${high.exclusive ? 'less than' : 'at most'} ${high.at}`;
  }
  const step = schema.multipleOf;
  if (typeof step !== 'number' || step <= 0) return undefined;
  // Binary fractions make 19.99 / 0.01 slightly less than 1999.
  const steps = value / step;
  return Math.abs(steps - Math.round(steps)) > Math.abs(steps) * 1e-13 ? `a multiple of ${step}` : undefined;
}

/** A number that rounds onto a bound may lie on either side of it, so the API judges that one. */
function exactLimit(rounded: number, schema: Schema): string | undefined {
  const isOnBound = boundOf(schema, 'minimum')?.at === rounded || boundOf(schema, 'maximum')?.at === rounded;
  return isOnBound ? undefined : numberLimit(rounded, schema);
}

function countLimit(count: number, least: unknown, most: unknown, unit: string): string | undefined {
  if (typeof least === 'number' && count < least) return `at least ${least} ${unit}, not ${count}`;
  return typeof most === 'number' && count > most ? `at most ${most} ${unit}, not ${count}` : undefined;
}

function codePoints(text: string): number {
  let count = 0;
  for (let at = 0; at < text.length; at += (text.codePointAt(at) ?? 0) > 0xffff ? 2 : 1) count++;
  return count;
}

/** The limit on size or range that a value breaks. `spend` is told of work that grows with the value. */
export function brokenLimit(value: unknown, schema: Schema, spend: (steps: number) => void): string | undefined {
  if (typeof value === 'number') return numberLimit(value, schema);
  if (isExact(value)) return exactLimit(asDouble(value), schema);
  if (typeof value === 'string') {
    if (schema.minLength === undefined && schema.maxLength === undefined) return undefined;
    spend(value.length / 32);
    return countLimit(codePoints(value), schema.minLength, schema.maxLength, 'characters');
  }
  if (Array.isArray(value)) {
    if (schema.uniqueItems === true) {
      const items = value.map(valueKey);
      spend(items.reduce((sum, item) => sum + item.length, 0));
      if (new Set(items).size < items.length) return 'no item twice';
    }
    return countLimit(value.length, schema.minItems, schema.maxItems, 'items');
  }
  if (!isObject(value) || (schema.minProperties === undefined && schema.maxProperties === undefined)) return undefined;
  return countLimit(Object.keys(value).length, schema.minProperties, schema.maxProperties, 'fields');
}

const UNCHECKED = [
  ...['pattern', 'format', 'oneOf', 'patternProperties', 'propertyNames', 'contains', '$dynamicRef'],
  ...['dependencies', 'dependentSchemas', 'unevaluatedItems', 'unevaluatedProperties'],
];

/** The value as the type that the schema names, if it is that or can be repaired to it. */
export function fitType(given: unknown, schema: Schema, walk: Walk): unknown {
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
  // Many APIs answer with an id as a number and take it as a string.
  if (walk.repair && typeof given === 'bigint' && types.includes('string')) {
    if (!types.includes('integer') && !types.includes('number')) value = String(given);
  }
  if (wantsFile && value !== null) {
    value = asFile(value);
    if (!value) report(walk, 'type', () => FILE_SHAPE, isObject(given) ? undefined : given);
  } else if (!hasType(value, types)) report(walk, 'type', () => typeText(types), given);
  else if (!walk.strictText && mayBeRounded(value, types)) report(walk, 'other', () => ROUNDED);
  return value ?? given;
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
export function fitValue(given: unknown, schema: Schema, walk: Walk): unknown {
  if (given instanceof FileArgument) return given;
  let value = given;
  const choices = allowedValues(schema);
  if (choices && !isAmong(value, choices, walk)) {
    value = walk.repair && typeof given === 'string' ? unquoted(given) : undefined;
    if (value === undefined || !isAmong(value, choices, walk)) {
      walk.problems.push({
        path: [...walk.path],
        kind: 'choice',
        expected: () => choiceText(choices),
        choices,
        found: given,
      });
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
