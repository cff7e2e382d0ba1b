import { toBase64 } from '@exodus/bytes/base64.js';
import pLimit from 'p-limit';
import * as z from 'zod';
import type { Outcome, ResponseBody } from '../../call/outcome.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { clip } from '../../mapping/projection/prose.ts';
import { hitOf } from '../hits.ts';
import { limitArgument, queryArgument } from '../meta-arguments.ts';
import type { Scope } from '../scope.ts';
import { unknownTool } from '../suggestions.ts';
import { LIMITS, type ScriptRequest } from './protocol.ts';

/** The fields of `error` are set on the Error that the script catches. */
type Reply = { value: unknown } | { error: { message: string; status?: number; body?: unknown } };

const searchInput = z.object({ query: queryArgument, limit: limitArgument, namespace: z.string().optional() });

/** Answers one script's requests, and keeps the record of its calls. */
export function createHost(scope: Scope) {
  const calls: { name: string; result: string }[] = [];
  const queue = pLimit(LIMITS.callsAtOnce);

  async function call(tool: Tool, args: unknown): Promise<Reply> {
    const record = { name: tool.name, result: 'no response yet' };
    calls.push(record);
    const outcome = await scope.invoke(tool, args ?? {});
    record.result = { refused: 'refused, not sent', failed: 'no response', response: '' }[outcome.kind];
    if (outcome.kind === 'response') record.result = `HTTP ${outcome.status}`;
    return replyTo(tool, outcome);
  }

  async function search(query: unknown, options: unknown): Promise<Reply> {
    const named = typeof options === 'object' ? options : { limit: options };
    const parsed = searchInput.safeParse(typeof query === 'object' ? query : { query, ...named });
    if (!parsed.success) return { error: { message: `search(query, limit?): ${z.prettifyError(parsed.error)}` } };
    const { limit, namespace } = parsed.data;
    return { value: (await scope.search(parsed.data.query, { limit: limit ?? undefined, namespace })).map(hitOf) };
  }

  async function respond({ method, json }: ScriptRequest): Promise<Reply> {
    const [first, second]: unknown[] = JSON.parse(json);
    if (method === 'search') return search(first, second);
    const tool = scope.find(String(first));
    if (!tool) return { error: { message: unknownTool(String(first), scope.tools()) } };
    return method === 'describe' ? { value: tool.definition() } : queue(call, tool, second);
  }

  return {
    answer: async (request: ScriptRequest) => JSON.stringify(await respond(request)),
    /** Drops the calls that still wait for their turn, and gives a line for each one made. */
    close(): string[] {
      queue.clearQueue();
      return calls.map(({ name, result }, index) => `${index + 1}. ${name}: ${result}`);
    },
  };
}

function replyTo(tool: Tool, outcome: Outcome): Reply {
  if (outcome.kind !== 'response') return { error: { message: `${tool.name}: ${outcome.message}` } };
  const { status, body, incomplete, notes } = outcome;
  if (incomplete) {
    return {
      error: { message: `${tool.name}: the response stopped at the ${incomplete} limit. Ask for less.`, status },
    };
  }
  if (status < 300) return { value: scriptValue(body) };
  const detail = 'text' in body ? clip(body.text, 1000) : '';
  const message = [`${tool.name}: HTTP ${status}`, detail, ...notes].filter(Boolean).join(' ');
  return { error: { message, status, body: scriptValue(body) } };
}

/** Bytes take the form of a file argument, so that a script can pass them on. */
function scriptValue(body: ResponseBody): unknown {
  if (body.kind === 'binary') return { base64: toBase64(body.bytes), contentType: body.mediaType };
  if (body.kind === 'json') return body.value;
  return body.kind === 'text' ? body.text : null;
}
