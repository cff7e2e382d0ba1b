import type { Intent } from '../../base/verbs.ts';
import { PEOPLE, synonymsOf } from './lexicon.ts';
import type { Profile } from './profile.ts';
import type { Clause } from './task.ts';
import type { TextIndex } from './text-index.ts';

/** The most hits of a search. It is fixed, so that a larger `limit` only extends the same list. */
export const CANDIDATES = 50;

/** How well what an operation does (inner keys) suits what a clause asks for. */
const INTENT_FIT: Record<Clause['intent'], Partial<Record<Intent, number>>> = {
  read: { read: 1, act: 0.45, create: 0.35, update: 0.35, delete: 0.35 },
  create: { read: 0.3, act: 0.85, create: 1, update: 0.7, delete: 0.3 },
  add: { read: 0.3, act: 0.9, create: 1, update: 1, delete: 0.3 },
  update: { read: 0.3, act: 0.85, create: 0.65, update: 1, delete: 0.3 },
  delete: { read: 0.3, act: 0.7, create: 0.4, update: 0.55, delete: 1 },
  act: { read: 0.4, act: 1, create: 0.85, update: 1, delete: 0.5 },
  none: { read: 1, act: 0.8, create: 0.8, update: 0.8, delete: 0.65 },
};
/** Factors on an operation's score. To judge a change to any weight, run `npm run test:recall`. */
const FACTOR = {
  verbIsAction: 1.4,
  similarVerb: 1.15,
  itemForPlural: 0.78,
  segment: 0.97,
  unmentionedInput: 0.88,
  withinPlace: 1.2,
  repeat: 0.9,
};
/** An operation's score grows with this power of the number of operations below its path. */
const BREADTH_POWER = 0.03;
/** The part of its score that an operation keeps when its title and path are all about something else. */
const OFF_TOPIC = 0.4;
/** A match of this strength, as in a field's description, accounts for a word of the clause. */
const ACCOUNTED = 0.3;

export interface Scored {
  profile: Profile;
  score: number;
}

/**
 * The operations that match a clause, best first. A good match accounts for all the clause's words, if only in its
 * fields, and the clause accounts for all of its title and path. So the general operation beats a niche one.
 */
export function matchClause(
  clause: Clause,
  profiles: Profile[],
  index: TextIndex,
  allows: (profile: Profile) => boolean,
): Scored[] {
  const perOperation = () => new Float32Array(profiles.length);
  const [scores, coverage, focus] = [perOperation(), perOperation(), perOperation()];
  const total = clause.concepts.reduce((sum, { weight, optional }) => sum + (optional ? 0 : weight), 0);
  // A clause that has only optional words leaves nothing to account for.
  if (total === 0) coverage.fill(1);
  for (const { term, weight, forms, optional } of clause.concepts) {
    const [strengths, shares] = [perOperation(), perOperation()];
    for (const [form, similarity] of forms) {
      index.each(form, (id, strength, share) => {
        strengths[id] = Math.max(strengths[id] ?? 0, strength * similarity);
        shares[id] = Math.max(shares[id] ?? 0, share * similarity);
      });
    }
    const idf = index.isKeyword(term) ? index.idf(term) : Math.max(...[...forms.keys()].map(index.idf));
    strengths.forEach((strength, id) => {
      if (strength === 0) return;
      scores[id] = (scores[id] ?? 0) + weight * idf * strength;
      if (!optional) coverage[id] = (coverage[id] ?? 0) + (weight / total) * Math.min(1, strength / ACCOUNTED);
      focus[id] = (focus[id] ?? 0) + Math.min(1, 2 * weight) * (shares[id] ?? 0);
    });
  }
  const exact = new Set(clause.concepts.map(({ term }) => term));
  const prior = createPrior(clause, index);
  const top: Scored[] = [];
  for (const profile of profiles) {
    const { id } = profile;
    if (!scores[id]) continue;
    // Generated titles can be wordy or wrong, so a path that the clause says in full is on topic by itself.
    const saysPath = profile.segments.every(({ terms }) => terms.every((term) => exact.has(term)));
    const onTopic = saysPath ? 1 : OFF_TOPIC + (1 - OFF_TOPIC) * Math.min(focus[id] ?? 0, 1);
    const score = scores[id] * Math.sqrt(coverage[id] ?? 0) * onTopic * prior(profile, coverage[id] ?? 0);
    if (score <= (top[CANDIDATES - 1]?.score ?? 0) || !allows(profile)) continue;
    top.splice(top.findLastIndex((other) => other.score >= score) + 1, 0, { profile, score });
    top.length = Math.min(top.length, CANDIDATES);
  }
  return diversified(top);
}

/** Returns the factor on an operation's score for everything but its words. */
function createPrior({ intent, verb, concepts }: Clause, index: TextIndex) {
  const plurals = new Set(concepts.filter(({ plural }) => plural).map(({ term }) => term));
  const said = new Set(concepts.flatMap(({ forms }) => [...forms.keys()]));
  // "To a user" says who gets something, not where it is kept.
  const places = concepts.filter(({ term, place }) => place && !PEOPLE.has(term));
  const isPlace = (kind: string) => places.some(({ forms }) => forms.get(kind) === 1);
  const verbs = new Set(intent === 'read' ? [] : [verb, ...synonymsOf(verb)]);
  return (profile: Profile, coverage: number): number => {
    let factor = (INTENT_FIT[intent][profile.intent] ?? 0) * index.breadth(profile) ** BREADTH_POWER;
    const mayBeAction = intent !== 'read' && profile.intent !== 'read' && profile.intent !== 'delete';
    const isAction = profile.actions.includes(verb) || (intent === 'act' && profile.verb === verb);
    // The right verb counts only with the right object: "Rename a user" does not rename a file.
    if (coverage > 0.5) {
      if (mayBeAction && isAction) factor *= FACTOR.verbIsAction;
      else if (verbs.has(profile.verb)) factor *= FACTOR.similarVerb;
    }
    if (profile.item && plurals.has(profile.item)) factor *= FACTOR.itemForPlural;
    for (const kind of profile.owners) if (!said.has(kind)) factor *= FACTOR.unmentionedInput;
    // "Add a member to a team" is done under `/teams/{id}`, and creates no team.
    if (profile.owners.some(isPlace)) factor *= FACTOR.withinPlace;
    return factor * FACTOR.segment ** profile.segments.length;
  };
}

/** Many APIs repeat an operation for each kind of owner. The repeats make way for other readings of the clause. */
function diversified(scored: Scored[]): Scored[] {
  const seen = new Map<string, number>();
  const lowered = scored.map(({ profile, score }) => {
    const key = `${profile.intent} ${profile.segments.findLast(({ terms }) => terms.length > 0)?.terms}`;
    const repeats = seen.get(key) ?? 0;
    seen.set(key, repeats + 1);
    return { profile, score: score * FACTOR.repeat ** repeats };
  });
  return lowered.sort((a, b) => b.score - a.score);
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
