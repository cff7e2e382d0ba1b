import { append } from '../base/group-by.ts';
import { type JsonObject, listOf, objectOf } from '../base/json.ts';
import { child, resolveReference, valueAt } from '../base/pointer.ts';

/**
 * Indexes the schemas under `section` by what their `allOf` refers to, since a parent does not list its subtypes.
 * Returns a lookup from a schema's pointer to the pointers of those that extend it, at any depth.
 */
export function indexSubtypes(root: JsonObject, section: string): (parent: string) => string[] {
  const children = new Map<string, string[]>();
  for (const [name, schema] of Object.entries(objectOf(valueAt(root, section)))) {
    for (const part of listOf(objectOf(schema).allOf)) {
      const { $ref } = objectOf(part);
      const parent = typeof $ref === 'string' ? resolveReference(root, $ref)?.pointer : undefined;
      if (parent !== undefined) append(children, parent, child(section, name));
    }
  }
  return (parent) => {
    const found = new Set([parent]);
    for (const pointer of found) for (const each of children.get(pointer) ?? []) found.add(each);
    return [...found].slice(1);
  };
}
