import type { IdGraph, Need } from './id-graph.ts';
import { best, type Match, matchConcept, type Scored, scoreMatches } from './match.ts';
import type { Profile } from './profile.ts';
import type { Clause, Task } from './task.ts';
import { PERSONAL, type TextIndex } from './text-index.ts';

export const T: Record<string, number> = {
  sharp: 4,
  left: 0.8,
  follow: 5,
  opaque: 0.9,
  plain: 0.3,
  finder: 3,
  lister: 1,
  text: 2,
  kindBoost: 0.4,
  second: 0.6,
  base: 0.05,
  loose: 0.6,
  done: 0.85,
  soft: 0.7,
  opt: 0.4,
};

export interface Context {
  profiles: Profile[];
  index: TextIndex;
  graph: IdGraph;
  allows(profile: Profile): boolean;
}

type Chances = Map<Profile, number>;

export function rankSteps(task: Task, context: Context, limit: number): Profile[] {
  const { profiles, index, graph, allows } = context;
  const chances: Chances = new Map();
  const raise = (into: Chances, profile: Profile, chance: number) =>
    into.set(profile, 1 - (1 - (into.get(profile) ?? 0)) * (1 - Math.min(chance, 0.99)));
  const reads = (profile: Profile) => profile.intent === 'read' && allows(profile);
  let first: Profile | undefined;
  const mentioned = new Set(task.clauses.flatMap(({ concepts }) => concepts.flatMap(({ forms }) => [...forms.keys()])));
  const named = (kind: string) => Math.max(0, ...task.mentions.map(({ kinds }) => kinds.get(kind) ?? 0));
  const created = new Set<string>();

  for (const clause of task.clauses) {
    const matches = clause.concepts.map((concept) => matchConcept(concept, index));
    const candidates = best(
      profiles,
      scoreMatches(profiles, matches, () => 1, clause),
      limit + 20,
      allows,
    );
    for (const candidate of candidates) {
      const needs = graph.needs(candidate.profile).filter((need) => need.required);
      if (task.mentions.length > 0) {
        const fits = Math.max(0, ...needs.flatMap(({ kinds }) => kinds.map(named)));
        candidate.score *= 1 + T.kindBoost! * fits + (needs.length > 0 || candidate.profile.finder ? 0.2 : 0);
      }
    }
    candidates.sort((a, b) => b.score - a.score);
    const top = candidates[0];
    if (!top) continue;
    first ??= top.profile;
    const direct = spread(candidates);
    const open = (match: Match) =>
      match.concept === clause.verb
        ? 0
        : match.concept.term === PERSONAL
          ? 0.7
          : 1 - T.done! * Math.min(1, match.strengths[top.profile.id] ?? 0);
    const leftover = scoreMatches(profiles, matches, open, { intent: 'read' });
    const others = best(profiles, leftover, 5, (profile) => profile !== top.profile && reads(profile));
    const unexplained = Math.min(1, (others[0]?.score ?? 0) / (0.5 * top.score));
    const local: Chances = new Map(direct);
    for (const [profile, chance] of spread(others)) raise(local, profile, chance * unexplained * T.left!);

    const reading = scoreMatches(profiles, matches, (m) => (m.concept === clause.verb ? 0 : 0.3 + 0.7 * open(m)), {
      intent: 'read',
    });
    const bestReading = best(profiles, reading, 1, reads)[0]?.score ?? 1;
    const personal = clause.concepts.some(({ term }) => term === PERSONAL);

    const sources = (consumer: Profile, need: Need): Scored[] => {
      const kinds = need.kinds.length > 0 ? need.kinds : [...mentioned].filter(graph.isResource);
      const found = new Map<Profile, number>();
      for (const kind of kinds)
        for (const { profile, strength } of graph.producers(kind))
          found.set(profile, Math.max(strength, found.get(profile) ?? 0));
      if (need.kinds.length === 0) for (const p of profiles) if (p.finder && !found.has(p)) found.set(p, 0.6);
      if (need.lister) found.set(need.lister, 1);
      const lookup = Math.max(
        0,
        ...task.mentions.map((m) => {
          if (m.personal) return 0.1;
          const sure = Math.max(0, ...m.kinds.values());
          return Math.max(...kinds.map((k) => m.kinds.get(k) ?? 0), T.loose! * (1 - 0.7 * sure));
        }),
      );
      const out: Scored[] = [];
      for (const [profile, strength] of found) {
        if (profile === consumer || profile.tool.catalog !== consumer.tool.catalog) continue;
        const variables = profile.segments.filter(
          (s, at) => s.variable && consumer.segments[at]?.text !== s.text,
        ).length;
        const circular = profile.segments.some(
          (s, at) => s.variable && need.kinds.includes(profile.segments[at - 1]?.terms.at(-1) ?? ''),
        );
        const text = Math.min(1, (reading[profile.id] ?? 0) / bestReading);
        const dedicated = /search|lookup|typeahead|autocomplete/i.test(profile.tool.operation.path) ? 1 : 0.6;
        let score = T.base! + T.text! * text ** 3 + (profile === need.lister ? T.lister! : 0);
        if (profile.finder) score += dedicated * (0.15 + T.finder! * lookup);
        if (profile.personal) score += personal ? 0.5 : 0.1;
        out.push({ profile, score: score * strength * (circular ? 0.05 : 0.6 ** variables) });
      }
      return out
        .sort((a, b) => b.score - a.score)
        .filter(({ profile }) => allows(profile))
        .slice(0, 4);
    };

    let frontier = local;
    for (const [profile, chance] of local) raise(chances, profile, chance);
    for (const damping of [1, T.second!]) {
      const next: Chances = new Map();
      for (const [consumer, chance] of [...frontier].sort((a, b) => b[1] - a[1]).slice(0, T.follow)) {
        for (const linker of graph.linkedFrom(consumer).filter(allows).slice(0, 3)) raise(next, linker, chance * 0.7);
        const seen = new Set<string>();
        for (const need of graph.needs(consumer).slice(0, 8)) {
          if (seen.has(need.kinds.join())) continue;
          seen.add(need.kinds.join());
          if (need.kinds.some((kind) => task.given.has(kind) || created.has(kind))) continue;
          const spoken = need.kinds.some((kind) => mentioned.has(kind) || named(kind) > 0);
          const urgency =
            (need.required ? 1 : spoken ? T.opt! : 0) * (need.opaque ? T.opaque! : spoken ? 0.5 : T.plain!);
          if (urgency === 0) continue;
          for (const [profile, share] of spread(sources(consumer, need), 2))
            raise(next, profile, chance * urgency * share * damping);
        }
      }
      for (const [profile, chance] of next) raise(chances, profile, chance);
      frontier = next;
    }
    if (top.profile.intent === 'create') created.add(top.profile.segments.at(-1)?.terms.at(-1) ?? '');
  }
  for (const mention of task.mentions.filter((m) => !m.personal)) {
    const kinds =
      mention.kinds.size > 0
        ? [...mention.kinds]
        : [...mentioned].filter(graph.isResource).map((k) => [k, 0.5] as const);
    const finders = kinds.flatMap(([kind, sure]) =>
      graph
        .producers(kind)
        .filter(({ profile }) => profile.finder && allows(profile))
        .map(({ profile, strength }) => ({
          profile,
          score:
            sure * strength * 0.7 ** profile.segments.length * (/search/.test(profile.tool.operation.path) ? 1.6 : 1),
        })),
    );
    const sure = Math.max(0, ...kinds.map(([, s]) => s));
    for (const [profile, share] of spread(finders.sort((a, b) => b.score - a.score).slice(0, 3)))
      raise(chances, profile, share * sure * T.soft!);
  }
  const ranked = [...chances].sort((a, b) => b[1] - a[1]).map(([profile]) => profile);
  return first ? [first, ...ranked.filter((profile) => profile !== first)].slice(0, limit) : ranked.slice(0, limit);
}

function spread(scored: Scored[], sharpness = T.sharp!): Chances {
  const top = scored[0]?.score ?? 1;
  const odds = scored.map(({ profile, score }) => [profile, (score / top) ** sharpness] as const);
  const total = odds.slice(0, 8).reduce((sum, [, odd]) => sum + odd, 0) ** 0.5;
  return new Map(odds.map(([profile, odd]) => [profile, odd / total]));
}
