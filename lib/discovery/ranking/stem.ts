import { stemmer } from 'stemmer';

const MAX_WORD_LENGTH = 40;
const DERIVED = /^(.{3,}?)(er|or|ment)s?$/;

/** Porter's stem, except that a doer or a result stays apart from its verb: a manager is not a managed thing. */
export function stem(word: string): string {
  if (word.length > MAX_WORD_LENGTH) return word;
  const stemmed = stemmer(word);
  // "Registered" must still meet "register", so the ending is looked for beneath an inflection too.
  const [, root, ending] = DERIVED.exec(word.replace(/(?<=er|or|ment)(ed|ing)$/, '')) ?? [];
  return root ? root + ending : stemmed;
}

/** The terms that `stem` keeps apart from this one, whether or not they are words. */
export function relativesOf(term: string): string[] {
  const verb = DERIVED.exec(term)?.[1] ?? term;
  return [verb, stemmer(verb), ...['e', 'er', 'or', 'ment', 'ement'].map((ending) => verb + ending)];
}
