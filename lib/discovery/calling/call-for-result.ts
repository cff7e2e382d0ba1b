import { messageOf } from '../../base/errors.ts';
import { type Invoke, type Outcome, type SaveFile, succeeded, type ToolResult } from '../../call/outcome.ts';
import { isLargeDownload, toToolResult } from '../../call/result/tool-result.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { withoutClientArgument } from './client-argument.ts';
import { invokeSelecting } from './select.ts';

/** A call whose result a model reads. A script gets the Outcome itself. */
export async function callForResult(
  { invoke, saveFile }: { invoke: Invoke; saveFile?: SaveFile },
  tool: Tool,
  args: unknown,
  options: { via: 'list' | 'search'; select?: string | null },
): Promise<ToolResult> {
  const outcome = await invokeSelecting(invoke, tool, args, options);
  const asked = { args: withoutClientArgument(args, tool), via: options.via };
  return toToolResult(saveFile ? await withSavedBody(outcome, tool, saveFile) : outcome, tool, asked);
}

/** Saves a large body to a file. Not after a `select`, which pages through a body that an earlier call saved. */
export async function withSavedBody(outcome: Outcome, tool: Tool, saveFile: SaveFile): Promise<Outcome> {
  if (outcome.kind !== 'response' || !succeeded(outcome) || outcome.incomplete || outcome.selected) return outcome;
  const { body, request, headers, notes } = outcome;
  if (body.kind === 'empty' || !isLargeDownload(body, tool)) return outcome;
  try {
    const content = body.kind === 'binary' ? body.bytes : (body.kind === 'text' && body.original) || body.text;
    const savedAs = await saveFile(content, { url: request.url, mediaType: headers['content-type'] });
    return { ...outcome, savedAs, notes: [...notes, `The whole body is saved as ${savedAs}`] };
  } catch (error) {
    return { ...outcome, notes: [...notes, `The body could not be saved. ${messageOf(error)}`] };
  }
}
