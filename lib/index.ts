/** The package's library entry: load a document, convert it, create a server. See docs/library.md. */

import { fileURLToPath } from 'node:url';
import type { Server } from '@modelcontextprotocol/server';
import { oncePer } from './base/once.ts';
import { checkFixedValues } from './call/arguments/fixed-values.ts';
import { environmentCredentials } from './call/credential-names.ts';
import type { CredentialLookup } from './call/outcome.ts';
import { createSurface } from './discovery/surface.ts';
import type { Diagnostic, LoadedDocument } from './document/document.ts';
import { loadValue } from './document/load.ts';
import type { Catalog, Lock, ToolDefinition } from './mapping/catalog.ts';
import { createCatalog } from './mapping/create-catalog.ts';
import { NOTHING_REVIEWED, recordsFor } from './mapping/lock/lock-file.ts';
import { createLock } from './mapping/lock/waiting.ts';
import type { Gateway } from './mcp/gateway.ts';
import { createServer as createGatewayServer } from './mcp/server.ts';
import { createNodeGateway } from './node/gateway.ts';
import { readLock } from './node/lock.ts';
import { readDocument, readOverlays } from './node/read-document.ts';
import { parseSettings, type Settings } from './settings/schema.ts';

export { DocumentError } from './document/document.ts';
export { loadDocument as parse } from './document/load.ts';
export { SettingsError } from './settings/schema.ts';
export type { Catalog, CredentialLookup, Diagnostic, LoadedDocument, Lock, Settings, ToolDefinition };

export interface LoadOptions {
  /** OpenAPI Overlays, applied in turn: files, or parsed overlays. */
  overlays?: (string | object)[];
}

/** Reads a file, a folder, a zip or a URL, or takes a parsed document. Throws DocumentError. */
export async function load(source: string | object, options: LoadOptions = {}): Promise<LoadedDocument> {
  const overlays = (options.overlays ?? []).flatMap((overlay, index) =>
    isLocation(overlay)
      ? readOverlays([locationOf(overlay)])
      : { name: `overlays[${index}]`, text: JSON.stringify(overlay, null, 2) },
  );
  return isLocation(source) ? readDocument(locationOf(source), { overlays }) : loadValue(source, { overlays });
}

function isLocation(source: string | object): source is string | URL {
  return typeof source === 'string' || source instanceof URL;
}

function locationOf(source: string | URL): string {
  return source instanceof URL && source.protocol === 'file:' ? fileURLToPath(source) : String(source);
}

export interface Conversion {
  /** The answer to tools/list. */
  readonly tools: ToolDefinition[];
  /** What loading and mapping found. Reading this builds every tool. */
  readonly diagnostics: Diagnostic[];
  /** Every operation, with its tool or the reason that it has none. */
  readonly catalog: Catalog;
}

/** Reads a `toolwright.lock`. Of one with several sources, it gives the part for `namespace`. */
export async function loadLock(path: string | URL, namespace?: string): Promise<Lock> {
  const [record = NOTHING_REVIEWED] = recordsFor(await readLock(locationOf(path)), [{ document: '', namespace }]);
  return createLock(record);
}

/** With a lock, only what that allows is a tool. Throws SettingsError. */
export function convert(loaded: LoadedDocument, settings: Settings = {}, { lock }: { lock?: Lock } = {}): Conversion {
  const catalog = createCatalog(loaded.document, parseSettings(settings), undefined, lock);
  return {
    catalog,
    get tools() {
      return createSurface([catalog]).list();
    },
    get diagnostics() {
      return [...loaded.diagnostics, ...catalog.diagnostics(), ...checkFixedValues(catalog.tools)];
    },
  };
}

export interface ServerOptions {
  /** Answer from the document's examples and schemas, and send nothing. */
  sample?: boolean;
  /** Default: the `TOOLWRIGHT_CREDENTIAL_*` variables. */
  credentials?: CredentialLookup;
}

/** A tree that keeps the gateways, and so the tool list and search index, of each list of catalogs. */
interface Gateways {
  live?: Gateway;
  sample?: Gateway;
  next(catalog: Catalog): Gateways;
}

function noGateways(): Gateways {
  return { next: oncePer(noGateways) };
}

const GATEWAYS = noGateways();

/** An MCP SDK server for one connection or request. Several APIs need a namespace each. */
export function createServer(apis: Conversion | Conversion[], options: ServerOptions = {}): Server {
  const { sample, credentials = environmentCredentials(process.env) } = options;
  const sources = [apis].flat().map(({ catalog }) => ({ catalog }));
  const kept = sources.reduce((node, { catalog }) => node.next(catalog), GATEWAYS);
  const kind = sample ? 'sample' : 'live';
  kept[kind] ??= createNodeGateway(sources, { sample });
  return createGatewayServer(kept[kind], { credentials });
}
