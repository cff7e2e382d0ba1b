import { INTENT_OF_VERB, type Intent } from '../../base/verbs.ts';
import { type Concept, formsOf } from './concept.ts';
import { AGENT_NOUN, ASKING_VERBS, HUMAN, OBJECT_OPENERS, ORDINALS, PERSONAL, STOP_WORDS, stem } from './lexicon.ts';
import { type Mention, readMentions, readTokens, type Token } from './mentions.ts';
import type { TextIndex } from './text-index.ts';
import { splitWords } from './words.ts';

const MAX_CLAUSES = 5;
const MAX_CONCEPTS = 20;
const PREAMBLE =
  /^\s*(?:(?:please|(?:can|could|would) you|how (?:do|can) i|how to|help me|i(?: would|'d)? (?:want|need|like) to)\s+)+/i;
const JOINS = new Set(['and', 'then', 'also', 'but', ',', ';', '.', '?', '!']);
const INFLECTED = /([^s]s|ed|ing)$/;
const WEIGHT = { inName: 0.2, ordinal: 0.25, plainVerb: 0.5, who: 0.6, howMany: 0.4, agentNoun: 0.45, earlier: 0.45 };

/** One step of a task, such as "create a list" in "create a list and share it". */
export interface Clause {
  intent: Intent;
  /** The stem of its opening verb. */
  verb?: string;
  words: string[];
  concepts: Concept[];
  mentions: Mention[];
}

export interface Task {
  clauses: Clause[];
  mentions: Mention[];
  /** The kinds of thing whose id the task gives: "order 42". */
  knownIds: Set<string>;
}

export interface Vocabulary {
  index: TextIndex;
  /** The stems of the verbs in operations' titles and at the ends of their paths. */
  writeVerbs: Set<string>;
  readVerbs: Set<string>;
  isKind(term: string): boolean;
}

export function readTask(query: string, vocabulary: Vocabulary): Task {
  const tokens = readTokens(query.replace(PREAMBLE, ''), vocabulary.index);
  const mentions = readMentions(tokens, vocabulary.isKind);
  const knownIds = tokens.flatMap(({ lower }, at) => (/^\w*\d/.test(tokens[at + 1]?.text ?? '') ? stem(lower) : []));
  const clauses = splitClauses(tokens, vocabulary).map((part, at, parts) => {
    const intent = intentOf(part, vocabulary);
    // "... and rename it" is about what the clause before was about.
    const refersBack = part.some(({ lower }) => lower === 'it' || lower === 'them');
    const earlier = refersBack ? (parts[at - 1]?.slice(1) ?? []) : [];
    return {
      intent,
      verb: intent === 'none' ? undefined : stem(splitWords(part[0]?.text ?? '')[0] ?? ''),
      words: part.flatMap(({ text }) => splitWords(text)),
      concepts: withEarlier(readConcepts(part, vocabulary.index), readConcepts(earlier, vocabulary.index)),
      mentions: mentions.filter(({ token }) => part.includes(token)),
    };
  });
  return { clauses, mentions, knownIds: new Set(knownIds) };
}

/** A clause starts at a verb that follows "and", "then" or a comma. */
function splitClauses(tokens: Token[], vocabulary: Vocabulary): Token[][] {
  const clauses: Token[][] = [[]];
  for (const [at, token] of tokens.entries()) {
    const joined = JOINS.has(tokens[at - 1]?.lower ?? '') && clauses.length < MAX_CLAUSES;
    // In "create and send an invoice" the first verb has no object of its own.
    const complete = (clauses.at(-1)?.length ?? 0) > 2;
    const following = tokens.slice(at);
    const starts = joined && complete && following.length > 1 && intentOf(following, vocabulary) !== 'none';
    if (starts && !/^(i|name)$/.test(token.lower)) clauses.push([token]);
    else clauses.at(-1)?.push(token);
  }
  return clauses;
}

function intentOf([first, ...rest]: Token[], { writeVerbs, readVerbs, index }: Vocabulary): Intent {
  const opening = first && !first.named ? (splitWords(first.text)[0] ?? '') : '';
  // "Make it private" changes something; "make me a list" creates it.
  if (opening === 'make' && !rest.some(({ lower }) => /^(a|an|new)$/.test(lower))) return 'update';
  const plain = opening === 'i' ? 'read' : INTENT_OF_VERB.get(opening);
  if (plain) return plain;
  if (!opening || STOP_WORDS.has(opening) || INFLECTED.test(opening)) return 'none';
  if (opening.startsWith('un') && index.isKeyword(stem(opening.slice(2)))) return 'delete';
  const hasObject = OBJECT_OPENERS.has(rest[0]?.lower ?? '') || rest[0]?.named;
  // A verb that only read operations use, such as "recommend", does not ask for a write.
  if (hasObject) return writeVerbs.has(stem(opening)) || !readVerbs.has(stem(opening)) ? 'act' : 'none';
  return writeVerbs.has(stem(opening)) && !INFLECTED.test(rest.at(-1)?.lower ?? '') ? 'act' : 'none';
}

function readConcepts(tokens: Token[], index: TextIndex): Concept[] {
  const words = tokens.flatMap(({ text, named }) => splitWords(text).map((word) => ({ word, named })));
  const concepts = new Map<string, Concept>();
  const add = (term: string, weight: number, forms = new Map(index.has(term) ? [[term, 1]] : []), plural?: boolean) => {
    if (forms.size > 0 && weight > (concepts.get(term)?.weight ?? 0))
      concepts.set(term, { term, weight, forms, plural });
  };
  for (const [at, { word, named }] of words.entries()) {
    const next = words[at + 1]?.word ?? '';
    const term = stem(word);
    if (!named && next && index.isKeyword(stem(word + next)) && stem(word + next) !== term) add(stem(word + next), 1);
    if (!named && speaksOfSelf(word, next)) add(PERSONAL, 1);
    if (word === 'how' && next === 'many') add('count', WEIGHT.howMany);
    if (!named && /^whom?$/.test(word)) add(HUMAN, WEIGHT.who);
    if (STOP_WORDS.has(word) || /^\d+$/.test(word) || (at === 0 && ASKING_VERBS.has(word))) continue;
    if (named) add(term, WEIGHT.inName);
    else if (ORDINALS.has(word)) add(term, WEIGHT.ordinal);
    else if (at === 0 && INTENT_OF_VERB.has(word)) add(term, WEIGHT.plainVerb);
    else add(term, 1, formsOf(term, index, words[at - 1]?.word === 'who'), /[^s]s$/.test(word));
  }
  // An agent noun that the API lacks, such as "translator", still means a person.
  const hasAgent = words.some(({ word, named }) => !named && AGENT_NOUN.test(word) && !index.isKeyword(stem(word)));
  if (hasAgent && concepts.size > 0) add(HUMAN, WEIGHT.agentNoun);
  return [...concepts.values()].slice(0, MAX_CONCEPTS);
}

function withEarlier(concepts: Concept[], earlier: Concept[]): Concept[] {
  const more = earlier.filter(({ term }) => !concepts.some((concept) => concept.term === term));
  return [...concepts, ...more.map((concept) => ({ ...concept, weight: concept.weight * WEIGHT.earlier }))];
}

function speaksOfSelf(word: string, next: string): boolean {
  if (next === 'user' && /^(current|authenticated)$/.test(word)) return true;
  if (word === 'i') return !/^(want|need|d|would|just|m)$/.test(next);
  return /^(my|mine|our|myself)$/.test(word) || (word === 'me' && next === '');
}
