import { objectOf, put } from '../document/json.ts';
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

/** Maps the direct subschemas of a translated schema. It gives the same object back when none changed. */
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

const SAME_VALUE = new Set(['oneOf', 'anyOf', 'allOf', 'then', 'else']);

/** Where a node stands: an argument has depth 1, and so has each alternative of its union. */
export interface Place {
  depth: number;
  /** The name of the property that this very node describes. */
  name?: string;
}

/** A copy of one node with `change` applied to each schema directly inside it, its definitions included. */
export function mapChildren(node: Schema, depth: number, change: (child: Schema, place: Place) => Schema): Schema {
  const copy = {
    ...mapSubschemas(node, (child, keyword, name) =>
      change(child, SAME_VALUE.has(keyword) ? { depth } : { depth: depth + 1, name }),
    ),
  };
  if (node.$defs) {
    const definitions = Object.entries(objectOf(node.$defs));
    copy.$defs = Object.fromEntries(
      definitions.map(([name, inner]) => [name, change(objectOf(inner), { depth: depth + 2 })]),
    );
  }
  return copy;
}

/** Rebuilds a schema from its leaves up. `change` gets a copy of each node, which it may alter. */
export function rewrite(schema: Schema, change: (copy: Schema, place: Place) => Schema): Schema {
  const visit = (node: Schema, place: Place): Schema => change(mapChildren(node, place.depth, visit), place);
  return visit(schema, { depth: 0 });
}

export function someNode(schema: Schema, test: (node: Schema) => boolean): boolean {
  let found = false;
  rewrite(schema, (node) => {
    found ||= test(node);
    return node;
  });
  return found;
}
