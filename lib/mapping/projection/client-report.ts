import { CLIENT_NAMES, CLIENTS, type ClientName } from '../../settings/clients.ts';
import type { Settings } from '../../settings/schema.ts';
import type { Catalog, ToolDefinition } from '../catalog.ts';
import { advertise } from './advertise.ts';
import { type Check, checksOf, type Effect } from './client-checks.ts';
import { autoListing } from './listing.ts';
import { toolSearch } from './tool-search.ts';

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
      ...checksOf(CLIENTS[client]).flatMap((check) => toolProblem(catalog, client, check, listed)),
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
  const { tools, settings } = catalog;
  if (listsAll(catalog)) return tools.map(advertise);
  const named = settings.disclosure !== 'code' && settings.rules.searchTools === 'tool_search';
  return [...(named ? [toolSearch(tools)] : []), ...tools.filter(({ pinned }) => pinned).map(advertise)];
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
  const { maxResultChars, label } = CLIENTS[client];
  if (!maxResultChars || settings.maxResultChars <= maxResultChars) return [];
  const message = `Results may have ${settings.maxResultChars} characters, and ${label} keeps about ${maxResultChars}.`;
  const remedy = { label: 'Cut results sooner', patch: { maxResultChars } };
  return [{ code: 'result-size', effect: 'cut', message, tools: [], remedy }];
}

function remedyFor(catalog: Catalog, client: ClientName, check: Check): ClientProblem['remedy'] {
  const { settings } = catalog;
  // A preset that refuses long names would drop the tools instead of shortening them.
  const refusesLong = check.code === 'name-length' && settings.rules.longName === 'unsupported';
  if (settings.preset !== 'default' && (check.ofPreset || refusesLong)) {
    return { label: 'Use the default preset', patch: { preset: 'default', client } };
  }
  if (settings.client === client || check.ofPreset) return listLess(catalog);
  return { label: `Fit tools to ${CLIENTS[client].label}`, patch: { client } };
}

function listLess(catalog: Catalog): ClientProblem['remedy'] {
  const operations = Object.entries(catalog.settings.operations);
  if (listsAll(catalog)) return { label: 'Use search mode', patch: { disclosure: 'search' } };
  const unpinned = Object.fromEntries(operations.map(([key, { pinned: _, ...rest }]) => [key, rest]));
  return { label: 'Unpin the tools', patch: { operations: unpinned } };
}
