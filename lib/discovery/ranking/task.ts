// Reads a query as clauses, each with what it asks for and the index terms that can stand for its words.

import { INTENT_OF_VERB, type Intent } from '../../base/verbs.ts';
import {
  ACTION_VERBS,
  ASKING_VERBS,
  HUMAN,
  IMPLIED,
  OBJECT_OPENERS,
  PEOPLE,
  PERSONAL,
  PHRASES,
  PICKS_ONE,
  PLACE_WORDS,
  relativesOf,
  SOMEBODY,
  STOP_WORDS,
  stem,
  synonymsOf,
} from './lexicon.ts';
import type { TextIndex } from './text-index.ts';
import { splitWords } from './words.ts';

const MAX_TOKENS = 60;
const MAX_CLAUSES = 5;
const MAX_CONCEPTS = 20;
const PREAMBLE =
  /^\s*(?:(?:please|(?:can|could|would) you|how (?:do|can) i|how to|help me|i(?: would|'d)? (?:want|need|like) to)\s+)+/i;
const TOKEN = /(?<![\p{L}\d])(?:"[^"]+"|'[^']+'(?!\p{L})|“[^”]+”|‘[^’]+’|`[^`]+`)|[\p{L}\p{M}\d_]+|[,;.?!](?=\s)/gu;
const QUOTED = /^["'“‘`]/;
const JOINS = new Set(['and', 'then', 'also', 'but', ',', ';', '.', '?', '!']);
const INFLECTED = /([^s]s|ed|ing)$/;
/** How much a word counts, where that is less than fully. */
const WEIGHT = { inName: 0.2, personName: 0.3, plainVerb: 0.5, who: 0.6, earlier: 0.45 };
/** A synonym counts for more when the API does not use the word itself. */
const SIMILARITY = { synonym: 0.55, onlySynonym: 0.8, relative: 0.65, implied: 0.9 };

interface Token {
  text: string;
  lower: string;
  /** A quotation, or a capitalised word that is no keyword of the API. */
  named: boolean;
}

/** One word of the task, and the index terms that can stand for it, each with its similarity. */
export interface Concept {
  term: string;
  weight: number;
  forms: Map<string, number>;
  plural: boolean;
  /** Whether it says where something is or goes: "team" in "add a member to the team". */
  place: boolean;
  /** Whether it only adds to a match, which is complete without it. */
  optional: boolean;
}

/** One step of a task, such as "create a list" in "create a list and share it". */
export interface Clause {
  /** "Add a label to an issue" is `add`: it may create the one or update the other. */
  intent: Intent | 'add';
  /** The stem of its opening verb, or nothing. */
  verb: string;
  concepts: Concept[];
}

export interface Task {
  clauses: Clause[];
  /** Whether it calls something by name. */
  hasName: boolean;
  /** Whether it is about one thing whose id has to be found: "the board Sales", "my latest post". */
  needsLookup: boolean;
}

export function readTask(query: string, index: TextIndex): Task {
  const plain = PHRASES.reduce((text, [phrase, words]) => text.replace(phrase, words), query.replace(PREAMBLE, ''));
  const tokens = readTokens(plain, index);
  const clauses = splitClauses(tokens, index).map((part, at, parts) => {
    const intent = intentOf(part, index);
    const concepts = readConcepts(part, index);
    // "... and rename it" is about what the clause before was about.
    const refersBack = part.some(({ lower }) => lower === 'it' || lower === 'them');
    const earlier = readConcepts(refersBack ? (parts[at - 1]?.slice(1) ?? []) : [], index)
      .filter(({ term }) => !concepts.some((concept) => concept.term === term))
      .map((concept) => ({ ...concept, weight: concept.weight * WEIGHT.earlier }));
    return { intent, verb: intent === 'none' ? '' : stem(openingOf(part)), concepts: [...concepts, ...earlier] };
  });
  return { clauses, hasName: tokens.some(({ named }) => named), needsLookup: picksOneThing(tokens) };
}

function readTokens(query: string, index: TextIndex): Token[] {
  const texts = query.match(TOKEN)?.slice(0, MAX_TOKENS) ?? [];
  const isKnown = (word: string) => STOP_WORDS.has(word) || index.isKeyword(stem(word));
  return texts.map((text, at) => {
    // Every sentence opens with a capital, and a word in capitals alone is mostly a term, such as "PDF".
    const capitalised = /^\p{Lu}\p{Ll}/u.test(text) && !/^[.?!]$/.test(texts[at - 1] ?? '.');
    const named = QUOTED.test(text) || (capitalised && !splitWords(text).every(isKnown));
    return { text, lower: text.toLowerCase(), named };
  });
}

/** A clause starts at a verb that follows "and", "then" or a comma. */
function splitClauses(tokens: Token[], index: TextIndex): Token[][] {
  const clauses: Token[][] = [[]];
  for (const [at, token] of tokens.entries()) {
    const joined = JOINS.has(tokens[at - 1]?.lower ?? '') && clauses.length < MAX_CLAUSES;
    // In "create and send an invoice" the first verb has no object of its own.
    const complete = (clauses.at(-1)?.length ?? 0) > 2;
    const following = tokens.slice(at);
    if (joined && complete && following.length > 1 && intentOf(following, index) !== 'none') clauses.push([token]);
    else clauses.at(-1)?.push(token);
  }
  return clauses;
}

function openingOf([first]: Token[]): string {
  return first && !first.named ? (splitWords(first.text)[0] ?? '') : '';
}

function intentOf(tokens: Token[], index: TextIndex): Clause['intent'] {
  const opening = openingOf(tokens);
  const [, next, ...rest] = tokens.map(({ lower }) => lower);
  // "Make it private" changes something; "make a list" creates it.
  if (opening === 'make' && ![next, ...rest].some((word) => /^(a|an|new)$/.test(word ?? ''))) return 'update';
  if (opening === 'give' && next !== 'me' && next !== 'us') return 'act';
  const plain = INTENT_OF_VERB.get(opening);
  if (plain === 'create' && rest.some((word) => word === 'to' || word === 'on')) return 'add';
  if (plain) return plain;
  if (ACTION_VERBS.has(opening)) return 'act';
  if (!opening || STOP_WORDS.has(opening) || INFLECTED.test(opening)) return 'none';
  const writes = index.writeVerbs.has(stem(opening));
  // A verb that only read operations use, such as "recommend", does not ask for a write.
  if (OBJECT_OPENERS.has(next ?? '') || tokens[1]?.named)
    return writes || !index.readVerbs.has(stem(opening)) ? 'act' : 'none';
  return writes && !INFLECTED.test(tokens.at(-1)?.lower ?? '') ? 'act' : 'none';
}

function picksOneThing(tokens: Token[]): boolean {
  return tokens.some(({ named, lower }) => named || PICKS_ONE.has(lower));
}

function readConcepts(tokens: Token[], index: TextIndex): Concept[] {
  const words = tokens.flatMap(({ text, named }) => splitWords(text).map((word) => ({ word, named })));
  const concepts = new Map<string, Concept>();
  const add = (term: string, weight: number, { plural = false, place = false, optional = false } = {}) => {
    const forms = formsOf(term, index);
    if (forms.size > 0 && weight > (concepts.get(term)?.weight ?? 0))
      concepts.set(term, { term, weight, forms, plural, place, optional });
  };
  let place = false;
  for (const [at, { word, named }] of words.entries()) {
    const next = words[at + 1]?.word ?? '';
    const [term, joined] = [stem(word), stem(word + next)];
    place = PLACE_WORDS.has(word) || (place && word !== 'of' && word !== 'for');
    if (!named && joined !== term && index.isKeyword(joined)) add(joined, 1);
    // In "delete my latest post" it is the lookup of the post that is personal.
    if (!named && speaksOfSelf(word, next)) add(PERSONAL, 1, { optional: picksOneThing(tokens) });
    if (!named && /^whom?$/.test(word)) add(HUMAN, WEIGHT.who);
    if (STOP_WORDS.has(word) || /^\d+$/.test(word) || (at === 0 && ASKING_VERBS.has(word))) continue;
    if (named) add(term, WEIGHT.inName);
    else if (at === 0 && INTENT_OF_VERB.has(word) && !IMPLIED.has(term)) add(term, WEIGHT.plainVerb);
    else add(term, 1, { plural: /[^s]s$/.test(word), place });
  }
  if (namesPerson(tokens)) add(SOMEBODY, WEIGHT.personName);
  return [...concepts.values()].slice(0, MAX_CONCEPTS);
}

/** A name of two words, or one straight after the verb ("invite Ada"), is probably a person's. */
function namesPerson(tokens: Token[]): boolean {
  const hasVerb = INTENT_OF_VERB.has(openingOf(tokens)) || ACTION_VERBS.has(openingOf(tokens));
  return tokens.some(
    ({ named, text }, at) => named && !QUOTED.test(text) && ((hasVerb && at === 1) || tokens[at + 1]?.named),
  );
}

function formsOf(term: string, index: TextIndex): Map<string, number> {
  const forms = new Map<string, number>();
  const add = (others: string[], similarity: number) => {
    for (const other of others.filter(index.has)) forms.set(other, Math.max(similarity, forms.get(other) ?? 0));
  };
  const isKeyword = index.isKeyword(term);
  // "Repo" is "repository" itself.
  add([term, ...synonymsOf(term).filter((other) => other.startsWith(term) || term.startsWith(other))], 1);
  add(synonymsOf(term), isKeyword ? SIMILARITY.synonym : SIMILARITY.onlySynonym);
  add(relativesOf(term), SIMILARITY.relative);
  add(IMPLIED.get(term) ?? [], SIMILARITY.implied);
  if (term === SOMEBODY) add([...PEOPLE], 1);
  // "Unpin" is about a pin.
  if (!isKeyword && /^un.{3}/.test(term)) add([term.slice(2)], SIMILARITY.onlySynonym);
  return forms;
}

function speaksOfSelf(word: string, next: string): boolean {
  if (next === 'user' && /^(current|authenticated)$/.test(word)) return true;
  if (word === 'i') return !/^(want|need|d|would|just|m)$/.test(next);
  return /^(my|mine|our|myself)$/.test(word) || (word === 'me' && next === '');
}
