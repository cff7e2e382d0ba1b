import { isObject, type Json, type JsonObject, objectOf, put } from '../../document/json.ts';
import type { Schema } from '../catalog.ts';

const MAPS = new Set(['properties', 'patternProperties', 'dependentSchemas', '$defs']);
const INNER = new Set(['items', 'prefixItems', 'contains', 'additionalProperties', 'propertyNames']);
const BESIDE = new Set(['oneOf', 'anyOf', 'allOf', 'not', 'if', 'then', 'else']);

/** Where a node stands: an argument has depth 1, and so has each alternative of its union. */
export interface Place {
  depth: number;
  /** The name of the property that this very node describes. */
  name?: string;
}

/** A copy of one node with `change` applied to each schema directly inside it. */
export function mapChildren(node: Schema, depth: number, change: (child: Schema, place: Place) => Schema): Schema {
  const one = (value: Json, place: Place): Json => (isObject(value) ? change(value, place) : value);
  const copy: Schema = {};
  for (const [keyword, value] of Object.entries(node)) {
    if (value === undefined) continue;
    if (MAPS.has(keyword)) {
      const entries: JsonObject = {};
      for (const [name, entry = {}] of Object.entries(objectOf(value))) {
        put(entries, name, one(entry, keyword === 'properties' ? { depth: depth + 1, name } : { depth: depth + 2 }));
      }
      copy[keyword] = entries;
    } else if (INNER.has(keyword) || BESIDE.has(keyword)) {
      const place = { depth: INNER.has(keyword) ? depth + 1 : depth };
      copy[keyword] = Array.isArray(value) ? value.map((entry) => one(entry, place)) : one(value, place);
    } else put(copy, keyword, value);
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

export function without(node: Schema, keywords: readonly string[]): Schema {
  return Object.fromEntries(Object.entries(node).filter(([keyword]) => !keywords.includes(keyword)));
}

export function typesOf(node: Schema): string[] {
  return [node.type].flat().filter((type) => typeof type === 'string');
}

export function jsonBytes(value: unknown): number {
  return new TextEncoder().encode(JSON.stringify(value)).length;
}
