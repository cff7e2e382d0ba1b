import type { ClauseMatches, Context } from './clause-matches.ts';
import type { Need } from './id-graph.ts';
import { PERSONAL } from './lexicon.ts';
import type { Scored } from './match.ts';
import type { Mention } from './mentions.ts';
import type { Profile } from './profile.ts';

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
export function sourcesOf(consumer: Profile, need: Need, clues: Clues): Scored[] {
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
export function findersOf(mention: Mention, chances: Map<Profile, number>, { graph, spoken, allows }: Clues): Scored[] {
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
export function detailsAfter(finders: Scored[], { graph, wording, allows }: Clues): Scored[] {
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
