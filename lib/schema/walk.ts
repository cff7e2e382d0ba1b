import { objectOf } from '../document/json.ts';
import type { Schema } from '../mapping/catalog.ts';
import { mapSubschemas } from './keywords.ts';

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
