import { isObject, type Json, type JsonObject, listOf, objectOf, own } from '../../../lib/document/json.ts';
import { dereference } from '../../../lib/document/pointer.ts';
import { isFileSchema } from '../../../lib/schema/files.ts';
import type { Schema } from '../../../lib/schema/keywords.ts';

/** What a form starts from: an optional value that the person has not touched must not reach a live API. */
export function requiredOnly(sample: JsonObject, root: Schema): JsonObject {
  const resolved = (schema: unknown) => dereference(root, schema)?.value ?? {};

  function prune(value: Json | undefined, given: unknown): Json | undefined {
    const schema = resolved(given);
    const branches = listOf(schema.oneOf ?? schema.anyOf).map(resolved);
    const parts = [schema, ...listOf(schema.allOf).map(resolved), branches.find((branch) => fits(value, branch)) ?? {}];
    if (Array.isArray(value)) return value.map((item) => prune(item, parts.find(({ items }) => items)?.items) as Json);
    const properties: JsonObject = Object.assign(
      Object.create(null),
      ...parts.map((part) => objectOf(part.properties)),
    );
    // A map, a file or an object that needs "at least one" has no required names to go by.
    if (!isObject(value) || Object.keys(properties).length === 0 || schema.minProperties || isFileSchema(schema))
      return value;
    const required = parts.flatMap((part) => listOf(part.required));
    const kept = Object.entries(value).filter(([name]) => required.includes(name));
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
