import { CLIENTS } from '../../settings/clients.ts';
import type { Tool, ToolDefinition } from '../catalog.ts';
import { compact } from './compact.ts';
import { fitClient } from './fit-client.ts';

const projections = new WeakMap<Tool, ToolDefinition>();

/** The tool as tools/list shows it, with `detail` and `client` applied. Calls never read this. */
export function advertise(tool: Tool): ToolDefinition {
  const { detail, client } = tool.catalog.settings;
  if (detail === 'full' && client === 'any') return tool.definition();
  let definition = projections.get(tool);
  if (!definition) {
    definition = detail === 'compact' ? compact(tool) : tool.definition();
    if (client !== 'any') definition = fitClient(definition, CLIENTS[client]);
    projections.set(tool, definition);
  }
  return definition;
}
