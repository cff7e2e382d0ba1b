import type { Invoke } from '../call/outcome.ts';
import type { Tool } from '../mapping/catalog.ts';

export type Allows = (tool: Tool) => boolean;

export interface SearchOptions {
  limit?: number;
  namespace?: string;
  allows?: Allows;
}

/** What one caller can reach. Meta tools and scripts get nothing else, so none of them can forget a permission. */
export interface CallerTools {
  tools(): Tool[];
  find(name: string): Tool | undefined;
  search(
    input: { query: string; limit?: number | null; namespace?: string | null },
    narrower?: Allows,
  ): Promise<Tool[]>;
  invoke: Invoke;
  /** The largest `maxResultChars` of the sources that the meta tool stands for. */
  maxChars: number;
  signal?: AbortSignal;
}
