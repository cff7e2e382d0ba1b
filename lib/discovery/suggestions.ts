import { distance } from 'fastest-levenshtein';
import { clip } from '../base/text.ts';
import type { Tool } from '../mapping/catalog.ts';
import { splitWords } from './ranking/words.ts';

const MAX_SUGGESTIONS = 3;
const MAX_NAME_LENGTH = 128;
const MIN_LIKENESS = 0.6;

/** Says the same of a tool that is missing and of one that the caller may not use. */
export function unknownTool(name: string, permitted: Tool[]): string {
  const wanted = clip(name, MAX_NAME_LENGTH);
  return `Unknown tool ${JSON.stringify(wanted)}.${didYouMean(
    wanted,
    permitted.map((tool) => tool.name),
  )}`;
}

/** A sentence with the names that are most like the wanted one, after a space. Empty when none is like it. */
export function didYouMean(wanted: string, names: string[]): string {
  const words = splitWords(wanted);
  const near = names
    .map((name) => ({ name, likeness: likeness(words, splitWords(name)) }))
    .filter((entry) => entry.likeness >= MIN_LIKENESS)
    .sort((a, b) => b.likeness - a.likeness)
    .slice(0, MAX_SUGGESTIONS);
  return near.length > 0 ? ` Did you mean ${near.map((entry) => entry.name).join(', ')}?` : '';
}

/** From 0 to 1: by spelling, which forgives a typo, or by shared words, which forgives their order. */
function likeness(wanted: string[], actual: string[]): number {
  const [a, b] = [wanted.join(''), actual.join('')];
  const spelling = 1 - distance(a, b) / Math.max(a.length, b.length, 1);
  const singular = (word: string) => word.replace(/s$/, '');
  const shared = wanted.filter((word) => actual.some((other) => singular(other) === singular(word))).length;
  return Math.max(spelling, (1.9 * Math.min(shared, actual.length)) / (wanted.length + actual.length));
}
