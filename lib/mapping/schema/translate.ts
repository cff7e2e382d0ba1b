import { isObject, type Json, type JsonObject, listOf, objectOf } from '../../document/json.ts';
import { keysOf, valueAt } from '../../document/pointer.ts';
import { merge } from '../../schema/all-of.ts';
import { withNull } from '../../schema/dialects.ts';
import { withoutProperties } from '../../schema/fields.ts';
import { branchesOf, shapeOf } from '../../schema/keywords.ts';
import type { Schema } from '../catalog.ts';
import { annotate } from './annotations.ts';
import { addApplicators } from './applicators.ts';
import { isAssertion, readAssertions } from './assertions.ts';
import type { Scope } from './definitions.ts';
import { discriminatorOf } from './discriminator.ts';
import { flaggedProperties, isUnionMember, targetOf } from './inheritance.ts';
import { GROUP, groupsOf } from './keyword-groups.ts';
import { admitRequired, openToBranches } from './repairs.ts';
import type { Translation } from './translation.ts';
import { translateUnion, withSubtypes } from './unions.ts';
import { copyAllowedValues } from './values.ts';

const NONE: string[] = [];
const OTHER_TESTS = new Set(['$ref', 'enum', 'const', 'not', 'if', 'unevaluatedProperties']);

function testsOf(source: JsonObject): string[] {
  return Object.keys(source).filter((keyword) => isAssertion(keyword) || shapeOf(keyword) || OTHER_TESTS.has(keyword));
}

function isAllOfPart(pointer: string): boolean {
  return /\/allOf\/\d+$/.test(pointer);
}

function isNullable(source: JsonObject): boolean {
  const says = (part: JsonObject) => part.nullable === true || part['x-nullable'] === true;
  // `allOf: [$ref, { nullable: true }]` is a common way to say it.
  return (
    says(source) || listOf(source.allOf).some((part) => isObject(part) && says(part) && testsOf(part).length === 0)
  );
}

function referenceTo(
  translation: Translation,
  scope: Scope,
  reference: string,
  pointer: string,
  heir?: string,
): Schema {
  const { document } = translation;
  const target = targetOf(document, reference);
  if (!target) {
    scope.report(
      'missing-reference',
      `The schema ${reference} does not exist, so any value is accepted here.`,
      pointer,
    );
    return {};
  }
  // A subtype takes its parent's fields, not the union that the subtype is itself a branch of.
  const parent = objectOf(target.value);
  const inherits =
    heir !== undefined &&
    (parent.oneOf || parent.anyOf
      ? isUnionMember(document, heir, parent)
      : keysOf(heir).length === 3 && discriminatorOf(document, parent) !== undefined);
  return translation.reference(scope, target.pointer, inherits ? 'own' : 'whole');
}

/** The schemas that `$ref` and `allOf` apply to the same value. */
function inheritedParts(translation: Translation, scope: Scope, source: JsonObject, pointer: string): Schema[] {
  const parts = listOf(source.allOf).map((part, index) => {
    const at = `${pointer}/allOf/${index}`;
    if (!isObject(part) || typeof part.$ref !== 'string' || testsOf(part).length > 1)
      return translation.schema(scope, part, at);
    return finish(translation, scope, part, at, referenceTo(translation, scope, part.$ref, at, pointer));
  });
  return typeof source.$ref === 'string' ? [referenceTo(translation, scope, source.$ref, pointer), ...parts] : parts;
}

function combine(translation: Translation, scope: Scope, pointer: string, parts: Schema[], own: Schema): Schema {
  const { definitions, options } = translation;
  if (!options.polish) return { ...own, allOf: [...parts, ...branchesOf(own, 'allOf')] };
  return [...parts, own].reduce(
    (merged, part) => merge(merged, expandOrReport(translation, scope, part, pointer), definitions),
    {},
  );
}

function expandOrReport({ definitions }: Translation, scope: Scope, schema: Schema, pointer: string): Schema {
  if (typeof schema.$ref === 'string' && !definitions.unit(schema.$ref)) {
    scope.report(
      'invalid-schema',
      'The schema inherits from itself, or through over 100 levels; the rest is ignored.',
      pointer,
    );
  }
  return definitions.expand(schema);
}

/** Everything that tests a value. */
function translateTests(
  translation: Translation,
  scope: Scope,
  source: JsonObject,
  pointer: string,
  groups: number,
): Schema {
  const { document, definitions, options } = translation;
  const hidden =
    options.hide && groups & (GROUP.object | GROUP.inherits) ? flaggedProperties(document, source, options.hide) : NONE;
  if (hidden.length > 0 && options.hide === 'readOnly') {
    scope.report('read-only-removed', 'Read-only properties are not asked for.', pointer);
  }

  let schema = readAssertions(source, scope.report, pointer);
  addApplicators({ translation, scope, source, pointer, schema, groups }, hidden);
  if (groups & GROUP.values) copyAllowedValues(source, schema, scope.report, pointer);
  if (groups & GROUP.union) {
    for (const keyword of ['oneOf', 'anyOf'] as const) {
      schema = merge(schema, translateUnion(translation, scope, source, pointer, keyword), definitions);
    }
  }
  if (groups & GROUP.inherits) {
    const parts = inheritedParts(translation, scope, source, pointer);
    if (parts.length > 0) schema = combine(translation, scope, pointer, parts, schema);
  }
  if (options.polish && groups & (GROUP.union | GROUP.inherits)) schema = openToBranches(schema, scope.report, pointer);
  const visible = withoutProperties(schema, hidden);
  const mayContradict = options.polish && visible.additionalProperties === false && !isAllOfPart(pointer);
  return mayContradict ? admitRequired(visible, scope.report, pointer) : visible;
}

/** Adds what describes the value, and null if the source allows it. `tests` must be a new object. */
function finish(
  translation: Translation,
  scope: Scope,
  source: JsonObject,
  pointer: string,
  tests: Schema,
  groups = groupsOf(source),
): Schema {
  const schema = groups & (GROUP.nullable | GROUP.inherits) && isNullable(source) ? withNull(tests) : tests;
  return annotate(schema, source, (groups & GROUP.hints) !== 0, translation.options, scope.report, pointer);
}

/** The one part of an `allOf` that tests anything, when the rest only describe it. */
function soleReference(source: JsonObject): JsonObject | undefined {
  const tests = testsOf(source);
  if (tests.length !== 1) return undefined;
  if (tests[0] === '$ref') return typeof source.$ref === 'string' ? source : undefined;
  const parts = listOf(source.allOf).map(objectOf);
  const testing = parts.filter((part) => testsOf(part).length > 0);
  const [only] = testing;
  if (testing.length !== 1 || typeof only?.$ref !== 'string' || testsOf(only).length > 1) return undefined;
  return Object.assign({}, ...parts, { ...source, allOf: undefined, nullable: isNullable(source) || isNullable(only) });
}

/** Translates a schema where it stands. References stay references, and their targets wait until they are used. */
export function translateSchema(
  translation: Translation,
  scope: Scope,
  source: Json | undefined,
  pointer: string,
): Schema {
  if (source === false) return { not: {} };
  if (!isObject(source)) {
    if (source !== true && source !== undefined)
      scope.report('invalid-schema', 'This is not a schema, so any value is accepted.', pointer);
    return {};
  }
  const groups = groupsOf(source);
  if (!(groups & GROUP.inherits)) {
    const tests = translateTests(translation, scope, source, pointer, groups);
    // The discriminator of an `allOf` part belongs to the schema around it.
    const isParent = groups & GROUP.discriminator && !isAllOfPart(pointer);
    const whole = isParent ? withSubtypes(translation, scope, source, pointer, tests) : tests;
    return finish(translation, scope, source, pointer, whole, groups);
  }
  const sole = translation.options.polish || source.allOf === undefined ? soleReference(source) : undefined;
  if (sole)
    return finish(translation, scope, sole, pointer, referenceTo(translation, scope, sole.$ref as string, pointer));

  const build = (inner: Scope) => translateTests(translation, inner, source, pointer, groups);
  if (!translation.options.polish) return finish(translation, scope, source, pointer, build(scope));
  // Merging needs the targets, and one of them may be the schema that is being translated.
  const $ref = translation.definitions.define(`merged ${pointer}`, keysOf(pointer).at(-1) ?? '', (inner) =>
    isNullable(source) ? withNull(build(inner)) : build(inner),
  );
  scope.uses.push($ref);
  return finish(translation, scope, source, pointer, { $ref }, groups & GROUP.hints);
}

/** Translates the target of a reference. The result is never a reference itself. */
export function translateTarget(
  translation: Translation,
  scope: Scope,
  pointer: string,
  form: 'whole' | 'own',
): Schema {
  const source = valueAt(translation.document, pointer);
  if (!isObject(source) || (source.allOf === undefined && soleReference(source))) {
    return expandOrReport(translation, scope, translateSchema(translation, scope, source, pointer), pointer);
  }
  const groups = groupsOf(source);
  if (form === 'own' || groups & GROUP.union || !discriminatorOf(translation.document, source)) {
    const tests = translateTests(translation, scope, source, pointer, form === 'own' ? groups & ~GROUP.union : groups);
    return finish(translation, scope, source, pointer, tests, groups);
  }
  // Subtypes share the very properties of the `own` form, which lets their branches leave those out.
  const base = expandOrReport(translation, scope, translation.reference(scope, pointer, 'own'), pointer);
  const whole = withSubtypes(translation, scope, source, pointer, base);
  return isNullable(source) ? withNull(whole) : whole;
}
