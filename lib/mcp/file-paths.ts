import type { Schema, ToolDefinition } from '../mapping/catalog.ts';
import { isFileSchema } from '../schema/files.ts';
import { propertiesOf } from '../schema/keywords.ts';
import { mapSubschemas } from '../schema/walk.ts';

const PATH = { type: 'string', description: "In place of the content: a file in the server's shared directory." };

/** In search and code mode no schema is listed, so the instructions say it too. */
export const FILE_PATH_NOTE =
  'A file argument may also be { "path": "..." }, within the directory that this server shares.';

/** Adds `path` to each file argument, for a server that reads files. */
export function withFilePaths(tool: ToolDefinition): ToolDefinition {
  return { ...tool, inputSchema: addPaths(tool.inputSchema) };
}

function addPaths(schema: Schema): Schema {
  if (!isFileSchema(schema)) return mapSubschemas(schema, addPaths);
  return { ...schema, properties: { ...propertiesOf(schema), path: PATH } };
}
