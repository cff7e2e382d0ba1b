import { filterValues, isObject, listOf, own, put } from '../base/json.ts';
import { ANNOTATIONS, allowedValues, branchesOf, constraintsOf, relaxOneOf, type Schema, without } from './keywords.ts';
import { typeKeyword, typesOf } from './types.ts';

// OpenAPI 3.0, draft-07 and 2020-12 spell null, exclusive bounds and tuples differently.

const NULL: Schema = { type: 'null' };
const EXCLUSIVE = { minimum: 'exclusiveMinimum', maximum: 'exclusiveMaximum' } as const;

/** Whether the schema admits null in OpenAPI 3.0's or Swagger's way. */
export function isNullable(schema: Schema): boolean {
  const says = (part: Schema) => part.nullable === true || part['x-nullable'] === true;
  // `allOf: [$ref, { nullable: true }]` is a common way to say it.
  return (
    says(schema) ||
    listOf(schema.allOf).some((part) => isObject(part) && says(part) && constraintsOf(part).length === 0)
  );
}

/** The schema that also accepts null. Every keyword that could refuse it has to agree. */
export function withNull(schema: Schema): Schema {
  if (schema.$ref || schema.allOf || schema.not || schema.if) {
    const annotations = filterValues(schema, (_, keyword) => ANNOTATIONS.has(keyword));
    return { anyOf: [without(schema, ...ANNOTATIONS), NULL], ...annotations };
  }
  // A branch may accept null already, and `oneOf` refuses a value that matches two.
  if (schema.oneOf) return withNull(relaxOneOf(schema));

  const result = without(schema, 'const');
  if (schema.type) result.type = typeKeyword([...typesOf(schema), 'null']);
  const values = allowedValues(schema);
  if (values) result.enum = values.includes(null) ? values : [...values, null];
  const branches = branchesOf(schema, 'anyOf');
  if (branches.length > 0 && !branches.some((branch) => branch.type === 'null' && !allowedValues(branch))) {
    result.anyOf = [...branches, NULL];
  }
  return result;
}

/** OpenAPI 3.0 makes a bound exclusive with a boolean beside it. This gives JSON Schema's number instead. */
export function withNumericBounds(schema: Schema): Schema {
  if (typeof schema.exclusiveMinimum !== 'boolean' && typeof schema.exclusiveMaximum !== 'boolean') return schema;
  const result: Schema = {};
  for (const [keyword, value] of Object.entries(schema)) {
    if (typeof value === 'boolean' && keyword.startsWith('exclusive')) continue;
    const exclusive = own(EXCLUSIVE, keyword);
    put(result, exclusive && schema[exclusive] === true ? exclusive : keyword, value);
  }
  return result;
}

/** The tighter of one side's inclusive and exclusive bounds. */
export function boundOf(schema: Schema, side: 'minimum' | 'maximum'): { at: number; exclusive: boolean } | undefined {
  const { [side]: plain, [EXCLUSIVE[side]]: exclusive } = withNumericBounds(schema);
  if (typeof exclusive !== 'number') return typeof plain === 'number' ? { at: plain, exclusive: false } : undefined;
  const plainIsTighter = typeof plain === 'number' && (side === 'minimum' ? plain > exclusive : plain < exclusive);
  return plainIsTighter ? { at: plain, exclusive: false } : { at: exclusive, exclusive: true };
}

/** The keywords that hold the schemas of an array's first items, and the schema of the rest. */
export function itemKeywords(schema: Schema): [tuple: string, rest: string] {
  return Array.isArray(schema.items) ? ['items', 'additionalItems'] : ['prefixItems', 'items'];
}
