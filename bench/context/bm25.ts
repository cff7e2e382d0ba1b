import { stemmer } from 'stemmer';
import { STOP_WORDS } from '../../lib/discovery/ranking/lexicon.ts';
import { splitWords } from '../../lib/discovery/ranking/words.ts';
import type { Tool } from '../../lib/mapping/catalog.ts';

const K1 = 1.2;
const B = 0.75;

const tokens = (text: string) => splitWords(text).flatMap((word) => (STOP_WORDS.has(word) ? [] : stemmer(word)));

/** The baseline: BM25 over each tool's name, path and description, with Porter's stems and no stop words. */
export function createBm25(tools: Tool[]): (query: string, limit: number) => Tool[] {
  const texts = tools.map((tool) => tokens(`${tool.name} ${tool.operation.path} ${tool.summary().description}`));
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
