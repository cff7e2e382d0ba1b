import { byteLength } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { CLIENTS } from '../../settings/clients.ts';
import type { Catalog, Tool, ToolDefinition } from '../catalog.ts';
import { withSelect } from '../select-argument.ts';
import { compact, MAX_LISTED_TOOLS } from './compact.ts';
import { fitClient, withResultLimit } from './fit-client.ts';

const MAX_LISTED_KB = 200;
const MAX_NAMED_TOOLS = 256;

/** The tool as tools/list shows it, with `detail` and `client` applied. Calls never read this. */
export const advertise = oncePer((tool: Tool): ToolDefinition => {
  const { detail, client, maxResultChars } = tool.catalog.settings;
  const definition = withSelect(detail === 'compact' ? compact(tool) : tool.definition(), tool);
  return withResultLimit(client === 'any' ? definition : fitClient(definition, CLIENTS[client]), maxResultChars);
});

/**
 * Whether `disclosure: auto` lists every tool, `beside` those that other sources list and `fixed` more of search and
 * code mode. The count comes first, so that a huge API builds no schema.
 */
export function autoListing(catalog: Catalog, beside = new Set<Tool>(), fixed = 0): { fits: boolean; reason: string } {
  const { maxTools = MAX_LISTED_TOOLS, label } = CLIENTS[catalog.settings.client];
  const most = Math.min(maxTools, MAX_LISTED_TOOLS);
  const own = catalog.tools.length;
  const others = beside.size + fixed;
  const count = `${own} ${own === 1 ? 'tool' : 'tools'}${others ? ` and ${others} of other sources` : ''}`;
  if (own + others > most) {
    const limit = most < MAX_LISTED_TOOLS ? `that ${label} takes` : 'that are listed in full';
    return { fits: false, reason: `${count} are more than the ${most} ${limit}.` };
  }
  let bytes = 0;
  for (const tool of [...beside, ...catalog.tools]) {
    bytes += byteLength(advertise(tool));
    if (bytes > MAX_LISTED_KB * 1000) {
      return { fits: false, reason: `A list of ${count} would take more than ${MAX_LISTED_KB} kB.` };
    }
  }
  const size = `${Math.ceil(bytes / 1000)} kB`;
  return { fits: true, reason: `A list of ${count} in ${size} is within ${most} tools and ${MAX_LISTED_KB} kB.` };
}

/** Arion's one meta tool, whose description names the tools behind it. */
export function toolSearch(tools: Tool[]): ToolDefinition {
  const names = tools.map((tool) => tool.name).sort();
  const more = names.length > MAX_NAMED_TOOLS ? ` (the first ${MAX_NAMED_TOOLS} of ${names.length})` : '';
  const definition = {
    name: 'tool_search',
    description: `Get the definitions of tools that are not listed, then call one by its name. Tools${more}: ${JSON.stringify(names.slice(0, MAX_NAMED_TOOLS))}`,
    inputSchema: {
      type: 'object',
      properties: {
        query: { type: 'string', minLength: 1, description: 'A task in plain words, or the name of a tool.' },
        namespace: { type: 'string', minLength: 1, description: 'Search this namespace only.' },
        limit: { type: 'integer', minimum: 1, description: 'The most tools to return.' },
      },
      required: ['query'],
      additionalProperties: false,
    },
  };
  return fitClient(definition, CLIENTS[tools[0]?.catalog.settings.client ?? 'any']);
}
