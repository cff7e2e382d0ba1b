import type { Scored } from './match.ts';
import type { Profile } from './profile.ts';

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
