import * as z from 'zod';
import { advertise } from '../mapping/projection/advertise.ts';
import type { Caller, Gateway } from './gateway.ts';
import { parseBody } from './json-body.ts';
import { HttpError } from './problem.ts';
import { readText } from './request-body.ts';

const MAX_BODY_BYTES = 16 * 1024;

const searchSchema = z.strictObject({
  query: z.string().trim().min(1).max(2000),
  namespace: z.string().min(1).optional(),
  limit: z.int().min(1).optional(),
});

/** `POST /mcp/search`: the best tools for a query with their input schemas, outside any MCP exchange. Throws HttpError. */
export async function searchRoute(request: Request, gateway: Gateway, caller: Caller): Promise<Response> {
  const text = await readText(request, MAX_BODY_BYTES);
  if (typeof text !== 'string')
    throw new HttpError('too-large', `A search request takes at most ${MAX_BODY_BYTES} bytes.`);
  const advice = 'Send JSON such as {"query": "list pets", "limit": 5}.';
  const { query, ...narrowing } = parseBody(searchSchema, text, advice);
  const tools = (await gateway.search(query, narrowing, caller)).map((tool) => ({
    ...advertise(tool),
    namespace: tool.catalog.settings.namespace,
    method: tool.operation.method,
    path: tool.operation.path,
  }));
  return Response.json({ tools });
}
