import type { Overlaid } from '../document/overlay/overlay.ts';
import type { Catalog, Lock } from '../mapping/catalog.ts';
import type { LockedSource } from '../mapping/lock/record.ts';
import type { Settings } from '../settings/schema.ts';

export const CLIENT_TARGETS = [
  'claude-desktop',
  'claude-code',
  'cursor',
  'vscode',
  'codex',
  'gemini',
  'windsurf',
] as const;
export type ClientTarget = (typeof CLIENT_TARGETS)[number];

export const TARGETS = ['bundle', 'mcpb', 'config', 'tools', ...CLIENT_TARGETS, 'oas2mcp', 'arion'] as const;
export type Target = (typeof TARGETS)[number];

export function isClientTarget(target: string): target is ClientTarget {
  return CLIENT_TARGETS.some((name) => name === target);
}

export function needsRuntime(target: Target): boolean {
  return target === 'bundle' || target === 'mcpb';
}

export interface ExportFile {
  /** Relative, with `/`. It never holds text from a document. */
  path: string;
  content: string | Uint8Array;
  executable?: boolean;
}

export interface Exported {
  files: ExportFile[];
  /** Set when the files are of use only as one archive of this name. */
  packedAs?: string;
  /** What to do with the files, as sentences with `code` spans. */
  steps: string[];
  /** What the target cannot do with this API or these settings. */
  warnings: string[];
  /** A POSIX shell line that does the same as the files. */
  command?: string;
  installLink?: string;
}

/** The built standalone server, the same for every API. */
export interface Runtime {
  server: Uint8Array;
  licenses: string;
}

/** How a client reaches the tools. */
export type Connection =
  /**
   * A sample endpoint takes no credential, and one with `signIn` asks the person for theirs. `tokenVariable` names
   * where the client finds the server's own token.
   */
  | { kind: 'endpoint'; url: string; isSample?: boolean; signIn?: boolean; tokenVariable?: string }
  /** `variables` are those that its config reads, apart from the API's credentials. */
  | { kind: 'bundle'; serverPath: string; variables?: string[] }
  /** `overlayPaths` are absolute, since a client starts the command from another folder. */
  | { kind: 'serve'; documentUrl: string; overlayPaths?: string[] };

export interface ExportOptions {
  /** The overlays that the document was corrected with. */
  overlaid?: Overlaid;
  /** For a source under a lock: what that decided, and its record. */
  lock?: Lock;
  locked?: LockedSource;
  /** For `config`: their paths as seen from the config. Without these they are written beside it. */
  overlayLocations?: string[];
  /** For `bundle` and `mcpb`. */
  runtime?: Runtime;
  /** For the clients. */
  connection?: Connection;
  /** For the clients: the further sources of the endpoint or bundle. */
  otherSources?: Catalog[];
  /** For `config`: the document's URL, or its path as seen from the config. */
  documentLocation?: string;
  /** For `config`: the directory that `$ref`s may read, as seen from the config. */
  rootLocation?: string;
  /** For `arion`: write `tool_disclosure_mode`, as its website does, for its repository's `disclosure_mode`. */
  arionWebsiteFields?: boolean;
  /** For `bundle` and `config`: the text with `${NAME}` to write in place of each stand-in URL. */
  templates?: ReadonlyMap<string, string>;
}

/** What every target is built from. `settings` are as chosen, without defaults. */
export interface ExportSource extends Pick<ExportOptions, 'templates' | 'locked'> {
  catalog: Catalog;
  settings: Settings;
  overlaid?: Overlaid;
}

/** An option is missing or cannot be used. */
export class ExportError extends Error {
  override name = 'ExportError';
}
