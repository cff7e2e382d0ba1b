import type { JsonObject } from '../../base/json.ts';
import { FLAGS } from '../../schema/keywords.ts';

/** Keywords that draft-07 lacks, or that lose their meaning once `allOf` is merged. */
export const UNTRANSLATED = [
  'unevaluatedItems',
  'dependencies',
  'minContains',
  'maxContains',
  '$dynamicRef',
  '$recursiveRef',
];

/** Where NSwag, OpenAPI Generator and others list the names of an enum's values. */
export const ENUM_NAMES = ['x-enumNames', 'x-enum-varnames'];

const GROUP_OF = new Map<string, number>();
let groupCount = 0;

/** Gives these keywords the next free bit. */
function group(...keywords: string[]): number {
  const bit = 1 << groupCount++;
  for (const keyword of keywords) GROUP_OF.set(keyword, bit);
  return bit;
}

/** Most schemas use three or four keywords out of sixty, so one look at the keys says which passes have work. */
export const GROUP = {
  object: group(
    'properties',
    'patternProperties',
    'dependentSchemas',
    'propertyNames',
    'additionalProperties',
    'unevaluatedProperties',
  ),
  array: group('items', 'prefixItems', 'contains'),
  condition: group('not', 'if'),
  values: group('enum', 'const'),
  /** With `maxProperties`, which `required` can exceed. */
  lowerBounds: group('minimum', 'exclusiveMinimum', 'minLength', 'minItems', 'minProperties', 'maxProperties'),
  union: group('oneOf', 'anyOf'),
  inherits: group('$ref', 'allOf'),
  nullable: group('nullable', 'x-nullable'),
  discriminator: group('discriminator'),
  untranslated: group(...UNTRANSLATED),
  /** Annotations other than the title and description, and what the description repeats. */
  hints: group('default', 'example', 'examples', ...FLAGS, 'format', 'pattern', ...ENUM_NAMES),
};

export function groupsOf(source: JsonObject): number {
  let groups = 0;
  for (const keyword in source) if (source[keyword] !== undefined) groups |= GROUP_OF.get(keyword) ?? 0;
  return groups;
}
