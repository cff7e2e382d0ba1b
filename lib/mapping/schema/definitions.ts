import type { Diagnostic, Document } from '../../document/document.ts';
import type { Json } from '../../document/json.ts';
import type { Schema } from '../../schema/keywords.ts';
import { DEFINITION_PREFIX } from '../../schema/references.ts';
import { type Report, reportInto } from '../diagnostics.ts';
import { shortHash } from '../short-hash.ts';
import type { AnnotationStyle } from './annotations.ts';

const MAX_NESTED_BUILDS = 100;

/** One translated piece, with what was found in it and the definitions that it uses. */
export interface Unit {
  schema: Schema;
  diagnostics: Diagnostic[];
  uses: string[];
}

/** Where the piece being translated records its findings. */
export interface Scope {
  report: Report;
  uses: string[];
}

export type Build = (scope: Scope) => Schema;

export interface Definitions {
  /** Registers a definition to build on first use, and gives its `$ref`. One `key` is built once. */
  define(key: string, label: string, build: Build): string;
  /** Undefined for a definition that is needed to build itself, or lies too deep in such a chain. */
  unit(reference: string): Unit | undefined;
  resolve(reference: string): Schema;
  /** A reference's target with the annotations that stood beside it; any other schema as it is. */
  expand(schema: Schema): Schema;
}

export function buildUnit(build: Build): Unit {
  const diagnostics: Diagnostic[] = [];
  const uses: string[] = [];
  return { schema: build({ report: reportInto(diagnostics), uses }), diagnostics, uses };
}

/** A name depends on its key alone, so every runtime gives the same one whichever tool it builds first. */
function nameOf(key: string, label: string): string {
  if (key === `/components/schemas/${label}` && /^[A-Za-z0-9][\w.-]*$/.test(label)) return label;
  return `${label.replace(/[^\w.-]+/g, '_').slice(0, 48)}_${shortHash(key)}`;
}

export function createDefinitions(): Definitions {
  const references = new Map<string, string>();
  const entries = new Map<string, { build: Build; unit?: Unit }>();
  const building = new Set<string>();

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

  const resolve = (reference: string) => unit(reference)?.schema ?? {};

  return {
    define(key, label, build) {
      let reference = references.get(key);
      if (reference) return reference;
      reference = DEFINITION_PREFIX + nameOf(key, label);
      while (entries.has(reference)) reference += '_';
      references.set(key, reference);
      entries.set(reference, { build });
      return reference;
    },
    unit,
    resolve,
    expand(schema) {
      if (typeof schema.$ref !== 'string') return schema;
      const { $ref, ...annotations } = schema;
      return { ...resolve($ref), ...annotations };
    },
  };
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

export interface TranslationOptions extends AnnotationStyle {
  /** Properties with this flag are removed. */
  hide?: 'readOnly' | 'writeOnly';
}

/** What the passes share, and how each reaches the others without importing them. */
export interface Translation {
  document: Document;
  options: TranslationOptions;
  definitions: Definitions;
  schema(scope: Scope, source: Json | undefined, pointer: string): Schema;
  /** A `$ref` to the schema at a pointer: `whole`, or its `own` fields without the union of its subtypes. */
  reference(scope: Scope, pointer: string, form: 'whole' | 'own'): Schema;
}
