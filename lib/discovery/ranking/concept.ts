import { append } from '../../base/group-by.ts';
import { relativesOf, SYNONYMS, stem } from './lexicon.ts';
import type { TextIndex } from './text-index.ts';

const SIMILARITY = { synonym: 0.55, onlySynonym: 0.8, samePrefix: 0.5, relative: 0.65, agentNoun: 1.1 };
const MIN_PREFIX = 5;
const MAX_PREFIX_MATCHES = 8;

const SYNONYMS_OF = new Map<string, string[]>();
for (const stems of SYNONYMS.map((line) => line.map(stem))) {
  for (const term of stems) for (const other of stems) if (other !== term) append(SYNONYMS_OF, term, other);
}

/** One word of the task, and the index terms that can stand for it, each with its similarity. */
export interface Concept {
  term: string;
  weight: number;
  forms: Map<string, number>;
  plural?: boolean;
}

export function synonymsOf(term: string): string[] {
  return SYNONYMS_OF.get(term) ?? [];
}

/** `asAgent` is for the verb of "who follows", which asks for the agent noun "followers". */
export function formsOf(term: string, index: TextIndex, asAgent: boolean): Map<string, number> {
  const forms = new Map<string, number>();
  const isKeyword = index.isKeyword(term);
  if (!isKeyword) {
    for (const other of prefixMatches(term, index)) forms.set(other, SIMILARITY.samePrefix);
    if (/^un.{3}/.test(term)) forms.set(term.slice(2), SIMILARITY.onlySynonym);
  }
  for (const relative of relativesOf(term)) {
    forms.set(relative, asAgent && /[eo]r$/.test(relative) ? SIMILARITY.agentNoun : SIMILARITY.relative);
  }
  for (const synonym of synonymsOf(term)) {
    const shortened = synonym.startsWith(term) || term.startsWith(synonym);
    forms.set(synonym, shortened ? 1 : isKeyword ? SIMILARITY.synonym : SIMILARITY.onlySynonym);
  }
  forms.set(term, 1);
  return new Map([...forms].filter(([form]) => index.has(form)));
}

/** Stemming leaves "photography" apart from "photo". */
function prefixMatches(term: string, { vocabulary }: TextIndex): string[] {
  if (term.length < MIN_PREFIX) return [];
  const near = vocabulary.filter(
    (other) => other.startsWith(term) || (other.length >= MIN_PREFIX && term.startsWith(other)),
  );
  return near.slice(0, MAX_PREFIX_MATCHES);
}
