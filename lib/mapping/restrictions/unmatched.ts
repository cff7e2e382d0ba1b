import { closestName, overlappingName } from '../../base/closest-name.ts';
import { groupBy, groupByEach } from '../../base/group-by.ts';
import { isObject, type Json, listOf, objectOf } from '../../base/json.ts';
import { once, oncePer } from '../../base/once.ts';
import { dereference } from '../../base/pointer.ts';
import type { Document } from '../../document/document.ts';
import { SettingsError } from '../../settings/schema.ts';
import type { Catalog, Operation, Tool, UndeclaredField, Unmatched } from '../catalog.ts';
import type { OperationContext } from '../context.ts';
import { declaredParameters } from '../inputs/declared-parameters.ts';
import { parameterVanishes, wouldVanish } from '../inputs/empty-values.ts';
import { earlierTools, matchCatalogs } from '../matching/match-catalogs.ts';
import { nearOperationName } from '../matching/near-matches.ts';
import { compilePatterns, hasWildcard, respelledAt } from './patterns.ts';
import { ADDED_PREFIX, namesBody, type WrittenPin, writtenPins } from './pinned-arguments.ts';
import { PRUNED_MARK, type Usage, wasExported } from './usage.ts';
import { looseParts, splitName } from './wire-names.ts';

// Restrictions that match nothing. Each would leave open what it was written to close, so each stops a load.

/** What such an entry was most likely meant to name. */
interface Successor {
  /** What to write in place of the entry. */
  entry: string;
  /** A sentence that names it. */
  advice: string;
}

const suggestion = (entry: string): Successor => ({ entry, advice: `Did you mean \`${entry}\`?` });

/** Compares the names that start with `prefix`, such as `body.`, by what follows it. */
function nearName(entry: string, names: string[], prefix = ''): Successor | undefined {
  const others = [...new Set(names)].flatMap((name) =>
    name !== entry && name.startsWith(prefix) ? name.slice(prefix.length) : [],
  );
  const typed = entry.slice(prefix.length);
  const near = closestName(typed, others) ?? overlappingName(typed, others);
  return near === undefined ? undefined : suggestion(prefix + near);
}

/** The tool that a pattern would match by its listed name, or in another case. */
function misspelledTool({ tools }: Catalog, pattern: string): Tool | undefined {
  const folded = pattern.startsWith('re:') ? `re:(?i)${pattern.slice(3)}` : pattern.toLowerCase();
  const spellings = tools.flatMap((tool) => {
    const { operation } = tool;
    const key = operation.key.toLowerCase();
    return [tool.name, operation.rawName].map((name) => ({ ...operation, rawName: name.toLowerCase(), key, tool }));
  });
  return spellings.find(compilePatterns([folded], spellings, 'exclude'))?.tool;
}

/** What has become of the operation that the entry matched in the earlier version. */
function renamedOperation(catalog: Catalog, entry: string, earlier: Catalog): Operation | undefined {
  const matched = compilePatterns([entry], earlier.operations, 'exclude');
  return matchCatalogs(earlier, catalog).matches.find(({ before }) => matched(before.operation))?.after.operation;
}

function operationSuccessor(catalog: Catalog, entry: string, earlier?: Catalog): Successor | undefined {
  const { operations } = catalog;
  const renamed = earlier && renamedOperation(catalog, entry, earlier);
  if (entry.startsWith('tag:')) {
    const tag = renamed?.tags[0];
    if (tag) return { entry: `tag:${tag}`, advice: `${renamed.key}, which it matched, now has \`tag:${tag}\`.` };
    const tags = operations.flatMap(({ tags }) => tags.map((name) => `tag:${name}`));
    return nearName(entry, tags, 'tag:');
  }
  const isRoute = /^\S+ \/|^\//.test(entry);
  const entryFor = ({ key, rawName }: Operation) => (isRoute ? key : rawName);
  const named = (operation: Operation, lead: string) => ({
    entry: entryFor(operation),
    advice: `${lead} \`${operation.rawName}\` or \`${operation.key}\`.`,
  });
  if (renamed) return named(renamed, 'What it matched is now');
  const meant = misspelledTool(catalog, entry);
  if (meant) return named(meant.operation, `Entries heed case and read the raw name or route: ${meant.name} is`);
  const near = nearOperationName(entry, operations.map(entryFor));
  return near === undefined ? undefined : suggestion(near);
}

/** Looking for a successor reads every operation, and a list may hold thousands of entries. */
const MAX_SEARCHES = 20;

export class UnmatchedError extends SettingsError {}

type Written = Pick<Unmatched, 'path' | 'entry'>;

interface Miss extends Written {
  what: 'operation' | 'argument';
  successor(): Successor | undefined;
  /** A sentence on how to write the entry if the document is what is wrong. */
  otherwise?: string;
}

function explained(misses: Miss[], { document }: Catalog): Unmatched[] {
  const pruned = document[PRUNED_MARK] ? ' What the export left out of this document needs no entry.' : '';
  return misses.map(({ path, entry, what, successor, otherwise }, index) => {
    const found = index < MAX_SEARCHES ? successor() : undefined;
    const advice = found?.advice ?? `Correct it, or remove it if the ${what} is gone.${pruned}`;
    const message = `\`${entry}\` matches no ${what}, so it restricts nothing. ${advice}${otherwise ? ` ${otherwise}` : ''}`;
    return { path, entry, message, successor: hasWildcard(entry) ? undefined : found?.entry };
  });
}

/**
 * Which of these `exclude` or `writes` patterns, none of which matches, are mistakes. One with a wildcard may be meant for
 * operations to come, unless only case or a listed name keeps it from a tool.
 */
export function unmatchedExclusions(catalog: Catalog, unused: Written[], earlier?: Catalog): Unmatched[] {
  const misses = unused
    .filter(({ entry }) => !hasWildcard(entry) || misspelledTool(catalog, entry))
    .map(({ path, entry }) => operationMiss(catalog, path, entry, earlier));
  return explained(misses, catalog);
}

function operationMiss(catalog: Catalog, path: Miss['path'], entry: string, earlier?: Catalog): Miss {
  return { path, entry, what: 'operation', successor: () => operationSuccessor(catalog, entry, earlier) };
}

/** The top fields of a body or a parameter as the document writes them. `seen` skips what an earlier call has read. */
function fieldsOf(document: Document, owner: Json | undefined, seen = new Set<unknown>()) {
  const fields: [name: string, schema?: Json][] = [];
  const pending = [owner];
  for (const next of pending) {
    const node = isObject(next) ? dereference(document, next)?.value : undefined;
    if (!node || seen.has(node)) continue;
    seen.add(node);
    for (const field of Object.entries(objectOf(node.properties))) fields.push(field);
    const inner = [node.schema, node.items, ...[node.allOf, node.anyOf, node.oneOf].flatMap(listOf)];
    for (const each of inner.concat(Object.values(objectOf(node.content)))) pending.push(each);
  }
  return fields;
}

/** The names of an operation's inputs, read without translating a schema. */
function inputNames(document: Document, operation: Operation, seen = new Set<unknown>()): string[] {
  const { requestBody } = operation.source;
  const names = declaredParameters(document, operation).flatMap(({ name, source }) => [
    name,
    ...fieldsOf(document, source, seen).flatMap(([key]) => [key, `${name}.${key}`]),
  ]);
  const fields = fieldsOf(document, requestBody, seen).map(([name]) => `body.${name}`);
  return requestBody ? names.concat('body', fields) : names;
}

function argumentMiss({ document }: Catalog, path: Miss['path'], entry: string, among: Operation[]): Miss {
  const successor = () => {
    const seen = new Set();
    const names = among.flatMap((operation) => inputNames(document, operation, seen));
    const field = `body.${entry}`;
    if (names.includes(field)) return { entry: field, advice: `A field of the body is written \`${field}\`.` };
    return nearName(entry, names, entry.startsWith('body.') ? 'body.' : '');
  };
  const isParameter = entry !== 'body' && !entry.startsWith('body.');
  const otherwise = `For a query parameter that the document lacks, write \`${ADDED_PREFIX}${entry}\`.`;
  return { path, entry, what: 'argument', successor, ...(isParameter && { otherwise }) };
}

/**
 * Planning a call is what notes that an entry of `fixed` or `omit` applies. Operations with an input of such a name go
 * first, so a right entry costs about one plan, and only a wrong one costs them all.
 */
function planUntilUsed({ document, tools, skipped }: Catalog, { usage, toolFor }: Search): void {
  const [fixed, omit] = [usage.unused('fixed'), usage.unused('omit')];
  if (fixed.size + omit.size === 0) return;
  // `inputNames` go two levels deep.
  const stemOf = (name: string) => looseParts(name).slice(0, 2).join('.');
  const stems = () => new Set([...fixed, ...omit].map(stemOf));
  const seen = new Set();
  let wanted = stems();
  const isLikely = (operation: Operation) =>
    inputNames(document, operation, seen).some((name) => wanted.has(stemOf(name)));
  for (const isWorthPlanning of [isLikely, () => true]) {
    for (const candidate of [...tools, ...skipped]) {
      if (!isWorthPlanning(candidate.operation)) continue;
      const before = fixed.size + omit.size;
      ('plan' in candidate ? candidate : toolFor(candidate.operation)).plan();
      if (fixed.size + omit.size === 0) return;
      if (fixed.size + omit.size < before) wanted = stems();
    }
  }
}

/** The schema of a call lacks a read-only field, although the document declares it. */
function isWritten(document: Document, owner: Json | undefined, [name, ...rest]: string[]): boolean {
  if (name === undefined) return true;
  return fieldsOf(document, owner).some(([field, schema]) => field === name && isWritten(document, schema, rest));
}

function undeclaredFields(tool: Tool, document = tool.catalog.document): UndeclaredField[] {
  return (tool.plan().body?.undeclared ?? []).filter(
    ({ entry }) => !isWritten(document, tool.operation.source.requestBody, splitName(entry.key).slice(1)),
  );
}

/** An operation's own entry may add a field that the document forgot. It is a mistake only when something says so. */
function mistakenFields(tool: Tool, earlier: Tool[]): UndeclaredField[] {
  const wasDeclared = (key: string) =>
    earlier.some(
      (before) =>
        before.pins().applied.some((entry) => entry.key === key) &&
        !undeclaredFields(before).some(({ entry }) => entry.key === key),
    );
  return undeclaredFields(tool).filter(
    ({ entry, meant, object }) => meant || object === 'closed' || wasDeclared(entry.key),
  );
}

export function warnOfUndeclaredFields({ document, chosen, report }: OperationContext, tool: Tool): void {
  if (!chosen.fixed && !chosen.omit) return;
  // The tool's Catalog is not made yet.
  for (const { entry, meant, object } of undeclaredFields(tool, document)) {
    if (object === 'free-form') continue;
    const lead = `\`${entry.key}\` in this operation's \`${entry.pin.kind}\` is no declared field.`;
    report('unmatched-setting', `${lead} ${meant ? suggestion(meant).advice : 'It applies all the same.'}`);
  }
}

const toolsById = oncePer(({ tools }: Catalog) =>
  groupByEach(tools, ({ operation }) => [operation.rawName, operation.key]),
);

/** The entries under `operations.<id>` that the tools of that id do not have, or the id if no operation has it. */
function operationMisses(catalog: Catalog, pins: WrittenPin[], { usage, earlier }: Search): Miss[] {
  const before = once(() => earlier && earlierTools(earlier, catalog));
  return [...groupBy(pins, ({ id }) => id)].flatMap(([id, entries]) => {
    if (id === undefined) return [];
    if (usage.unused('operations').has(id)) return operationMiss(catalog, ['operations', id], id, earlier);
    const byId = toolsById(catalog);
    const tools = byId.get(id) ?? respelledAt(catalog.operations, id).flatMap(({ key }) => byId.get(key) ?? []);
    if (tools.length === 0) return [];
    const named = (earlier && toolsById(earlier).get(id)) ?? [];
    const mistaken = tools.flatMap((tool) => mistakenFields(tool, named.concat(before()?.get(tool.operation) ?? [])));
    const unused = [...tools.flatMap((tool) => tool.pins().unapplied), ...mistaken.map(({ entry }) => entry)];
    const among = tools.map(({ operation }) => operation);
    return entries.flatMap(({ key, pin, path }) => {
      const count = unused.filter((entry) => entry.specific && entry.key === key && entry.pin.kind === pin.kind).length;
      if (count < tools.length) return [];
      const meant = mistaken.find(({ entry }) => entry.key === key)?.meant;
      return { ...argumentMiss(catalog, path, key, among), ...(meant && { successor: () => suggestion(meant) }) };
    });
  });
}

/** A fixed value that its parameter cannot carry, so that each call would go without its filter. */
function emptyValue({ tools }: Catalog, written: WrittenPin): Unmatched[] {
  const { pin, key, path } = written;
  if (pin.kind !== 'fixed' || namesBody(written) || !wouldVanish(pin.value, true)) return [];
  const isLost = tools
    .flatMap((tool) => tool.plan().parameters)
    .some((each) => 'value' in each.value && each.value.value === pin.value && parameterVanishes(each, pin.value));
  const message = 'An empty list or object cannot be sent in this parameter. Give it a value, or list it under `omit`.';
  return isLost ? [{ path, entry: key, message }] : [];
}

interface Search {
  usage: Usage;
  /** The `operations` setting, without the routes that were respelled. */
  written: Catalog['settings']['operations'];
  /** A tool for an operation that is left out: an entry that matches only there is no mistake. */
  toolFor(operation: Operation): Tool;
  earlier?: Catalog;
}

export function findUnmatched(catalog: Catalog, search: Search): Unmatched[] {
  const { document, settings, operations } = catalog;
  const { usage, written, earlier } = search;
  planUntilUsed(catalog, search);
  const unused = (['exclude', 'writes'] as const).flatMap((key) =>
    settings[key].flatMap((entry, index) => (usage.unused(key).has(entry) ? [{ path: [key, index], entry }] : [])),
  );
  const pins = writtenPins({ ...settings, operations: written }).filter(({ id, pin, key }) =>
    id === undefined ? !wasExported(document, pin.kind, key) : !wasExported(document, 'operations', id),
  );
  const misses = pins
    .filter(({ specific, pin, key }) => !specific && usage.unused(pin.kind).has(key))
    .map(({ path, key }) => argumentMiss(catalog, path, key, operations));
  return [
    ...unmatchedExclusions(catalog, unused, earlier),
    ...explained([...misses, ...operationMisses(catalog, pins, search)], catalog),
    ...pins.flatMap((pin) => emptyValue(catalog, pin)),
  ];
}
