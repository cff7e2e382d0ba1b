import type { Intent } from '../../base/verbs.ts';
import { type Concept, synonymsOf } from './concept.ts';
import { PERSONAL } from './lexicon.ts';
import type { Profile } from './profile.ts';
import type { Clause } from './task.ts';
import type { TextIndex } from './text-index.ts';

/** How well what an operation does (inner keys) suits what a clause asks for. */
const INTENT_FIT: Record<Intent, Partial<Record<Intent, number>>> = {
  read: { read: 1, act: 0.45, create: 0.35, update: 0.35, delete: 0.3 },
  create: { read: 0.4, act: 0.85, create: 1, update: 0.7, delete: 0.3 },
  update: { read: 0.4, act: 0.85, create: 0.65, update: 1, delete: 0.35 },
  delete: { read: 0.4, act: 0.7, create: 0.4, update: 0.5, delete: 1 },
  act: { read: 0.55, act: 1, create: 0.9, update: 1, delete: 0.55 },
  none: { read: 1, act: 0.85, create: 0.8, update: 0.75, delete: 0.65 },
};
/** Factors on an operation's score. */
const FACTOR = {
  sameVerb: 1.2,
  similarVerb: 1.1,
  personalUnasked: 0.9,
  deprecated: 0.8,
  itemForPlural: 0.78,
  verbIsAction: 1.4,
  anyId: 0.95,
  noResponse: 0.88,
  unaskedSearch: 0.8,
  unmentionedId: 0.85,
};
/** The part of its score that an operation keeps when its title and path are all about something else. */
const OFF_TOPIC = 0.45;

export interface Scored {
  profile: Profile;
  score: number;
}

/** How each operation matches one concept, by profile id. */
export interface Match {
  concept: Concept;
  /** The score of a full match. */
  fullScore: number;
  ids: number[];
  strengths: Float32Array;
  shares: Float32Array;
}

export function matchConcept(concept: Concept, index: TextIndex): Match {
  const strengths = new Float32Array(index.size);
  const shares = new Float32Array(index.size);
  const ids: number[] = [];
  const forms = [...concept.forms];
  const idfs = forms.map(([form]) => index.idf(form));
  const idf = index.isKeyword(concept.term) ? index.idf(concept.term) : Math.max(...idfs);
  for (const [at, [form, similarity]] of forms.entries()) {
    // A common synonym of a rare word scores as the common word that it is.
    const scale = similarity * Math.min(1, (idfs[at] ?? 0) / idf);
    index.each(form, (id, weight, share) => {
      if (strengths[id] === 0) ids.push(id);
      strengths[id] = Math.max(strengths[id] ?? 0, weight * scale);
      shares[id] = Math.max(shares[id] ?? 0, share * similarity);
    });
  }
  return { concept, fullScore: concept.weight * idf, ids, strengths, shares };
}

/** Each operation's score, by profile id. `weigh` scales single matches. */
export function scoreMatches(
  profiles: Profile[],
  matches: Match[],
  clause: Clause,
  weigh: (match: Match) => number = () => 1,
): Float32Array {
  const scores = new Float32Array(profiles.length);
  const focus = new Float32Array(profiles.length);
  for (const match of matches) {
    const fullScore = match.fullScore * weigh(match);
    const focusWeight = match.concept.weight < 0.4 ? match.concept.weight : 1;
    for (const id of match.ids) {
      scores[id] = (scores[id] ?? 0) + fullScore * (match.strengths[id] ?? 0);
      focus[id] = (focus[id] ?? 0) + focusWeight * (match.shares[id] ?? 0);
    }
  }
  const prior = createPrior(matches, clause);
  for (const profile of profiles) {
    const score = scores[profile.id];
    if (!score) continue;
    scores[profile.id] = score * prior(profile) * (OFF_TOPIC + (1 - OFF_TOPIC) * Math.min(focus[profile.id] ?? 0, 1));
  }
  return scores;
}

/** Returns the factor on an operation's score for everything but its words: its method, ids, deprecation and so on. */
function createPrior(matches: Match[], { intent, verb = '', mentions }: Clause) {
  const personal = matches.some(({ concept }) => concept.term === PERSONAL);
  const plurals = new Set(matches.filter(({ concept }) => concept.plural).map(({ concept }) => concept.term));
  const queryTerms = new Set(matches.flatMap(({ concept }) => [...concept.forms.keys()]));
  const similarVerbs = synonymsOf(verb);
  return (profile: Profile): number => {
    let factor = (INTENT_FIT[intent][profile.intent] ?? 0) * (1 - Math.min(profile.segments.length, 20) / 100);
    const mayBeAction = intent !== 'read' && profile.intent !== 'read' && profile.intent !== 'delete';
    if (mayBeAction && (profile.actions.includes(verb) || (intent === 'act' && profile.verb === verb)))
      factor *= FACTOR.verbIsAction;
    else if (intent !== 'read' && profile.verb === verb) factor *= FACTOR.sameVerb;
    else if (intent !== 'read' && similarVerbs.includes(profile.verb)) factor *= FACTOR.similarVerb;
    if (profile.personal && !personal) factor *= FACTOR.personalUnasked;
    if (profile.intent === 'read' && !profile.response) factor *= FACTOR.noResponse;
    // A search is usually needed only for an id, and steps.ts already scores that.
    if (profile.searchScore === 1 && !queryTerms.has('search')) factor *= FACTOR.unaskedSearch;
    if (profile.tool.operation.deprecated) factor *= FACTOR.deprecated;
    if (profile.item && plurals.has(profile.item)) factor *= FACTOR.itemForPlural;
    for (const kind of profile.owners)
      factor *= mentions.length > 0 || queryTerms.has(kind) ? FACTOR.anyId : FACTOR.unmentionedId;
    return factor;
  };
}

/** The best few that pass a test, best first. A tie goes to the earlier operation. */
export function best(profiles: Profile[], scores: Float32Array, count: number, test: (profile: Profile) => boolean) {
  const top: Scored[] = [];
  for (const profile of profiles) {
    const score = scores[profile.id] ?? 0;
    if (score <= (top[count - 1]?.score ?? 0) || !test(profile)) continue;
    top.splice(top.findLastIndex((other) => other.score >= score) + 1, 0, { profile, score });
    top.length = Math.min(top.length, count);
  }
  return top;
}

/** How many of the best scores share the probability. */
const COMPETITORS = 8;

/** For each operation, roughly the probability that the task needs it. */
export type Probabilities = Map<Profile, number>;

/**
 * Turns scores, best first, into probabilities; a higher `exponent` favours the best more.
 * Close scores lower one another, but by less than if only one could be right.
 */
export function toProbabilities(scored: Scored[], exponent = 4): Probabilities {
  const odds = scored.map(({ score }) => (score / (scored[0]?.score ?? 1)) ** exponent);
  const divisor = Math.sqrt(odds.slice(0, COMPETITORS).reduce((sum, each) => sum + each, 0));
  return new Map(scored.map(({ profile }, at) => [profile, (odds[at] ?? 0) / divisor]));
}

/** Combines independent probabilities (a noisy OR) into `ranked`. */
export function addEvidence(ranked: Probabilities, more: Probabilities, factor = 1): void {
  for (const [profile, probability] of more) {
    ranked.set(profile, 1 - (1 - (ranked.get(profile) ?? 0)) * (1 - Math.min(probability * factor, 0.99)));
  }
}
