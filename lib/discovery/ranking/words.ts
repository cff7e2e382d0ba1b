import { STOP_WORDS, stem } from './lexicon.ts';

/** Scripts written without spaces are taken a character at a time. */
const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?\p{Ll}+|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{Lo}\p{M}])+|\d+/gu;
const ASCII_WORD = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g;

export const MAX_TEXT_LENGTH = 400;

/** `listHTTPRoutes`, `list_http_routes` and "list HTTP routes" give the same words. */
export function splitWords(text: string): string[] {
  const ascii = !/[^ -~\s]/.test(text);
  const words = ascii ? text.match(ASCII_WORD) : text.normalize('NFKC').match(WORD);
  return words?.map((word) => word.toLowerCase()) ?? [];
}

export type Terms = (text: string) => string[];

/** Gives the stems of a text's meaningful words. A document repeats itself, so texts and words are remembered. */
export function createTerms(): Terms {
  const ofText = new Map<string, string[]>();
  const ofWord = new Map<string, string>();
  return (text) => {
    let terms = ofText.get(text);
    if (terms) return terms;
    terms = [];
    for (const word of splitWords(text.slice(0, MAX_TEXT_LENGTH))) {
      let term = ofWord.get(word);
      if (term === undefined) {
        term = STOP_WORDS.has(word) ? '' : stem(word);
        ofWord.set(word, term);
      }
      if (term) terms.push(term);
    }
    ofText.set(text, terms);
    return terms;
  };
}
