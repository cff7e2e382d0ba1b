import { type ClauseMatches, matchClause, type RankingContext } from './clause-matches.ts';
import type { IdInput } from './id-graph.ts';
import { PERSONAL } from './lexicon.ts';
import type { Mention } from './mentions.ts';
import type { Profile } from './profile.ts';
import { addEvidence, type Probabilities, type Scored, toProbabilities } from './scoring.ts';
import type { Task } from './task.ts';

const MAX_SOURCES = 4;
const MAX_GUESSED_KINDS = 8;
/** What each sign adds to a read's score as the source of an id. */
const EVIDENCE = {
  any: 0.05,
  words: 2,
  listOperation: 0.8,
  search: 0.15,
  searchForName: 3,
  own: 0.1,
  ownForMy: 0.6,
  self: 1.5,
  partOfNamed: 1.5,
};
/** How likely a name of no stated kind is to be of the kind needed. */
const UNSTATED_KIND = 0.6;
/** The factor on a source's score for each id that the source itself takes. */
const EXTRA_ID = { mentioned: 0.85, maybeNamed: 0.55, unmentioned: 0.3, sameKind: 0.05 };

/** Lower than for matches of words, since several reads often return the same id. */
const SOURCE_EXPONENT = 2;
const PLAUSIBLE = 0.35;
const SEARCH_ALREADY_RANKED = 0.3;

/** What a clause tells about where its ids may come from. */
interface ClauseContext extends RankingContext, ClauseMatches {
  mentions: Mention[];
  /** The kinds of thing that the task mentions, by a noun or by a name. */
  mentioned: Set<string>;
  personal: boolean;
  /** The kinds of thing whose id the task gives, or an earlier clause creates. */
  knownIds: Set<string>;
}

/** The reads that most likely return an id that `consumer` takes, best first. */
function sourcesOf(consumer: Profile, id: IdInput, context: ClauseContext): Scored[] {
  const kinds = id.kinds.length > 0 ? id.kinds : [...context.mentioned].slice(0, MAX_GUESSED_KINDS);
  const confidences = new Map(id.kinds.length > 0 ? [] : context.graph.searches.map((search) => [search, 0.6]));
  for (const { profile, confidence } of kinds.flatMap(context.graph.producers)) {
    confidences.set(profile, Math.max(confidence, confidences.get(profile) ?? 0));
  }
  for (const profile of context.textMatches) {
    const confidence = Math.max(0, ...kinds.map((kind) => context.graph.returnedKinds(profile).get(kind) ?? 0));
    if (confidence > 0) confidences.set(profile, confidence);
  }
  if (id.listOperation) confidences.set(id.listOperation, 1);
  const named = Math.max(0, ...context.mentions.map((mention) => likelihoodOfKind(mention, kinds)));
  const scored: Scored[] = [];
  for (const [profile, confidence] of confidences) {
    if (profile === consumer || profile.tool.catalog !== consumer.tool.catalog) continue;
    const itself = profile.segments.at(-1)?.terms[0] === PERSONAL;
    const evidence =
      EVIDENCE.any +
      EVIDENCE.words * context.textScore(profile) ** 3 +
      (profile === id.listOperation ? EVIDENCE.listOperation : 0) +
      profile.searchScore * (EVIDENCE.search + EVIDENCE.searchForName * named) +
      (profile.personal ? (context.personal ? EVIDENCE.ownForMy : EVIDENCE.own) : 0) +
      (isWithinNamed(profile, kinds, context) ? EVIDENCE.partOfNamed : 0) +
      (itself && consumer.intent === 'create' ? EVIDENCE.self : 0);
    scored.push({ profile, score: evidence * confidence * extraIdPenalty(profile, consumer, id, context) });
  }
  return topSources(scored, context.allows);
}

/** The searches that can look a name up: those that return its kind, and those already ranked for an id. */
function searchesFor(mention: Mention, ranked: Probabilities, { graph, mentioned, allows }: ClauseContext): Scored[] {
  const byKind = [...mentioned].flatMap((kind) =>
    graph.producers(kind).flatMap(({ profile, confidence }) => {
      const directness = profile.searchScore * 0.7 ** profile.segments.length;
      return directness ? { profile, score: confidence * directness * likelihoodOfKind(mention, [kind]) } : [];
    }),
  );
  const alreadyRanked = [...ranked.keys()].flatMap((profile) => (profile.searchScore ? { profile, score: 0 } : []));
  const scored = [...byKind, ...alreadyRanked].map(({ profile, score }) => ({
    profile,
    score: score + SEARCH_ALREADY_RANKED * profile.searchScore * (ranked.get(profile) ?? 0),
  }));
  return topSources(scored, allows);
}

/** For "X's latest post": the reads that list such things within what X may be. */
function partsOf(mention: Mention, context: ClauseContext): Scored[] {
  const scored = mention.owned
    .flatMap(context.graph.producers)
    .filter(({ profile }) => isWithinNamed(profile, mention.owned, context))
    .map(({ profile, confidence }) => {
      const likelihood = likelihoodOfKind(mention, profile.owners.slice(0, 1));
      return { profile, score: (confidence * likelihood * (1 + context.textScore(profile))) / profile.owners.length };
    });
  return topSources(scored, context.allows);
}

/** A search returns a short record, and a question about the thing often needs the full one. */
function detailsAfter(searches: Scored[], { graph, textScore, allows }: ClauseContext): Scored[] {
  const scored = searches.flatMap(({ profile: search, score }) =>
    graph.details(search).map((profile) => ({ profile, score: score * (1 + textScore(profile)) })),
  );
  return topSources(scored, allows);
}

function topSources(scored: Scored[], allows: ClauseContext['allows']): Scored[] {
  const top: Scored[] = [];
  for (const entry of scored.sort((a, b) => b.score - a.score)) {
    if (top.length === MAX_SOURCES) break;
    if (allows(entry.profile) && !top.some(({ profile }) => profile === entry.profile)) top.push(entry);
  }
  return top;
}

/** For "a member of X": whether the read lists things within something that X may be. */
function isWithinNamed({ owners, item }: Profile, kinds: string[], { mentions }: ClauseContext): boolean {
  const [owner] = owners;
  if (!owner || item) return false;
  return mentions
    .filter((mention) => !kinds.some((kind) => mention.kinds.get(kind) === 1))
    .some(
      (mention) => mention.owned.length + mention.kinds.size > 0 && likelihoodOfKind(mention, [owner]) >= PLAUSIBLE,
    );
}

function likelihoodOfKind(mention: Mention, kinds: string[]): number {
  if (mention.personal) return 0.1;
  if (kinds.some((kind) => mention.owned.includes(kind) && !mention.kinds.has(kind))) return 0.2;
  const otherwise = UNSTATED_KIND * (1 - 0.85 * Math.max(0, ...mention.kinds.values()));
  return Math.max(otherwise, ...kinds.map((kind) => mention.kinds.get(kind) ?? 0));
}

/** Lowers a source's score for each id in its own path, except those that the consumer takes in the same place. */
function extraIdPenalty({ segments }: Profile, consumer: Profile, id: IdInput, context: ClauseContext): number {
  const { mentioned, mentions } = context;
  const unmentioned = mentions.some(({ kinds }) => kinds.size === 0) ? EXTRA_ID.maybeNamed : EXTRA_ID.unmentioned;
  let factor = 1;
  let shared = true;
  for (const [at, { variable, text }] of segments.entries()) {
    const theirs = consumer.segments[at];
    shared &&= variable ? theirs?.variable !== undefined : theirs?.text === text;
    const kind = variable && segments[at - 1]?.terms.at(-1);
    if (!kind) continue;
    if (id.kinds.includes(kind)) factor *= EXTRA_ID.sameKind;
    else if (!shared) factor *= mentioned.has(kind) ? EXTRA_ID.mentioned : unmentioned;
  }
  return factor;
}

/** How many likely operations have their ids traced, and how many ids of each. */
const TRACED = { operations: 5, ids: 6 };
/** The highest probability of an operation that is ranked for each reason. */
const PROBABILITY = { prerequisite: 0.8, search: 0.85, anySearch: 0.35, part: 0.55, details: 0.35, perHop: [1, 0.6] };
/** How likely it is that an id has to be fetched first. */
const MUST_FETCH = { opaque: 0.9, mentioned: 0.5, other: 0.25, optional: 0.4 };

/** The best match of each clause, then the other operations by the probability that the task needs them. */
export function rankSteps(task: Task, context: RankingContext): Profile[] {
  const ranked: Probabilities = new Map();
  const bestMatches: Profile[] = [];
  const knownIds = new Set(task.knownIds);
  const mentioned = mentionedKinds(task, context);
  for (const clause of task.clauses) {
    const found = matchClause(clause, context);
    if (!found) {
      if (clause.intent === 'read' && clause.mentions.length > 0)
        addEvidence(ranked, anySearch(context), PROBABILITY.anySearch);
      continue;
    }
    const personal = clause.concepts.some(({ term }) => term === PERSONAL);
    const clauseContext: ClauseContext = {
      ...context,
      ...found,
      mentions: task.mentions,
      mentioned,
      personal,
      knownIds,
    };
    let frontier = found.matched;
    addEvidence(ranked, frontier);
    for (const hop of PROBABILITY.perHop) {
      frontier = traceIds(frontier, clauseContext);
      addEvidence(ranked, frontier, hop);
    }
    for (const mention of clause.mentions) lookUp(mention, ranked, clauseContext);
    if (found.bestMatch.intent === 'create') knownIds.add(found.bestMatch.actions.at(-1) ?? '');
    bestMatches.push(found.bestMatch);
  }
  return [...bestMatches, ...mostProbable(ranked).map(([profile]) => profile)];
}

function mostProbable(ranked: Probabilities): [Profile, number][] {
  return [...ranked].sort((a, b) => b[1] - a[1]);
}

function mentionedKinds({ clauses, mentions }: Task, { graph }: RankingContext): Set<string> {
  const said = clauses.flatMap(({ concepts }) => concepts.flatMap(({ forms }) => [...forms.keys()]));
  return new Set([...said, ...mentions.flatMap(({ kinds }) => [...kinds.keys()])].filter(graph.isKind));
}

/** A question about a name, in words that the API lacks, can still start with a search for that name. */
function anySearch({ graph, allows }: RankingContext): Probabilities {
  return new Map(graph.searches.filter(allows).map((profile) => [profile, profile.searchScore]));
}

function lookUp(mention: Mention, ranked: Probabilities, context: ClauseContext): void {
  addEvidence(ranked, toProbabilities(partsOf(mention, context)), PROBABILITY.part);
  if (mention.personal) return;
  const searches = searchesFor(mention, ranked, context);
  addEvidence(ranked, toProbabilities(searches), PROBABILITY.search);
  if (context.bestMatch.intent === 'read')
    addEvidence(ranked, toProbabilities(detailsAfter(searches, context)), PROBABILITY.details);
}

/** The probabilities of the operations that must be called just before these. */
function traceIds(consumers: Probabilities, context: ClauseContext): Probabilities {
  const before: Probabilities = new Map();
  for (const [consumer, probability] of mostProbable(consumers).slice(0, TRACED.operations)) {
    const prerequisites = context.graph.prerequisites(consumer).filter(context.allows);
    const equally = toProbabilities(prerequisites.map((profile) => ({ profile, score: 1 })));
    addEvidence(before, equally, probability * PROBABILITY.prerequisite);
    const ids = context.graph.idInputs(consumer).filter((id) => mustFetch(id, context) > 0);
    const distinct = ids.filter((id, at) => !ids.slice(0, at).some(({ kinds }) => kinds.at(-1) === id.kinds.at(-1)));
    for (const id of distinct.slice(0, TRACED.ids)) {
      const sources = toProbabilities(sourcesOf(consumer, id, context), SOURCE_EXPONENT);
      addEvidence(before, sources, probability * mustFetch(id, context));
    }
  }
  return before;
}

function mustFetch({ kinds, required, opaque }: IdInput, { mentioned, knownIds }: ClauseContext): number {
  if (kinds.some((kind) => knownIds.has(kind))) return 0;
  const isMentioned = kinds.some((kind) => mentioned.has(kind));
  if (!required && !isMentioned) return 0;
  const unknown = isMentioned ? MUST_FETCH.mentioned : MUST_FETCH.other;
  return (required ? 1 : MUST_FETCH.optional) * (opaque ? MUST_FETCH.opaque : unknown);
}
