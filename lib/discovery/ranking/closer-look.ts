import type { IdGraph } from './id-graph.ts';
import type { Profile } from './profile.ts';
import type { Clause } from './task.ts';
import { splitWords } from './words.ts';

const BONUS = { takesAnId: 0.2, takesNamedKind: 0.4, samePhrasing: 0.5, wholePath: 0.3, directObject: 0.45 };

/** A factor for the few best matches, from signs that would cost too much to read for every operation. */
export function closerLook(profile: Profile, clause: Clause, graph: IdGraph): number {
  return (
    takesNamed(profile, clause, graph) *
    actsOnObject(profile, clause, graph) *
    samePhrasing(profile, clause) *
    wholePath(profile, clause)
  );
}

/** A clause that names something is about an operation that can be told which. */
function takesNamed(profile: Profile, { mentions }: Clause, graph: IdGraph): number {
  if (mentions.length === 0) return 1;
  const needs = graph.needs(profile).filter(({ required }) => required);
  const fits = needs.flatMap(({ kinds }) => kinds.flatMap((kind) => mentions.map((each) => each.kinds.get(kind) ?? 0)));
  return 1 + (needs.length > 0 || profile.finder ? BONUS.takesAnId : 0) + BONUS.takesNamedKind * Math.max(0, ...fits);
}

/** "Delete the card on the board" deletes a card: the first kind of thing in a command is what it acts on. */
function actsOnObject({ segments }: Profile, { concepts, intent, verb }: Clause, graph: IdGraph): number {
  if (intent !== 'delete' && intent !== 'update') return 1;
  const object = concepts.find(({ term, weight }) => weight === 1 && term !== verb && graph.isKind(term));
  const target = segments.findLast(({ terms }) => terms.length > 0)?.terms ?? [];
  return target.some((term) => object?.forms.has(term)) ? 1 + BONUS.directObject : 1;
}

/** Generated titles can be wordy or wrong, but a path that the clause spells out in full is not. */
function wholePath({ segments, item }: Profile, { concepts }: Clause): number {
  const said = (term: string) =>
    concepts.some(({ forms, plural }) => forms.get(term) === 1 && !(plural && term === item));
  const terms = segments.flatMap((segment) => segment.terms);
  return terms.length > 1 && terms.every(said) ? 1 + BONUS.wholePath : 1;
}

/** Stems in a bag cannot tell "users in a team" from "teams of a user", nor "followers" from "following". */
function samePhrasing({ tool, heading }: Profile, { words }: Clause): number {
  const [theirs, ours] = [pairsOf(splitWords(heading || tool.name)), pairsOf(words)];
  const shared = [...ours].filter((pair) => theirs.has(pair)).length;
  return 1 + BONUS.samePhrasing * ((2 * shared) / (theirs.size + ours.size)) ** 2;
}

function pairsOf(words: string[]): Set<string> {
  const kept = words.filter((word) => !/^(a|an|the)$/.test(word));
  return new Set(['', ...kept].map((word, at) => `${word} ${kept[at] ?? ''}`));
}
