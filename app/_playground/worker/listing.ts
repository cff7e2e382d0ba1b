import { textOf } from '../../../lib/base/json.ts';
import { oncePer } from '../../../lib/base/once.ts';
import { modelText } from '../../../lib/changes/model-text.ts';
import { sum, tokenCounter } from '../../../lib/changes/tokens.ts';
import { chooseDisclosure } from '../../../lib/discovery/disclosure.ts';
import { hitOf, hitText } from '../../../lib/discovery/search/hits.ts';
import type { Catalog, ToolDefinition } from '../../../lib/mapping/catalog.ts';
import { buildTools } from './build-tools.ts';
import { sendRequest } from './console.ts';
import { previewGateway } from './preview-server.ts';
import { session } from './session.ts';

/** Every page of tools/list, as a client gets it. */
const listOf = oncePer(async (catalog: Catalog) => {
  const tools: ToolDefinition[] = [];
  let cursor: string | undefined;
  do {
    const request = { method: 'tools/list', params: cursor ? { cursor } : undefined };
    const { result, error } = await sendRequest({ server: previewGateway(catalog), headers: {} }, request);
    if (!result) throw new Error(error);
    for (const tool of result.tools as unknown as ToolDefinition[]) tools.push(tool);
    cursor = textOf(result.nextCursor);
  } while (cursor);
  return { tools, bytes: new Blob([JSON.stringify({ tools })]).size };
});

export async function listSummary() {
  const { catalog } = session();
  if (chooseDisclosure(catalog).mode === 'all') await buildTools(catalog);
  const { tools, bytes } = await listOf(catalog);
  return { count: tools.length, bytes };
}

/** One tool's lines of the indented list. The parts, joined by line breaks, are the whole JSON. */
export async function listPart(index: number): Promise<string> {
  const { tools } = await listOf(session().catalog);
  const lines = JSON.stringify({ tools: tools.slice(index, index + 1) }, null, 2).split('\n');
  const isLast = index >= tools.length - 1;
  return lines.slice(index === 0 ? 0 : 2, isLast ? undefined : -2).join('\n') + (isLast ? '' : ',');
}

export async function listFile(): Promise<Blob> {
  const { tools } = await listOf(session().catalog);
  return new Blob([JSON.stringify({ tools }, null, 2), '\n']);
}

/** What a model receives besides the listed operations: the instructions, and the tools of search or code mode. */
export async function overhead() {
  const { catalog } = session();
  const [gateway, count] = [previewGateway(catalog), await tokenCounter()];
  const own =
    chooseDisclosure(catalog).mode === 'all' ? [] : gateway.list().filter(({ name }) => !catalog.byName.has(name));
  const instructions = gateway.instructions();
  return { instructions, tokens: sum([instructions ?? '', ...own.map(modelText)].map(count)) };
}

export async function modelSearch(query: string) {
  const tools = await previewGateway(session().catalog).search(query, {});
  return tools.map((tool) => ({ key: tool.operation.key, text: hitText(hitOf(tool)) }));
}
