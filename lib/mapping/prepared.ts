import type { Json } from '../document/json.ts';
import type { Settings } from '../settings/schema.ts';
import { VERSION } from '../settings/version.ts';
import type { ToolDefinition } from './catalog.ts';
import { valueKey } from './schema/values.ts';

export const PREPARED_VERSION = 1;

/** Definitions built at export, which spare a large bundle the mapping at each start. */
export interface PreparedFile {
  version: typeof PREPARED_VERSION;
  /** The hex SHA-256 of `preparedFrom`'s parts. A file with another digest is stale, and is ignored. */
  digest: string;
  tools: ToolDefinition[];
}

export type PreparedTools = (name: string) => ToolDefinition | undefined;

/** All that the definitions depend on. */
export function preparedFrom(documentText: string, settings: Settings): string[] {
  return [VERSION, valueKey(JSON.parse(JSON.stringify(settings)) as Json), documentText];
}

export function preparedPath(documentPath: string): string {
  return `${documentPath.replace(/\.json$/, '')}.tools.json`;
}
