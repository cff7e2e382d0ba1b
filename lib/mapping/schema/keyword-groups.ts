import type { JsonObject } from '../../document/json.ts';

/** Most schemas use three or four keywords out of sixty, so one look at the keys says which passes have work. */
export const GROUP = {
  object: 1,
  array: 2,
  condition: 4,
  values: 8,
  union: 16,
  inherits: 32,
  nullable: 64,
  discriminator: 128,
  untranslated: 256,
  /** Annotations other than the title and description, and what the description repeats. */
  hints: 512,
} as const;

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

const MEMBERS: Record<keyof typeof GROUP, string[]> = {
  object: [
    'properties',
    'patternProperties',
    'dependentSchemas',
    'propertyNames',
    'additionalProperties',
    'unevaluatedProperties',
  ],
  array: ['items', 'prefixItems', 'contains'],
  condition: ['not', 'if'],
  values: ['enum', 'const'],
  union: ['oneOf', 'anyOf'],
  inherits: ['$ref', 'allOf'],
  nullable: ['nullable', 'x-nullable'],
  discriminator: ['discriminator'],
  untranslated: UNTRANSLATED,
  hints: ['default', 'example', 'examples', 'deprecated', 'readOnly', 'writeOnly', 'format', 'pattern', ...ENUM_NAMES],
};

const GROUP_OF = new Map(
  Object.entries(MEMBERS).flatMap(([group, keywords]) =>
    keywords.map((keyword) => [keyword, GROUP[group as keyof typeof GROUP]]),
  ),
);

export function groupsOf(source: JsonObject): number {
  let groups = 0;
  for (const keyword in source) if (source[keyword] !== undefined) groups |= GROUP_OF.get(keyword) ?? 0;
  return groups;
}
