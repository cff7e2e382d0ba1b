import { ASKING_VERBS, INTENT_OF_VERB, type Intent, ORDINALS, PEOPLE, STOP_WORDS, SYNONYMS } from './lexicon.ts';
import { append, PERSONAL, type TextIndex } from './text-index.ts';
import { splitWords, stem } from './words.ts';

const MAX_CLAUSES = 5;
const MAX_TOKENS = 60;
const TOKEN =
  /(?<![\p{L}\d])(?:"[^"]+"|'[^']+'(?!\p{L})|“[^”]+”|‘[^’]+’|`[^`]+`)|['’]s\b|[\p{L}\p{M}\d_]+|[,;.?!](?=\s)/gu;
const PREAMBLE =
  /^\s*(?:(?:please|(?:can|could|would) you|how (?:do|can) i|how to|help me|i(?: would|'d)? (?:want|need|like) to)\s+)+/i;
const JOINS = new Set(['and', 'then', 'also', 'but', ',', ';', '.', '?', '!']);
const INSIDE_NAMES = new Set(['of', 'the', 'in', 'a', 'de', 'on']);
const WEIGHT = { synonym: 0.6, sameStart: 0.5, inName: 0.25, ordinal: 0.25, plainVerb: 0.5 };

const SYNONYMS_OF = new Map<string, string[]>();
for (const stems of SYNONYMS.map((line) => line.map(stem))) {
  for (const term of stems) for (const other of stems) if (other !== term) append(SYNONYMS_OF, term, other);
}

/** One word of the task, and the index terms that can stand for it. */
export interface Concept {
  term: string;
  weight: number;
  forms: Map<string, number>;
}

/** One thing to do. */
export interface Clause {
  intent: Intent;
  verb?: Concept;
  concepts: Concept[];
}

/** Something that the task calls by name, whose id has to be looked up. */
export interface Mention {
  /** The kinds of thing that it may be, by the words around it. */
  kinds: Map<string, number>;
  /** "My list 'Work'" is among the caller's own things, not in a public search. */
  personal: boolean;
}

export interface Task {
  clauses: Clause[];
  mentions: Mention[];
  /** The kinds of thing whose id the task gives: "order 42". */
  given: Set<string>;
}

export interface Vocabulary {
  index: TextIndex;
  /** Whether the title of some write opens with this stem. */
  isAction(term: string): boolean;
  isResource(term: string): boolean;
}

interface Token {
  text: string;
  lower: string;
  named: boolean;
}

export function readTask(query: string, vocabulary: Vocabulary): Task {
  const tokens = markNames(query.replace(PREAMBLE, '').match(TOKEN)?.slice(0, MAX_TOKENS) ?? [], vocabulary);
  const given = tokens.flatMap(({ lower }, at) => (/\d/.test(tokens[at + 1]?.text ?? '') ? stem(lower) : []));
  return {
    clauses: splitClauses(tokens, vocabulary).map((part) => readClause(part, vocabulary)),
    mentions: tokens.flatMap((token, at) => (token.named ? readMention(tokens, at, vocabulary) : [])),
    given: new Set(given),
  };
}

/** Joins each quotation, and each run of capitalised words that are not all the API's own, into one named token. */
function markNames(texts: string[], { index }: Vocabulary): Token[] {
  const opens = (at: number) => at === 0 || /^[.?!]$/.test(texts[at - 1] ?? '');
  const known = (text: string) => splitWords(text).every((word) => STOP_WORDS.has(word) || index.isCentral(stem(word)));
  const capital = (at: number) => {
    const text = texts[at] ?? '';
    if (!/^\p{Lu}/u.test(text) || text === 'I') return false;
    return (
      !opens(at) ||
      (!known(text) && !INTENT_OF_VERB.has(text.toLowerCase()) && /^(\p{Lu}|['’]s)/u.test(texts[at + 1] ?? ''))
    );
  };
  const tokens: Token[] = [];
  for (let at = 0; at < texts.length; ) {
    let end = at + 1;
    for (let next = end; capital(at) && next < texts.length; next++) {
      if (capital(next)) end = next + 1;
      else if (!INSIDE_NAMES.has(texts[next] ?? '')) break;
    }
    const run = texts.slice(at, end);
    const text = run.join(' ');
    if (/^["'“‘`].+["'”’`]$/s.test(text) || (capital(at) && !known(text))) {
      tokens.push({ text, lower: text.toLowerCase(), named: true });
    } else tokens.push(...run.map((word) => ({ text: word, lower: word.toLowerCase(), named: false })));
    at = end;
  }
  return tokens;
}

function readMention(tokens: Token[], at: number, { isResource }: Vocabulary): Mention | [] {
  const word = (offset: number) => tokens[at + offset]?.lower ?? '';
  const before = [word(-3), word(-2), word(-1)];
  const creating = tokens.slice(0, at).some(({ lower }) => /^(create|make|new|open|rename)$/.test(lower));
  // A name that the task gives to something is not there to be found.
  if (creating && /\b(called|named|titled|title|name it|as|to)$/.test(before.join(' '))) return [];
  const kinds = new Map<string, number>();
  const beside = /^(called|named|titled)$/.test(word(-1)) ? [word(-2)] : [word(-1), word(-2), word(1)];
  for (const [place, near] of beside.entries()) {
    if (STOP_WORDS.has(near) || (place === 1 && STOP_WORDS.has(word(-1)))) continue;
    const term = stem(near);
    for (const kind of [term, ...(SYNONYMS_OF.get(term) ?? [])]) if (isResource(kind)) kinds.set(kind, 1);
    if (kinds.size > 0) break;
  }
  if (kinds.size === 0) {
    const fullName = /^\p{Lu}\p{Ll}+ \p{Lu}\p{L}+$/u.test(tokens[at]?.text ?? '') && !word(0).startsWith('the ');
    const acts = /^(by|did|does|has|is|was)$/.test(word(-1)) || /^['’]s$/.test(word(1));
    const likelihood = (fullName ? 0.45 : 0) + (acts ? 0.3 : 0) + (word(-1) === 'by' ? 0.25 : 0);
    if (likelihood > 0) for (const kind of PEOPLE.map(stem).filter(isResource)) kinds.set(kind, likelihood);
  }
  return { kinds, personal: before.slice(1).includes('my') };
}

/** A clause starts at a verb that follows "and", "then" or a comma. */
function splitClauses(tokens: Token[], { isAction }: Vocabulary): Token[][] {
  const clauses: Token[][] = [[]];
  for (const [at, token] of tokens.entries()) {
    const verb = INTENT_OF_VERB.has(token.lower) || (isAction(stem(token.lower)) && !/(s|ed|ing)$/.test(token.lower));
    const starts = verb && JOINS.has(tokens[at - 1]?.lower ?? '') && clauses.length < MAX_CLAUSES;
    // "Add or remove" and "create and send" have one object between them.
    if (starts && (clauses.at(-1)?.length ?? 0) > 1) clauses.push([token]);
    else clauses.at(-1)?.push(token);
  }
  return clauses;
}

function readClause(tokens: Token[], vocabulary: Vocabulary): Clause {
  const { index } = vocabulary;
  const words = tokens.flatMap(({ text, named }) => splitWords(text).map((word) => ({ word, named })));
  const opening = words[0]?.named ? '' : (words[0]?.word ?? '');
  const intent = intentOf(opening, tokens, vocabulary);
  const concepts = new Map<string, Concept>();
  const add = (term: string, weight: number, forms: Map<string, number>) => {
    if (forms.size > 0 && weight > (concepts.get(term)?.weight ?? 0)) concepts.set(term, { term, weight, forms });
  };
  for (const [at, { word, named }] of words.entries()) {
    const personal =
      /^(my|mine|our)$/.test(word) || (word === 'i' && !/^(want|need|d)$/.test(words[at + 1]?.word ?? ''));
    if (personal && !named && index.has(PERSONAL)) add(PERSONAL, 1, new Map([[PERSONAL, 1]]));
    const joined = stem(word + (words[at + 1]?.word ?? '-'));
    if (!named && word.length > 2 && index.isCentral(joined) && joined.length > word.length) {
      add(joined, 1, new Map([[joined, 1]]));
    }
    if (STOP_WORDS.has(word) || /^\d+$/.test(word) || (at === 0 && ASKING_VERBS.has(word))) continue;
    const term = stem(word);
    if (named) add(term, WEIGHT.inName, new Map(index.has(term) ? [[term, 1]] : []));
    else if (ORDINALS.has(word)) add(term, WEIGHT.ordinal, formsOf(term, index));
    else add(term, at === 0 && INTENT_OF_VERB.has(word) ? WEIGHT.plainVerb : 1, formsOf(term, index));
  }
  const verb = intent === 'none' ? undefined : concepts.get(stem(opening));
  return { intent, verb, concepts: [...concepts.values()] };
}

function intentOf(opening: string, tokens: Token[], { isAction, index }: Vocabulary): Intent {
  // "Make it private" changes something; "make me a list" creates it.
  if (opening === 'make' && !tokens.some(({ lower }) => /^(a|an|new)$/.test(lower))) return 'update';
  const plain = INTENT_OF_VERB.get(opening);
  if (plain) return plain;
  if (opening.startsWith('un') && index.isCentral(stem(opening.slice(2)))) return 'delete';
  if (opening === 'i') return 'read';
  return isAction(stem(opening)) && !/(s|ed|ing)$/.test(opening) ? 'act' : 'none';
}

function formsOf(term: string, index: TextIndex): Map<string, number> {
  const forms = new Map<string, number>();
  if (!index.isCentral(term) && term.length >= 4) {
    // Stemming leaves "director" apart from "direct", and "repository" from "repo".
    const near = index.vocabulary.filter(
      (other) => (other.length >= 5 && term.startsWith(other)) || (term.length >= 5 && other.startsWith(term)),
    );
    for (const other of near.slice(0, 8)) forms.set(other, WEIGHT.sameStart);
    if (term.startsWith('un')) forms.set(term.slice(2), WEIGHT.synonym);
  }
  const synonymWeight = index.isCentral(term) ? WEIGHT.synonym : (1 + WEIGHT.synonym) / 2;
  for (const synonym of SYNONYMS_OF.get(term) ?? []) forms.set(synonym, synonymWeight);
  forms.set(term, 1);
  return new Map([...forms].filter(([form]) => index.has(form)));
}
