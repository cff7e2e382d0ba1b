import { oncePer } from '../base/once.ts';
import { callTool } from '../call/call-tool.ts';
import type { CallContext, Invoke, Outcome, SaveFile, ToolResult } from '../call/outcome.ts';
import type { Transport } from '../call/transport.ts';
import { withoutClientArgument } from '../discovery/calling/client-argument.ts';
import type { Allows } from '../discovery/meta-call.ts';
import { type CodeRunner, createSurface } from '../discovery/surface.ts';
import type { Catalog, Schema, Tool, ToolDefinition } from '../mapping/catalog.ts';
import { isFileSchema } from '../schema/files.ts';
import { propertiesOf } from '../schema/keywords.ts';
import { mapSubschemas } from '../schema/walk.ts';
import { pageOf, type ToolPage } from './paging.ts';
import type { StartedCall } from './progress.ts';

export interface Source {
  catalog: Catalog;
  transport: Transport;
  /** The only origins that get credentials; the catalog's own when absent. */
  origins?: readonly string[];
}

/** Who is asking. */
export interface Caller extends Pick<CallContext, 'credentials'> {
  /** For the log and the rate limit: the person and the client that a token names, and where the request came from. */
  identity?: { subject?: string; client?: string; address?: string };
  /** Asked when there are no `credentials`. Those of an HTTP request differ by source. */
  credentialsFor?: (catalog: Catalog) => CallContext['credentials'];
  /** Whether it may see the whole requests of its calls, which hold the source's `headers` and `fixed` values. */
  seesRequests?: boolean;
  /** In place of the sources' own. */
  transport?: Transport;
  /** The caller's own headers that go to this API. */
  forward?: (catalog: Catalog) => Record<string, string> | undefined;
  /** Which tools exist for this caller. Lists are kept per function, so reuse it between requests. */
  allows?: Allows;
  /** Told of each call as it starts, by an HTTP server that sends the progress itself. */
  onCall?: (call: StartedCall) => void;
}

export interface GatewayOptions extends Pick<CallContext, 'readFile' | 'secrets'> {
  runCode?: CodeRunner;
  /** Present when callers can reach this machine's files. */
  saveFile?: SaveFile;
  /** Wraps every call of an operation, those of search and code mode too: for logs, metrics and quotas. */
  aroundCall?: (tool: Tool, run: () => Promise<Outcome>, context: CallContext) => Promise<Outcome>;
}

export interface CallOptions extends Pick<CallContext, 'signal' | 'traceHeaders'> {
  onOutcome?: (tool: Tool, outcome: Outcome) => void;
}

/** Some APIs behind one tool list. It never changes: a reload makes another. */
export interface Gateway {
  title(caller?: Caller): string;
  instructions(caller?: Caller): string | undefined;
  list(caller?: Caller): ToolDefinition[];
  /** Undefined when the cursor is not one of this list. */
  page(cursor: string | undefined, caller?: Caller): ToolPage | undefined;
  /** Undefined when this caller has no such tool. */
  call(name: string, args: unknown, caller?: Caller, options?: CallOptions): Promise<ToolResult | undefined>;
  /** The message for a name that `call` did not know, with suggestions. */
  explainUnknown(name: string, caller?: Caller): Promise<string>;
  search(query: string, options: { limit?: number; namespace?: string }, caller?: Caller): Promise<Tool[]>;
}

/** Throws when namespaces or names clash between sources. */
export function createGateway(sources: readonly Source[], options: GatewayOptions = {}): Gateway {
  const { runCode, readFile, saveFile, secrets, aroundCall } = options;
  const catalogs = sources.map((source) => source.catalog);
  const surface = createSurface(catalogs, { runCode });
  const sourceOf = new Map(sources.map((source) => [source.catalog, source]));
  const pageSize = Math.min(...catalogs.map(({ settings }) => settings.pageSize ?? Number.POSITIVE_INFINITY));
  const list = perCaller((allows) => (readFile ? surface.list(allows).map(withFilePaths) : surface.list(allows)));
  const firstPage = perCaller((allows) => pageOf(list({ allows }), undefined, pageSize));

  function invoker(caller: Caller, call: CallOptions): Invoke {
    const { allows, forward, transport: own } = caller;
    const { signal, traceHeaders, onOutcome } = call;
    return async (tool, args) => {
      const source = sourceOf.get(tool.catalog) as Source;
      const [transport, origins] = [own ?? source.transport, source.origins];
      const credentials = caller.credentials ?? caller.credentialsFor?.(tool.catalog);
      const forwardedHeaders = forward?.(tool.catalog);
      const context = {
        transport,
        origins,
        credentials,
        secrets,
        allows,
        forwardedHeaders,
        traceHeaders,
        readFile,
        signal,
      };
      const run = () => callTool(tool, withoutClientArgument(args, tool), context);
      const outcome = await (aroundCall ? aroundCall(tool, run, context) : run());
      onOutcome?.(tool, outcome);
      return outcome;
    };
  }

  return {
    title: perCaller((allows) =>
      catalogs.flatMap(({ title, tools }) => (!allows || tools.some(allows) ? [title] : [])).join(', '),
    ),
    instructions: perCaller((allows) =>
      readFile ? `${surface.instructions(allows) ?? ''}\n${FILE_PATH_NOTE}`.trim() : surface.instructions(allows),
    ),
    list,
    page: (cursor, caller) => (cursor === undefined ? firstPage(caller) : pageOf(list(caller), cursor, pageSize)),
    call: (name, args, caller = {}, call = {}) =>
      surface.call(name, args, { allows: caller.allows, invoke: invoker(caller, call), saveFile, signal: call.signal }),
    explainUnknown: (name, caller) => surface.explainUnknown(name, caller?.allows),
    search: (query, narrowing, caller) => surface.search(query, { ...narrowing, allows: caller?.allows }),
  };
}

const EVERYONE = () => true;

function perCaller<T>(compute: (allows: Caller['allows']) => T): (caller?: Caller) => T {
  const kept = oncePer((allows: Allows) => compute(allows === EVERYONE ? undefined : allows));
  return (caller) => kept(caller?.allows ?? EVERYONE);
}

const PATH = { type: 'string', description: "In place of the content: a file in the server's shared directory." };

/** In search and code mode no schema is listed, so the instructions say it too. */
const FILE_PATH_NOTE = 'A file argument may also be { "path": "..." }, within the directory that this server shares.';

/** Adds `path` to each file argument, for a server that reads files. */
function withFilePaths(tool: ToolDefinition): ToolDefinition {
  return { ...tool, inputSchema: addPaths(tool.inputSchema) };
}

function addPaths(schema: Schema): Schema {
  if (!isFileSchema(schema)) return mapSubschemas(schema, addPaths);
  return { ...schema, properties: { ...propertiesOf(schema), path: PATH } };
}
