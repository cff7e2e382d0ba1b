import { type Concept, synonymsOf } from './concept.ts';
import { type Intent, PERSONAL } from './lexicon.ts';
import type { Profile } from './profile.ts';
import type { Clause } from './task.ts';
import type { TextIndex } from './text-index.ts';

/** How well what an operation does (inner keys) suits what a clause asks for. */
const FIT: Record<Intent, Partial<Record<Intent, number>>> = {
  read: { read: 1, act: 0.45, create: 0.35, update: 0.35, delete: 0.3 },
  create: { read: 0.4, act: 0.85, create: 1, update: 0.7, delete: 0.3 },
  update: { read: 0.4, act: 0.85, create: 0.65, update: 1, delete: 0.35 },
  delete: { read: 0.4, act: 0.7, create: 0.4, update: 0.5, delete: 1 },
  act: { read: 0.55, act: 1, create: 0.9, update: 1, delete: 0.55 },
  none: { read: 1, act: 0.85, create: 0.8, update: 0.75, delete: 0.65 },
};
const FACTOR = {
  sameVerb: 1.2,
  likeVerb: 1.1,
  notMine: 0.9,
  deprecated: 0.8,
  oneOfMany: 0.78,
  commanded: 1.4,
  anyId: 0.95,
  noAnswer: 0.88,
  unaskedSearch: 0.8,
  unspokenId: 0.85,
};
/** The part of its score that an operation keeps when its title and path are all about something else. */
const UNFOCUSED = 0.45;

type Asked = Pick<Clause, 'intent' | 'verb' | 'mentions'>;

export interface Scored {
  profile: Profile;
  score: number;
}

/** How each operation matches one concept, by profile id. */
export interface Match {
  concept: Concept;
  /** What a full match is worth. */
  worth: number;
  ids: number[];
  strengths: Float32Array;
  shares: Float32Array;
}

export function matchConcept(concept: Concept, index: TextIndex): Match {
  const strengths = new Float32Array(index.size);
  const shares = new Float32Array(index.size);
  const ids: number[] = [];
  const forms = [...concept.forms];
  const rarities = forms.map(([form]) => index.rarity(form));
  const rarity = index.isCentral(concept.term) ? index.rarity(concept.term) : Math.max(...rarities);
  for (const [at, [form, closeness]] of forms.entries()) {
    // A common word is not made rare by standing in for one.
    const scale = closeness * Math.min(1, (rarities[at] ?? 0) / rarity);
    index.each(form, (id, weight, share) => {
      if (strengths[id] === 0) ids.push(id);
      strengths[id] = Math.max(strengths[id] ?? 0, weight * scale);
      shares[id] = Math.max(shares[id] ?? 0, share * closeness);
    });
  }
  return { concept, worth: concept.weight * rarity, ids, strengths, shares };
}

/** Scores operations on the matches, each of which counts for the part that `counts` gives. */
export function scoreMatches(
  profiles: Profile[],
  matches: Match[],
  asked: Asked,
  counts: (match: Match) => number = () => 1,
): Float32Array {
  const scores = new Float32Array(profiles.length);
  const focus = new Float32Array(profiles.length);
  for (const match of matches) {
    const worth = match.worth * counts(match);
    const attention = match.concept.weight < 0.4 ? match.concept.weight : 1;
    for (const id of match.ids) {
      scores[id] = (scores[id] ?? 0) + worth * (match.strengths[id] ?? 0);
      focus[id] = (focus[id] ?? 0) + attention * (match.shares[id] ?? 0);
    }
  }
  const aptness = createAptness(matches, asked);
  for (const profile of profiles) {
    const score = scores[profile.id];
    if (!score) continue;
    scores[profile.id] = score * aptness(profile) * (UNFOCUSED + (1 - UNFOCUSED) * Math.min(focus[profile.id] ?? 0, 1));
  }
  return scores;
}

/** All that counts for or against an operation, other than its words. */
function createAptness(matches: Match[], { intent, verb = '', mentions }: Asked) {
  const personal = matches.some(({ concept }) => concept.term === PERSONAL);
  const plurals = new Set(matches.filter(({ concept }) => concept.plural).map(({ concept }) => concept.term));
  const spoken = new Set(matches.flatMap(({ concept }) => [...concept.forms.keys()]));
  const likeVerbs = synonymsOf(verb);
  return (profile: Profile): number => {
    let factor = (FIT[intent][profile.intent] ?? 0) * (1 - Math.min(profile.segments.length, 20) / 100);
    const mayCommand = intent !== 'read' && profile.intent !== 'read' && profile.intent !== 'delete';
    if (mayCommand && (profile.actions.includes(verb) || (intent === 'act' && profile.verb === verb)))
      factor *= FACTOR.commanded;
    else if (intent !== 'read' && profile.verb === verb) factor *= FACTOR.sameVerb;
    else if (intent !== 'read' && likeVerbs.includes(profile.verb)) factor *= FACTOR.likeVerb;
    if (profile.personal && !personal) factor *= FACTOR.notMine;
    if (profile.intent === 'read' && !profile.response) factor *= FACTOR.noAnswer;
    // A search is mostly a step on the way, which its role as a source of ids already counts.
    if (profile.finder === 1 && !spoken.has('search')) factor *= FACTOR.unaskedSearch;
    if (profile.deprecated) factor *= FACTOR.deprecated;
    if (profile.item && plurals.has(profile.item)) factor *= FACTOR.oneOfMany;
    for (const kind of profile.owners)
      factor *= mentions.length > 0 || spoken.has(kind) ? FACTOR.anyId : FACTOR.unspokenId;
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

/** How steeply a lower score lowers a chance. */
export const STEEPNESS = { match: 4, source: 2 };
const RIVALS = 8;

/** For each operation, roughly the chance that the task needs it. */
export type Chances = Map<Profile, number>;

/** Scores, best first, as chances. Close rivals lower one another, but by less than if only one could be right. */
export function toChances(scored: Scored[], steepness = STEEPNESS.match): Chances {
  const odds = scored.map(({ score }) => (score / (scored[0]?.score ?? 1)) ** steepness);
  const rivalry = Math.sqrt(odds.slice(0, RIVALS).reduce((sum, each) => sum + each, 0));
  return new Map(scored.map(({ profile }, at) => [profile, (odds[at] ?? 0) / rivalry]));
}

/** Adds independent reasons to need an operation. */
export function raise(chances: Chances, more: Chances, factor = 1): void {
  for (const [profile, chance] of more) {
    chances.set(profile, 1 - (1 - (chances.get(profile) ?? 0)) * (1 - Math.min(chance * factor, 0.99)));
  }
}

export function likeliest(chances: Chances): [Profile, number][] {
  return [...chances].sort((a, b) => b[1] - a[1]);
}
