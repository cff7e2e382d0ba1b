import { afterAll } from 'vitest';
import { type Seen, sendJson, startLoopback } from '../../e2e/support/loopback.ts';
import { loadValue } from '../document/load.ts';
import { createCatalog } from '../mapping/create-catalog.ts';
import { createDirectTransport } from '../network/http-transport.ts';
import { callTool } from './call-tool.ts';
import { toToolResult } from './result/tool-result.ts';

export { sendJson };

export interface Sketch {
  method?: string;
  path?: string;
  settings?: any;
  /** Further fields of the document. */
  root?: any;
  [operationField: string]: any;
}

export function bodyOf(mediaType: string, schema: any, media = {}): Sketch {
  return { method: 'post', requestBody: { required: true, content: { [mediaType]: { schema, ...media } } } };
}

/** The tool for one sketched operation. */
export async function toolOf({ method = 'get', path = '/things', settings, root, ...operation }: Sketch, url: string) {
  const own = { operationId: 'act', responses: { 200: { description: 'Done' } }, ...operation };
  const { document } = await loadValue({
    openapi: '3.1.0',
    info: { title: 'Things', version: '1' },
    servers: [{ url }],
    ...root,
    paths: { [path]: { [method]: own }, ...root?.paths },
  });
  const catalog = createCatalog(document, settings);
  const tool = catalog.tools.find(({ operation }) => operation.rawName === 'act');
  if (!tool) throw new Error(`No tool: ${catalog.skipped[0]?.reason}`);
  return tool;
}

type Answer = (request: Seen, response: any) => unknown;

/** A loopback API, closed with the test file, and a way to call it through the whole path. */
export async function startApi() {
  const ok: Answer = (_, response) => sendJson(response, { ok: true });
  let answer = ok;
  const loopback = await startLoopback((request, response) => answer(request, response));
  const transport = createDirectTransport();
  afterAll(loopback.close);

  async function call(sketch: Sketch, args: unknown = {}, { answer: chosen = ok, ...context }: any = {}) {
    answer = chosen;
    const before = loopback.seen.length;
    const tool = await toolOf(sketch, loopback.origin);
    const outcome: any = await callTool(tool, args, { transport, ...context });
    const result: any = toToolResult(outcome, tool, { args, via: 'list' });
    const all = loopback.seen.slice(before);
    const text = result.content.map((block) => block.text ?? '').join('\n');
    return { outcome, result, text, all, sent: all.at(-1) as Seen };
  }
  return { ...loopback, transport, call };
}

export function answering(type: string | undefined, body: string | Uint8Array, status = 200, headers = {}) {
  return {
    answer: (_, response) =>
      response.writeHead(status, { ...(type && { 'content-type': type }), ...headers }).end(body),
  };
}
