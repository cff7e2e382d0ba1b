import type { ToolDefinition } from '../mapping/catalog.ts';
import { VERSION } from '../settings/version.ts';

export const PREPARED_FILE = 'openapi.tools.json';
/** Raise it when the same files give another list, so that a newer `server.mjs` ignores an older bundle's. */
export const PREPARED_VERSION = 3;

/** The bundle's files that the list depends on. */
const PREPARED_FROM = ['toolwright.yaml', 'openapi.json', 'toolwright.lock'];

/** What a large bundle tells a client at start, worked out at export so that it need not load its document first. */
export interface PreparedList {
  version: typeof PREPARED_VERSION;
  /** The hex SHA-256 of `digestParts`. A list with another digest is stale, and is ignored. */
  digest: string;
  /** The overlays' paths, which the digest covers too. */
  overlays?: string[];
  title: string;
  instructions?: string;
  tools: ToolDefinition[];
}

export function digestParts<T>(read: (name: string) => T, overlays: string[] = []): (T | string)[] {
  return [VERSION, ...[...PREPARED_FROM, ...overlays].map(read)];
}
