import { ANNOTATIONS, allowedValues, branchesOf, relaxOneOf, type Schema, without } from './keywords.ts';
import { typeKeyword, typesOf } from './types.ts';

const NULL: Schema = { type: 'null' };

/** The schema that also accepts null. Every keyword that could refuse it has to agree. */
export function withNull(schema: Schema): Schema {
  if (schema.$ref || schema.allOf || schema.not || schema.if) {
    const annotations = Object.entries(schema).filter(([keyword]) => ANNOTATIONS.has(keyword));
    return { anyOf: [without(schema, ...ANNOTATIONS), NULL], ...Object.fromEntries(annotations) };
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
