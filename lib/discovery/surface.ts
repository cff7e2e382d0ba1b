import type { SaveFile, ToolResult } from '../call/outcome.ts';
import { maxBodyBytes } from '../call/result/fit-message.ts';
import { isWrite } from '../call/write-status.ts';
import type { Catalog, Tool, ToolDefinition } from '../mapping/catalog.ts';
import { advertise, toolSearch } from '../mapping/projection/advertise.ts';
import { withResultLimit } from '../mapping/projection/fit-client.ts';
import { SettingsError } from '../settings/schema.ts';
import { callForResult } from './calling/call-for-result.ts';
import { withoutClientArgument } from './calling/client-argument.ts';
import type { CodeRunner } from './code/protocol.ts';
import { chooseDisclosures, type Disclosure } from './disclosure.ts';
import { type SourceView, writeInstructions } from './instructions/instructions.ts';
import type { Allows, CallerTools, InvokeFrom, SearchOptions } from './meta-call.ts';
import { runCodeTool, searchTools } from './meta-tools.ts';
import type { Ranker } from './ranking/ranker.ts';

export type { Allows, CodeRunner, SearchOptions };

export interface SurfaceCall {
  allows?: Allows;
  invoke: InvokeFrom;
  saveFile?: SaveFile;
  signal?: AbortSignal;
}

/** What a model sees of some catalogs. To a caller, a tool that `allows` refuses does not exist. */
export interface Surface {
  instructions(allows?: Allows): string | undefined;
  list(allows?: Allows): ToolDefinition[];
  has(name: string, allows?: Allows): boolean;
  /** Gives undefined for an unknown tool. */
  call(name: string, args: unknown, context: SurfaceCall): Promise<ToolResult | undefined>;
  /** Best first, whatever the disclosure. */
  search(query: string, options?: SearchOptions): Promise<Tool[]>;
  /** The message for a name that `call` did not know, with suggestions. */
  explainUnknown(name: string, allows?: Allows): Promise<string>;
}

const ALL: Allows = () => true;

export function createSurface(catalogs: Catalog[], { runCode }: { runCode?: CodeRunner } = {}): Surface {
  const byName = indexNames(catalogs);
  const disclosureOf = chooseDisclosures(catalogs);
  const sources: SourceView[] = catalogs.map((catalog) => ({
    catalog,
    tools: catalog.tools,
    entry: entryOf(catalog, disclosureOf(catalog)),
  }));
  const metaNames = new Set(metaTools(sources).map(({ name }) => name));
  refuseMetaClash(sources.flatMap(listedTools), metaNames);
  let ranker: Ranker | undefined;

  const permitted = (allows: Allows) => catalogs.flatMap(({ tools }) => tools.filter(allows));
  const views = (allows: Allows) =>
    sources
      .map((source) => ({ ...source, tools: source.tools.filter(allows) }))
      .filter(({ tools }) => tools.length > 0);

  async function search(query: string, options: SearchOptions = {}): Promise<Tool[]> {
    const { createRanker } = await import('./ranking/ranker.ts');
    ranker ??= createRanker(permitted(ALL));
    return ranker(query, options);
  }

  function find(name: string, allows: Allows): Tool | undefined {
    const tool = byName.get(name);
    return tool && allows(tool) ? tool : undefined;
  }

  /** The sources that a meta tool stands for, or none if this caller has no tool in them. */
  function behindMeta(name: string, allows: Allows): Catalog[] {
    const entry = name === 'run_code' || name === 'tool_search' ? name : 'search_tools';
    const behind = sources.filter((source) => source.entry === entry).map(({ catalog }) => catalog);
    return behind.some(({ tools }) => tools.some(allows)) ? behind : [];
  }

  async function callMeta(name: string, args: unknown, { allows = ALL, invoke, saveFile, signal }: SurfaceCall) {
    const behind = behindMeta(name, allows);
    if (behind.length === 0) return undefined;
    const caller: CallerTools = {
      tools: () => permitted(allows),
      find: (wanted) => find(wanted, allows),
      search: ({ query, limit, namespace }, narrower = ALL) =>
        search(query, {
          limit: limit ?? undefined,
          namespace: namespace ?? undefined,
          allows: (tool) => allows(tool) && narrower(tool),
        }),
      maxChars: Math.max(...behind.map(({ settings }) => settings.maxResultChars)),
      maxBytes: Math.min(...behind.map(({ settings }) => maxBodyBytes(settings))),
      structuredContent: behind.some(({ settings }) => settings.structuredContent),
      invoke,
      saveFile,
      signal,
    };
    if (name !== 'run_code')
      return (await import('./search/search-mode.ts')).callSearchMode(name, args, caller, behind);
    return (await import('./code/code-mode.ts')).callCodeMode(args, caller, runCode);
  }

  return {
    search,
    instructions: (allows = ALL) => writeInstructions(views(allows)),
    list(allows = ALL) {
      const visible = views(allows);
      // The call tools reach every source.
      const maxChars = Math.max(...catalogs.map(({ settings }) => settings.maxResultChars));
      const meta = metaTools(visible).map((tool) => withResultLimit(tool, maxChars));
      return [...meta, ...visible.flatMap(listedTools).map(advertise)];
    },
    has: (name, allows = ALL) => (metaNames.has(name) ? behindMeta(name, allows).length > 0 : !!find(name, allows)),
    async call(name, args, context) {
      if (metaNames.has(name)) return callMeta(name, withoutClientArgument(args), context);
      const tool = find(name, context.allows ?? ALL);
      return tool && callForResult(context, tool, args, { via: 'list' });
    },
    async explainUnknown(name, allows = ALL) {
      return (await import('./suggestions.ts')).unknownTool(name, permitted(allows));
    },
  };
}

function entryOf(catalog: Catalog, { mode }: Disclosure): string | undefined {
  if (mode === 'all') return undefined;
  if (mode === 'code') return 'run_code';
  return catalog.settings.rules.searchTools === 'tool_search' ? 'tool_search' : 'search_tools';
}

function listedTools({ tools, entry }: SourceView): Tool[] {
  return entry ? tools.filter((tool) => tool.pinned) : tools;
}

function metaTools(views: SourceView[]): ToolDefinition[] {
  const behind = (entry: string) => views.filter((view) => view.entry === entry);
  // The call tools and scripts reach every source, so their hints must hold for all.
  const hinted = views.every(({ catalog }) => catalog.settings.annotations);
  const isHintedRead = (tool: Tool) => !isWrite(tool) && tool.summary().annotations?.readOnlyHint;
  const onlyReads = () => views.every(({ tools }) => tools.every(isHintedRead));
  return [
    ...(behind('search_tools').length > 0 ? searchTools(hinted) : []),
    ...(behind('tool_search').length > 0 ? [toolSearch(behind('tool_search').flatMap(({ tools }) => tools))] : []),
    ...(behind('run_code').length > 0 ? [runCodeTool(hinted, onlyReads())] : []),
  ];
}

/** Every tool by name. Throws when two sources share a namespace or a tool name. */
function indexNames(catalogs: Catalog[]): ReadonlyMap<string, Tool> {
  if (catalogs.length === 1 && catalogs[0]) return catalogs[0].byName;
  const label = (catalog: Catalog) => `source ${catalogs.indexOf(catalog) + 1} (${catalog.title})`;
  const byName = new Map<string, Tool>();
  const byNamespace = new Map<string | undefined, Catalog>();
  for (const catalog of catalogs) {
    const { namespace } = catalog.settings;
    const first = byNamespace.get(namespace) ?? catalog;
    byNamespace.set(namespace, first);
    if (namespace && first !== catalog) {
      refuse(`The namespace ${namespace} is used by both ${label(first)} and ${label(catalog)}. Change one of them.`);
    }
    for (const tool of catalog.tools) {
      const other = byName.get(tool.name);
      if (other) {
        const sides = [other, tool].map((side) => `${side.operation.key} of ${label(side.catalog)}`).join(' and ');
        refuse(`The tool name ${tool.name} is used by both ${sides}. Give each source a namespace of its own.`);
      }
      byName.set(tool.name, tool);
    }
  }
  return byName;
}

/** Only a listed tool clashes with a meta tool: an unlisted one of that name is reached through the meta tools. */
function refuseMetaClash(listed: Tool[], metaNames: ReadonlySet<string>): void {
  const tool = listed.find(({ name }) => metaNames.has(name));
  if (!tool) return;
  refuse(
    `The tool name ${tool.name} is used by both ${tool.operation.key} of ${tool.catalog.title} and the server's own tool. Rename the operation or set a namespace.`,
  );
}

function refuse(message: string): never {
  throw new SettingsError([{ path: [], message }]);
}
