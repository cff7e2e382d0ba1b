import { isObject, type Json, type JsonObject, listOf, objectOf } from '../../base/json.ts';
import { memoize, oncePer } from '../../base/once.ts';
import { resolved } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import type { Terms } from './words.ts';

const MAX_DEPTH = 3;
const MAX_NODES = 150;
const MAX_CHOICES = 12;
/** How many values of examples are read, shared out among a document's operations. */
const EXAMPLE_VALUES = 60_000;
/** Likewise for the fields of schemas, so that indexing takes bounded time however much a document shares. */
const SCHEMA_FIELDS = 3_000_000;
const SHORT_PHRASE = /^\p{L}[\p{L} ]{2,24}$/u;

/** What ranking needs of a body's schema, read from the document without translating it. */
export interface Shape {
  /** The words of its fields and of their usual values, each with the least depth at which it occurs. */
  fields: Map<string, number>;
  /** The words that name it and the objects in it, with depths too. */
  typeNames: Map<string, number>;
  /** Its own fields, and whether each is required. */
  own: Map<string, boolean>;
  /** The fields of each object in it that has an id but no named schema. */
  unnamedObjects: string[][];
}

/** The first keys of an object that many operations may share. */
export const firstKeys = oncePer((object: JsonObject) => Object.keys(object).slice(0, MAX_NODES));

function firstValue(map: unknown): Json | undefined {
  return objectOf(map)[firstKeys(objectOf(map))[0] ?? ''];
}

type Resolve = (value: unknown) => JsonObject;

export function createResolver(document: Document): Resolve {
  const targetOf = memoize(($ref) => resolved(document, { $ref }));
  return (value) => {
    const { $ref } = objectOf(value);
    return typeof $ref === 'string' ? targetOf($ref) : objectOf(value);
  };
}

/** Gives the shape of a Response or Request Body Object. Operations that share a schema share its shape. */
export function createShapeReader(resolve: Resolve, terms: Terms, operations: number) {
  const shapes = new Map<JsonObject, Shape>();
  return (holder: unknown): Shape | undefined => {
    const media = objectOf(firstValue(resolve(holder).content));
    const example = media.example ?? resolve(firstValue(media.examples)).value;
    if (!isObject(media.schema) && example === undefined) return undefined;
    const key = isObject(media.schema) ? resolve(media.schema) : media;
    let shape = shapes.get(key);
    if (!shape) {
      shape = readSchema(media.schema, resolve, terms, SCHEMA_FIELDS / operations);
      readExample(shape, example ?? key.example, terms, EXAMPLE_VALUES / operations);
      shapes.set(key, shape);
    }
    return shape;
  };
}

function addTerms(into: Map<string, number>, words: string[], depth: number): void {
  for (const term of words) if (depth < (into.get(term) ?? MAX_DEPTH + 1)) into.set(term, depth);
}

/** Breadth first, so that the node budget goes to what is nearest. */
function readSchema(root: unknown, resolve: Resolve, terms: Terms, budget: number): Shape {
  let left = budget;
  const shape: Shape = { fields: new Map(), typeNames: new Map(), own: new Map(), unnamedObjects: [] };
  const queue: { schema: unknown; depth: number; name?: string }[] = [{ schema: root, depth: 0 }];
  for (const { schema, depth, name } of queue) {
    if (left < 0) break;
    const node = resolve(schema);
    const { $ref } = objectOf(schema);
    const properties = objectOf(node.properties);
    const required = listOf(node.required).slice(0, MAX_NODES);
    left -= firstKeys(properties).length;
    if (typeof $ref === 'string') addTerms(shape.typeNames, terms($ref.slice($ref.lastIndexOf('/') + 1)), depth);
    else if (properties.id) shape.unnamedObjects.push(firstKeys(properties));
    if (name && node.properties) addTerms(shape.typeNames, terms(name), depth);
    for (const parts of [node.items && [node.items], node.allOf, node.oneOf, node.anyOf]) {
      for (const part of listOf(parts).slice(0, MAX_NODES - queue.length)) queue.push({ schema: part, depth, name });
    }
    if (depth >= MAX_DEPTH) continue;
    for (const field of firstKeys(properties)) {
      const { type, enum: choices } = objectOf(properties[field]);
      addTerms(shape.fields, terms(field), depth);
      if (depth === 0) shape.own.set(field, required.includes(field));
      if (depth === 0 && Array.isArray(choices) && choices.length <= MAX_CHOICES) {
        for (const choice of choices) addTerms(shape.fields, terms(String(choice)), 1);
      }
      const scalar = typeof type === 'string' && type !== 'object' && type !== 'array';
      if (!scalar && queue.length < MAX_NODES) queue.push({ schema: properties[field], depth: depth + 1, name: field });
    }
  }
  return shape;
}

/** An example shows fields that a schema forgot, and the words that free-text fields such as a role really hold. */
function readExample(shape: Shape, example: Json | undefined, terms: Terms, budget: number): void {
  const queue = [{ value: example, depth: 0 }];
  for (const { value, depth } of queue) {
    if (typeof value === 'string' && SHORT_PHRASE.test(value)) addTerms(shape.fields, terms(value), MAX_DEPTH);
    if (typeof value !== 'object' || value === null || depth >= MAX_DEPTH || queue.length > budget) continue;
    if (Array.isArray(value)) for (const item of value.slice(0, MAX_CHOICES)) queue.push({ value: item, depth });
    else {
      for (const field of firstKeys(value)) {
        addTerms(shape.fields, terms(field), depth);
        queue.push({ value: value[field], depth: depth + 1 });
      }
    }
  }
}
