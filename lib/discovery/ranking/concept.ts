import { relativesOf, SYNONYMS, stem } from './lexicon.ts';
import { append, type TextIndex } from './text-index.ts';

const CLOSENESS = { synonym: 0.55, onlySynonym: 0.8, sameStart: 0.5, relative: 0.65, doer: 1.1 };
const MIN_PREFIX = 5;
const MAX_NEAR_FORMS = 8;

const SYNONYMS_OF = new Map<string, string[]>();
for (const stems of SYNONYMS.map((line) => line.map(stem))) {
  for (const term of stems) for (const other of stems) if (other !== term) append(SYNONYMS_OF, term, other);
}

/** One word of the task, and the index terms that can stand for it, each with its closeness. */
export interface Concept {
  term: string;
  weight: number;
  forms: Map<string, number>;
  plural?: boolean;
}

export function synonymsOf(term: string): string[] {
  return SYNONYMS_OF.get(term) ?? [];
}

export function exactly(term: string, index: TextIndex): Map<string, number> {
  return new Map(index.has(term) ? [[term, 1]] : []);
}

/** `asDoer` is for the verb of "who follows", which asks for followers. */
export function formsOf(term: string, index: TextIndex, asDoer: boolean): Map<string, number> {
  const forms = new Map<string, number>();
  const central = index.isCentral(term);
  if (!central) {
    for (const other of nearForms(term, index)) forms.set(other, CLOSENESS.sameStart);
    if (/^un.{3}/.test(term)) forms.set(term.slice(2), CLOSENESS.onlySynonym);
  }
  for (const relative of relativesOf(term)) {
    forms.set(relative, asDoer && /[eo]r$/.test(relative) ? CLOSENESS.doer : CLOSENESS.relative);
  }
  for (const synonym of synonymsOf(term)) {
    const shortened = synonym.startsWith(term) || term.startsWith(synonym);
    forms.set(synonym, shortened ? 1 : central ? CLOSENESS.synonym : CLOSENESS.onlySynonym);
  }
  forms.set(term, 1);
  return new Map([...forms].filter(([form]) => index.has(form)));
}

/** Stemming leaves "photography" apart from "photo". */
function nearForms(term: string, { vocabulary }: TextIndex): string[] {
  if (term.length < MIN_PREFIX) return [];
  const near = vocabulary.filter(
    (other) => other.startsWith(term) || (other.length >= MIN_PREFIX && term.startsWith(other)),
  );
  return near.slice(0, MAX_NEAR_FORMS);
}
