import { byteLength } from '../base/json.ts';
import type { ToolDefinition } from '../mapping/catalog.ts';
import { bytesAtMost } from '../schema/size.ts';

/** Both SDK clients hang up on a stdio message over 10 MiB. The margin holds the envelope and one pipe chunk. */
const MAX_PAGE_BYTES = 10 * 1024 * 1024 - 128 * 1024;

export interface ToolPage {
  tools: ToolDefinition[];
  nextCursor?: string;
}

/**
 * A cursor is the place and name of a page's first tool. So any replica can read it, and one that
 * a reload has made wrong gives undefined rather than a page with gaps.
 */
export function pageOf(tools: ToolDefinition[], cursor: string | undefined, pageSize: number): ToolPage | undefined {
  const start = cursor === undefined ? 0 : Number.parseInt(cursor, 10);
  if (cursor !== undefined && cursor !== cursorAt(tools, start)) return undefined;
  const end = endOfPage(tools, start, Math.min(tools.length, start + pageSize));
  const nextCursor = cursorAt(tools, end);
  return { tools: tools.slice(start, end), ...(nextCursor && { nextCursor }) };
}

function cursorAt(tools: ToolDefinition[], index: number): string | undefined {
  const tool = tools[index];
  return tool && `${index}:${tool.name}`;
}

/** The mapping has already measured most input schemas, which are the bulk of a list. */
function surelyFits(tools: ToolDefinition[]): boolean {
  const schemas = tools.reduce((bytes, { inputSchema }) => bytes + bytesAtMost(inputSchema), 0);
  return (
    schemas < MAX_PAGE_BYTES &&
    schemas + bytesAtMost(tools.map((tool) => ({ ...tool, inputSchema: 0 }))) < MAX_PAGE_BYTES
  );
}

function endOfPage(tools: ToolDefinition[], start: number, limit: number): number {
  if (surelyFits(tools.slice(start, limit))) return limit;
  let bytes = 0;
  for (let index = start; index < limit; index++) {
    bytes += byteLength(tools[index]) + 1;
    if (bytes > MAX_PAGE_BYTES && index > start) return index;
  }
  return limit;
}
