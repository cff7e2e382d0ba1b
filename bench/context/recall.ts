import { createSurface } from '../../lib/discovery/surface.ts';
import type { Tool } from '../../lib/mapping/catalog.ts';
import { report } from '../speed/report.ts';
import { createBm25 } from './bm25.ts';
import { catalogsOf } from './catalog.ts';
import type { QuerySet } from './query-sets.ts';

type Search = (query: string, limit: number) => Tool[] | Promise<Tool[]>;

export async function recall({ name, document, queries }: QuerySet, target?: number): Promise<void> {
  const catalog = (await catalogsOf(document))();
  const surface = createSurface([catalog]);
  const ours: Search = (query, limit) => surface.search(query, { limit });
  const bm25 = createBm25(catalog.tools);
  const oneStep = queries.filter(({ solution }) => solution.length === 1);
  const rows = [
    { label: `recall@5 of ${queries.length} tasks`, tasks: queries, limit: 5, atLeast: target },
    { label: `first for ${oneStep.length} one-step tasks`, tasks: oneStep, limit: 1 },
  ];
  for (const { label, tasks, limit, atLeast } of rows) {
    const baseline = `(plain BM25: ${await meanRecall(tasks, bm25, limit)})`;
    report(`${name}: ${label}`, await meanRecall(tasks, ours, limit), baseline, atLeast ? { atLeast } : undefined);
  }
}

/** The share of a task's distinct operations among the first results, averaged over tasks. */
async function meanRecall(tasks: QuerySet['queries'], search: Search, limit: number): Promise<number> {
  let sum = 0;
  for (const { query, solution } of tasks) {
    const found = (await search(query, limit)).map(({ operation }) => operation.key);
    const wanted = new Set(solution.map((key) => key.trim()));
    sum += found.filter((key) => wanted.has(key)).length / wanted.size;
  }
  return Number((sum / tasks.length).toFixed(2));
}
