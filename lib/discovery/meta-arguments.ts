import * as z from 'zod';
import type { ToolResult } from '../call/outcome.ts';
import { errorResult } from '../call/result.ts';
import { clip } from '../mapping/projection/prose.ts';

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
