import * as z from 'zod';
import type { ToolResult } from '../call/outcome.ts';
import { toToolResult } from '../call/result.ts';
import type { Catalog } from '../mapping/catalog.ts';
import { advertise } from '../mapping/projection/advertise.ts';
import { hitOf, hitText } from './hits.ts';
import { errorResult, limitArgument, queryArgument, textBlock, withArguments } from './meta-arguments.ts';
import { isRead } from './meta-tools.ts';
import type { Scope } from './scope.ts';
import { unknownTool } from './suggestions.ts';

const NO_MATCH = 'No tool matches this query. Try other words for the resource or the action.';

const searchInput = z.strictObject({
  query: queryArgument,
  limit: limitArgument,
  namespace: z.string().min(1).nullish(),
});
const describeInput = z.strictObject({ name: z.string() });
const callInput = z.strictObject(
  { name: z.string(), arguments: z.unknown().optional(), select: z.string().nullish() },
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? `Put ${issue.keys.join(', ')} inside "arguments".` : undefined,
  },
);

/** Runs one meta tool of search mode. `behind` are the catalogs that it stands for. */
export function callSearchMode(name: string, args: unknown, scope: Scope, behind: Catalog[]): Promise<ToolResult> {
  if (name === 'search_tools') return withArguments(searchInput, args, (input) => findHits(input, scope));
  if (name === 'tool_search') return withArguments(searchInput, args, (input) => findDefinitions(input, scope, behind));
  if (name === 'describe_tool') return withArguments(describeInput, args, (input) => describe(input.name, scope));
  return withArguments(callInput, args, (input) => callFound(input, scope, name === 'call_write_tool'));
}

async function findHits({ query, limit, namespace }: z.infer<typeof searchInput>, scope: Scope): Promise<ToolResult> {
  const found = await scope.search(query, { limit: limit ?? undefined, namespace: namespace ?? undefined });
  const tools = found.map(hitOf);
  if (tools.length === 0) {
    return { content: [textBlock(NO_MATCH)], structuredContent: { tools, message: NO_MATCH } };
  }
  return { content: [textBlock(tools.map(hitText).join('\n\n'))], structuredContent: { tools } };
}

async function findDefinitions(
  { query, limit, namespace }: z.infer<typeof searchInput>,
  scope: Scope,
  behind: Catalog[],
): Promise<ToolResult> {
  const found = await scope.search(query, {
    limit: limit ?? undefined,
    namespace: namespace ?? undefined,
    allows: (tool) => behind.includes(tool.catalog),
  });
  const texts = [JSON.stringify(found.map(advertise), null, 2), ...(found.length === 0 ? [NO_MATCH] : [])];
  return { content: texts.map(textBlock) };
}

/** A result is not held to a client's limits on definitions, so this is the tool in full. */
function describe(name: string, scope: Scope): ToolResult {
  const tool = scope.find(name);
  if (!tool) return errorResult(unknownTool(name, scope.tools()));
  const { method, path, access } = hitOf(tool);
  const described = { ...tool.definition(), method, path, access };
  return { content: [textBlock(JSON.stringify(described))], structuredContent: described };
}

async function callFound(input: z.infer<typeof callInput>, scope: Scope, mayWrite: boolean): Promise<ToolResult> {
  const tool = scope.find(input.name);
  if (!tool) return errorResult(unknownTool(input.name, scope.tools()));
  if (!mayWrite && !isRead(tool)) {
    return errorResult(
      `${tool.name} (${tool.operation.key}) may change data, so nothing was sent. Use call_write_tool.`,
    );
  }
  const call = () => scope.invoke(tool, input.arguments ?? {});
  if (!input.select?.trim()) return toToolResult(await call(), tool);
  return (await import('./select.ts')).callAndSelect(tool, call, input.select);
}
