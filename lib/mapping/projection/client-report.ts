import { tally } from '../../base/group-by.ts';
import { byteLength, objectOf, textOf } from '../../base/json.ts';
import { someNode } from '../../schema/walk.ts';
import { CLIENT_NAMES, CLIENTS, type ClientName, type ClientProfile } from '../../settings/clients.ts';
import type { Rules } from '../../settings/presets.ts';
import type { Settings } from '../../settings/schema.ts';
import type { Catalog, ToolDefinition } from '../catalog.ts';
import { advertise, autoListing, toolSearch } from './advertise.ts';
import { lacksItems } from './fit-client.ts';
import { outsideSubset } from './subset.ts';

/** Search mode lists this many of its own. */
const MOST_FIXED_TOOLS = 4;

type Effect = 'refused' | 'cut';

export interface ClientProblem {
  code: string;
  effect: Effect;
  message: string;
  /** Empty when the problem is with the server as a whole. */
  tools: string[];
  /** Laid over the settings, the patch removes the problem. */
  remedy: { label: string; patch: Settings };
}

export interface ClientFit {
  client: ClientName;
  label: string;
  problems: ClientProblem[];
}

/** What each client would refuse or cut of the tools that these settings list. */
export function clientReport(catalog: Catalog): ClientFit[] {
  const listed = listedDefinitions(catalog);
  return CLIENT_NAMES.filter((client) => client !== 'any').map((client) => ({
    client,
    label: CLIENTS[client].label,
    problems: [
      ...countProblem(catalog, client, listed.length),
      ...pagingProblem(catalog, client, listed.length),
      ...unlistedProblem(catalog, client),
      ...[nameChecks, proseChecks, schemaChecks]
        .flatMap((checksOf) => checksOf(CLIENTS[client], listed))
        .flatMap((check) => (check ? toolProblem(catalog, client, check, listed) : [])),
      ...resultProblem(catalog, client),
    ],
  }));
}

function listsAll(catalog: Catalog): boolean {
  const { disclosure } = catalog.settings;
  return disclosure === 'auto' ? autoListing(catalog).fits : disclosure === 'all';
}

/** The fixed tools of search and code mode fit every client, so they are left out. */
function listedDefinitions(catalog: Catalog): ToolDefinition[] {
  const { tools } = catalog;
  if (listsAll(catalog)) return tools.map(advertise);
  const search = usesToolSearch(catalog) ? [toolSearch(tools)] : [];
  return [...search, ...tools.filter(({ pinned }) => pinned).map(advertise)];
}

function usesToolSearch(catalog: Catalog): boolean {
  const { disclosure, rules } = catalog.settings;
  return disclosure !== 'code' && rules.searchTools === 'tool_search' && !listsAll(catalog);
}

function pagingProblem(catalog: Catalog, client: ClientName, listed: number): ClientProblem[] {
  const { readsFirstPageOnly, label } = CLIENTS[client];
  const { pageSize } = catalog.settings;
  const most = listed + (listsAll(catalog) ? 0 : MOST_FIXED_TOOLS);
  if (!readsFirstPageOnly || !pageSize || most <= pageSize) return [];
  const message = `${label} reads only the first page of tools, and \`pageSize\` ends it after ${pageSize}.`;
  return [{ code: 'paged-list', effect: 'refused', message, tools: [], remedy: fitTo(client) }];
}

function unlistedProblem(catalog: Catalog, client: ClientName): ClientProblem[] {
  const { refusesUnlisted, label } = CLIENTS[client];
  if (!refusesUnlisted || !usesToolSearch(catalog)) return [];
  const message = `The tools that \`tool_search\` finds are not listed, and ${label} calls only listed tools.`;
  return [{ code: 'unlisted-tools', effect: 'refused', message, tools: [], remedy: fitTo(client) }];
}

function countProblem(catalog: Catalog, client: ClientName, count: number): ClientProblem[] {
  const { maxTools, label } = CLIENTS[client];
  if (!maxTools || count <= maxTools) return [];
  const message = `${count} tools are listed, and ${label} takes ${maxTools} over all of its servers.`;
  return [{ code: 'tool-count', effect: 'refused', message, tools: [], remedy: listLess(catalog) }];
}

function toolProblem(catalog: Catalog, client: ClientName, check: Check, listed: ToolDefinition[]): ClientProblem[] {
  const tools = listed.filter(check.fails).map(({ name }) => name);
  if (tools.length === 0) return [];
  const message = `${tools.length} ${tools.length === 1 ? 'tool has' : 'tools have'} ${check.fault}.`;
  return [{ code: check.code, effect: check.effect, message, tools, remedy: remedyFor(catalog, client, check) }];
}

function resultProblem({ settings }: Catalog, client: ClientName): ClientProblem[] {
  const { label, raisedResultChars } = CLIENTS[client];
  const maxResultChars = raisedResultChars ?? CLIENTS[client].maxResultChars;
  if (!maxResultChars || settings.maxResultChars <= maxResultChars) return [];
  const message = `Results may have ${settings.maxResultChars} characters, and ${label} keeps about ${maxResultChars}.`;
  const remedy = { label: 'Cut results sooner', patch: { maxResultChars } };
  return [{ code: 'result-size', effect: 'cut', message, tools: [], remedy }];
}

function remedyFor(catalog: Catalog, client: ClientName, check: Check): ClientProblem['remedy'] {
  const { settings } = catalog;
  if (check.causedBy?.(settings.rules))
    return { label: 'Use the default preset', patch: { preset: 'default', client } };
  if (settings.client === client || check.survivesFitting) return listLess(catalog);
  return fitTo(client);
}

function fitTo(client: ClientName): ClientProblem['remedy'] {
  return { label: `Fit tools to ${CLIENTS[client].label}`, patch: { client } };
}

function listLess(catalog: Catalog): ClientProblem['remedy'] {
  const operations = Object.entries(catalog.settings.operations);
  if (listsAll(catalog)) return { label: 'Use search mode', patch: { disclosure: 'search' } };
  const unpinned = Object.fromEntries(operations.map(([key, { pinned: _, ...rest }]) => [key, rest]));
  return { label: 'Unpin the tools', patch: { operations: unpinned } };
}

/** One limit of one client. */
interface Check {
  code: string;
  effect: Effect;
  /** Completes "3 tools have ...". */
  fault: string;
  fails(definition: ToolDefinition): boolean;
  /** Whether one of the preset's rules causes the fault, or keeps it from being fixed. */
  causedBy?(rules: Rules): boolean;
  /** Set when fitting the tools to the client does not fix the fault. */
  survivesFitting?: boolean;
}

type Checks = (Check | undefined | false | 0)[];

function nameChecks(profile: ClientProfile, listed: ToolDefinition[]): Checks {
  const { maxNameLength, rewritesNames, namePattern, replacesHyphens, argumentPattern } = profile;
  const respelled = (name: string) => name.replaceAll('-', '_');
  const spellings = replacesHyphens && tally(listed.map(({ name }) => respelled(name)));
  const effect = rewritesNames ? 'cut' : 'refused';
  return [
    maxNameLength && {
      code: 'name-length',
      effect,
      fault: `a name of over ${maxNameLength} characters, the most that fits beside a server name of 12`,
      fails: ({ name }) => name.length > maxNameLength,
      // A preset that refuses long names would drop the tools instead of shortening them.
      causedBy: (rules) => rules.longName === 'unsupported',
    },
    namePattern && {
      code: 'name-characters',
      effect,
      fault: 'a name with characters other than letters, digits, _ and -',
      fails: ({ name }) => !namePattern.test(name),
      causedBy: (rules) => !namePattern.test(rules.namespaceSeparator),
      survivesFitting: true,
    },
    spellings && {
      code: 'name-clash',
      effect: 'cut',
      fault: 'a name that differs from another only in - and _, so that the model sees a hash after it',
      fails: ({ name }) => spellings.get(respelled(name)) !== 1,
    },
    argumentPattern && {
      code: 'argument-name',
      effect: 'refused',
      fault: 'an argument name that is too long or has unusual characters',
      fails: ({ inputSchema }) =>
        Object.keys(objectOf(inputSchema.properties)).some((key) => !argumentPattern.test(key)),
      causedBy: (rules) => rules.argumentNames !== 'safe',
      survivesFitting: true,
    },
  ];
}

function proseChecks({ description, maxArgumentDescriptionLength: most }: ClientProfile): Checks {
  return [
    description && {
      code: 'description-length',
      effect: description.beyond,
      fault: `a description of over ${description.maxLength} characters`,
      fails: (definition) => definition.description.length > description.maxLength,
    },
    most && {
      code: 'argument-description-length',
      effect: 'cut',
      fault: `an argument description of over ${most} characters`,
      fails: ({ inputSchema }) => someNode(inputSchema, (node) => (textOf(node.description)?.length ?? 0) > most),
    },
  ];
}

function schemaChecks({ maxSchemaBytes, lostKeywords, arraysNeedItems, subset }: ClientProfile): Checks {
  return [
    maxSchemaBytes && {
      code: 'schema-size',
      effect: 'cut',
      fault: `an input schema of over ${maxSchemaBytes} bytes, which loses its descriptions and then its nested fields`,
      fails: ({ inputSchema }) => byteLength(inputSchema) > maxSchemaBytes,
    },
    lostKeywords && {
      code: 'lost-keywords',
      effect: 'cut',
      fault: 'formats, defaults, patterns or bounds that may never reach the model',
      fails: ({ inputSchema }) => someNode(inputSchema, (node) => lostKeywords.some((keyword) => keyword in node)),
    },
    arraysNeedItems && {
      code: 'array-without-items',
      effect: 'refused',
      fault: 'an array without items',
      fails: ({ inputSchema }) => someNode(inputSchema, lacksItems),
    },
    subset && {
      code: 'schema-subset',
      effect: 'refused',
      fault: 'references, type lists, other enums than strings or keywords outside the older schema subset',
      fails: ({ inputSchema }) => someNode(inputSchema, (node) => outsideSubset(node, subset)),
    },
  ];
}
