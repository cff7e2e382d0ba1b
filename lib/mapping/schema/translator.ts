import type { Document } from '../../document/document.ts';
import { isObject, type Json, type JsonObject, listOf, objectOf } from '../../document/json.ts';
import { oncePer } from '../../document/once.ts';
import { keysOf, valueAt } from '../../document/pointer.ts';
import { merge } from '../../schema/all-of.ts';
import { withNull } from '../../schema/dialects.ts';
import { withoutProperties } from '../../schema/fields.ts';
import { branchesOf, propertiesOf, type Schema, without } from '../../schema/keywords.ts';
import { shapeOf } from '../../schema/walk.ts';
import type { Report } from '../diagnostics.ts';
import { annotate } from './annotations.ts';
import { addApplicators } from './applicators.ts';
import { copyAllowedValues, isAssertion, readAssertions } from './assertions.ts';
import {
  buildUnit,
  createDefinitions,
  type Definitions,
  type Scope,
  type Translation,
  type TranslationOptions,
  type Unit,
} from './definitions.ts';
import { discriminatorOf, flaggedProperties, isUnionMember, targetOf } from './inheritance.ts';
import { GROUP, groupsOf } from './keyword-groups.ts';
import { translateUnion, withSubtypes } from './unions.ts';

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

// Closed objects that, read by the letter, no value satisfies.

/** Authors close an object over its branches' properties too, which JSON Schema would refuse one and all. */
export function openToBranches(schema: Schema, report: Report, pointer: string): Schema {
  if (schema.additionalProperties !== false) return schema;
  const declared = propertiesOf(schema);
  const addsFields = (branch: Schema) =>
    branch.$ref || Object.keys(propertiesOf(branch)).some((name) => !Object.hasOwn(declared, name));
  if (![...branchesOf(schema, 'anyOf'), ...branchesOf(schema, 'oneOf')].some(addsFields)) return schema;
  report(
    'keyword-dropped',
    '`additionalProperties: false` beside a union that adds fields is left to the API.',
    pointer,
  );
  return without(schema, 'additionalProperties');
}

/** A name that is both required and forbidden becomes optional, since either half may be the mistake. */
export function admitRequired(schema: Schema, report: Report, pointer: string): Schema {
  if (schema.additionalProperties !== false || !schema.required || schema.patternProperties) return schema;
  const declared = propertiesOf(schema);
  const required = listOf(schema.required).map(String);
  const missing = required.filter((name) => !Object.hasOwn(declared, name));
  if (missing.length === 0) return schema;
  report('invalid-schema', `The closed object requires \`${missing[0]}\` and lacks it, so it is optional.`, pointer);
  const kept = required.filter((name) => Object.hasOwn(declared, name));
  return {
    ...without(schema, 'required'),
    properties: { ...declared, ...Object.fromEntries(missing.map((name) => [name, {}])) },
    ...(kept.length > 0 && { required: kept }),
  };
}

export interface Translator extends Definitions {
  /** Translates the schema that belongs to a place in the document, once per place. */
  translate(source: () => Json | undefined, pointer: string, variant?: string): Unit;
}

function createTranslator(document: Document, options: TranslationOptions): Translator {
  const definitions = createDefinitions();
  const units = new Map<string, Unit>();
  const translation: Translation = {
    document,
    options,
    definitions,
    schema: (scope, source, pointer) => translateSchema(translation, scope, source, pointer),
    reference(scope, pointer, form) {
      const label = pointer.slice(pointer.lastIndexOf('/'));
      const $ref = definitions.define(form === 'own' ? `own ${pointer}` : pointer, keysOf(label)[0] ?? '', (inner) =>
        translateTarget(translation, inner, pointer, form),
      );
      scope.uses.push($ref);
      return { $ref };
    },
  };
  return {
    ...definitions,
    translate(source, pointer, variant = '') {
      const key = pointer + variant;
      const unit = units.get(key) ?? buildUnit((scope) => translation.schema(scope, source(), pointer));
      units.set(key, unit);
      return unit;
    },
  };
}

const translators = oncePer((_: Document) => new Map<string, Translator>());

/** Catalogs of one Document share a translator, so changing a setting translates nothing again. */
export function translatorFor(document: Document, options: TranslationOptions): Translator {
  const known = translators(document);
  const key = `${options.direction} ${options.polish} ${options.hide}`;
  const translator = known.get(key) ?? createTranslator(document, options);
  known.set(key, translator);
  return translator;
}
