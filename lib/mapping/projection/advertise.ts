import { oncePer } from '../../document/once.ts';
import { CLIENTS } from '../../settings/clients.ts';
import type { Tool, ToolDefinition } from '../catalog.ts';
import { compact } from './compact.ts';
import { fitClient } from './fit-client.ts';

/** The tool as tools/list shows it, with `detail` and `client` applied. Calls never read this. */
export const advertise = oncePer((tool: Tool): ToolDefinition => {
  const { detail, client } = tool.catalog.settings;
  const definition = detail === 'compact' ? compact(tool) : tool.definition();
  return client === 'any' ? definition : fitClient(definition, CLIENTS[client]);
});
