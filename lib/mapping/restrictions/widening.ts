/** What one Catalog lets a caller do that another did not: the one rule for a reload, a push, an export and a diff. */
import { groupBy } from '../../base/group-by.ts';
import { valueKey } from '../../base/json.ts';
import { someOf } from '../../base/wording.ts';
import type { Catalog, PinEntry, Tool } from '../catalog.ts';
import { isUnchecked, operationSettings } from '../context.ts';
import { earlierTools } from '../matching/match-catalogs.ts';
import { serverOf } from '../security/servers.ts';
import { pinEntries } from './pinned-arguments.ts';
import { partsOf, startsWith } from './wire-names.ts';

/** The entries of `fixed` and `omit` that held for the earlier tool, and now do not or have another value. */
export function lostPins(before: Tool, tool: Tool): (PinEntry & { isChanged: boolean })[] {
  const { settings } = before.catalog;
  if (pinEntries({ settings, chosen: operationSettings(settings, before.operation) }).length === 0) return [];
  const old = before.pins().applied;
  // An operation's own entry is still sent when its field is gone, but it no longer guards the field's successor.
  const isUndeclared = (owner: Tool, key: string) =>
    owner.plan().body?.undeclared?.some(({ entry }) => entry.key === key);
  const kept = tool.pins().applied.filter(({ key }) => !isUndeclared(tool, key) || isUndeclared(before, key));
  const inForce = old.filter((entry) => old.find(({ key }) => key === entry.key) === entry);
  return inForce.flatMap((entry) => {
    // An entry for `body` covers `body.team`.
    const now = kept.find(({ key }) => startsWith(partsOf(entry.key), partsOf(key)));
    return valueKey(now?.pin) === valueKey(entry.pin) ? [] : { ...entry, isChanged: now !== undefined };
  });
}

function skipsChecks({ catalog: { settings }, operation }: Tool): boolean {
  return isUnchecked({ settings, chosen: operationSettings(settings, operation) });
}

/** Found without planning the tool, which would build its schemas. */
function serverFor({ catalog: { document, settings, operations }, operation }: Tool) {
  const chosen = operationSettings(settings, operation);
  return serverOf({ document, settings, operations, operation, chosen, report() {}, used() {} });
}

export function toolNames(tools: Tool[]): string {
  return someOf(tools.map(({ name }) => name));
}

export function newTools(tools: Tool[]): string[] {
  return tools.length > 0 ? [`new tools: ${toolNames(tools)}`] : [];
}

export interface Widening {
  kind: 'pin-lost' | 'server' | 'unchecked' | 'became-read' | 'became-write';
  /** It names settings, and never their values. */
  text: string;
  /** The entry of `fixed` or `omit`. */
  argument?: string;
}

/** How a tool lets a caller do more than its earlier version did. */
export function toolWidening(was: Tool, tool: Tool): Widening[] {
  const found = lostPins(was, tool).map(
    ({ key, pin, isChanged }): Widening => ({
      kind: 'pin-lost',
      text: `\`${key}\` in \`${pin.kind}\` ${isChanged ? 'changed' : 'no longer holds'}`,
      argument: key,
    }),
  );
  // A server's path or query may name the sandbox.
  const server = serverFor(tool);
  if ('url' in server && valueKey(server) !== valueKey(serverFor(was))) {
    found.push({ kind: 'server', text: "the server's URL changed" });
  }
  if (skipsChecks(tool) && !skipsChecks(was)) found.push({ kind: 'unchecked', text: '`validate` is off' });
  const [old, now] = [was.operation, tool.operation];
  // Clients call a read without asking, and it may be sent twice.
  if (now.safe && !old.safe) found.push({ kind: 'became-read', text: 'a write now counts as a read' });
  // A setting that calls the same request a write only adds care. When the document does, the API has changed.
  const isBySetting = old.method === now.method && [old, now].some(({ classifiedBy }) => classifiedBy === 'setting');
  if (old.safe && !now.safe && !isBySetting) found.push({ kind: 'became-write', text: 'a read is now a write' });
  return found;
}

function newOrigins(before: Catalog, after: Catalog): string[] {
  const known = new Set(before.origins());
  return after.origins().filter((origin) => !known.has(origin));
}

/** The wider access that belongs to no one tool. */
export function sourceWidening(before: Catalog, after: Catalog): string[] {
  const [old, now] = [before.settings, after.settings];
  // A plain header may name the tenant.
  const headers = Object.keys(old.headers).filter((name) => now.headers[name] !== old.headers[name]);
  const spanning = now.multiSegment.filter((name) => !old.multiSegment.includes(name));
  const origins = newOrigins(before, after);
  return [
    ...(old.readOnly && !now.readOnly ? ['`readOnly` is lifted'] : []),
    ...headers.map((name) => `\`${name}\` in \`headers\` changed or is gone`),
    ...spanning.map((name) => `\`${name}\` is new in \`multiSegment\``),
    ...(origins.length > 0 ? [`new origins: ${someOf(origins)}`] : []),
  ];
}

/** A line for each change. A tool that may not make the request that it did counts as new. */
export function widening(before: Catalog, after: Catalog, describeNew = newTools): string[] {
  const earlier = earlierTools(before, after);
  const origins = new Set(newOrigins(before, after));
  const isAtNewOrigin = (tool: Tool) => {
    const server = serverFor(tool);
    return 'url' in server && origins.has(server.origin);
  };
  const changes = after.tools.flatMap((tool) => {
    const was = earlier.get(tool.operation);
    const found = was ? toolWidening(was, tool) : [];
    return found.filter(({ kind }) => kind !== 'server' || !isAtNewOrigin(tool)).map(({ text }) => ({ text, tool }));
  });
  return [
    ...sourceWidening(before, after),
    ...describeNew(after.tools.filter(({ operation }) => !earlier.has(operation))),
    ...[...groupBy(changes, ({ text }) => text)].map(
      ([text, all]) => `${text} for ${toolNames(all.map(({ tool }) => tool))}`,
    ),
  ];
}
