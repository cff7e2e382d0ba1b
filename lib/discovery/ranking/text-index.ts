import { append } from '../../base/group-by.ts';
import { memoize } from '../../base/once.ts';
import { HUMAN, PEOPLE, PERSONAL, stem } from './lexicon.ts';
import type { Profile } from './profile.ts';
import type { Vocabulary } from './vocabulary.ts';
import type { Terms } from './words.ts';

/** How strongly a word in each place says what an operation is about. */
const WEIGHT = { title: 1, pathEnd: 1, path: 0.8, name: 0.8, tag: 0.5, lead: 0.55, returned: 0.5, rest: 0.35 };
/** How much of an operation's subject each place makes up, beside 1 for its title. */
const SHARE = { pathEnd: 0.55, path: 0.3, verb: 0.3, personal: 0.2, human: 0.15 };
/** A term that occurs in a second place adds this part of the lower weight. */
const REPEAT_BONUS = 0.08;
/** A create and an update often take the same fields, and a request that names one more often means the update. */
const FIELD_OF_CREATE = 0.8;

const OWN_TERMS = new Set(['current', 'authenticated', 'user'].map(stem));

/** Parallel lists, one entry per operation that has the term. */
interface Postings {
  ids: number[];
  weights: number[];
  /** How much of the operation's title and path the term makes up, from 0 to 1. */
  shares: number[];
}

export type TextIndex = ReturnType<typeof createTextIndex>;

/** An inverted index of the operations' words. `returnedKinds` names the kinds of thing that an operation returns. */
export function createTextIndex(profiles: Profile[], terms: Terms, returnedKinds: (profile: Profile) => string[]) {
  const postings = new Map<string, Postings>();
  const operationsOf = new Map<Vocabulary, number[]>();
  for (const profile of profiles) {
    addProfile(postings, profile, terms, returnedKinds(profile));
    for (const vocabulary of [
      profile.body,
      profile.response,
      ...profile.parameters.map(({ vocabulary }) => vocabulary),
    ])
      if (vocabulary) append(operationsOf, vocabulary, profile.id);
  }
  // Thousands of operations can share one schema, so its fields are indexed once.
  const vocabularies = new Map<string, Vocabulary[]>();
  for (const vocabulary of operationsOf.keys())
    for (const term of vocabulary.terms.keys()) append(vocabularies, term, vocabulary);

  normaliseShares(postings, profiles.length);

  /** Visits each operation that has the term, some of them twice. */
  function each(term: string, visit: (id: number, weight: number, share: number) => void): void {
    const { ids, weights, shares } = postings.get(term) ?? { ids: [], weights: [], shares: [] };
    for (let at = 0; at < ids.length; at++) visit(ids[at] ?? 0, weights[at] ?? 0, shares[at] ?? 0);
    for (const vocabulary of vocabularies.get(term) ?? []) {
      const weight = vocabulary.terms.get(term) ?? 0;
      for (const id of operationsOf.get(vocabulary) ?? [])
        visit(id, weight * (profiles[id]?.intent === 'create' ? FIELD_OF_CREATE : 1), 0);
    }
  }

  /** Inverse document frequency, in which an operation counts by the term's weight there. */
  const idf = memoize((term) => {
    let count = 0;
    each(term, (_, weight) => {
      count += Math.min(weight, 1) ** 2;
    });
    count = Math.min(Math.max(count, 1), profiles.length);
    return Math.log(1 + (profiles.length + 1) / count);
  });

  const breadths = breadthsOf(profiles);

  return {
    /** How many operations lie at or below this one's path: many for an API's main things. */
    breadth: ({ id }: Profile) => breadths[id] ?? 1,
    /** The stems of the verbs in operations' titles and at the ends of their paths. */
    writeVerbs: new Set(
      profiles.flatMap(({ intent, verb, actions }) => (intent === 'read' ? [] : [verb, ...actions.slice(0, 1)])),
    ),
    readVerbs: new Set(profiles.flatMap(({ intent, actions }) => (intent === 'read' ? actions.slice(0, 1) : []))),
    each,
    idf,
    has: (term: string) => postings.has(term) || vocabularies.has(term),
    /** Whether the term is in some title, name or path. */
    isKeyword: (term: string) => postings.get(term)?.weights.some((weight) => weight >= WEIGHT.name) ?? false,
  };
}

function breadthsOf(profiles: Profile[]): number[] {
  const below = new Map<string, number>();
  const paths = profiles.map(({ segments }) => {
    let path = '';
    for (const { text, variable } of segments) {
      if (variable) continue;
      path += `/${text}`;
      below.set(path, (below.get(path) ?? 0) + 1);
    }
    return path;
  });
  return paths.map((path) => below.get(path) ?? 1);
}

/** Makes each operation's shares add up to 1, with more for rarer words. */
function normaliseShares(postings: Map<string, Postings>, size: number): void {
  const totals = new Float32Array(size);
  for (const { ids, shares } of postings.values()) {
    const rarity = Math.log(2 + size / (1 + shares.filter(Boolean).length));
    for (const [at, id] of ids.entries()) {
      shares[at] = (shares[at] ?? 0) * rarity;
      totals[id] = (totals[id] ?? 0) + (shares[at] ?? 0);
    }
  }
  for (const { ids, shares } of postings.values()) {
    for (const [at, id] of ids.entries()) shares[at] = (shares[at] ?? 0) / (totals[id] || 1);
  }
}

function addProfile(postings: Map<string, Postings>, profile: Profile, terms: Terms, returned: string[]): void {
  const { id, segments } = profile;
  const add = (words: string[], weight: number, share = 0) => {
    for (const term of words) {
      const entry = postings.get(term) ?? { ids: [], weights: [], shares: [] };
      if (entry.ids.length === 0) postings.set(term, entry);
      const last = entry.ids.length - 1;
      if (entry.ids[last] === id) {
        const known = entry.weights[last] ?? 0;
        entry.weights[last] = Math.min(Math.max(known, weight) + REPEAT_BONUS * Math.min(known, weight), 1.2);
        entry.shares[last] = (entry.shares[last] ?? 0) + share;
      } else {
        entry.ids.push(id);
        entry.weights.push(weight);
        entry.shares.push(share);
      }
    }
  };
  const named = segments.filter((segment) => segment.terms.length > 0);
  const heading = (profile.title.length > 0 ? profile.title : profile.name).filter((term) => term !== profile.verb);
  // The verb has a share of its own only where the method does not already say it.
  add([profile.verb], profile.verb === 'get' ? WEIGHT.lead : WEIGHT.title, profile.intent === 'act' ? SHARE.verb : 0);
  // "For the current user" is one idea, which a task says with "my".
  const ownWords = profile.personal ? heading.filter((term) => OWN_TERMS.has(term)) : [];
  const subject = heading.filter((term) => !ownWords.includes(term));
  add(ownWords, WEIGHT.title);
  add(subject, WEIGHT.title, 1 / subject.length);
  for (const segment of named) {
    if (segment === named.at(-1)) add(segment.terms, WEIGHT.pathEnd, SHARE.pathEnd / segment.terms.length);
    else add(segment.terms, WEIGHT.path, SHARE.path / segment.terms.length);
  }
  add(profile.name, WEIGHT.name);
  add(profile.lead, WEIGHT.lead);
  add(profile.rest, WEIGHT.rest);
  for (const tag of profile.tool.operation.tags) add(terms(tag), WEIGHT.tag);
  if (profile.personal) add([PERSONAL], WEIGHT.path, SHARE.personal);
  add(returned, WEIGHT.returned);
  if ([...returned, profile.item ?? ''].some((kind) => PEOPLE.has(kind))) add([HUMAN], WEIGHT.returned, SHARE.human);
}
