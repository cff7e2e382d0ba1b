/** What a lock records of one source. It holds no value of a setting, and nothing that the environment gave. */
import { type JsonObject, listOf, objectOf, valueKey } from '../../base/json.ts';
import { shortHash } from '../../base/short-hash.ts';
import { parseWebUrl, withoutQueryOrFragment } from '../../base/url.ts';
import { hiddenInputsOf, OUTLINE_MARK, routeShape } from '../../document/paths.ts';
import type { Role } from '../../settings/config.ts';
import { looksGenerated } from '../../settings/credential-names.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { SettingsProblem } from '../../settings/schema.ts';
import type { Catalog, OAuthScheme, Operation, SecurityScheme, Tool } from '../catalog.ts';
import { operationIdentity } from '../matching/match-catalogs.ts';
import { matchOperations, type OperationIdentity } from '../matching/match-operations.ts';
import { matchPatterns } from '../restrictions/patterns.ts';
import { writtenPins } from '../restrictions/pinned-arguments.ts';
import { accessOf, type HeldPin } from '../restrictions/tool-access.ts';
import { entryMark, PRUNED_MARK } from '../restrictions/usage.ts';
import { declaredSchemes, signInUrls } from '../security/schemes.ts';
import { documentedServers } from '../security/servers.ts';

export interface LockedTool extends OperationIdentity {
  name: string;
  safe: boolean;
  tags: string[];
  pins: HeldPin[];
  /** Hashes of the inputs that overlays remove. */
  hidden: string[];
  server: string;
}

export interface LockedSource {
  tools: LockedTool[];
  /** A hash of the settings that make names. While it holds, so do the names. */
  naming: string;
  /** The origins of the document's OAuth token URLs, which are sent a client's secret. */
  tokenOrigins: string[];
  /** Those at which people sign in. Absent without an OAuth scheme, and in a lock older than signing in. */
  signInOrigins?: string[];
  /** For each entry of `exclude`, the `operationMarks` of what it matched. */
  excluded: Map<string, string[]>;
  /** The other restrictions of the settings, by `restrictionName`. */
  restrictions: string[];
}

/** What the operator says of a source beyond its settings. */
export interface LockOptions {
  roles?: Role[];
  /** The origin that the document came from. The operator chose it, and it may differ between deployments. */
  home?: string;
}

/** A URL or path without the parts that may be secret: its user, its query and any segment that looks like a key. */
export function publicLocation(location: string): string {
  const [, origin = '', path = ''] = /^((?:\w+:)?\/\/[^/]*)?(.*)$/s.exec(withoutQueryOrFragment(location)) ?? [];
  const isKey = (part: string) => looksGenerated(part) && !/\.(json|ya?ml|zip)$/.test(part);
  return origin.replace(/\/\/.*@/s, '//') + path.replace(/[^/:]+/g, (part) => (isKey(part) ? '*' : part));
}

/** The server as the document gives it, whatever `baseUrl` and `serverVariables` make of that. */
export function lockedServer({ document }: Pick<Catalog, 'document'>, operation: Operation, home?: string): string {
  const local = (url: string) => (home && `${url}/`.startsWith(`${home}/`) ? url.slice(home.length) : url);
  const urls = documentedServers(document, operation).map((url) => local(publicLocation(url)).replace(/\/$/, ''));
  return urls.map((url) => url || '/').join(' ') || '/';
}

const URLS_OF = {
  tokenOrigins: ({ tokenUrl, refreshUrl }: OAuthScheme) => [tokenUrl, refreshUrl],
  signInOrigins: signInUrls,
};

export type OAuthOrigins = keyof typeof URLS_OF;

/** A relative URL goes to the tool's server, and one under `auth` is the operator's choice. */
export function oauthOriginsOf(
  kind: OAuthOrigins,
  { document }: Pick<Catalog, 'document'>,
  schemes: SecurityScheme[],
  home?: string,
) {
  const urls = schemes.flatMap(({ name, type }): (string | undefined)[] => {
    const declared = type === 'oauth' ? declaredSchemes(document).get(name) : undefined;
    return declared?.type === 'oauth' ? URLS_OF[kind](declared) : [];
  });
  // A URL that starts with `//` names a host too.
  const origins = urls.flatMap((url = '') => parseWebUrl(url.replace(/^[/\\]{2}/, 'https://'))?.origin ?? []);
  return origins.filter((origin) => origin !== home);
}

/** Hashes of the route and the id, so that a bundle knows an excluded operation again without naming it. */
export function operationMarks(operation: Operation): string[] {
  const { key, operationId } = operationIdentity(operation);
  return [routeShape(key), ...(operationId ? [operationId] : [])].map(shortHash);
}

export function excludedBy({ settings, operations }: Pick<Catalog, 'settings' | 'operations'>): Map<string, string[]> {
  const marks = new Map(settings.exclude.map((entry): [string, string[]] => [entry, []]));
  const match = matchPatterns(settings.exclude, operations, 'exclude');
  for (const operation of operations) {
    for (const entry of match(operation)) marks.get(entry)?.push(...operationMarks(operation));
  }
  return marks;
}

/**
 * The root key under which a bundle's document keeps the `operationMarks` of what was left out on purpose. Those that no
 * `exclude` matched are kept only there, since they are often most of an API and would swamp the lock.
 */
export const EXCLUDED_MARK = 'x-toolwright-excluded';

function exclusionsOf(catalog: Catalog, earlier?: LockedSource): [entry: string, marks: string[]][] {
  const pruned = objectOf(catalog.document[EXCLUDED_MARK]);
  return [...excludedBy(catalog)].map(([entry, marks]) => {
    const gone = listOf(pruned[entryMark('exclude', entry)]).map(String);
    return [entry, sorted([...marks, ...gone, ...(earlier?.excluded.get(entry) ?? [])])];
  });
}

/** Whoever changes `include` has decided anew. */
const includeMark = ({ include }: ResolvedSettings) => entryMark('include', valueKey(sorted(include)));

/** The `operationMarks` of what this `include`, or an overlay, has kept out of a bundle. */
export function leftOutEarlier({ document, settings }: Pick<Catalog, 'document' | 'settings'>): string[] {
  return listOf(objectOf(document[EXCLUDED_MARK])[includeMark(settings)]).map(String);
}

function leftOutOf(catalog: Catalog): string[] {
  const exclusions = matchPatterns(catalog.settings.exclude, catalog.operations, 'exclude');
  const marks = catalog.skipped.flatMap(({ operation, cause }) => {
    const isDecided = cause === 'filter' && operation.source[OUTLINE_MARK] !== true;
    return isDecided && exclusions(operation).length === 0 ? operationMarks(operation) : [];
  });
  return sorted([...marks, ...leftOutEarlier(catalog)]);
}

export function excludedMark(catalog: Catalog): JsonObject | undefined {
  const entries = exclusionsOf(catalog).map(([entry, marks]) => [entryMark('exclude', entry), marks]);
  const leftOut = leftOutOf(catalog);
  if (leftOut.length > 0) entries.push([includeMark(catalog.settings), leftOut]);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

export function namingOf({ preset, namespace, rename, maxNameLength, client, operations }: ResolvedSettings): string {
  const names = Object.entries(operations).flatMap(([id, { name }]) => (name ? `${routeShape(id)} ${name}` : []));
  return shortHash(valueKey([preset, namespace, rename, maxNameLength, client, sorted(names)]));
}

/** `operations.listPets.omit.debug`. A place in a list is left out, since it may change. */
export function restrictionName(path: SettingsProblem['path'], entry: string): string {
  return routeShape([...path.slice(0, -1).filter((key) => typeof key === 'string'), entry].join('.'));
}

function restrictionsOf(settings: ResolvedSettings, roles: Role[] = []): string[] {
  return [
    ...writtenPins(settings).map(({ path, key }) => restrictionName(path, key)),
    ...settings.writes.map((entry) => restrictionName(['writes', 0], entry)),
    ...roles.flatMap(({ exclude = [] }) => exclude.map((entry) => restrictionName(['roles', 'exclude', 0], entry))),
  ];
}

function lockedTool(tool: Tool, home?: string): LockedTool {
  const { name, catalog, operation } = tool;
  const { safe, pins } = accessOf(tool, catalog.settings);
  return {
    ...operationIdentity(operation),
    name,
    safe,
    tags: sorted(operation.tags),
    pins: pins().map(({ entry: _, ...pin }) => pin),
    hidden: hiddenInputsOf(operation.source),
    server: lockedServer(catalog, operation, home),
  };
}

const sorted = (texts: string[]) => [...new Set(texts)].sort();

/** The earlier records of the tools that still wait, whose restrictions must be known when they are accepted. */
function stillWaiting({ operations, skipped }: Catalog, { tools }: LockedSource): LockedTool[] {
  const waiting = new Set(skipped.flatMap(({ cause, operation }) => (cause === 'waiting' ? operation.key : [])));
  const { matches } = matchOperations(tools, operations.map(operationIdentity));
  return matches.flatMap(({ before, after }) => (waiting.has(after.key) ? before : []));
}

/**
 * Records what a Catalog serves. One that was made under a lock, or from a bundle's document, does not show all that was
 * decided, so `earlier` supplies the rest.
 */
export function recordSource(
  catalog: Catalog,
  { roles, home }: LockOptions = {},
  earlier?: LockedSource,
): LockedSource {
  const carried = catalog.lock || catalog.document[PRUNED_MARK] ? earlier : undefined;
  const tools = catalog.tools.map((tool) => lockedTool(tool, home));
  const [keys, names] = [new Set(tools.map(({ key }) => key)), new Set(tools.map(({ name }) => name))];
  const waiting = carried
    ? stillWaiting(catalog, carried).filter(({ key, name }) => !keys.has(key) && !names.has(name))
    : [];
  const originsOf = (kind: OAuthOrigins) =>
    sorted([
      ...oauthOriginsOf(kind, catalog, catalog.schemes(), home),
      ...((waiting.length > 0 && carried?.[kind]) || []),
    ]);
  const hasOAuth = [...declaredSchemes(catalog.document).values()].some((scheme) => scheme?.type === 'oauth');
  return {
    tools: [...tools, ...waiting],
    naming: namingOf(catalog.settings),
    tokenOrigins: originsOf('tokenOrigins'),
    ...(hasOAuth && { signInOrigins: originsOf('signInOrigins') }),
    excluded: new Map(exclusionsOf(catalog, carried)),
    restrictions: sorted(restrictionsOf(catalog.settings, roles)),
  };
}
