import { objectOf } from '../../base/json.ts';
import { essence } from '../../base/media-type.ts';
import { withNull } from '../../schema/dialects.ts';
import { branchesOf, constraintsOf, propertiesOf, relaxOneOf, type Schema, without } from '../../schema/keywords.ts';
import { DEFINITION_PREFIX } from '../../schema/references.ts';
import { mapSubschemas, SAME_VALUE } from '../../schema/walk.ts';
import type { Definitions } from './definitions.ts';

const FIELDS = new Set(['properties', 'patternProperties', 'additionalProperties']);

/** Whether the API lays a body over what it has (RFC 7396). A JSON Patch is a list of steps instead. */
export function isMerged(method: string, mediaType: string): boolean {
  const type = essence(mediaType);
  return type.includes('merge-patch') || (method === 'PATCH' && !type.includes('json-patch'));
}

/** Whether a schema describes one step of a JSON Patch (RFC 6902). */
export function isStep(schema: Schema): boolean {
  return ['op', 'path'].every((name) => Object.hasOwn(propertiesOf(schema), name));
}

/**
 * The schema of a change to a value, where documents give that of the value: no field is required, and null clears one.
 * A merge replaces a list whole, so its items stay as they are.
 */
function asMergePatch(schema: Schema, definitions: Definitions, isField = false): Schema {
  const { $ref } = schema;
  if (typeof $ref === 'string') {
    const build = () => asMergePatch(definitions.resolve($ref), definitions, isField);
    const key = `${isField ? 'field' : 'whole'} of a patch ${$ref}`;
    return { ...schema, $ref: definitions.define(key, $ref.slice(DEFINITION_PREFIX.length), build) };
  }
  // Branches that only `required` told apart come to overlap.
  const optional = relaxOneOf(without(schema, 'required', 'dependentRequired', 'minProperties'));
  let patch = mapSubschemas(optional, (inner, keyword) =>
    FIELDS.has(keyword) || SAME_VALUE.has(keyword) || keyword === 'dependentSchemas'
      ? asMergePatch(inner, definitions, FIELDS.has(keyword))
      : inner,
  );
  if (patch.anyOf && branchesOf(patch, 'anyOf').every((branch) => constraintsOf(branch).length === 0))
    patch = without(patch, 'anyOf');
  // A constant names the kind of its object, which cannot be cleared.
  return isField && patch.const === undefined ? withNull(patch) : patch;
}

/** The schema of a merged body. A list of objects other than steps is a bulk update, where each item is a patch. */
export function patchSchema(body: Schema, definitions: Definitions): Schema {
  const list = definitions.expand(body);
  const item = definitions.expand(objectOf(list.items));
  const isBulk = item.properties !== undefined && !isStep(item);
  return isBulk ? { ...list, items: asMergePatch(objectOf(list.items), definitions) } : asMergePatch(body, definitions);
}
