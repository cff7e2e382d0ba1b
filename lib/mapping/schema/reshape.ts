import { listOf } from '../../document/json.ts';
import { oncePer } from '../../document/once.ts';
import { ANNOTATIONS, relaxOneOf, type Schema, without } from '../../schema/keywords.ts';
import { typeKeyword, typesOf } from '../../schema/types.ts';
import { mapSubschemas } from '../../schema/walk.ts';
import { withSentence } from '../plain-text.ts';

export const MAX_ENUM_VALUES = 100;
const SHOWN_ENUM_VALUES = 12;

/** Applies a change to every node of a tree, once per tree. References are left to their own definitions. */
function everywhere(change: (schema: Schema) => Schema): (schema: Schema) => Schema {
  const visit = (schema: Schema): Schema => change(mapSubschemas(schema, visit));
  return oncePer(visit);
}

/** A huge enum costs tokens on every turn. Calls are still validated against all of it. */
export const withShortEnums = everywhere((schema) => {
  if (!Array.isArray(schema.enum) || schema.enum.length <= MAX_ENUM_VALUES) return schema;
  const shown = schema.enum.slice(0, SHOWN_ENUM_VALUES).map((value) => JSON.stringify(value));
  const hint = `One of ${schema.enum.length} values, such as ${shown.join(', ')}.`;
  return { ...without(schema, 'enum'), description: withSentence(schema.description as string | undefined, hint) };
});

const STRUCTURE = new Set([
  ...ANNOTATIONS,
  '$ref',
  'type',
  'properties',
  'items',
  'anyOf',
  'allOf',
  'additionalProperties',
]);

/** Keeps a response's shape and none of its promises: real APIs add fields, omit them and send null. */
export const loosened = everywhere((strict) => {
  const relaxed = relaxOneOf(strict);
  const schema = Object.fromEntries(Object.entries(relaxed).filter(([keyword]) => STRUCTURE.has(keyword)));
  if (typeof schema.additionalProperties === 'boolean' || strict.patternProperties) delete schema.additionalProperties;
  if (schema.type !== undefined) {
    // An integer that JavaScript cannot hold reaches `structuredContent` as a string.
    const mayBeDigits = /^u?int64$/.test(String(strict.format));
    schema.type = typeKeyword([...typesOf(schema), ...(mayBeDigits ? ['string'] : []), 'null']);
  }
  const values = listOf(strict.enum).filter((value) => value !== null);
  if (values.length > 0 && values.length <= SHOWN_ENUM_VALUES) schema.examples = values;
  return schema;
});
