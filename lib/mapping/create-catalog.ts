import { objectOf, textOf } from '../base/json.ts';
import { once } from '../base/once.ts';
import { collapseSpaces } from '../base/text.ts';
import type { Diagnostic, Document } from '../document/document.ts';
import { type ResolvedSettings, resolveSettings } from '../settings/resolve.ts';
import { type Settings, SettingsError } from '../settings/schema.ts';
import { noteReusedNames, noteStrictBodies, suggestFixed, warnOfUnguardedRoutes } from './advice.ts';
import { reportBrokenReferences } from './broken-references.ts';
import type { Catalog, Lock, Operation, SkippedOperation, Waiting } from './catalog.ts';
import { type OperationContext, operationSettings, withRespelledRoutes } from './context.ts';
import { collapse, reportInto } from './diagnostics.ts';
import { suggestReads } from './likely-reads.ts';
import { findMisplaced } from './misplaced.ts';
import { compileRenames, type Named, nameTools } from './naming/tool-names.ts';
import { listOperations } from './operations.ts';
import { classify } from './restrictions/reads.ts';
import { createSelection } from './restrictions/selection.ts';
import { findUnmatched, UnmatchedError, warnOfUndeclaredFields } from './restrictions/unmatched.ts';
import { trackUsage, type Usage } from './restrictions/usage.ts';
import { destinationsOf } from './security/destinations.ts';
import { reportBasePaths } from './security/servers.ts';
import { checkDefaultSelects } from './select-argument.ts';
import { MappedTool } from './tool.ts';
import { reachableDiagnostics } from './translation/definitions.ts';
import { translatorFor } from './translation/translator.ts';

function refuseUnsupported(skipped: SkippedOperation[], settings: ResolvedSettings, found: Diagnostic[]): void {
  for (const { operation, cause, reason } of skipped) {
    if (cause !== 'unsupported') continue;
    const message = `${operation.key} (${operation.rawName}) is unsupported. ${reason}`;
    if (settings.unsupported === 'fail') {
      throw new SettingsError([{ path: [], message: `${message} Exclude it, or set \`unsupported: skip\`.` }]);
    }
    reportInto(found, operation.pointer, operation.key)('unsupported-operation', message);
  }
}

function asSkipped({ operation, reasons }: Waiting): SkippedOperation {
  const reason = `It waits to be accepted: ${reasons.map(({ text }) => text).join('; ')}.`;
  return { operation, cause: 'waiting', reason, reasons };
}

function allDiagnostics(catalog: Catalog, tools: MappedTool[], usage: Usage): Diagnostic[] {
  const findings = tools.map((tool) => tool.findings());
  const general: Diagnostic[] = [];
  // This notes the entries that apply only to operations that are left out.
  catalog.unmatched();
  usage.reportUnused(['fixed', 'omit', 'multiSegment'], reportInto(general));
  suggestFixed(catalog, reportInto(general));
  suggestReads(catalog, reportInto(general));
  noteReusedNames(catalog, (pointer, key) => reportInto(general, pointer, key));
  noteStrictBodies(catalog, (pointer, key) => reportInto(general, pointer, key));
  warnOfUnguardedRoutes(catalog, (pointer, key) => reportInto(general, pointer, key));
  const units = findings.flatMap((each) => each.units);
  const ofSchemas = reachableDiagnostics(units, translatorFor(catalog.document, catalog.settings.rules, 'input'));
  const ofTools = [...findings.flatMap(({ diagnostics }) => diagnostics), ...ofSchemas];
  const missing = ofTools.filter(({ code }) => code === 'missing-reference').map(({ pointer }) => pointer);
  reportBrokenReferences(catalog, new Set(missing), reportInto(general));
  return [...findMisplaced(catalog.document), ...catalog.earlyDiagnostics, ...collapse([...general, ...ofTools])];
}

/**
 * Maps a Document to tools. It throws a SettingsError for a bad pattern, for a restriction that matches nothing, or
 * under `unsupported: fail`. The Catalog that this one replaces shows what was renamed. A lock withholds whatever a
 * restriction that it knows has stopped matching, so that one need not stop the load.
 */
export function createCatalog(document: Document, chosen: Settings = {}, earlier?: Catalog, lock?: Lock): Catalog {
  const catalog = previewCatalog(document, chosen, lock);
  const unmatched = catalog.unmatched(earlier).filter((entry) => !lock?.wasReviewed(entry, catalog));
  if (unmatched.length > 0) throw new UnmatchedError(unmatched);
  return catalog;
}

/** The same, but the caller decides about `unmatched()`: for settings that are being edited, or were stored. */
export function previewCatalog(document: Document, chosenSettings: Settings = {}, lock?: Lock): Catalog {
  const settings = resolveSettings(chosenSettings);
  checkDefaultSelects(settings.operations);
  const early: Diagnostic[] = [];
  const usage = trackUsage(document, settings);
  const operations = listOperations(document, settings.rules, reportInto(early));
  classify(operations, settings, usage.used);

  const written = settings.operations;
  settings.operations = withRespelledRoutes(written, operations, usage.used);
  const contextOf = (operation: Operation): OperationContext => ({
    document,
    settings,
    operations,
    operation,
    chosen: operationSettings(settings, operation),
    report: reportInto(early, operation.pointer, operation.key),
    used: usage.used,
  });

  const toolFor = (operation: Operation) => new MappedTool(operation.rawName, contextOf(operation), () => catalog);

  const whySkipped = createSelection(document, settings, operations, usage.used);
  const skipped: SkippedOperation[] = [];
  const selected = new Map<Operation, OperationContext>();
  for (const operation of operations) {
    usage.used('operations', operation.key);
    usage.used('operations', operation.rawName);
    const skip = whySkipped(operation);
    if (skip) skipped.push({ operation, ...skip });
    else selected.set(operation, contextOf(operation));
  }

  // Before naming, so that an operation that waits takes no other's name.
  const review = lock?.review({ document, settings, operations }, [...selected.keys()].map(toolFor));
  for (const waiting of review?.waiting ?? []) {
    skipped.push(asSkipped(waiting));
    selected.delete(waiting.operation);
  }
  const contexts = [...selected.values()];

  reportBasePaths(contexts, reportInto(early));

  const rename = compileRenames(settings.rename, usage.used);
  // A rule for an operation that is left out is no mistake.
  for (const { operation } of skipped) rename(operation.rawName);
  const named = nameTools(contexts, settings, rename).map((each): Named => {
    const name = review?.names.get(each.context.operation);
    return name ? { ...each, name, problem: undefined } : each;
  });
  for (const { context, problem } of named)
    if (problem) skipped.push({ operation: context.operation, cause: 'unsupported', reason: problem });
  refuseUnsupported(skipped, settings, early);
  usage.reportUnused(['include', 'exclude', 'reads', 'writes', 'rename', 'operations'], reportInto(early));

  const served = named.filter(({ problem }) => !problem);
  const tools = served.map(({ name, context }) => new MappedTool(name, context, () => catalog));
  for (const [at, { context }] of served.entries()) warnOfUndeclaredFields(context, tools[at] as MappedTool);
  const search = (earlier?: Catalog) => findUnmatched(catalog, { usage, written, toolFor, earlier });
  const unmatched = once(search);
  const destinations = once(() => destinationsOf(served.map(({ context }) => context)));
  const info = objectOf(document.info);
  const catalog: Catalog = {
    document,
    settings,
    title: collapseSpaces(textOf(info.title) ?? '') || 'API',
    version: collapseSpaces(textOf(info.version) ?? ''),
    operations,
    tools,
    byName: new Map(tools.map((tool) => [tool.name, tool])),
    skipped,
    lock,
    schemes: () => destinations().schemes,
    servers: () => destinations().servers,
    origins: () => destinations().origins,
    unmatched: (earlier) => (earlier ? search(earlier) : unmatched()),
    earlyDiagnostics: collapse(early),
    diagnostics: once(() => allDiagnostics(catalog, tools, usage)),
  };
  return catalog;
}
