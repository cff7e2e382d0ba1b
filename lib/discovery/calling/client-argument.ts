import { isObject, objectOf } from '../../base/json.ts';
import type { Tool } from '../../mapping/catalog.ts';

/** Gemini CLI adds this to every tool, to order its own calls, and then passes it on. */
const CLIENT_ARGUMENT = 'wait_for_previous';

/** The arguments that are meant for the tool. Without a `tool`, they are a meta tool's. */
export function withoutClientArgument(args: unknown, tool?: Tool): unknown {
  if (!isObject(args) || !(CLIENT_ARGUMENT in args)) return args;
  if (tool && CLIENT_ARGUMENT in objectOf(tool.plan().schema.properties)) return args;
  const { [CLIENT_ARGUMENT]: _, ...own } = args;
  return own;
}
