import { asDouble, digitsOf, isExact } from '../../base/exact-json.ts';
import { isObject, valueKey } from '../../base/json.ts';
import { isFileSchema } from '../../schema/files.ts';
import { allowedValues, type Schema } from '../../schema/keywords.ts';
import { hasType, typesOf } from '../../schema/types.ts';
import { asFile, FILE_SHAPE, FileArgument } from './file-argument.ts';
import { brokenLimit } from './limits.ts';
import { choiceText, typeText } from './problem.ts';
import { mayBeRounded, ROUNDED, unquoted } from './repair.ts';
import { report, type Walk } from './walk.ts';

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
