import { type Chances, raise, toChances } from './chances.ts';
import { closerLook } from './closer-look.ts';
import type { IdGraph } from './id-graph.ts';
import { PERSONAL } from './lexicon.ts';
import { best, type Match, matchConcept, scoreMatches } from './match.ts';
import type { Profile } from './profile.ts';
import type { Clause } from './task.ts';
import type { TextIndex } from './text-index.ts';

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
