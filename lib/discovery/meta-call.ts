// What the meta tools of search mode and code mode share.

import * as z from 'zod';
import { messageOf } from '../base/errors.ts';
import { compileSelection } from '../base/jmespath.ts';
import { clip } from '../base/text.ts';
import type { Verdict } from '../call/confirmation.ts';
import type { Outcome, SaveFile, ToolResult } from '../call/outcome.ts';
import { errorResult } from '../call/result/blocks.ts';
import type { Tool } from '../mapping/catalog.ts';
import { responseShape } from './response-shape.ts';

export const DEFAULT_HITS = 5;

export type Allows = (tool: Tool) => boolean;

export interface SearchOptions {
  limit?: number;
  namespace?: string;
  allows?: Allows;
}

/** What a script's call needs when it has to wait for the person. */
export interface ScriptCall {
  /** Ends with the script. */
  signal: AbortSignal;
  /** Stops the script's clock. Returns a callback that starts it again. */
  pause(): () => void;
  onVerdict(verdict: Verdict): void;
}

export type InvokeFrom = (tool: Tool, args: unknown, script?: ScriptCall) => Promise<Outcome>;

/** What one caller can reach. Meta tools and scripts get nothing else, so none of them can forget a permission. */
export interface CallerTools {
  tools(): Tool[];
  find(name: string): Tool | undefined;
  search(
    input: { query: string; limit?: number | null; namespace?: string | null },
    narrower?: Allows,
  ): Promise<Tool[]>;
  invoke: InvokeFrom;
  saveFile?: SaveFile;
  /** The largest `maxResultChars` of the sources that the meta tool stands for. */
  maxChars: number;
  maxBytes?: number;
  /** Whether any of those sources has the setting on. */
  structuredContent: boolean;
  signal?: AbortSignal;
}

/** A problem can quote the caller's own names. */
const MAX_PROBLEM_CHARS = 2000;

/** Models send `null` for what they mean to leave out, and some clients send numbers as text. */
export const limitArgument = z.coerce.number().int().min(1).nullish();
export const queryArgument = z.string().trim().min(1, 'Expected a few words about the task.');

/** Runs a meta tool on valid arguments, and tells the model what to correct otherwise. */
export async function withArguments<T>(
  schema: z.ZodType<T>,
  args: unknown,
  run: (valid: T) => ToolResult | Promise<ToolResult>,
): Promise<ToolResult> {
  const parsed = schema.safeParse(args ?? {});
  return parsed.success
    ? run(parsed.data)
    : errorResult(`Invalid arguments.\n${clip(z.prettifyError(parsed.error), MAX_PROBLEM_CHARS)}`);
}

const EXAMPLES = 'such as inputSchema.properties.body, or keys(inputSchema.properties).';

/** How to get what a cut left out of a definition, for a model and for a script. */
export const DESCRIBE_ADVICE = {
  tool: `To see one part whole, call describe_tool again with \`select\`, a JMESPath ${EXAMPLES}`,
  script: `To see one part whole, call describe(name, select) with a JMESPath ${EXAMPLES}`,
};

/** Whoever asks for a part of a description has room for more of the response's shape. */
const SHAPE_TOKENS = { whole: 600, part: 6000 };
const SHAPE_IS_CUT = ' (For more of it, describe again with select "returns".)';

/** A tool's definition, `facts` and the shape of its response: the part that a JMESPath picks, or all without one. */
export function describeTool(tool: Tool, select: unknown, facts = {}): { value: unknown } | { problem: string } {
  const expression = typeof select === 'string' ? select.trim() : '';
  const shape = responseShape(tool, expression ? SHAPE_TOKENS.part : SHAPE_TOKENS.whole);
  const returns = shape && shape.text + (shape.isWhole || expression ? '' : SHAPE_IS_CUT);
  const value = { ...tool.definition(), ...facts, ...(returns && { returns }) };
  try {
    return { value: expression ? compileSelection(expression)(value) : value };
  } catch (error) {
    return { problem: `select could not be applied. ${messageOf(error)}` };
  }
}
