import { isObject, type Json, type JsonObject, listOf, objectOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { keysOf, valueAt } from '../../base/pointer.ts';
import type { Diagnostic, Document } from '../../document/document.ts';
import { isNullable, withNull } from '../../schema/dialects.ts';
import { withoutProperties, withReadOnly } from '../../schema/fields.ts';
import { branchesOf, constraintsOf, propertiesOf, type Schema, without } from '../../schema/keywords.ts';
import type { Rules } from '../../settings/presets.ts';
import { type Report, reportInto } from '../diagnostics.ts';
import { annotate } from './annotations.ts';
import { addApplicators } from './applicators.ts';
import { copyAllowedValues, readAssertions } from './assertions.ts';
import { reportConflictingParts, withEitherReading } from './contradictions.ts';
import { type Build, createDefinitions, type Direction, type TranslationContext, type Unit } from './definitions.ts';
import { discriminatorOf, flaggedProperties, isUnionMember, numericTypes, targetOf } from './inheritance.ts';
import { GROUP, groupsOf } from './keyword-groups.ts';
import { translateUnion, withSubtypes } from './unions.ts';

const NONE: never[] = [];

export type Translator = ReturnType<typeof createTranslator>;

const translators = oncePer((document: Document) =>
  oncePer((rules: Rules) => ({
    input: createTranslator(document, rules, 'input'),
    output: createTranslator(document, rules, 'output'),
  })),
);

/** Catalogs of one Document and preset share a translator, so changing a setting translates nothing again. */
export function translatorFor(document: Document, rules: Rules, direction: Direction): Translator {
  return translators(document)(rules)[direction];
}

function createTranslator(document: Document, rules: Rules, direction: Direction) {
  const takesEitherReading = rules.repairSchemas && direction === 'input';
  const definitions = createDefinitions(buildUnit, takesEitherReading);
  const units = new Map<string, Unit>();
  let hasReadOnly = false;

  function buildUnit(build: Build): Unit {
    const diagnostics: Diagnostic[] = [];
    const uses: string[] = [];
    const context: TranslationContext = {
      document,
      rules,
      direction,
      takesEitherReading,
      definitions,
      report: reportInto(diagnostics),
      translate: (source, pointer) => translateSchema(context, source, pointer),
      define(key, label, buildDefinition) {
        const $ref = definitions.define(key, label, buildDefinition);
        uses.push($ref);
        return { $ref };
      },
      reference(pointer, form) {
        const [label = ''] = keysOf(pointer.slice(pointer.lastIndexOf('/')));
        const key = form === 'own' ? `own ${pointer}` : pointer;
        return context.define(key, label, (inner) => translateTarget(inner, pointer, form));
      },
    };
    const schema = build(context);
    hasReadOnly ||= diagnostics.some(({ code }) => code === 'read-only-removed');
    return { schema, diagnostics, uses };
  }

  /** Translates the schema that belongs to a place in the document, once per place. */
  function translate(source: () => Json | undefined, pointer: string, variant = ''): Unit {
    const unit = units.get(pointer + variant) ?? buildUnit((context) => context.translate(source(), pointer));
    units.set(pointer + variant, unit);
    return unit;
  }

  return {
    ...definitions,
    translate,
    /** Whether anything translated so far has read-only fields. If not, a list need not look for them. */
    hasReadOnly: () => hasReadOnly,
  };
}

function isAllOfPart(pointer: string): boolean {
  return /\/allOf\/\d+$/.test(pointer);
}

function referenceTo(context: TranslationContext, reference: string, pointer: string, subtype?: string): Schema {
  const { document } = context;
  const target = targetOf(document, reference);
  if (!target) {
    context.report(
      'missing-reference',
      `The schema ${reference} does not exist, so any value is accepted here.`,
      pointer,
    );
    return {};
  }
  // A subtype takes its parent's fields, not the union that the subtype is itself a branch of.
  const parent = objectOf(target.value);
  const inherits =
    subtype !== undefined &&
    (parent.oneOf || parent.anyOf
      ? isUnionMember(document, subtype, parent)
      : keysOf(subtype).length === 3 && discriminatorOf(document, parent) !== undefined);
  return context.reference(target.pointer, inherits ? 'own' : 'whole');
}

/** The schemas that `$ref` and `allOf` apply to the same value. */
function inheritedParts(context: TranslationContext, source: JsonObject, pointer: string): Schema[] {
  const parts = listOf(source.allOf).map((part, index) => {
    const at = `${pointer}/allOf/${index}`;
    if (!isObject(part) || typeof part.$ref !== 'string' || constraintsOf(part).length > 1)
      return context.translate(part, at);
    return finish(context, part, at, referenceTo(context, part.$ref, at, pointer));
  });
  return typeof source.$ref === 'string' ? [referenceTo(context, source.$ref, pointer), ...parts] : parts;
}

function expandOrReport({ definitions, report }: TranslationContext, schema: Schema, pointer: string): Schema {
  if (typeof schema.$ref === 'string' && !definitions.unit(schema.$ref)) {
    report(
      'invalid-schema',
      'The schema inherits from itself, or through over 100 levels; the rest is ignored.',
      pointer,
    );
  }
  return definitions.expand(schema);
}

const MAY_CONTRADICT = GROUP.object | GROUP.array | GROUP.values | GROUP.lowerBounds | GROUP.union | GROUP.inherits;

/** Everything that can refuse a value. */
function translateConstraints(
  context: TranslationContext,
  source: JsonObject,
  pointer: string,
  groups: number,
): Schema {
  const { document, definitions, rules, direction, report } = context;
  const flag = direction === 'output' ? 'writeOnly' : rules.readOnlyInput === 'remove' && 'readOnly';
  const hidden = flag && groups & (GROUP.object | GROUP.inherits) ? flaggedProperties(document, source, flag) : NONE;
  if (hidden.length > 0 && flag === 'readOnly')
    report('read-only-removed', 'Read-only properties are not asked for.', pointer);

  let schema = readAssertions(source, report, pointer);
  addApplicators({ context, source, pointer, schema }, groups, hidden);
  if (groups & GROUP.values) copyAllowedValues(source, schema, context, pointer);
  if (groups & GROUP.union) {
    const oneOf = translateUnion(context, source, pointer, 'oneOf');
    schema = definitions.merge([schema, oneOf, translateUnion(context, source, pointer, 'anyOf')]);
  }
  const parts = groups & GROUP.inherits ? inheritedParts(context, source, pointer) : NONE;
  if (parts.length > 0) {
    schema = rules.mergeAllOf
      ? definitions.merge([...parts.map((part) => expandOrReport(context, part, pointer)), schema])
      : { ...schema, allOf: [...parts, ...branchesOf(schema, 'allOf')] };
  }
  if (rules.repairSchemas && groups & (GROUP.union | GROUP.inherits)) schema = openToBranches(schema, report, pointer);
  schema = withoutProperties(schema, hidden);
  if (hidden.length > 0 && flag === 'readOnly' && rules.lenientArguments)
    schema = withReadOnly(schema, numericTypes(document, source, hidden));
  if (!(groups & MAY_CONTRADICT) && source.default === undefined) return schema;
  if (rules.repairSchemas && !isAllOfPart(pointer)) schema = relaxUndeclaredRequired(schema, report, pointer);
  if (!context.takesEitherReading) return schema;
  if (parts.length > 0) reportConflictingParts(context, source, pointer);
  return withEitherReading(context, source, pointer, schema);
}

/** Adds what describes the value, and null if the source allows it. `constraints` must be a new object. */
function finish(
  context: TranslationContext,
  source: JsonObject,
  pointer: string,
  constraints: Schema,
  groups = groupsOf(source),
): Schema {
  const schema = groups & (GROUP.nullable | GROUP.inherits) && isNullable(source) ? withNull(constraints) : constraints;
  return annotate(context, schema, source, pointer, (groups & GROUP.hints) !== 0);
}

/** For a schema whose only constraint is one `$ref`, alone or in an `allOf`: that reference with its annotations. */
function soleReference(source: JsonObject): JsonObject | undefined {
  const keywords = constraintsOf(source);
  if (keywords.length !== 1) return undefined;
  if (keywords[0] === '$ref') return typeof source.$ref === 'string' ? source : undefined;
  const parts = listOf(source.allOf).map(objectOf);
  const constraining = parts.filter((part) => constraintsOf(part).length > 0);
  const [only] = constraining;
  if (constraining.length !== 1 || typeof only?.$ref !== 'string' || constraintsOf(only).length > 1) return undefined;
  return Object.assign({}, ...parts, { ...source, allOf: undefined, nullable: isNullable(source) || isNullable(only) });
}

/** Translates a schema where it stands. References stay references, and their targets wait until they are used. */
function translateSchema(context: TranslationContext, source: Json | undefined, pointer: string): Schema {
  if (source === false) return { not: {} };
  if (!isObject(source)) {
    if (source !== true && source !== undefined)
      context.report('invalid-schema', 'This is not a schema, so any value is accepted.', pointer);
    return {};
  }
  const groups = groupsOf(source);
  if (!(groups & GROUP.inherits)) {
    const constraints = translateConstraints(context, source, pointer, groups);
    // The discriminator of an `allOf` part belongs to the schema around it.
    const isParent = groups & GROUP.discriminator && !isAllOfPart(pointer);
    const whole = isParent ? withSubtypes(context, source, pointer, constraints) : constraints;
    return finish(context, source, pointer, whole, groups);
  }
  const sole = context.rules.mergeAllOf || source.allOf === undefined ? soleReference(source) : undefined;
  if (sole) return finish(context, sole, pointer, referenceTo(context, sole.$ref as string, pointer));

  const build = (inner: TranslationContext) => translateConstraints(inner, source, pointer, groups);
  if (!context.rules.mergeAllOf) return finish(context, source, pointer, build(context));
  // Merging needs the targets, and one of them may be the schema that is being translated.
  const merged = context.define(`merged ${pointer}`, keysOf(pointer).at(-1) ?? '', (inner) =>
    isNullable(source) ? withNull(build(inner)) : build(inner),
  );
  return finish(context, source, pointer, merged, groups & GROUP.hints);
}

/** Translates the target of a reference. The result is never a reference itself. */
function translateTarget(context: TranslationContext, pointer: string, form: 'whole' | 'own'): Schema {
  const source = valueAt(context.document, pointer);
  if (!isObject(source) || (source.allOf === undefined && soleReference(source))) {
    return expandOrReport(context, translateSchema(context, source, pointer), pointer);
  }
  const groups = groupsOf(source);
  if (form === 'own' || groups & GROUP.union || !discriminatorOf(context.document, source)) {
    const constraints = translateConstraints(context, source, pointer, form === 'own' ? groups & ~GROUP.union : groups);
    return finish(context, source, pointer, constraints, groups);
  }
  // Subtypes share the very properties of the `own` form, which lets their branches leave those out.
  const base = expandOrReport(context, context.reference(pointer, 'own'), pointer);
  const whole = withSubtypes(context, source, pointer, base);
  return isNullable(source) ? withNull(whole) : whole;
}

/** Authors mean `additionalProperties: false` to allow the branches' properties, but JSON Schema would refuse them. */
function openToBranches(schema: Schema, report: Report, pointer: string): Schema {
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
function relaxUndeclaredRequired(schema: Schema, report: Report, pointer: string): Schema {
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
