import * as z from 'zod';
import type { ToolResult } from '../../call/outcome.ts';
import { errorResult, notedBlock, textBlock } from '../../call/result/blocks.ts';
import { valueResult } from '../../call/result/value-result.ts';
import { isWrite } from '../../call/write-status.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { advertise } from '../../mapping/projection/advertise.ts';
import { callForResult } from '../calling/call-for-result.ts';
import {
  type CallerTools,
  DESCRIBE_ADVICE,
  describeTool,
  limitArgument,
  queryArgument,
  withArguments,
} from '../meta-call.ts';
import { unknownTool } from '../suggestions.ts';
import { bestThatFit, findInput, findTools, NO_MATCH } from './find-tools.ts';
import { hitOf } from './hits.ts';

const CUT_DEFINITION = 'Call the tool as far as it is shown: a refusal names what is missing.';
/** Text of this length fits one message whatever it holds. */
const MAX_INDENTED_CHARS = 1_000_000;

const searchInput = z.strictObject({
  query: queryArgument,
  limit: limitArgument,
  namespace: z.string().min(1).nullish(),
});
type SearchInput = z.infer<typeof searchInput>;
const describeInput = z.strictObject({ name: z.string(), select: z.string().nullish() });
const callInput = z.strictObject(
  { name: z.string(), arguments: z.unknown().optional(), select: z.string().nullish() },
  {
    error: (issue) =>
      issue.code === 'unrecognized_keys' ? `Put ${issue.keys.join(', ')} inside "arguments".` : undefined,
  },
);

/** Runs one meta tool of search mode. `behind` are the catalogs that it stands for. */
export function callSearchMode(
  name: string,
  args: unknown,
  caller: CallerTools,
  behind: Catalog[],
): Promise<ToolResult> {
  if (name === 'search_tools') return withArguments(findInput, args, (input) => search(input, caller));
  if (name === 'tool_search')
    return withArguments(searchInput, args, (input) => findDefinitions(input, caller, behind));
  if (name === 'describe_tool') return withArguments(describeInput, args, (input) => describe(input, caller));
  return withArguments(callInput, args, (input) => callFound(input, caller, name === 'call_write_tool'));
}

async function search(input: z.infer<typeof findInput>, caller: CallerTools): Promise<ToolResult> {
  const found = await findTools(input, caller);
  if ('problem' in found) return errorResult(found.problem);
  const { text, value } = found;
  const block = text ? notedBlock(value.message ? [value.message] : [], text) : textBlock(value.message ?? '');
  return { content: [block], structuredContent: value };
}

async function findDefinitions(input: SearchInput, caller: CallerTools, behind: Catalog[]): Promise<ToolResult> {
  const found = await caller.search(input, (tool) => behind.includes(tool.catalog));
  const { maxChars } = caller;
  const { kept, notes } = bestThatFit(found.map(advertise), (tool) => JSON.stringify(tool), maxChars);
  if (found.length === 0) notes.push(NO_MATCH);
  const indented = JSON.stringify(kept, null, 2);
  const fits = indented.length <= Math.min(maxChars, MAX_INDENTED_CHARS);
  return fits
    ? { content: [notedBlock(notes, indented)] }
    : valueResult(kept, { maxChars, advice: CUT_DEFINITION, notes });
}

/** A result is not held to a client's limits on definitions, so this is the tool in full, up to `maxResultChars`. */
async function describe({ name, select }: z.infer<typeof describeInput>, caller: CallerTools): Promise<ToolResult> {
  const tool = caller.find(name);
  if (!tool) return errorResult(unknownTool(name, caller.tools()));
  const { method, path, access } = hitOf(tool);
  const part = describeTool(tool, select, { method, path, access });
  if ('problem' in part) return errorResult(part.problem);
  const { maxResultChars: maxChars, structuredContent } = tool.catalog.settings;
  return valueResult(part.value, { maxChars, structuredContent, advice: DESCRIBE_ADVICE.tool });
}

async function callFound(
  input: z.infer<typeof callInput>,
  caller: CallerTools,
  mayWrite: boolean,
): Promise<ToolResult> {
  const tool = caller.find(input.name);
  if (!tool) return errorResult(unknownTool(input.name, caller.tools()));
  if (!mayWrite && isWrite(tool)) {
    return errorResult(
      `${tool.name} (${tool.operation.key}) may change data, so nothing was sent. Use call_write_tool.`,
    );
  }
  return callForResult(caller, tool, input.arguments ?? {}, { via: 'search', select: input.select });
}
