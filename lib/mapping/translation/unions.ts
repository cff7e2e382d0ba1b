import { filterValues, type Json, type JsonObject, listOf, objectOf, own, put, textOf } from '../../base/json.ts';
import { child, keysOf, valueAt } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { allowedValues, branchesOf, propertiesOf, relaxOneOf, type Schema, without } from '../../schema/keywords.ts';
import type { TranslationContext } from './definitions.ts';
import { type Discriminator, discriminatorOf, lineage, subtypesOf, targetOf } from './inheritance.ts';

/** The values that a mapping or an extension gives the schema at a pointer. */
function statedLabels(document: Document, { mapped, inherited }: Discriminator, pointer: string): string[] | undefined {
  const source = objectOf(valueAt(document, pointer));
  const stated = textOf(source['x-ms-discriminator-value'] ?? source['x-discriminator-value']);
  return [mapped, ...inherited].find((each) => each.has(pointer))?.get(pointer) ?? (stated ? [stated] : undefined);
}

/**
 * The discriminator's values for one branch. Without a mapping the specification says the schema's name,
 * but a value that the branch itself declares is better evidence. Empty when the two disagree.
 */
function labelsOf(document: Document, discriminator: Discriminator, pointer: string, declared?: Json[]): Json[] {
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
function labelled(branch: Schema, title: string, property: string, labels: Json[], description?: Json): Schema {
  if (labels.length === 0) return { title, ...branch };
  const type = labels.every((label) => typeof label === 'string') ? { type: 'string' } : {};
  const value = labels.length === 1 ? { const: labels[0] } : { enum: labels };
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

/** The values that a source schema allows for the discriminating property, read without translating it. */
function declaredValues(document: Document, pointer: string, property: string): Json[] | undefined {
  for (const part of lineage(document, objectOf(valueAt(document, pointer)))) {
    const declared = objectOf(own(objectOf(part.properties), property));
    const values = lineage(document, declared).map(allowedValues).find(Boolean);
    if (values) return values;
  }
  return undefined;
}

interface Branch {
  schema: Schema;
  labels: Json[];
}

interface Hierarchy {
  discriminator: Discriminator;
  /** Where the union stands. */
  pointer: string;
  /** The parent's own keywords, when the branches stand beside them. */
  base?: Schema;
}

function labelledBranch(context: TranslationContext, hierarchy: Hierarchy, member: string): Branch {
  const { document, definitions } = context;
  const { discriminator, base } = hierarchy;
  const { property } = discriminator;
  const labels = labelsOf(document, discriminator, member, declaredValues(document, member, property));
  const title = keysOf(member).at(-1) ?? '';
  const schema = context.define(`${member} in ${hierarchy.pointer}`, title, (inner) => {
    const whole = definitions.expand(inner.reference(member, base ? 'own' : 'whole'));
    const branch = base ? difference(whole, base) : whole;
    const { description } = definitions.expand(own(propertiesOf(branch), property) ?? {});
    return labelled(branch, title, property, labels, description);
  });
  return { schema, labels };
}

/** `oneOf` when the labels show that no value can match two branches. */
function union(branches: Branch[]): Schema {
  const labels = branches.flatMap((branch) => branch.labels);
  const areDisjoint = branches.every((branch) => branch.labels.length > 0) && new Set(labels).size === labels.length;
  return { [areDisjoint ? 'oneOf' : 'anyOf']: branches.map((branch) => branch.schema) };
}

/** A schema's `oneOf` or `anyOf`, with labelled branches when it has a discriminator. */
export function translateUnion(
  context: TranslationContext,
  source: JsonObject,
  pointer: string,
  keyword: 'oneOf' | 'anyOf',
): Schema {
  const { document, rules, direction } = context;
  const members = listOf(source[keyword]);
  if (members.length === 0) return {};
  const plain = (index: number) => context.translate(members[index], child(child(pointer, keyword), index));
  if (!rules.labelUnions) return { [keyword]: members.map((_, index) => plain(index)) };

  const discriminator =
    source.discriminator !== undefined && direction === 'input' && discriminatorOf(document, source);
  const result = union(
    members.map((member, index) => {
      const reference = objectOf(member).$ref;
      const target = discriminator && typeof reference === 'string' && targetOf(document, reference);
      if (target) return labelledBranch(context, { discriminator, pointer }, target.pointer);
      return { schema: plain(index), labels: [] };
    }),
  );
  // Real branches overlap, all the more without their read-only fields, and `oneOf` would refuse a good value.
  if (keyword === 'oneOf' && result.anyOf) {
    context.report('one-of-relaxed', '`oneOf` without a discriminator is advertised as `anyOf`.', pointer);
  }
  return result;
}

/** A parent type with one labelled branch for each subtype, so that their fields can be sent. */
export function withSubtypes(context: TranslationContext, source: JsonObject, pointer: string, base: Schema): Schema {
  const { document, definitions, rules, direction } = context;
  if (!rules.labelUnions || source.oneOf || source.anyOf) return base;
  const subtypes = subtypesOf(document, source, pointer);
  const discriminator = subtypes.length > 0 && discriminatorOf(document, source);
  if (!discriminator) return base;
  const open = without(base, 'additionalProperties');
  if (direction === 'output') return open;

  const hierarchy = { discriminator, pointer, base };
  const branches = subtypes.map((member) => labelledBranch(context, hierarchy, member));
  const parent = labelledBranch(context, hierarchy, pointer);
  const taken = new Set(branches.flatMap((branch) => branch.labels));
  // A mapping that leaves the parent out marks it as abstract.
  const concrete = discriminator.mapped.size === 0 || statedLabels(document, discriminator, pointer) !== undefined;
  if (concrete && parent.labels.length > 0 && !parent.labels.some((label) => taken.has(label))) branches.push(parent);

  const properties = { ...propertiesOf(open) };
  const declared = own(properties, discriminator.property);
  // The branches decide the value: a parent's enum often lacks some of them.
  if (declared && allowedValues(definitions.expand(declared))) {
    put(properties, discriminator.property, without(definitions.expand(declared), 'enum', 'const', 'default'));
  }
  const added = union(branches);
  const parentSchema = { ...relaxOneOf(open), properties };
  return open.anyOf || open.oneOf
    ? { ...parentSchema, allOf: [...branchesOf(parentSchema, 'allOf'), added] }
    : { ...parentSchema, ...added };
}

/** What `schema` adds to `base`, for a branch that stands beside the base's own keywords. */
function difference(schema: Schema, base: Schema): Schema {
  if (schema.additionalProperties !== undefined && schema.additionalProperties !== true) return schema;
  const inherited = propertiesOf(base);
  const added = filterValues(propertiesOf(schema), (property, name) => own(inherited, name) !== property);
  const required = listOf(schema.required).filter((name) => !listOf(base.required).includes(name));
  return {
    ...without(schema, 'required', ...(schema.description === base.description ? ['description'] : [])),
    properties: added,
    ...(required.length > 0 && { required }),
  };
}
