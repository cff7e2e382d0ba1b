import type { Tool } from '../../lib/mapping/catalog.ts';

const K1 = 1.2;
const B = 0.75;

const tokens = (text: string) => text.toLowerCase().match(/[a-z0-9]+/g) ?? [];

/** The baseline, as Arion ranks: the raw name (counted twice) and the summary, with no stemming. */
export function createBm25(tools: Tool[]): (query: string, limit: number) => Tool[] {
  const texts = tools.map(({ operation: { rawName, source } }) =>
    tokens(`${rawName} ${rawName} ${source.summary ?? source.description ?? ''}`),
  );
  const meanLength = texts.flat().length / texts.length;
  return (query, limit) => {
    const scores = tools.map((tool) => ({ tool, score: 0 }));
    for (const term of new Set(tokens(query))) {
      const counts = texts.map((text) => text.filter((word) => word === term).length);
      const holders = counts.filter(Boolean).length;
      const idf = Math.log(1 + (tools.length - holders + 0.5) / (holders + 0.5));
      for (const [at, entry] of scores.entries()) {
        const [count = 0, length = 0] = [counts[at], texts[at]?.length];
        entry.score += (idf * count * (K1 + 1)) / (count + K1 * (1 - B + (B * length) / meanLength));
      }
    }
    scores.sort((a, b) => b.score - a.score || (a.tool.name < b.tool.name ? -1 : 1));
    return scores.slice(0, limit).map(({ tool }) => tool);
  };
}
