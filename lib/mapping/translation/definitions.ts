import type { Json } from '../../base/json.ts';
import { shortHash } from '../../base/short-hash.ts';
import type { Diagnostic, Document } from '../../document/document.ts';
import { merge } from '../../schema/all-of.ts';
import { ANNOTATIONS, type Schema } from '../../schema/keywords.ts';
import { DEFINITION_PREFIX, expand } from '../../schema/references.ts';
import { mergeEitherWay } from '../../schema/unsatisfiable.ts';
import type { Rules } from '../../settings/presets.ts';
import type { Report } from '../diagnostics.ts';

const MAX_NESTED_BUILDS = 100;

/** One translated piece, with what was found in it and the definitions that it uses. */
export interface Unit {
  schema: Schema;
  diagnostics: Diagnostic[];
  uses: string[];
}

/** What the passes share while they build one unit. They recurse through its methods, which avoids import cycles. */
export interface TranslationContext {
  document: Document;
  rules: Rules;
  direction: Direction;
  /** Whether a schema that contradicts itself accepts what either half says. */
  takesEitherReading: boolean;
  definitions: Definitions;
  report: Report;
  translate(source: Json | undefined, pointer: string): Schema;
  /** A `$ref` to a definition that is built on first use, which this unit then uses. */
  define(key: string, label: string, build: Build): Schema;
  /** A `$ref` to the schema at a pointer: `whole`, or its `own` fields without the union of its subtypes. */
  reference(pointer: string, form: 'whole' | 'own'): Schema;
}

export type Direction = 'input' | 'output';
export type Build = (context: TranslationContext) => Schema;
export type Definitions = ReturnType<typeof createDefinitions>;

/** A name depends on its key alone, so every runtime gives the same one whichever tool it builds first. */
function nameOf(key: string, label: string): string {
  if (key === `/components/schemas/${label}` && /^[A-Za-z0-9][\w.-]*$/.test(label)) return label;
  return `${label.replace(/[^\w.-]+/g, '_').slice(0, 48)}_${shortHash(key)}`;
}

export function createDefinitions(buildUnit: (build: Build) => Unit, takesEitherReading: boolean) {
  const references = new Map<string, string>();
  const entries = new Map<string, { build: Build; unit?: Unit }>();
  const building = new Set<string>();

  /** Registers a definition to build on first use, and gives its `$ref`. One `key` is built once. */
  function define(key: string, label: string, build: Build): string {
    let reference = references.get(key);
    if (reference) return reference;
    reference = DEFINITION_PREFIX + nameOf(key, label);
    while (entries.has(reference)) reference += '_';
    references.set(key, reference);
    entries.set(reference, { build });
    return reference;
  }

  /** Undefined for a definition that is needed to build itself, or lies too deep in such a chain. */
  function unit(reference: string): Unit | undefined {
    const entry = entries.get(reference);
    if (!entry || entry.unit) return entry?.unit;
    if (building.has(reference) || building.size >= MAX_NESTED_BUILDS) return undefined;
    building.add(reference);
    try {
      entry.unit = buildUnit(entry.build);
    } finally {
      building.delete(reference);
    }
    return entry.unit;
  }

  const resolve = (reference: string): Schema => unit(reference)?.schema ?? {};
  const expandReference = (schema: Schema) => expand(schema, resolve);
  const mergeParts = (parts: Schema[]): Schema =>
    (takesEitherReading ? mergeEitherWay : merge)(parts, { nested: mergeNested });

  /** Merges by halves, since a chain of deferred merges would pass MAX_NESTED_BUILDS and lose its first parts. */
  function mergeNested(schemas: Schema[]): Schema {
    if (schemas.length === 1) return schemas[0] as Schema;
    if (!schemas.some((schema) => schema.$ref)) return mergeParts(schemas);
    const half = Math.ceil(schemas.length / 2);
    return mergeLater(mergeNested(schemas.slice(0, half)), mergeNested(schemas.slice(half)));
  }

  /** A merge that needs a reference's target waits until it is used, so recursive types merge like any other. */
  function mergeLater(first: Schema, second: Schema): Schema {
    if (first.$ref === second.$ref || onlyAnnotates(first) || onlyAnnotates(second)) return { ...first, ...second };
    const label = String(first.$ref ?? second.$ref).slice(DEFINITION_PREFIX.length);
    return {
      $ref: define(JSON.stringify([first, second]), label, () => mergeParts([first, second].map(expandReference))),
    };
  }

  return { define, unit, resolve, expand: expandReference, merge: mergeParts };
}

function onlyAnnotates(schema: Schema): boolean {
  return Object.keys(schema).every((keyword) => ANNOTATIONS.has(keyword));
}

/** The diagnostics of these units and of all that they use, each once. */
export function reachableDiagnostics(units: Unit[], definitions: Definitions): Diagnostic[] {
  const seen = new Set(units);
  for (const unit of seen) {
    for (const reference of unit.uses) {
      const used = definitions.unit(reference);
      if (used) seen.add(used);
    }
  }
  return [...seen].flatMap((unit) => unit.diagnostics);
}
