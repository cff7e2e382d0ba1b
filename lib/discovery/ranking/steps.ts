import { closerLook } from './closer-look.ts';
import type { IdGraph, Need } from './id-graph.ts';
import { PERSONAL } from './lexicon.ts';
import { best, type Match, matchConcept, type Scored, scoreMatches } from './match.ts';
import type { Profile } from './profile.ts';
import { type Clues, detailsAfter, findersOf, sourcesOf } from './sources.ts';
import type { Clause, Task } from './task.ts';
import type { TextIndex } from './text-index.ts';

const SPARE_CANDIDATES = 20;
/** How many likely operations have their ids traced, and how many ids of each. */
const TRACED = { operations: 5, needs: 6 };
/** How steeply a lower score lowers a chance. */
const STEEPNESS = { match: 4, source: 2 };
const CHANCE = { leftover: 0.8, precursor: 0.8, finder: 0.7, details: 0.35, perHop: [1, 0.6] };
/** How likely it is that an id has to be fetched first. */
const URGENCY = { opaque: 0.9, spoken: 0.5, other: 0.25, optional: 0.4 };

export interface Context {
  profiles: Profile[];
  index: TextIndex;
  graph: IdGraph;
  allows(profile: Profile): boolean;
}

/** For each operation, roughly the chance that the task needs it. */
type Chances = Map<Profile, number>;

/**
 * The best match of the first clause, then the operations likeliest to be steps of the task: each clause's matches,
 * reads for the words that those leave unexplained, and the sources of the ids that all of them need.
 */
export function rankSteps(task: Task, context: Context, limit: number): Profile[] {
  const chances: Chances = new Map();
  const leaders: Profile[] = [];
  const atHand = new Set(task.given);
  const terms = task.clauses.flatMap(({ concepts }) => concepts.flatMap(({ forms }) => [...forms.keys()]));
  const spoken = new Set(
    [...terms, ...task.mentions.flatMap(({ kinds }) => [...kinds.keys()])].filter(context.graph.isKind),
  );
  for (const clause of task.clauses) {
    const reading = readClause(clause, context, limit);
    if (!reading) continue;
    const { leader, matched, ...words } = reading;
    const personal = clause.concepts.some(({ term }) => term === PERSONAL);
    const clues: Clues = { ...context, mentions: task.mentions, spoken, personal, ...words };
    raise(chances, matched);
    let frontier = matched;
    for (const hop of CHANCE.perHop) {
      frontier = traceIds(frontier, clues, atHand);
      raise(chances, frontier, hop);
    }
    for (const mention of clause.mentions.filter((each) => !each.personal)) {
      const finders = findersOf(mention, chances, clues);
      raise(chances, toChances(finders), CHANCE.finder);
      if (leader.intent === 'read') raise(chances, toChances(detailsAfter(finders, clues)), CHANCE.details);
    }
    if (leader.intent === 'create') atHand.add(leader.segments.at(-1)?.terms.at(-1) ?? '');
    leaders.push(leader);
  }
  return [...new Set([...leaders, ...likeliest(chances).map(([profile]) => profile)])].slice(0, limit);
}

function readClause(clause: Clause, { profiles, index, graph, allows }: Context, limit: number) {
  const matches = clause.concepts.map((concept) => matchConcept(concept, index));
  const candidates = best(profiles, scoreMatches(profiles, matches, clause), limit + SPARE_CANDIDATES, allows)
    .map(({ profile, score }) => ({ profile, score: score * closerLook(profile, clause, graph) }))
    .sort((a, b) => b.score - a.score);
  const [top] = candidates;
  if (!top) return undefined;
  const reads = (profile: Profile) => profile.intent === 'read' && profile !== top.profile && allows(profile);
  const unexplained = ({ concept, strengths }: Match) => {
    if (concept.term === clause.verb) return 0;
    return concept.term === PERSONAL ? 0.7 : 1 - 0.85 * Math.min(1, strengths[top.profile.id] ?? 0);
  };
  const asRead = { intent: 'read' as const, mentions: clause.mentions };
  const leftover = best(profiles, scoreMatches(profiles, matches, asRead, unexplained), TRACED.operations, reads);
  const matched = toChances(candidates);
  raise(matched, toChances(leftover), CHANCE.leftover * Math.min(1, (2 * (leftover[0]?.score ?? 0)) / top.score));
  const asSource = scoreMatches(profiles, matches, asRead, (match) => unexplained(match) ** 0.5);
  const worded = best(profiles, asSource, SPARE_CANDIDATES, reads);
  const scale = Math.max(worded[0]?.score ?? 0, top.score / 3);
  return {
    leader: top.profile,
    matched,
    worded: worded.map(({ profile }) => profile),
    wording: ({ id }: Profile) => Math.min(1, (asSource[id] ?? 0) / scale),
  };
}

/** One step back: the chances of the operations that must come before these. */
function traceIds(consumers: Chances, clues: Clues, atHand: Set<string>): Chances {
  const before: Chances = new Map();
  for (const [consumer, chance] of likeliest(consumers).slice(0, TRACED.operations)) {
    const precursors = clues.graph.precursors(consumer).filter(clues.allows);
    raise(before, toChances(precursors.map((profile) => ({ profile, score: 1 }))), chance * CHANCE.precursor);
    const needs = clues.graph.needs(consumer).filter((need) => urgencyOf(need, clues, atHand) > 0);
    const distinct = needs.filter(
      (need, at) => !needs.slice(0, at).some(({ kinds }) => kinds.at(-1) === need.kinds.at(-1)),
    );
    for (const need of distinct.slice(0, TRACED.needs)) {
      const sources = toChances(sourcesOf(consumer, need, clues), STEEPNESS.source);
      raise(before, sources, chance * urgencyOf(need, clues, atHand));
    }
  }
  return before;
}

function urgencyOf({ kinds, required, opaque }: Need, { spoken }: Clues, atHand: Set<string>): number {
  if (kinds.some((kind) => atHand.has(kind))) return 0;
  const isSpoken = kinds.some((kind) => spoken.has(kind));
  if (!required && !isSpoken) return 0;
  const unknown = isSpoken ? URGENCY.spoken : URGENCY.other;
  return (required ? 1 : URGENCY.optional) * (opaque ? URGENCY.opaque : unknown);
}

/** Scores, best first, as chances. Close rivals lower one another, but by less than if only one could be right. */
function toChances(scored: Scored[], steepness = STEEPNESS.match): Chances {
  const odds = scored.map(({ score }) => (score / (scored[0]?.score ?? 1)) ** steepness);
  const rivalry = Math.sqrt(odds.slice(0, 8).reduce((sum, each) => sum + each, 0));
  return new Map(scored.map(({ profile }, at) => [profile, (odds[at] ?? 0) / rivalry]));
}

/** Adds independent reasons to need an operation. */
function raise(chances: Chances, more: Chances, factor = 1): void {
  for (const [profile, chance] of more) {
    chances.set(profile, 1 - (1 - (chances.get(profile) ?? 0)) * (1 - Math.min(chance * factor, 0.99)));
  }
}

function likeliest(chances: Chances): [Profile, number][] {
  return [...chances].sort((a, b) => b[1] - a[1]);
}
