import { type Json, type JsonObject, listOf, objectOf, own } from '../../document/json.ts';
import { child, keysOf } from '../../document/pointer.ts';
import { difference } from '../../schema/all-of.ts';
import { branchesOf, propertiesOf, relaxOneOf, without } from '../../schema/keywords.ts';
import type { Schema } from '../catalog.ts';
import type { Scope } from './definitions.ts';
import {
  areDisjoint,
  type Discriminator,
  declaredValues,
  discriminatorOf,
  labelled,
  labelsOf,
  statedLabels,
  subtypesOf,
} from './discriminator.ts';
import { targetOf } from './inheritance.ts';
import type { Translation } from './translation.ts';
import { allowedValues } from './values.ts';

interface Branch {
  schema: Schema;
  labels: Json[];
}

interface Family {
  discriminator: Discriminator;
  /** Where the union stands. */
  pointer: string;
  /** The parent's own keywords, when the branches stand beside them. */
  base?: Schema;
}

function labelledBranch(translation: Translation, scope: Scope, family: Family, member: string): Branch {
  const { document, definitions } = translation;
  const { discriminator, base } = family;
  const { property } = discriminator;
  const labels = labelsOf(document, discriminator, member, declaredValues(document, member, property));
  const title = keysOf(member).at(-1) ?? '';
  const $ref = definitions.define(`${member} in ${family.pointer}`, title, (inner) => {
    const whole = definitions.expand(translation.reference(inner, member, base ? 'own' : 'whole'));
    const declared = definitions.expand(own(propertiesOf(whole), property) ?? {});
    return labelled(base ? difference(whole, base) : whole, title, property, labels, declared);
  });
  scope.uses.push($ref);
  return { schema: { $ref }, labels };
}

function union(branches: Branch[]): Schema {
  const schemas = branches.map((branch) => branch.schema);
  return areDisjoint(branches.map((branch) => branch.labels)) ? { oneOf: schemas } : { anyOf: schemas };
}

/** A schema's `oneOf` or `anyOf`, with labelled branches when it has a discriminator. */
export function translateUnion(
  translation: Translation,
  scope: Scope,
  source: JsonObject,
  pointer: string,
  keyword: 'oneOf' | 'anyOf',
): Schema {
  const { document, options } = translation;
  const members = listOf(source[keyword]);
  if (members.length === 0) return {};
  const plain = (index: number) => translation.schema(scope, members[index], child(child(pointer, keyword), index));
  if (!options.polish) return { [keyword]: members.map((_, index) => plain(index)) };

  const discriminator =
    source.discriminator !== undefined && options.direction === 'input' && discriminatorOf(document, source);
  const result = union(
    members.map((member, index) => {
      const reference = objectOf(member).$ref;
      const target = discriminator && typeof reference === 'string' && targetOf(document, reference);
      if (target) return labelledBranch(translation, scope, { discriminator, pointer }, target.pointer);
      return { schema: plain(index), labels: [] };
    }),
  );
  // Real branches overlap, all the more without their read-only fields, and `oneOf` would refuse a good value.
  if (keyword === 'oneOf' && result.anyOf) {
    scope.report('one-of-relaxed', '`oneOf` without a discriminator is advertised as `anyOf`.', pointer);
  }
  return result;
}

/** A parent type with one labelled branch for each subtype, so that their fields can be sent. */
export function withSubtypes(
  translation: Translation,
  scope: Scope,
  source: JsonObject,
  pointer: string,
  base: Schema,
): Schema {
  const { document, definitions, options } = translation;
  if (!options.polish || source.oneOf || source.anyOf) return base;
  const subtypes = subtypesOf(document, source, pointer);
  const discriminator = subtypes.length > 0 && discriminatorOf(document, source);
  if (!discriminator) return base;
  const open = without(base, 'additionalProperties');
  if (options.direction === 'output') return open;

  const family = { discriminator, pointer, base };
  const branches = subtypes.map((member) => labelledBranch(translation, scope, family, member));
  const parent = labelledBranch(translation, scope, family, pointer);
  const taken = new Set(branches.flatMap((branch) => branch.labels));
  // A mapping that leaves the parent out marks it as abstract.
  const concrete = discriminator.mapped.size === 0 || statedLabels(document, discriminator, pointer) !== undefined;
  if (concrete && parent.labels.length > 0 && !parent.labels.some((label) => taken.has(label))) branches.push(parent);

  const properties = { ...propertiesOf(open) };
  const declared = own(properties, discriminator.property);
  // The branches decide the value: a parent's enum often lacks some of them.
  if (declared && allowedValues(declared.$ref ? definitions.expand(declared) : declared)) {
    Object.assign(properties, {
      [discriminator.property]: without(definitions.expand(declared), 'enum', 'const', 'default'),
    });
  }
  const added = union(branches);
  const parentSchema = { ...relaxOneOf(open), properties };
  return open.anyOf || open.oneOf
    ? { ...parentSchema, allOf: [...branchesOf(parentSchema, 'allOf'), added] }
    : { ...parentSchema, ...added };
}
