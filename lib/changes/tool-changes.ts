/** What differs between two versions of one tool. */
import { groupBy } from '../base/group-by.ts';
import { valueKey } from '../base/json.ts';
import { PLACEHOLDER, routeShape } from '../document/paths.ts';
import type { CallPlan, ParameterPlan, SecurityRequirement, Tool, ToolAnnotations } from '../mapping/catalog.ts';
import { advertise } from '../mapping/projection/advertise.ts';
import { lostPins, schemeKey, toolWidening } from '../mapping/restrictions/widening.ts';
import type { Change, ChangeKind } from './comparison.ts';
import { differ, unorderedKey } from './equality.ts';
import { renamedArgument, renamedFields, schemaChanges } from './schema-changes.ts';

export function change(kind: ChangeKind, message: string, rest?: Partial<Change>): Change {
  return { kind, message, breaks: false, widens: false, ...rest };
}

export const argumentOf = ({ name, value }: ParameterPlan) => (value.from === 'argument' ? value.argument : name);

/** From new names to old. A placeholder is known by its place in the route, whatever it is called. */
function renamedPlaceholders(was: Tool, tool: Tool): Map<string, string> {
  const [from, to] = [was.operation.path, tool.operation.path];
  if (from === to || routeShape(from) !== routeShape(to)) return new Map();
  const namesIn = (owner: Tool) =>
    (owner.operation.path.match(PLACEHOLDER) ?? []).map((placeholder) => {
      const name = placeholder.slice(1, -1);
      const parameter = owner.plan().parameters.find((each) => each.in === 'path' && each.name === name);
      return parameter ? argumentOf(parameter) : name;
    });
  const old = namesIn(was);
  return new Map(namesIn(tool).map((name, at) => [name, old[at] ?? name]));
}

/** Which of the inputs that came are those that went: by their place in the route, or by name within one object. */
function renamedInputs(gone: string[], come: string[], placeholders: Map<string, string>): Map<string, string> {
  const earlier = new Map(
    [...placeholders].filter(([to, from]) => to !== from && gone.includes(from) && come.includes(to)),
  );
  const taken = new Set([...earlier].flat());
  const byParent = (paths: string[], others: string[]) => {
    const fields = paths
      .filter((path) => !taken.has(path) && !others.includes(path))
      .map((path) => {
        const at = path.lastIndexOf('.') + 1;
        return { path, name: path.slice(at), parent: path.slice(0, at).replaceAll('[]', '') };
      });
    return groupBy(fields, ({ parent }) => parent);
  };
  const added = byParent(come, gone);
  for (const [parent, fields] of byParent(gone, come)) {
    for (const { before, after } of renamedFields(fields, added.get(parent) ?? []))
      earlier.set(after.path, before.path);
  }
  return earlier;
}

/**
 * A fixed or omitted input is in no schema, so under a new name it first looks like a new argument and a lost entry.
 * Once the settings give the new name the same entry, nothing is lost.
 */
function withRenamedPins(changes: Change[], was: Tool, tool: Tool, placeholders: Map<string, string>): Change[] {
  const lost = new Map(
    lostPins(was, tool).flatMap(({ key, entry, isChanged }) => (isChanged ? [] : [[key, entry?.pin]])),
  );
  if (lost.size === 0) return changes;
  const held = new Set(was.pins().applied.map(({ key }) => key));
  const pinned = new Map(
    tool
      .pins()
      .applied.toReversed()
      .flatMap(({ key, pin }) => (held.has(key) ? [] : [[key, pin]])),
  );
  const added = changes.flatMap(({ kind, argument }) => (kind === 'argument-added' && argument) || []);
  const earlier = renamedInputs([...lost.keys()], [...added, ...pinned.keys()], placeholders);
  const later = new Map([...earlier].map(([to, from]) => [from, to]));
  return changes.map((each) => {
    const name = each.argument ?? '';
    const [from, to] = [earlier.get(name), later.get(name)];
    if (each.kind === 'argument-added' && from) return { ...renamedArgument(from, name), breaks: each.breaks };
    const isCarried = each.kind === 'pin-lost' && to && valueKey(pinned.get(to)) === valueKey(lost.get(name));
    return isCarried ? { ...renamedArgument(name, to), breaks: false } : each;
  });
}

function securityChanges({ security: old }: CallPlan, { security: now }: CallPlan, widens: boolean): Change[] {
  const identity = ({ scheme }: SecurityRequirement) => schemeKey(scheme);
  const covers = (held: SecurityRequirement[], needed: SecurityRequirement[]) =>
    needed.every((need) =>
      held.some(
        (each) => identity(each) === identity(need) && need.scopes.every((scope) => each.scopes.includes(scope)),
      ),
    );
  const keyOf = (all: SecurityRequirement[][]) =>
    unorderedKey(all.map((schemes) => schemes.map((each) => [identity(each), each.scopes])));
  if (!widens && keyOf(old) === keyOf(now)) return [];
  const named = ({ scheme, scopes }: SecurityRequirement) =>
    `\`${scheme.name}\`${scopes.length > 0 ? ` (${scopes.join(', ')})` : ''}`;
  const words = (all: SecurityRequirement[][]) =>
    all.map((schemes) => schemes.map(named).join(' and ') || 'no credential').join(' or ') || 'no credential';
  const [before, after] = [words(old), words(now)];
  const held = old.length > 0 ? old : [[]];
  const breaks = now.length > 0 && !held.every((schemes) => now.some((needed) => covers(schemes, needed)));
  const message = before === after ? `${after} is defined differently` : `it takes ${after} (was ${before})`;
  return [change('security', message, { widens, breaks, before, after })];
}

/** How the same arguments are sent. */
function wireChanges(old: CallPlan, now: CallPlan): Change[] {
  const earlier = new Map(old.parameters.map((each) => [argumentOf(each), each]));
  const styleOf = ({ name, style, explode, mediaType }: ParameterPlan) =>
    `\`${name}\`, ${mediaType ?? `style ${style}${explode ? ', exploded' : ''}`}`;
  const way = (each: ParameterPlan) =>
    `${each.in} ${each.in === 'header' ? styleOf(each).toLowerCase() : styleOf(each)}`;
  const ways = new Set(old.parameters.map(way));
  const found = now.parameters.flatMap((parameter) => {
    const argument = argumentOf(parameter);
    const was = earlier.get(argument);
    if (!was || ways.has(way(parameter))) return [];
    const how =
      was.in !== parameter.in
        ? `in the ${parameter.in} (was the ${was.in})`
        : `as ${styleOf(parameter)} (was ${styleOf(was)})`;
    return change('details', `\`${argument}\` is sent ${how}`, { argument });
  });
  const [before, after] = [old.body?.mediaType, now.body?.mediaType];
  if (before && after && before !== after) {
    found.push(change('body-type', `the body is sent as ${after} (was ${before})`, { before, after }));
  }
  return found;
}

/** `toolWidening` says which changes widen access. This adds the rest, and what the two versions were. */
function accessChanges(was: Tool, tool: Tool): Change[] {
  const wider = toolWidening(was, tool);
  const has = (wanted: ChangeKind) => wider.some(({ kind }) => kind === wanted);
  const found = wider.flatMap(({ kind, text, argument }) =>
    kind === 'server' || kind === 'security'
      ? []
      : change(kind, text, { widens: true, breaks: kind === 'became-write', argument }),
  );
  if (was.operation.safe && !tool.operation.safe && !has('became-write')) {
    found.push(change('became-write', 'a read now counts as a write'));
  }
  const [before, after] = [was, tool]
    .map((each) => each.plan().server)
    .map((server) => ('url' in server ? server.url : undefined));
  if (has('server') || before !== after) {
    const message =
      before === after
        ? "the server's query changed"
        : `the server is ${after ?? 'unknown'} (was ${before ?? 'unknown'})`;
    found.push(change('server', message, { widens: has('server'), breaks: after === undefined, before, after }));
  }
  return [...found, ...securityChanges(was.plan(), tool.plan(), has('security'))];
}

/** Clients decide by these whether to ask before a call. Whether a tool reads is told as a change of access. */
function hintChanges(old: ToolAnnotations = {}, now: ToolAnnotations = {}): Change[] {
  if (old.readOnlyHint !== now.readOnlyHint) return [];
  return (['destructiveHint', 'idempotentHint', 'openWorldHint'] as const).flatMap((hint) => {
    const [before, after] = [old[hint], now[hint]];
    const message = `\`${hint}\` is ${after ?? 'not set'} (was ${before ?? 'not set'})`;
    return before === after ? [] : change('hint', message, { before, after });
  });
}

export function toolChanges(was: Tool, tool: Tool, sameRequest: boolean): Change[] {
  const { name: oldName, title: oldTitle, description: oldText, outputSchema: oldOutput, ...oldRest } = advertise(was);
  const { name, title, description, outputSchema, ...rest } = advertise(tool);
  const [old, now] = [was.plan(), tool.plan()];
  const placeholders = renamedPlaceholders(was, tool);
  const changes = [...accessChanges(was, tool), ...schemaChanges(old, now, placeholders)];
  const found = [
    ...withRenamedPins(changes, was, tool, placeholders),
    ...hintChanges(oldRest.annotations, rest.annotations),
  ];
  if (found.length === 0 && differ(oldRest, rest)) {
    found.push(change('details', 'its examples or other details changed'));
  }
  found.push(...wireChanges(old, now));
  if (oldName !== name) {
    found.push(change('renamed', `renamed from \`${oldName}\``, { breaks: true, before: oldName, after: name }));
  }
  const [before, after] = [was.operation.key, tool.operation.key];
  if (before !== after) {
    const breaks = was.operation.method !== tool.operation.method;
    found.push(change('route', `the route was \`${before}\``, { widens: !sameRequest, breaks, before, after }));
  }
  if (oldText !== description) {
    found.push(change('description', 'the description changed', { before: oldText, after: description }));
  } else if (oldTitle !== title)
    found.push(change('description', 'the title changed', { before: oldTitle, after: title }));
  if (differ(oldOutput, outputSchema)) found.push(change('output-schema', 'the output schema changed'));
  return found;
}
