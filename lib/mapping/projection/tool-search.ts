import { CLIENTS } from '../../settings/clients.ts';
import type { Tool, ToolDefinition } from '../catalog.ts';
import { fitClient } from './fit-client.ts';

const MAX_NAMED_TOOLS = 256;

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
