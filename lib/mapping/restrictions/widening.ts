/** What one Catalog lets a caller do that another did not: the one rule for a reload, a push, an export and a diff. */
import { groupBy } from '../../base/group-by.ts';
import { valueKey } from '../../base/json.ts';
import { someOf } from '../../base/wording.ts';
import type { Catalog, SecurityScheme, Tool } from '../catalog.ts';
import { contextOf } from '../context.ts';
import { declaredParameters } from '../inputs/declared-parameters.ts';
import { earlierTools } from '../matching/match-catalogs.ts';
import { securityOf } from '../security/requirements.ts';
import { declaredSchemes } from '../security/schemes.ts';
import { serverOf } from '../security/servers.ts';
import { CONFIRM_LEVELS, needsConfirmation } from './confirm.ts';
import { accessOf, accessWidening, pinsLost, type Widening } from './tool-access.ts';

const access = (tool: Tool) => accessOf(tool, tool.catalog.settings);

export function lostPins(was: Tool, tool: Tool) {
  return pinsLost(access(was), access(tool));
}

const serverFor = (tool: Tool) => serverOf(contextOf(tool));

export const schemeKey = ({ description, ...scheme }: SecurityScheme) => valueKey(scheme);

/** Each credential and scope that the document gives a tool. Those under `auth` are the operator's own choice. */
function grantsOf(tool: Tool): string[] {
  const context = contextOf(tool);
  const { document, operation, settings } = context;
  if (declaredSchemes(document).size === 0) return [];
  return securityOf(context, declaredParameters(document, operation), undefined)
    .flat()
    .filter(({ scheme }) => !Object.hasOwn(settings.auth, scheme.name))
    .flatMap(({ scheme, scopes }) => ['', ...scopes].map((scope) => `${schemeKey(scheme)} ${scope}`));
}

export function toolNames(tools: Tool[]): string {
  return someOf(tools.map(({ name }) => name));
}

export function newTools(tools: Tool[]): string[] {
  return tools.length > 0 ? [`new tools: ${toolNames(tools)}`] : [];
}

/** How a tool lets a caller do more than its earlier version did. */
export function toolWidening(was: Tool, tool: Tool): Widening[] {
  const found = accessWidening(access(was), access(tool));
  // A server's path or query may name the sandbox.
  const server = serverFor(tool);
  if ('url' in server && valueKey(server) !== valueKey(serverFor(was))) {
    found.push({ kind: 'server', text: "the server's URL changed" });
  }
  // A lower `confirm` is said once, for the source.
  if (
    was.catalog.settings.confirm === tool.catalog.settings.confirm &&
    needsConfirmation(was) &&
    !needsConfirmation(tool)
  ) {
    found.push({ kind: 'unconfirmed', text: '`confirm` no longer asks' });
  }
  const held = new Set(grantsOf(was));
  if (grantsOf(tool).some((grant) => !held.has(grant))) {
    found.push({ kind: 'security', text: 'a credential or a scope is new' });
  }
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
    ...(CONFIRM_LEVELS.indexOf(now.confirm) < CONFIRM_LEVELS.indexOf(old.confirm)
      ? [`\`confirm\` is lowered to ${now.confirm}`]
      : []),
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
