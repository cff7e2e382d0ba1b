import { groupBy } from '../../base/group-by.ts';
import { fitName, shortHash, withSuffix } from '../../base/short-hash.ts';
import { CLIENTS } from '../../settings/clients.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import { SettingsError } from '../../settings/schema.ts';
import type { OperationContext } from '../context.ts';
import { compileRe2 } from '../restrictions/patterns.ts';
import { overridesOf } from '../vendors/extensions.ts';
import { fallbackName, readableName, withLeadingLetter } from './safe-name.ts';

const MAX_RENAMED_LENGTH = 4096;

function compileRule(rule: string, index: number): (name: string) => string | undefined {
  const split = rule.indexOf('=', 1);
  const expression = compileRe2(rule.slice(0, split), ['rename', index]);
  // Odd pieces are groups, written `$1`, `${1}` or `${name}`.
  const pieces = rule
    .slice(split + 1)
    .split(/\$(\d+|\{\w+\})/)
    .map((piece, at) => (at % 2 ? piece.replace(/[{}]/g, '') : piece));
  const groups = pieces.filter((_, at) => at % 2);
  const missing = groups.find((group) =>
    /^\d+$/.test(group) ? Number(group) > expression.groupCount() : !Object.hasOwn(expression.namedGroups(), group),
  );
  if (missing) throw new SettingsError([{ path: ['rename', index], message: `The pattern has no group ${missing}.` }]);

  return (name) => {
    const matcher = expression.matcher(name);
    const group = (key: string) => matcher.group(/^\d+$/.test(key) ? Number(key) : key) ?? '';
    let renamed: string | undefined;
    let end = 0;
    while (matcher.find()) {
      renamed =
        (renamed ?? '') +
        name.slice(end, matcher.start()) +
        pieces.map((piece, at) => (at % 2 ? group(piece) : piece)).join('');
      end = matcher.end();
      if (renamed.length > MAX_RENAMED_LENGTH) {
        throw new SettingsError([
          { path: ['rename', index], message: `The rule makes a name of over ${MAX_RENAMED_LENGTH} characters.` },
        ]);
      }
    }
    return renamed === undefined ? undefined : renamed + name.slice(end);
  };
}

/** Applies each `PATTERN=REPLACEMENT` rule in turn, to every match. */
export function compileRenames(rules: readonly string[], used: OperationContext['used']): (name: string) => string {
  const compiled = rules.map((rule, index) => ({ rule, apply: compileRule(rule, index) }));
  return (rawName) => {
    let name = rawName;
    for (const { rule, apply } of compiled) {
      const renamed = apply(name);
      if (renamed !== undefined) used('rename', rule);
      name = renamed ?? name;
    }
    return name;
  };
}

/** An operation with its tool's name, or with the reason why it cannot have one. */
export interface Named {
  context: OperationContext;
  name: string;
  problem?: string;
  /** Whether `name` or a `rename` rule changed it. */
  isRenamed: boolean;
}

/** FastAPI ends each operationId with the path and the method. */
function withoutRouteSuffix({ operation: { rawName, path, method } }: OperationContext): string | undefined {
  if (!rawName.endsWith(`_${method.toLowerCase()}`)) return undefined;
  const suffix = `${path.replace(/\W/g, '_')}_${method.toLowerCase()}`;
  return rawName.length > suffix.length && rawName.endsWith(suffix) ? rawName.slice(0, -suffix.length) : undefined;
}

function baseNames(
  contexts: OperationContext[],
  settings: ResolvedSettings,
  rename: (name: string) => string,
): Named[] {
  const { rules } = settings;
  const safe = (name: string, { operation: { method, path }, chosen }: OperationContext) => {
    const readable = readableName(name, rules.underscores);
    // A namespace goes in front, and a name that a person chose is theirs.
    const leads = rules.leadingLetter && !settings.namespace && chosen.name !== readable;
    return (leads ? withLeadingLetter(readable, method) : readable) || fallbackName(method, path, rules);
  };
  const shortened = new Map<Named, string>();
  const all = contexts.map((context) => {
    const { chosen, operation } = context;
    const declared = rules.vendorExtensions ? overridesOf(operation).name : undefined;
    const original = declared ?? operation.rawName;
    const wanted = chosen.name ?? rename(original);
    const name = safe(wanted, context);
    const named = { context, name, isRenamed: wanted !== original && name !== safe(original, context) };
    const stem = rules.vendorQuirks && !chosen.name && !declared ? withoutRouteSuffix(context) : undefined;
    if (stem) {
      shortened.set(named, named.name);
      const renamed = rename(stem);
      named.name = safe(renamed, context);
      named.isRenamed = renamed !== stem;
    }
    return named;
  });
  if (shortened.size === 0) return all;
  const groups = groupBy(all, ({ name }) => name);
  for (const [named, full] of shortened) {
    if (groups.get(named.name)?.length !== 1) named.name = full;
    else
      named.context.report(
        'name-suffix-dropped',
        "The path and method at the operationId's end are left out of the name.",
      );
  }
  return all;
}

function capLength(named: Named, { maxNameLength, rules }: ResolvedSettings): void {
  if (named.name.length <= maxNameLength) return;
  if (rules.longName === 'unsupported') {
    named.problem = `Its name is longer than ${maxNameLength} characters.`;
    return;
  }
  named.name = fitName(named.name, maxNameLength);
  named.context.report('name-shortened', `The name is cut to ${maxNameLength} characters and ends with a hash.`);
}

/**
 * Every operation in a collision gets a suffix, so the bare name never passes from one operation to another.
 * The suffix depends on the operation alone: its method when that is enough, else a hash of its route.
 */
function addStableSuffixes(group: Named[], taken: Set<string>, limit: number): void {
  const chosen = group.filter(({ context }) => context.chosen.name);
  const renamed = group.filter((named) => chosen.length !== 1 || named !== chosen[0]);
  const byMethod = new Set(renamed.map(({ context }) => context.operation.method)).size === renamed.length;
  for (const named of renamed.sort((a, b) => (a.context.operation.key < b.context.operation.key ? -1 : 1))) {
    const { method, key } = named.context.operation;
    let name = withSuffix(
      named.name,
      byMethod && /^[A-Z]{1,8}$/.test(method) ? method.toLowerCase() : shortHash(key),
      limit,
    );
    for (let salt = 0; taken.has(name); salt++) name = withSuffix(named.name, shortHash(key + salt), limit);
    taken.add(name);
    named.name = name;
  }
}

function addCounts([, ...later]: Named[], taken: Set<string>): void {
  let count = 2;
  for (const named of later) {
    while (taken.has(`${named.name}_${count}`)) count++;
    named.name = `${named.name}_${count}`;
    taken.add(named.name);
  }
}

/** Operations that a rule merely brings together take nothing from each other. */
function reportTaking(name: string, group: Named[]): void {
  const unchanged = group.find(({ isRenamed }) => !isRenamed);
  for (const taker of group.filter(({ isRenamed }) => isRenamed)) {
    const owner = unchanged ?? (taker.context.chosen.name ? group.find((other) => other !== taker) : undefined);
    const message = `Renaming ${taker.context.operation.key} to \`${name}\` takes that name from ${owner?.context.operation.key}.`;
    if (owner) taker.context.report('name-taken', message);
  }
}

function separateDuplicates(all: Named[], { rules, maxNameLength }: ResolvedSettings): void {
  const groups = groupBy(all, ({ name }) => name);
  if (groups.size === all.length) return;
  const taken = new Set(groups.keys());
  for (const [name, group] of [...groups].filter(([, each]) => each.length > 1).sort(([a], [b]) => (a < b ? -1 : 1))) {
    reportTaking(name, group);
    if (rules.duplicateName === 'stable-suffix') addStableSuffixes(group, taken, maxNameLength);
    else if (rules.duplicateName === 'count') addCounts(group, taken);
    else
      for (const named of group.slice(1))
        named.problem = `${group[0]?.context.operation.key} is called \`${name}\` too.`;
    for (const named of group.filter((each) => each.name !== name)) {
      named.context.report(
        'duplicate-name',
        `${group.length} operations would be called \`${name}\`, so this one is \`${named.name}\`.`,
      );
    }
  }
}

/** Raw name, renames, safe characters, namespace, length cap, duplicates: in that order. */
export function nameTools(
  contexts: OperationContext[],
  settings: ResolvedSettings,
  rename: (name: string) => string,
): Named[] {
  const all = baseNames(contexts, settings, rename);
  for (const named of all) {
    if (settings.namespace) named.name = settings.namespace + settings.rules.namespaceSeparator + named.name;
    if (CLIENTS[settings.client].replacesHyphens) named.name = named.name.replaceAll('-', '_');
    capLength(named, settings);
  }
  separateDuplicates(
    all.filter((named) => !named.problem),
    settings,
  );
  return all;
}
