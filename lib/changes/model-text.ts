import type { ToolDefinition } from '../mapping/catalog.ts';

/** The parts of a definition that a client sends to the model. */
export function modelText({ name, description, inputSchema }: ToolDefinition): string {
  return JSON.stringify({ name, description, inputSchema });
}
