import { INTENT_OF_VERB } from '../../base/verbs.ts';
import { synonymsOf } from './concept.ts';
import { AGENT_NOUN, PEOPLE, STOP_WORDS, stem } from './lexicon.ts';
import type { TextIndex } from './text-index.ts';
import { splitWords } from './words.ts';

const MAX_TOKENS = 60;
const TOKEN =
  /(?<![\p{L}\d])(?:"[^"]+"|'[^']+'(?!\p{L})|“[^”]+”|‘[^’]+’|`[^`]+`)|['’]s\b|[\p{L}\p{M}\d_]+|[,;.?!](?=\s)/gu;
const QUOTED = /^["'“‘`].+["'”’`]$/s;
const POSSESSIVE = /^['’]s$/;
const INSIDE_NAMES = new Set(['of', 'the', 'in', 'a', 'de', 'on']);

export interface Token {
  text: string;
  lower: string;
  /** A quotation, or a run of capitalised words that are not all keywords of the API. */
  named: boolean;
}

/** Something that the task calls by name, whose id has to be looked up. */
export interface Mention {
  token: Token;
  /** The kinds of thing that it may be, by the words around it, each with its likelihood. */
  kinds: Map<string, number>;
  /** The stems of what belongs to it, in "the members of X" or "X's latest post"; X itself is something else. */
  owned: string[];
  /** "My list 'Work'" is among the caller's own things, not in a public search. */
  personal: boolean;
}

export function readTokens(query: string, index: TextIndex): Token[] {
  const texts = query.match(TOKEN)?.slice(0, MAX_TOKENS) ?? [];
  const known = (text: string) => splitWords(text).every((word) => STOP_WORDS.has(word) || index.isKeyword(stem(word)));
  const capital = (at: number) => {
    const text = texts[at] ?? '';
    if (!/^\p{Lu}/u.test(text) || text === 'I') return false;
    if (at > 0 && !/^[.?!]$/.test(texts[at - 1] ?? '')) return true;
    // Every sentence opens with a capital, so there a name also needs an unknown word and a second capital or "'s".
    return !known(text) && !INTENT_OF_VERB.has(text.toLowerCase()) && /^(\p{Lu}|['’]s)/u.test(texts[at + 1] ?? '');
  };
  const tokens: Token[] = [];
  for (let at = 0; at < texts.length; ) {
    let end = at + 1;
    for (let next = end; capital(at) && next < texts.length; next++) {
      if (capital(next)) end = next + 1;
      else if (!INSIDE_NAMES.has(texts[next] ?? '')) break;
    }
    const run = texts.slice(at, end);
    const whole = run.join(' ');
    const named = QUOTED.test(whole) || (capital(at) && !known(whole));
    for (const text of named ? [whole] : run) tokens.push({ text, lower: text.toLowerCase(), named });
    at = end;
  }
  return tokens;
}

export function readMentions(tokens: Token[], isKind: (term: string) => boolean): Mention[] {
  return tokens.flatMap((token, at) => {
    if (!token.named || isNewName(tokens.slice(0, at))) return [];
    const word = (offset: number) => tokens[at + offset]?.lower ?? '';
    const stated = nounsBeside(word)
      .map((noun) => [stem(noun), ...synonymsOf(stem(noun))].filter(isKind))
      .find((kinds) => kinds.length > 0);
    const owned = ownedBy(word)
      .filter((near) => near && !STOP_WORDS.has(near))
      .map(stem);
    // When the answer is a person, as in "who wrote X" and "the author of X", X itself is usually no person.
    const asksForPerson =
      (tokens[0]?.lower === 'who' && !/^(is|was)$/.test(word(-1))) ||
      owned.some((term) => PEOPLE.has(term) || AGENT_NOUN.test(term));
    const likelihood = stated ? 1 : personLikelihood(token, word) * (asksForPerson ? 0.3 : 1);
    const kinds = stated ?? (likelihood > 0 ? [...PEOPLE].filter(isKind) : []);
    const personal = word(-1) === 'my' || word(-2) === 'my' || /^\W?my /.test(token.lower);
    return { token, kinds: new Map(kinds.map((kind) => [kind, likelihood])), owned, personal };
  });
}

/** In "create a list called X", X does not exist yet, so it needs no lookup. */
function isNewName(before: Token[]): boolean {
  const text = before.map(({ lower }) => lower).join(' ');
  return /\b(create|make|new|open)\b.* (called|named|titled|title|name it)$|\brename\b.* (as|to)$/.test(text);
}

/** The words that may say what a name is the name of: "the board called X", "the sales board X", "the X board". */
function nounsBeside(word: (offset: number) => string): string[] {
  if (/^(called|named|titled)$/.test(word(-1))) return [word(-2), word(-3)];
  if (!STOP_WORDS.has(word(-1))) return [word(-1), word(-2)];
  return /^(the|my|our)$/.test(word(-1)) || word(0).startsWith('the ') ? [word(1)] : [];
}

function ownedBy(word: (offset: number) => string): string[] {
  if (POSSESSIVE.test(word(1))) return [word(2), word(3)];
  const link = [-1, -2, -3, -4].find((offset) => /^(of|by|in|from|on)$/.test(word(offset)));
  return link ? [word(link - 1), word(link - 2)] : [];
}

function personLikelihood({ text }: Token, word: (offset: number) => string): number {
  const fullName = /^(?!The )\p{Lu}\p{Ll}+ \p{Lu}\p{L}+$/u.test(text);
  const acts = /^(by|did|do|does|has|is|was)$/.test(word(-1)) || POSSESSIVE.test(word(1));
  return (fullName ? 0.4 : 0) + (acts ? 0.25 : 0) + (word(-1) === 'by' ? 0.35 : 0);
}
