import type { Document } from '../../document/document.ts';
import { isObject, type Json, type JsonObject, listOf, objectOf, textOf } from '../../document/json.ts';
import { oncePer } from '../../document/once.ts';
import { child, type Located, resolveReference } from '../../document/pointer.ts';

/** Every source schema that applies to the same value through `$ref` and `allOf`, nearest first. */
export function lineage(document: Document, schema: JsonObject): JsonObject[] {
  if (schema.$ref === undefined && schema.allOf === undefined) return [schema];
  const found = new Set([schema]);
  for (const next of found) {
    const target = typeof next.$ref === 'string' ? targetOf(document, next.$ref)?.value : undefined;
    for (const part of [target, ...listOf(next.allOf)]) if (isObject(part)) found.add(part);
  }
  return [...found];
}

const targets = oncePer((_: Document) => new Map<string, Located | undefined>());

export function targetOf(document: Document, reference: string): Located | undefined {
  const known = targets(document);
  if (!known.has(reference)) known.set(reference, resolveReference(document, reference));
  return known.get(reference);
}

function statedFlag(document: Document, schema: JsonObject, flag: 'readOnly' | 'writeOnly'): boolean | undefined {
  for (const part of lineage(document, schema)) {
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

const childrenByParent = oncePer((document: Document) => {
  const children = new Map<string, string[]>();
  for (const [name, schema] of Object.entries(objectOf(objectOf(document.components).schemas))) {
    for (const part of listOf(objectOf(schema).allOf)) {
      const reference = objectOf(part).$ref;
      const parent = typeof reference === 'string' ? targetOf(document, reference)?.pointer : undefined;
      if (parent === undefined) continue;
      const siblings = children.get(parent) ?? [];
      children.set(parent, siblings);
      siblings.push(child('/components/schemas', name));
    }
  }
  return children;
});

/** The pointers of the components that extend this one, at any depth. */
export function descendants(document: Document, pointer: string): string[] {
  const found = new Set([pointer]);
  for (const parent of found) for (const each of childrenByParent(document).get(parent) ?? []) found.add(each);
  return [...found].slice(1);
}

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
  return members.has(pointer) || descendants(document, pointer).some((each) => members.has(each));
}

export interface Discriminator {
  property: string;
  /** The mapping's values, by the pointer of their schema. */
  mapped: Map<string, string[]>;
  /** The mappings further up, which may name a type that the nearest leaves out. */
  inherited: Map<string, string[]>[];
}

const mappings = oncePer((document: Document) =>
  oncePer((mapping: JsonObject) => {
    const mapped = new Map<string, string[]>();
    for (const [value, target] of Object.entries(mapping)) {
      if (typeof target !== 'string') continue;
      const pointer = targetOf(
        document,
        target.startsWith('#') ? target : `#${child('/components/schemas', target)}`,
      )?.pointer;
      if (pointer) mapped.set(pointer, [...(mapped.get(pointer) ?? []), value]);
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
  return [...new Set([...mapped, ...descendants(document, pointer)])].filter((each) => each !== pointer);
}
