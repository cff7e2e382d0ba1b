import { SYNONYMS } from './lexicon.ts';
import { append, type TextIndex } from './text-index.ts';
import { stem } from './words.ts';

const CLOSENESS = { synonym: 0.6, onlySynonym: 0.8, sameStart: 0.5 };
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

export function formsOf(term: string, index: TextIndex): Map<string, number> {
  const forms = new Map<string, number>();
  const central = index.isCentral(term);
  if (!central) {
    for (const other of nearForms(term, index)) forms.set(other, CLOSENESS.sameStart);
    if (/^un.{3}/.test(term)) forms.set(term.slice(2), CLOSENESS.onlySynonym);
  }
  for (const synonym of synonymsOf(term)) {
    const shortened = synonym.startsWith(term) || term.startsWith(synonym);
    forms.set(synonym, shortened ? 1 : central ? CLOSENESS.synonym : CLOSENESS.onlySynonym);
  }
  forms.set(term, 1);
  return new Map([...forms].filter(([form]) => index.has(form)));
}

/** Stemming leaves "translator" apart from "translate", and "editor" from "edit". */
function nearForms(term: string, { vocabulary }: TextIndex): string[] {
  const deed = /^(.{3,})[eo]r$/.exec(term)?.slice(1) ?? [];
  if (term.length < MIN_PREFIX) return deed;
  const near = vocabulary.filter(
    (other) => other.startsWith(term) || (other.length >= MIN_PREFIX && term.startsWith(other)),
  );
  return [...deed, ...near.slice(0, MAX_NEAR_FORMS)];
}
