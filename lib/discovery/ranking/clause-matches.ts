import type { IdGraph } from './id-graph.ts';
import { PERSONAL } from './lexicon.ts';
import type { Profile } from './profile.ts';
import {
  addEvidence,
  best,
  type Match,
  matchConcept,
  type Probabilities,
  scoreMatches,
  toProbabilities,
} from './scoring.ts';
import type { Clause } from './task.ts';
import type { TextIndex } from './text-index.ts';
import { splitWords } from './words.ts';

const BONUS = { takesAnId: 0.2, takesNamedKind: 0.4, samePhrasing: 0.5, wholePath: 0.3, directObject: 0.45 };

/** A factor for the best matches, from features that would cost too much to compute for every operation. */
function rerankFactor(profile: Profile, clause: Clause, graph: IdGraph): number {
  return (
    takesNamed(profile, clause, graph) *
    actsOnObject(profile, clause, graph) *
    samePhrasing(profile, clause) *
    wholePath(profile, clause)
  );
}

/** A clause that names something favours operations that take an id or search by text. */
function takesNamed(profile: Profile, { mentions }: Clause, graph: IdGraph): number {
  if (mentions.length === 0) return 1;
  const ids = graph.idInputs(profile).filter(({ required }) => required);
  const fits = ids.flatMap(({ kinds }) => kinds.flatMap((kind) => mentions.map((each) => each.kinds.get(kind) ?? 0)));
  const takesAnId = ids.length > 0 || profile.searchScore > 0;
  return 1 + (takesAnId ? BONUS.takesAnId : 0) + BONUS.takesNamedKind * Math.max(0, ...fits);
}

/** "Delete the card on the board" deletes a card: the first kind of thing in a command is what it acts on. */
function actsOnObject({ segments }: Profile, { concepts, intent, verb }: Clause, graph: IdGraph): number {
  if (intent !== 'delete' && intent !== 'update') return 1;
  const object = concepts.find(({ term, weight }) => weight === 1 && term !== verb && graph.isKind(term));
  const target = segments.findLast(({ terms }) => terms.length > 0)?.terms ?? [];
  return target.some((term) => object?.forms.has(term)) ? 1 + BONUS.directObject : 1;
}

/** Generated titles can be wordy or wrong, so a path whose every word is in the clause gets a bonus. */
function wholePath({ segments, item }: Profile, { concepts }: Clause): number {
  const said = (term: string) =>
    concepts.some(({ forms, plural }) => forms.get(term) === 1 && !(plural && term === item));
  const terms = segments.flatMap((segment) => segment.terms);
  return terms.length > 1 && terms.every(said) ? 1 + BONUS.wholePath : 1;
}

/** Compares word pairs: stems alone confuse "users in a team" with "teams of a user", "followers" with "following". */
function samePhrasing({ tool, heading }: Profile, { words }: Clause): number {
  const [theirs, ours] = [pairsOf(splitWords(heading || tool.name)), pairsOf(words)];
  const shared = [...ours].filter((pair) => theirs.has(pair)).length;
  return 1 + BONUS.samePhrasing * ((2 * shared) / (theirs.size + ours.size)) ** 2;
}

function pairsOf(words: string[]): Set<string> {
  const kept = words.filter((word) => !/^(a|an|the)$/.test(word));
  return new Set(['', ...kept].map((word, at) => `${word} ${kept[at] ?? ''}`));
}

/** The most hits of a search. It is fixed, so that a larger `limit` only extends the same list. */
export const CANDIDATES = 50;
/** For the words that the best match lacks: how many reads are added, and their highest probability. */
const LEFTOVER = { reads: 5, probability: 0.8 };
const TEXT_MATCHES = 20;
/** The part of a word's score that other operations lose when the best match has that word. */
const COVERED = 0.85;

export interface RankingContext {
  profiles: Profile[];
  index: TextIndex;
  graph: IdGraph;
  allows(profile: Profile): boolean;
}

export interface ClauseMatches {
  bestMatch: Profile;
  /** The best match, the runners-up, and reads for the words that the best match lacks. */
  matched: Probabilities;
  /** How well a read matches the clause's words, from 0 to 1. */
  textScore(profile: Profile): number;
  /** The reads that match those words best. */
  textMatches: Profile[];
}

export function matchClause(
  clause: Clause,
  { profiles, index, graph, allows }: RankingContext,
): ClauseMatches | undefined {
  const matches = clause.concepts.map((concept) => matchConcept(concept, index));
  const candidates = best(profiles, scoreMatches(profiles, matches, clause), CANDIDATES, allows)
    .map(({ profile, score }) => ({ profile, score: score * rerankFactor(profile, clause, graph) }))
    .sort((a, b) => b.score - a.score);
  const [top] = candidates;
  if (!top) return undefined;
  const reads = (profile: Profile) => profile.intent === 'read' && profile !== top.profile && allows(profile);
  const asRead: Clause = { ...clause, intent: 'read' };
  const scoreReads = (power: number) =>
    scoreMatches(profiles, matches, asRead, (match) => uncovered(match, clause, top.profile) ** power);

  const matched = toProbabilities(candidates);
  const leftover = best(profiles, scoreReads(1), LEFTOVER.reads, reads);
  const relativeScore = Math.min(1, (2 * (leftover[0]?.score ?? 0)) / top.score);
  addEvidence(matched, toProbabilities(leftover), LEFTOVER.probability * relativeScore);

  // A read that returns an id shares words with the operation that takes it, so those words count for more here.
  const asSource = scoreReads(0.5);
  const textMatches = best(profiles, asSource, TEXT_MATCHES, reads);
  const scale = Math.max(textMatches[0]?.score ?? 0, top.score / 3);
  return {
    bestMatch: top.profile,
    matched,
    textMatches: textMatches.map(({ profile }) => profile),
    textScore: ({ id }) => Math.min(1, (asSource[id] ?? 0) / scale),
  };
}

/** How much of a concept the best match leaves uncovered, from 0 to 1. */
function uncovered({ concept, strengths }: Match, { verb }: Clause, bestMatch: Profile): number {
  if (concept.term === verb) return 0;
  // A write to one's own things does not say which of them, so "my" still calls for a read.
  if (concept.term === PERSONAL && bestMatch.intent !== 'read') return 1 - COVERED / 3;
  return 1 - COVERED * Math.min(1, strengths[bestMatch.id] ?? 0);
}
