import type { Tool } from '../mapping/catalog.ts';
import { checkArguments, InvalidArguments } from './arguments/check-arguments.ts';
import { refuseLossyWrite } from './lossy-write.ts';
import { type CallContext, Refusal } from './outcome.ts';
import { buildRequest } from './request/build-request.ts';

/**
 * Whether only the document stands between these arguments and the API. The same call is made ready under
 * `validate: false`, so a restriction or a rule of safety that would also refuse it is never missed.
 */
export async function isRefusedOnlyByDocument(refusal: Refusal, tool: Tool, args: unknown, context: CallContext) {
  if (!(refusal instanceof InvalidArguments) || !refusal.isBySchema) return false;
  const unchecked = tool.unchecked();
  // Nothing is sent, so no file need be read.
  const readFile = context.readFile && (async () => new Uint8Array());
  try {
    const request = await buildRequest(unchecked, checkArguments(unchecked.plan(), args), { ...context, readFile });
    refuseLossyWrite(tool, args, request);
    return true;
  } catch (error) {
    if (error instanceof Refusal || error instanceof URIError) return false;
    throw error;
  }
}
