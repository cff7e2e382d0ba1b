import { oncePer } from '../base/once.ts';
import { type CallFacts, callTool, refused } from '../call/call-tool.ts';
import type { CallContext, Outcome, SaveFile, ToolResult } from '../call/outcome.ts';
import { errorResult } from '../call/result/blocks.ts';
import type { HttpRequest, Transport } from '../call/transport.ts';
import { withoutClientArgument } from '../discovery/calling/client-argument.ts';
import type { Allows, InvokeFrom } from '../discovery/meta-call.ts';
import { type CodeRunner, createSurface } from '../discovery/surface.ts';
import type { Catalog, Schema, Tool, ToolDefinition } from '../mapping/catalog.ts';
import { isFileSchema } from '../schema/files.ts';
import { propertiesOf } from '../schema/keywords.ts';
import { mapSubschemas } from '../schema/walk.ts';
import { type Asker, createAsker } from './asker.ts';
import type { Caller, CallOptions } from './caller.ts';
import { pageOf, type ToolPage } from './paging.ts';
import type { SignInOffer } from './person.ts';

export type { Caller, CallOptions, SignInOffer };

export interface Source {
  catalog: Catalog;
  transport: Transport;
  /** The only origins that get credentials; the catalog's own when absent. */
  origins?: readonly string[];
}

export interface GatewayOptions extends Pick<CallContext, 'readFile' | 'secrets'> {
  runCode?: CodeRunner;
  /** Present when callers can reach this machine's files. */
  saveFile?: SaveFile;
  /** Hides the operator's values in a URL that a person is shown. */
  conceal?: (text: string) => string;
  /** Wraps every call of an operation, those of search and code mode too. */
  aroundCall?: (tool: Tool, run: () => Promise<Outcome>, context: CallContext) => Promise<Outcome>;
}

/** Some APIs behind one tool list. It never changes: a reload makes another. */
export interface Gateway {
  /** Whether any source has `confirm`. Absent when that is not known yet. */
  confirms?: boolean;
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
  const { runCode, readFile, saveFile, secrets, conceal, aroundCall } = options;
  const catalogs = sources.map((source) => source.catalog);
  const surface = createSurface(catalogs, { runCode });
  const sourceOf = new Map(sources.map((source) => [source.catalog, source]));
  const pageSize = Math.min(...catalogs.map(({ settings }) => settings.pageSize ?? Number.POSITIVE_INFINITY));
  const confirms = catalogs.some(({ settings }) => settings.confirm !== 'none');
  const list = perCaller((allows) => (readFile ? surface.list(allows).map(withFilePaths) : surface.list(allows)));
  const firstPage = perCaller((allows) => pageOf(list({ allows }), undefined, pageSize));

  function invoker(caller: Caller, call: CallOptions, asker: Asker | undefined): InvokeFrom {
    const { allows, forward, transport: own } = caller;
    const { signal, traceHeaders, onOutcome } = call;
    // The tools/call itself has been counted for the first.
    let operations = 0;
    const invoke: InvokeFrom = async (tool, given, script) => {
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
      const barred = operations++ > 0 ? call.bar?.() : undefined;
      const facts: CallFacts = { startedAt: performance.now(), wasBarred: barred !== undefined };
      const args = withoutClientArgument(given, tool);
      const approve = asker && ((request: HttpRequest) => asker.approve(tool, request, args, script));
      const run = () => callTool(tool, args, context, { facts, approve });
      const outcome = barred ? refused(tool, barred) : await (aroundCall ? aroundCall(tool, run, context) : run());
      onOutcome?.(tool, outcome, facts);
      return caller.signIn && (await asker?.signIn(tool, outcome, facts, script))
        ? invoke(tool, given, script)
        : outcome;
    };
    return invoke;
  }

  function call(name: string, args: unknown, caller: Caller = {}, options: CallOptions = {}) {
    const { allows } = caller;
    const barred = options.bar?.();
    if (barred) return Promise.resolve(surface.has(name, allows) ? errorResult(barred) : undefined);
    const asker = confirms || caller.signIn ? createAsker(caller, options, { secrets, conceal }) : undefined;
    const invoke = invoker(caller, options, asker);
    const result = surface.call(name, args, { allows, invoke, saveFile, signal: options.signal });
    return asker ? result.then(asker.withVerdict) : result;
  }

  return {
    confirms,
    title: perCaller((allows) =>
      catalogs.flatMap(({ title, tools }) => (!allows || tools.some(allows) ? [title] : [])).join(', '),
    ),
    instructions: perCaller((allows) =>
      readFile ? `${surface.instructions(allows) ?? ''}\n${FILE_PATH_NOTE}`.trim() : surface.instructions(allows),
    ),
    list,
    page: (cursor, caller) => (cursor === undefined ? firstPage(caller) : pageOf(list(caller), cursor, pageSize)),
    call,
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
