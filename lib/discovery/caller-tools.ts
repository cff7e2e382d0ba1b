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
  search(query: string, options: SearchOptions): Promise<Tool[]>;
  invoke: Invoke;
  signal?: AbortSignal;
}
