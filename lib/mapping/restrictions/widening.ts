/** What one Catalog lets a caller do that another did not: the one comparison for a reload, a push and an export. */
import { groupBy } from '../../base/group-by.ts';
import { valueKey } from '../../base/json.ts';
import { someOf } from '../../base/wording.ts';
import type { Catalog, Tool } from '../catalog.ts';
import { isUnchecked, operationSettings } from '../context.ts';
import { earlierTools } from '../matching/match-catalogs.ts';
import { serverOf } from '../security/servers.ts';
import { pinEntries } from './pinned-arguments.ts';
import { partsOf, startsWith } from './wire-names.ts';

function lostPins(before: Tool, tool: Tool): string[] {
  const { settings } = before.catalog;
  if (pinEntries({ settings, chosen: operationSettings(settings, before.operation) }).length === 0) return [];
  const [old, kept] = [before.pins().applied, tool.pins().applied];
  const inForce = old.filter((entry) => old.find(({ key }) => key === entry.key) === entry);
  return inForce.flatMap(({ key, pin }) => {
    // An entry for `body` covers `body.team`.
    const now = kept.find((entry) => startsWith(partsOf(key), partsOf(entry.key)));
    if (valueKey(now?.pin) === valueKey(pin)) return [];
    return `\`${key}\` in \`${pin.kind}\` ${now ? 'changed' : 'no longer holds'}`;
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

/** A line for each change. It names settings, and never their values. */
export function widening(before: Catalog, after: Catalog, describeNew = newTools): string[] {
  const [old, now] = [before.settings, after.settings];
  const earlier = earlierTools(before, after);
  const origins = after.origins().filter((origin) => !before.origins().includes(origin));
  const changes = after.tools.flatMap((tool) => {
    const was = earlier.get(tool.operation);
    if (!was) return [];
    // A server's path or query may name the sandbox, and a plain header the tenant.
    const server = serverFor(tool);
    const isMoved =
      'url' in server && !origins.includes(server.origin) && valueKey(server) !== valueKey(serverFor(was));
    return [
      ...lostPins(was, tool),
      ...(isMoved ? ["the server's URL changed"] : []),
      ...(skipsChecks(tool) && !skipsChecks(was) ? ['`validate` is off'] : []),
      // Clients call a read without asking, and it may be sent twice.
      ...(tool.operation.safe && !was.operation.safe ? ['a write now counts as a read'] : []),
    ].map((text) => ({ text, tool }));
  });
  const headers = Object.keys(old.headers).filter((name) => now.headers[name] !== old.headers[name]);
  const spanning = now.multiSegment.filter((name) => !old.multiSegment.includes(name));
  return [
    ...(old.readOnly && !now.readOnly ? ['`readOnly` is lifted'] : []),
    ...describeNew(after.tools.filter(({ operation }) => !earlier.has(operation))),
    ...[...groupBy(changes, ({ text }) => text)].map(
      ([text, all]) => `${text} for ${toolNames(all.map(({ tool }) => tool))}`,
    ),
    ...headers.map((name) => `\`${name}\` in \`headers\` changed or is gone`),
    ...spanning.map((name) => `\`${name}\` is new in \`multiSegment\``),
    ...(origins.length > 0 ? [`new origins: ${someOf(origins)}`] : []),
  ];
}
