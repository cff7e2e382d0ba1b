import type { IdGraph } from './id-graph.ts';
import { PERSONAL } from './lexicon.ts';
import type { Profile } from './profile.ts';
import { best, type Chances, type Match, matchConcept, raise, scoreMatches, toChances } from './scoring.ts';
import type { Clause } from './task.ts';
import type { TextIndex } from './text-index.ts';
import { splitWords } from './words.ts';

const BONUS = { takesAnId: 0.2, takesNamedKind: 0.4, samePhrasing: 0.5, wholePath: 0.3, directObject: 0.45 };

/** A factor for the few best matches, from signs that would cost too much to read for every operation. */
function closerLook(profile: Profile, clause: Clause, graph: IdGraph): number {
  return (
    takesNamed(profile, clause, graph) *
    actsOnObject(profile, clause, graph) *
    samePhrasing(profile, clause) *
    wholePath(profile, clause)
  );
}

/** A clause that names something is about an operation that can be told which. */
function takesNamed(profile: Profile, { mentions }: Clause, graph: IdGraph): number {
  if (mentions.length === 0) return 1;
  const needs = graph.needs(profile).filter(({ required }) => required);
  const fits = needs.flatMap(({ kinds }) => kinds.flatMap((kind) => mentions.map((each) => each.kinds.get(kind) ?? 0)));
  return 1 + (needs.length > 0 || profile.finder ? BONUS.takesAnId : 0) + BONUS.takesNamedKind * Math.max(0, ...fits);
}

/** "Delete the card on the board" deletes a card: the first kind of thing in a command is what it acts on. */
function actsOnObject({ segments }: Profile, { concepts, intent, verb }: Clause, graph: IdGraph): number {
  if (intent !== 'delete' && intent !== 'update') return 1;
  const object = concepts.find(({ term, weight }) => weight === 1 && term !== verb && graph.isKind(term));
  const target = segments.findLast(({ terms }) => terms.length > 0)?.terms ?? [];
  return target.some((term) => object?.forms.has(term)) ? 1 + BONUS.directObject : 1;
}

/** Generated titles can be wordy or wrong, but a path that the clause spells out in full is not. */
function wholePath({ segments, item }: Profile, { concepts }: Clause): number {
  const said = (term: string) =>
    concepts.some(({ forms, plural }) => forms.get(term) === 1 && !(plural && term === item));
  const terms = segments.flatMap((segment) => segment.terms);
  return terms.length > 1 && terms.every(said) ? 1 + BONUS.wholePath : 1;
}

/** Stems in a bag cannot tell "users in a team" from "teams of a user", nor "followers" from "following". */
function samePhrasing({ tool, heading }: Profile, { words }: Clause): number {
  const [theirs, ours] = [pairsOf(splitWords(heading || tool.name)), pairsOf(words)];
  const shared = [...ours].filter((pair) => theirs.has(pair)).length;
  return 1 + BONUS.samePhrasing * ((2 * shared) / (theirs.size + ours.size)) ** 2;
}

function pairsOf(words: string[]): Set<string> {
  const kept = words.filter((word) => !/^(a|an|the)$/.test(word));
  return new Set(['', ...kept].map((word, at) => `${word} ${kept[at] ?? ''}`));
}

/** The most hits of a search. It does not follow the limit, so that a larger one only adds to the same list. */
export const CANDIDATES = 50;
const LEFTOVER = { reads: 5, chance: 0.8 };
const WORDED_READS = 20;
/** How much of a word's worth is spent once the best match has it. */
const EXPLAINED = 0.85;

export interface Context {
  profiles: Profile[];
  index: TextIndex;
  graph: IdGraph;
  allows(profile: Profile): boolean;
}

export interface ClauseMatches {
  leader: Profile;
  /** The leader, its rivals, and reads for the words that it leaves unexplained. */
  matched: Chances;
  /** How well a read matches the clause's words, from 0 to 1. */
  wording(profile: Profile): number;
  /** The reads that match those words best. */
  worded: Profile[];
}

export function matchClause(clause: Clause, { profiles, index, graph, allows }: Context): ClauseMatches | undefined {
  const matches = clause.concepts.map((concept) => matchConcept(concept, index));
  const candidates = best(profiles, scoreMatches(profiles, matches, clause), CANDIDATES, allows)
    .map(({ profile, score }) => ({ profile, score: score * closerLook(profile, clause, graph) }))
    .sort((a, b) => b.score - a.score);
  const [top] = candidates;
  if (!top) return undefined;
  const reads = (profile: Profile) => profile.intent === 'read' && profile !== top.profile && allows(profile);
  const scoreReads = (power: number) =>
    scoreMatches(
      profiles,
      matches,
      { ...clause, intent: 'read' },
      (match) => unexplained(match, clause, top.profile) ** power,
    );

  const matched = toChances(candidates);
  const leftover = best(profiles, scoreReads(1), LEFTOVER.reads, reads);
  raise(matched, toChances(leftover), LEFTOVER.chance * Math.min(1, (2 * (leftover[0]?.score ?? 0)) / top.score));

  // The source of an id shares words with what takes it, so here explained words count for more.
  const asSource = scoreReads(0.5);
  const worded = best(profiles, asSource, WORDED_READS, reads);
  const scale = Math.max(worded[0]?.score ?? 0, top.score / 3);
  return {
    leader: top.profile,
    matched,
    worded: worded.map(({ profile }) => profile),
    wording: ({ id }) => Math.min(1, (asSource[id] ?? 0) / scale),
  };
}

function unexplained({ concept, strengths }: Match, { verb }: Clause, leader: Profile): number {
  if (concept.term === verb) return 0;
  // A write to one's own things does not say which of them, so "my" still calls for a read.
  if (concept.term === PERSONAL && leader.intent !== 'read') return 1 - EXPLAINED / 3;
  return 1 - EXPLAINED * Math.min(1, strengths[leader.id] ?? 0);
}
