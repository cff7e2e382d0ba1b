import { append } from '../../base/group-by.ts';
import { type Json, type JsonObject, listOf, objectOf, put, textOf } from '../../base/json.ts';
import { memoize, oncePer } from '../../base/once.ts';
import { child, type Located, resolveReference } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { indexSubtypes } from '../../document/subtypes.ts';
import { allOfParts, MAX_FLATTENED_PARTS } from '../../schema/all-of.ts';
import { impliedType, typesOf } from '../../schema/types.ts';
import { readType } from './assertions.ts';

/** A source schema and all that it inherits, nearest first. */
export function lineage(document: Document, schema: JsonObject, most?: number): JsonObject[] {
  if (schema.$ref === undefined && schema.allOf === undefined) return [schema];
  return allOfParts(schema, (reference) => targetOf(document, reference)?.value, most);
}

const targets = oncePer((document: Document) => memoize((reference) => resolveReference(document, reference)));

export function targetOf(document: Document, reference: string): Located | undefined {
  return targets(document)(reference);
}

/** The types that a source schema names or implies, read without translating it. */
export function declaredTypes(document: Document, schema: JsonObject): string[] {
  const parts = lineage(document, schema, MAX_FLATTENED_PARTS);
  const type = parts.find((part) => part.type !== undefined)?.type;
  return typesOf({ type: type === undefined ? parts.map(impliedType).find(Boolean) : readType(type) });
}

/** The type of each of these properties that is numeric, since the digits of a large id arrive as a string. */
export function numericTypes(document: Document, schema: JsonObject, names: readonly string[]): JsonObject {
  const found: JsonObject = Object.fromEntries(names.map((name) => [name, {}]));
  for (const part of lineage(document, schema)) {
    for (const [name, property] of Object.entries(objectOf(part.properties))) {
      const types = Object.hasOwn(found, name) ? declaredTypes(document, objectOf(property)) : [];
      if (types.includes('integer') || types.includes('number')) put(found, name, { type: types });
    }
  }
  return found;
}

/** This runs for every property, and many may refer to one schema with many parts, so it reads only the nearest. */
function statedFlag(document: Document, schema: JsonObject, flag: 'readOnly' | 'writeOnly'): boolean | undefined {
  for (const part of lineage(document, schema, MAX_FLATTENED_PARTS)) {
    const stated = flag === 'readOnly' ? part.readOnly : part.writeOnly;
    if (typeof stated === 'boolean') return stated;
  }
  return undefined;
}

/** The names of the properties that carry the flag, in the schema or in what it inherits. */
export function flaggedProperties(document: Document, schema: JsonObject, flag: 'readOnly' | 'writeOnly'): string[] {
  let decided: Map<string, boolean> | undefined;
  for (const part of lineage(document, schema)) {
    const properties = objectOf(part.properties);
    for (const name in properties) {
      const stated = statedFlag(document, objectOf(properties[name]), flag);
      if (stated === undefined || decided?.has(name)) continue;
      decided ??= new Map();
      decided.set(name, stated);
    }
  }
  return decided ? [...decided].filter(([, flagged]) => flagged).map(([name]) => name) : [];
}

const descendants = oncePer((document: Document) => indexSubtypes(document, '/components/schemas'));

/** The pointers of the references in a schema's `oneOf` or `anyOf`. */
const unionMembers = oncePer((document: Document) =>
  oncePer((union: JsonObject) => {
    const references = listOf(union.oneOf ?? union.anyOf).flatMap((branch) => textOf(objectOf(branch).$ref) ?? []);
    return new Set(references.map((reference) => targetOf(document, reference)?.pointer));
  }),
);

/** Whether the schema at a pointer, or one that extends it, is a branch of the union. */
export function isUnionMember(document: Document, pointer: string, union: JsonObject): boolean {
  const members = unionMembers(document)(union);
  return members.has(pointer) || descendants(document)(pointer).some((each) => members.has(each));
}

export interface Discriminator {
  property: string;
  /** The mapping's values, by the pointer of their schema. */
  mapped: Map<string, string[]>;
  /** The mappings further up, which may name a type that the nearest leaves out. */
  inherited: Map<string, string[]>[];
}

/** A discriminator's mapping names a schema by a reference or by its bare name. */
export function mappedReference(target: string): string {
  return target.startsWith('#') ? target : `#${child('/components/schemas', target)}`;
}

const mappings = oncePer((document: Document) =>
  oncePer((mapping: JsonObject) => {
    const mapped = new Map<string, string[]>();
    for (const [value, target] of Object.entries(mapping)) {
      const pointer = typeof target === 'string' && targetOf(document, mappedReference(target))?.pointer;
      if (pointer) append(mapped, pointer, value);
    }
    return mapped;
  }),
);

/** Generators also write a type's own keywords in an `allOf` part, after the reference to its parent. */
function ownDiscriminator(schema: JsonObject): Json | undefined {
  return (
    schema.discriminator ??
    listOf(schema.allOf)
      .map((part) => objectOf(part).discriminator)
      .find(Boolean)
  );
}

/** The schema's own discriminator, or the nearest that it inherits. */
export function discriminatorOf(document: Document, schema: JsonObject): Discriminator | undefined {
  const all = lineage(document, schema).map(ownDiscriminator).filter(Boolean);
  const propertyOf = (declared: Json | undefined) => textOf(declared) ?? textOf(objectOf(declared).propertyName);
  const property = propertyOf(all[0]);
  const [mapped, ...inherited] = all
    .filter((declared) => propertyOf(declared) === property)
    .map((declared) => mappings(document)(objectOf(objectOf(declared).mapping)));
  return property && mapped ? { property, mapped, inherited } : undefined;
}

/** The pointers of the schemas that a value of this parent type may have instead. */
export function subtypesOf(document: Document, schema: JsonObject, pointer: string): string[] {
  const discriminator = discriminatorOf(document, schema);
  if (!discriminator) return [];
  const mapped = ownDiscriminator(schema) === undefined ? [] : discriminator.mapped.keys();
  return [...new Set([...mapped, ...descendants(document)(pointer)])].filter((each) => each !== pointer);
}
