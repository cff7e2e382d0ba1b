import { mapValues, objectOf, put } from '../base/json.ts';
import { oncePer } from '../base/once.ts';
import type { Schema } from './keywords.ts';

/** `not` and `if` are absent: their schemas hold no reference, and loosening one would tighten the whole. */
const SHAPES = new Map<string, 'one' | 'list' | 'named'>([
  ['properties', 'named'],
  ['patternProperties', 'named'],
  ['dependentSchemas', 'named'],
  ['anyOf', 'list'],
  ['oneOf', 'list'],
  ['allOf', 'list'],
  ['prefixItems', 'list'],
  ['items', 'one'],
  ['additionalProperties', 'one'],
  ['propertyNames', 'one'],
  ['contains', 'one'],
  ['then', 'one'],
  ['else', 'one'],
]);

export function shapeOf(keyword: string): 'one' | 'list' | 'named' | undefined {
  return SHAPES.get(keyword);
}

/** Maps the direct subschemas of a 2020-12 schema. It gives the same object back when none changed. */
export function mapSubschemas(
  schema: Schema,
  change: (subschema: Schema, keyword: string, name?: string) => Schema,
): Schema {
  let copy: Schema | undefined;
  for (const keyword in schema) {
    const shape = SHAPES.get(keyword);
    const value = schema[keyword];
    if (!shape || typeof value !== 'object' || value === null) continue;
    let next: Schema | Schema[] = value as Schema | Schema[];
    if (Array.isArray(value)) {
      const list = (value as Schema[]).map((member) => change(member, keyword));
      if (list.some((member, index) => member !== value[index])) next = list;
    } else if (shape === 'one') next = change(value, keyword);
    else {
      for (const name in value) {
        const member = change(value[name] as Schema, keyword, name);
        if (member === value[name]) continue;
        if (next === value) next = { ...value };
        put(next as Schema, name, member);
      }
    }
    if (next === value) continue;
    copy ??= { ...schema };
    copy[keyword] = next;
  }
  return copy ?? schema;
}

/** The keywords whose schemas describe the value that their parent does. */
export const SAME_VALUE = new Set(['oneOf', 'anyOf', 'allOf', 'then', 'else']);

/** Where a node stands: an argument has depth 1, and so has each alternative of its union. */
export interface Position {
  depth: number;
  /** The name of the property that this very node describes. */
  name?: string;
}

/** Rebuilds a schema and its `$defs` from the leaves up. `change` gets a copy of each node, which it may alter. */
export function rewrite(
  schema: Schema,
  change: (copy: Schema, position: Position) => Schema,
  position: Position = { depth: 0 },
): Schema {
  const { depth } = position;
  const copy = {
    ...mapSubschemas(schema, (child, keyword, name) =>
      rewrite(child, change, SAME_VALUE.has(keyword) ? { depth } : { depth: depth + 1, name }),
    ),
  };
  if (schema.$defs)
    copy.$defs = mapValues(objectOf(schema.$defs), (each) => rewrite(objectOf(each), change, { depth: depth + 2 }));
  return change(copy, position);
}

/** Applies a change to every node of a tree, once per tree. References are left to their own definitions. */
export function everywhere(change: (schema: Schema) => Schema): (schema: Schema) => Schema {
  const visit = (schema: Schema): Schema => change(mapSubschemas(schema, visit));
  return oncePer(visit);
}

export function someNode(schema: Schema, test: (node: Schema) => boolean): boolean {
  let found = false;
  rewrite(schema, (node) => {
    found ||= test(node);
    return node;
  });
  return found;
}
