import type { Document } from '../../document/document.ts';
import { isObject, type JsonObject, listOf, objectOf } from '../../document/json.ts';
import { dereference } from '../../document/pointer.ts';
import type { Terms } from './words.ts';

const MAX_DEPTH = 3;
const MAX_NODES = 150;

/** What ranking needs of a body's schema, read from the document without translating it. */
export interface Shape {
  /** The words of its fields, each with the least depth at which it occurs. */
  fields: Map<string, number>;
  /** The words that name it and the objects in it, likewise. */
  things: Map<string, number>;
  /** Its own fields, and whether each is required. */
  own: Map<string, boolean>;
}

export type Resolve = (value: unknown) => JsonObject;

export function createResolver(document: Document): Resolve {
  const targets = new Map<string, JsonObject>();
  return (value) => {
    const { $ref } = objectOf(value);
    if (typeof $ref !== 'string') return objectOf(value);
    const target = targets.get($ref) ?? objectOf(dereference(document, { $ref })?.value);
    targets.set($ref, target);
    return target;
  };
}

/** Gives the shape of a Response or Request Body Object. Operations that share a schema share its shape. */
export function createShapeReader(resolve: Resolve, terms: Terms): (holder: unknown) => Shape | undefined {
  const shapes = new Map<JsonObject, Shape>();
  return (holder) => {
    const { schema } = objectOf(Object.values(objectOf(resolve(holder).content))[0]);
    if (!isObject(schema)) return undefined;
    const shape = shapes.get(resolve(schema)) ?? readShape(schema, resolve, terms);
    shapes.set(resolve(schema), shape);
    return shape;
  };
}

/** Breadth first, so that the node budget goes to what is nearest. */
function readShape(root: JsonObject, resolve: Resolve, terms: Terms): Shape {
  const shape: Shape = { fields: new Map(), things: new Map(), own: new Map() };
  const queue: { schema: unknown; depth: number; name?: string }[] = [{ schema: root, depth: 0 }];
  const note = (into: Map<string, number>, text: string, depth: number) => {
    for (const term of terms(text)) if (depth < (into.get(term) ?? MAX_DEPTH + 1)) into.set(term, depth);
  };
  for (const { schema, depth, name } of queue) {
    const node = resolve(schema);
    const { $ref } = objectOf(schema);
    const parts = [node.items, node.allOf, node.oneOf, node.anyOf].flat().filter(isObject);
    if (typeof $ref === 'string') note(shape.things, $ref.slice($ref.lastIndexOf('/') + 1), depth);
    if (name && node.properties) note(shape.things, name, depth);
    for (const part of parts) if (queue.length < MAX_NODES) queue.push({ schema: part, depth, name });
    if (depth >= MAX_DEPTH) continue;
    for (const [field, inner] of Object.entries(objectOf(node.properties)).slice(0, MAX_NODES)) {
      note(shape.fields, field, depth);
      if (depth === 0) shape.own.set(field, listOf(node.required).includes(field));
      const { type } = objectOf(inner);
      const scalar = typeof type === 'string' && type !== 'object' && type !== 'array';
      if (!scalar && queue.length < MAX_NODES) queue.push({ schema: inner, depth: depth + 1, name: field });
    }
  }
  return shape;
}
