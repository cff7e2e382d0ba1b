import * as z from 'zod';
import { parseJson } from '../base/json.ts';
import { advertise } from '../mapping/projection/advertise.ts';
import type { Caller, Gateway } from './gateway.ts';
import { problemResponse } from './problem.ts';
import { readText } from './request-body.ts';

const MAX_BODY_BYTES = 16 * 1024;

const searchSchema = z.strictObject({
  query: z.string().trim().min(1).max(2000),
  namespace: z.string().min(1).optional(),
  limit: z.int().min(1).optional(),
});

/** `POST /mcp/search`: the best tools for a query with their input schemas, outside any MCP exchange. */
export async function searchRoute(request: Request, gateway: Gateway, caller: Caller): Promise<Response> {
  if (request.method !== 'POST') return problemResponse(405, 'Search takes POST.', { allow: 'POST' });
  const text = await readText(request, MAX_BODY_BYTES);
  if (text === undefined) return problemResponse(413, `A search request takes at most ${MAX_BODY_BYTES} bytes.`);
  const { data, error } = searchSchema.safeParse(parseJson(text));
  if (error) {
    return problemResponse(400, `Send JSON such as {"query": "list pets", "limit": 5}.\n${z.prettifyError(error)}`);
  }
  const { query, ...narrowing } = data;
  const tools = (await gateway.search(query, narrowing, caller)).map((tool) => ({
    ...advertise(tool),
    namespace: tool.catalog.settings.namespace,
    method: tool.operation.method,
    path: tool.operation.path,
  }));
  return Response.json({ tools });
}
