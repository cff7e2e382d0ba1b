import { isObject, type Json, type JsonObject, listOf, objectOf, own } from '../../../lib/base/json.ts';
import { flatten } from '../../../lib/schema/all-of.ts';
import { isFileSchema } from '../../../lib/schema/files.ts';
import { propertiesOf, type Schema } from '../../../lib/schema/keywords.ts';
import { resolverFor } from '../../../lib/schema/references.ts';

/** What a form starts from: an optional value that the person has not touched must not reach a live API. */
export function requiredOnly(sample: JsonObject, root: Schema): JsonObject {
  const flat = (schema: unknown) => flatten(schema, resolverFor(root)).schema;

  function prune(value: Json | undefined, given: unknown): Json | undefined {
    const { oneOf, anyOf } = flat(given);
    const schema = flat({ allOf: [given, listOf(oneOf ?? anyOf).find((branch) => fits(value, flat(branch)))] });
    if (Array.isArray(value)) return value.map((item) => prune(item, schema.items) as Json);
    const properties = propertiesOf(schema);
    // A map, a file or an object that needs "at least one" has no required names to go by.
    if (!isObject(value) || Object.keys(properties).length === 0 || schema.minProperties || isFileSchema(schema))
      return value;
    const kept = Object.entries(value).filter(([name]) => listOf(schema.required).includes(name));
    return Object.fromEntries(kept.map(([name, field]) => [name, prune(field, own(properties, name))]));
  }

  return prune(sample, root) as JsonObject;
}

function fits(value: Json | undefined, branch: Schema): boolean {
  if (Array.isArray(value)) return branch.items !== undefined;
  const fields = objectOf(value);
  const constants = Object.entries(objectOf(branch.properties)).filter(
    ([, field]) => objectOf(field).const !== undefined,
  );
  return (
    (branch.properties ?? branch.required) !== undefined &&
    listOf(branch.required).every((name) => Object.hasOwn(fields, String(name))) &&
    constants.every(([name, field]) => (own(fields, name) ?? objectOf(field).const) === objectOf(field).const)
  );
}
