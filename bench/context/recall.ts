import { createSurface } from '../../lib/discovery/surface.ts';
import type { Catalog, Tool } from '../../lib/mapping/catalog.ts';
import { report } from '../speed/report.ts';
import { createBm25 } from './bm25.ts';
import { catalogsOf } from './catalog.ts';
import type { QuerySet } from './query-sets.ts';

/** The five hits, and the names after them. */
const DEPTH = 20;

type Search = (query: string, limit: number) => Tool[] | Promise<Tool[]>;

/** For each query, the place from 1 at which each of its steps is found. */
export type Ranks = Map<string, number[]>;

function ours(catalog: Catalog): Search {
  const surface = createSurface([catalog]);
  return (query, limit) => surface.search(query, { limit });
}

export async function ranksOf(sets: QuerySet[], searchOf = ours): Promise<Ranks> {
  const ranks: Ranks = new Map();
  for (const { document, queries } of sets) {
    const catalog = (await catalogsOf(document))();
    const search = searchOf(catalog);
    for (const { query, steps } of queries) {
      const found = (await search(query, DEPTH)).map(({ operation }) => operation.key);
      const places = steps.map((keys) => found.findIndex((key) => keys.includes(key)) + 1 || Number.POSITIVE_INFINITY);
      ranks.set(`${catalog.title}: ${query}`, places);
    }
  }
  return ranks;
}

/** Recall is the share of a query's steps among the first results, averaged over queries. */
export function recallOf(ranks: Ranks) {
  const all = [...ranks.values()];
  const recall = (limit: number, queries = all) =>
    queries.reduce((sum, places) => sum + places.filter((place) => place <= limit).length / places.length, 0) /
    queries.length;
  const oneStep = all.filter((places) => places.length === 1);
  return { first: recall(1, oneStep), 'recall@5': recall(5), 'recall@20': recall(DEPTH) };
}

export async function reportRecall(name: string, sets: QuerySet[], target?: number): Promise<void> {
  const ranks = await ranksOf(sets);
  const [figures, baseline] = [recallOf(ranks), recallOf(await ranksOf(sets, ({ tools }) => createBm25(tools)))];
  for (const figure of ['first', 'recall@5', 'recall@20'] as const) {
    const goal = target && figure === 'recall@5' ? { atLeast: target } : undefined;
    const beside = `(BM25: ${baseline[figure].toFixed(2)})`;
    report(`${name}, ${ranks.size} queries: ${figure}`, Number(figures[figure].toFixed(2)), beside, goal);
  }
}
