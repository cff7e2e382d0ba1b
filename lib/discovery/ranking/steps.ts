import { type ClauseMatches, type Context, matchClause } from './clause-matches.ts';
import type { Need } from './id-graph.ts';
import { PERSONAL } from './lexicon.ts';
import type { Mention } from './mentions.ts';
import type { Profile } from './profile.ts';
import type { Scored } from './scoring.ts';
import { type Chances, likeliest, raise, STEEPNESS, toChances } from './scoring.ts';
import type { Task } from './task.ts';

const MAX_SOURCES = 4;
const MAX_GUESSED_KINDS = 8;
/** What speaks for an operation as the source of an id. */
const EVIDENCE = {
  any: 0.05,
  words: 2,
  lister: 0.8,
  finder: 0.15,
  finderForName: 3,
  own: 0.1,
  ownForMy: 0.6,
  self: 1.5,
  partOfNamed: 1.5,
};
/** How likely a name of no stated kind is to be of the kind needed. */
const UNSTATED_KIND = 0.6;
/** What is left of that evidence for each further id that the source itself needs. */
const FURTHER_ID = { spoken: 0.85, maybeNamed: 0.55, unspoken: 0.3, sameKind: 0.05 };

const PLAUSIBLE = 0.35;
const FINDER_ALREADY_NEEDED = 0.3;

/** What a clause tells about where its ids may come from. */
export interface Clues extends Context, ClauseMatches {
  mentions: Mention[];
  /** The kinds of thing that the task speaks of, or names. */
  spoken: Set<string>;
  personal: boolean;
}

/** The reads that most likely give an id that `consumer` needs, best first. */
function sourcesOf(consumer: Profile, need: Need, clues: Clues): Scored[] {
  const kinds = need.kinds.length > 0 ? need.kinds : [...clues.spoken].slice(0, MAX_GUESSED_KINDS);
  const strengths = new Map(need.kinds.length > 0 ? [] : clues.graph.finders.map((finder) => [finder, 0.6]));
  for (const { profile, strength } of kinds.flatMap(clues.graph.producers)) {
    strengths.set(profile, Math.max(strength, strengths.get(profile) ?? 0));
  }
  for (const profile of clues.worded) {
    const strength = Math.max(0, ...kinds.map((kind) => clues.graph.yields(profile).get(kind) ?? 0));
    if (strength > 0) strengths.set(profile, strength);
  }
  if (need.lister) strengths.set(need.lister, 1);
  const named = Math.max(0, ...clues.mentions.map((mention) => likelihoodOfKind(mention, kinds)));
  const scored: Scored[] = [];
  for (const [profile, strength] of strengths) {
    if (profile === consumer || profile.tool.catalog !== consumer.tool.catalog) continue;
    const itself = profile.segments.at(-1)?.terms[0] === PERSONAL;
    const evidence =
      EVIDENCE.any +
      EVIDENCE.words * clues.wording(profile) ** 3 +
      (profile === need.lister ? EVIDENCE.lister : 0) +
      profile.finder * (EVIDENCE.finder + EVIDENCE.finderForName * named) +
      (profile.personal ? (clues.personal ? EVIDENCE.ownForMy : EVIDENCE.own) : 0) +
      (isWithinNamed(profile, kinds, clues) ? EVIDENCE.partOfNamed : 0) +
      (itself && consumer.intent === 'create' ? EVIDENCE.self : 0);
    scored.push({ profile, score: evidence * strength * reachability(profile, consumer, need, clues) });
  }
  return strongest(scored, clues.allows);
}

/** A name must be looked up somewhere: the finders of its kind, and those that some id already leads to. */
function findersOf(mention: Mention, chances: Map<Profile, number>, { graph, spoken, allows }: Clues): Scored[] {
  const byKind = [...spoken].flatMap((kind) =>
    graph.producers(kind).flatMap(({ profile, strength }) => {
      const plainness = profile.finder * 0.7 ** profile.segments.length;
      return plainness ? { profile, score: strength * plainness * likelihoodOfKind(mention, [kind]) } : [];
    }),
  );
  const byNeed = [...chances.keys()].filter(({ finder }) => finder).map((profile) => ({ profile, score: 0 }));
  const scored = [...byKind, ...byNeed].map(({ profile, score }) => ({
    profile,
    score: score + FINDER_ALREADY_NEEDED * profile.finder * (chances.get(profile) ?? 0),
  }));
  return strongest(scored, allows);
}

/** For "X's latest post": the reads that list such things within what X may be. */
export function partsOf(mention: Mention, clues: Clues): Scored[] {
  const scored = mention.owned
    .flatMap(clues.graph.producers)
    .filter(({ profile }) => isWithinNamed(profile, mention.owned, clues))
    .map(({ profile, strength }) => {
      const likelihood = likelihoodOfKind(mention, profile.owners.slice(0, 1));
      return { profile, score: (strength * likelihood * (1 + clues.wording(profile))) / profile.owners.length };
    });
  return strongest(scored, clues.allows);
}

/** A finder gives a short record, and a question about the thing often takes the full one. */
function detailsAfter(finders: Scored[], { graph, wording, allows }: Clues): Scored[] {
  const scored = finders.flatMap(({ profile: finder, score }) =>
    graph.details(finder).map((profile) => ({ profile, score: score * (1 + wording(profile)) })),
  );
  return strongest(scored, allows);
}

function strongest(scored: Scored[], allows: Clues['allows']): Scored[] {
  const top: Scored[] = [];
  for (const entry of scored.sort((a, b) => b.score - a.score)) {
    if (top.length === MAX_SOURCES) break;
    if (allows(entry.profile) && !top.some(({ profile }) => profile === entry.profile)) top.push(entry);
  }
  return top;
}

/** For "a member of X": whether the read lists things within something that X may be. */
function isWithinNamed({ owners, item }: Profile, kinds: string[], { mentions }: Clues): boolean {
  const [owner] = owners;
  if (!owner || item) return false;
  const isOther = (mention: Mention) => !kinds.some((kind) => mention.kinds.get(kind) === 1);
  return mentions.some(
    (mention) =>
      isOther(mention) &&
      mention.owned.length + mention.kinds.size > 0 &&
      likelihoodOfKind(mention, [owner]) >= PLAUSIBLE,
  );
}

function likelihoodOfKind(mention: Mention, kinds: string[]): number {
  if (mention.personal) return 0.1;
  if (kinds.some((kind) => mention.owned.includes(kind) && !mention.kinds.has(kind))) return 0.2;
  const otherwise = UNSTATED_KIND * (1 - 0.85 * Math.max(0, ...mention.kinds.values()));
  return Math.max(otherwise, ...kinds.map((kind) => mention.kinds.get(kind) ?? 0));
}

/** Ids that the consumer takes anyway, in the same place, cost nothing more. */
function reachability({ segments }: Profile, consumer: Profile, need: Need, { spoken, mentions }: Clues): number {
  const unspoken = mentions.some(({ kinds }) => kinds.size === 0) ? FURTHER_ID.maybeNamed : FURTHER_ID.unspoken;
  let factor = 1;
  let shared = true;
  for (const [at, { variable, text }] of segments.entries()) {
    const theirs = consumer.segments[at];
    shared &&= variable ? theirs?.variable !== undefined : theirs?.text === text;
    const kind = variable && segments[at - 1]?.terms.at(-1);
    if (!kind) continue;
    if (need.kinds.includes(kind)) factor *= FURTHER_ID.sameKind;
    else if (!shared) factor *= spoken.has(kind) ? FURTHER_ID.spoken : unspoken;
  }
  return factor;
}

/** How many likely operations have their ids traced, and how many ids of each. */
const TRACED = { operations: 5, needs: 6 };
const CHANCE = { precursor: 0.8, finder: 0.85, anyFinder: 0.35, part: 0.55, details: 0.35, perHop: [1, 0.6] };
/** How likely it is that an id has to be fetched first. */
const URGENCY = { opaque: 0.9, spoken: 0.5, other: 0.25, optional: 0.4 };

/** The best match of each clause, then the other operations by the chance that the task needs them. */
export function rankSteps(task: Task, context: Context): Profile[] {
  const chances: Chances = new Map();
  const leaders: Profile[] = [];
  const atHand = new Set(task.given);
  const spoken = spokenKinds(task, context);
  for (const clause of task.clauses) {
    const found = matchClause(clause, context);
    if (!found) {
      if (clause.intent === 'read' && clause.mentions.length > 0) raise(chances, anyFinder(context), CHANCE.anyFinder);
      continue;
    }
    const personal = clause.concepts.some(({ term }) => term === PERSONAL);
    const clues: Clues = { ...context, ...found, mentions: task.mentions, spoken, personal };
    let frontier = found.matched;
    raise(chances, frontier);
    for (const hop of CHANCE.perHop) {
      frontier = traceIds(frontier, clues, atHand);
      raise(chances, frontier, hop);
    }
    for (const mention of clause.mentions) lookUp(mention, chances, clues);
    if (found.leader.intent === 'create') atHand.add(found.leader.actions.at(-1) ?? '');
    leaders.push(found.leader);
  }
  return [...leaders, ...likeliest(chances).map(([profile]) => profile)];
}

function spokenKinds({ clauses, mentions }: Task, { graph }: Context): Set<string> {
  const said = clauses.flatMap(({ concepts }) => concepts.flatMap(({ forms }) => [...forms.keys()]));
  return new Set([...said, ...mentions.flatMap(({ kinds }) => [...kinds.keys()])].filter(graph.isKind));
}

/** A question about a name, in words that the API lacks, can still start with a search for that name. */
function anyFinder({ graph, allows }: Context): Chances {
  return new Map(graph.finders.filter(allows).map((profile) => [profile, profile.finder]));
}

function lookUp(mention: Mention, chances: Chances, clues: Clues): void {
  raise(chances, toChances(partsOf(mention, clues)), CHANCE.part);
  if (mention.personal) return;
  const finders = findersOf(mention, chances, clues);
  raise(chances, toChances(finders), CHANCE.finder);
  if (clues.leader.intent === 'read') raise(chances, toChances(detailsAfter(finders, clues)), CHANCE.details);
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
