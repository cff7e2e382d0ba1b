import type { Document } from '../../document/document.ts';
import { type Json, type JsonObject, listOf, objectOf, own, textOf } from '../../document/json.ts';
import { oncePer } from '../../document/once.ts';
import { child, keysOf, valueAt } from '../../document/pointer.ts';
import { propertiesOf, without } from '../../schema/keywords.ts';
import type { Schema } from '../catalog.ts';
import { descendants, lineage, targetOf } from './inheritance.ts';
import { allowedValues } from './values.ts';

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

/** The values that a mapping or an extension gives the schema at a pointer. */
export function statedLabels(
  document: Document,
  { mapped, inherited }: Discriminator,
  pointer: string,
): string[] | undefined {
  const source = objectOf(valueAt(document, pointer));
  const stated = textOf(source['x-ms-discriminator-value'] ?? source['x-discriminator-value']);
  return [mapped, ...inherited].find((each) => each.has(pointer))?.get(pointer) ?? (stated ? [stated] : undefined);
}

/** The pointers of the schemas that a value of this parent type may have instead. */
export function subtypesOf(document: Document, schema: JsonObject, pointer: string): string[] {
  const discriminator = discriminatorOf(document, schema);
  if (!discriminator) return [];
  const mapped = ownDiscriminator(schema) === undefined ? [] : discriminator.mapped.keys();
  return [...new Set([...mapped, ...descendants(document, pointer)])].filter((each) => each !== pointer);
}

/**
 * The discriminator's values for one branch. Without a mapping the specification says the schema's name,
 * but a value that the branch itself declares is better evidence. Empty when the two disagree.
 */
export function labelsOf(document: Document, discriminator: Discriminator, pointer: string, declared?: Json[]): Json[] {
  const mapped = statedLabels(document, discriminator, pointer);
  // Mapping keys are always text, even for a numeric property.
  if (mapped) return mapped.map((value) => declared?.find((each) => String(each) === value) ?? value);
  const name = keysOf(pointer).at(-1) ?? '';
  if (!declared) return [name];
  return declared.length === 1
    ? declared
    : declared.filter((each) => String(each).toLowerCase() === name.toLowerCase());
}

/** The branch, titled and held to its values of the discriminating property. */
export function labelled(branch: Schema, title: string, property: string, labels: Json[], declared: Schema): Schema {
  if (labels.length === 0) return { title, ...branch };
  const type = labels.every((label) => typeof label === 'string') ? { type: 'string' } : {};
  const value = labels.length === 1 ? { const: labels[0] } : { enum: labels };
  const { description } = own(propertiesOf(branch), property) ? declared : { description: undefined };
  return {
    title,
    ...without(branch, 'title'),
    type: 'object',
    properties: {
      [property]: { ...type, ...value, ...(description && { description }) },
      ...without(propertiesOf(branch), property),
    },
    required: [...new Set([property, ...listOf(branch.required)])],
  };
}

/** Whether no value can match two of these branches. */
export function areDisjoint(labels: Json[][]): boolean {
  const all = labels.flat();
  return labels.every((each) => each.length > 0) && new Set(all).size === all.length;
}

/** The values that a source schema allows for the discriminating property, read without translating it. */
export function declaredValues(document: Document, pointer: string, property: string): Json[] | undefined {
  for (const part of lineage(document, objectOf(valueAt(document, pointer)))) {
    const declared = objectOf(own(objectOf(part.properties), property));
    const values = lineage(document, declared).map(allowedValues).find(Boolean);
    if (values) return values;
  }
  return undefined;
}
