import { distance } from 'fastest-levenshtein';

const LONGEST_NAME = 128;

function squashed(name: string): string {
  return name
    .slice(0, LONGEST_NAME)
    .toLowerCase()
    .replace(/[\s_.-]/g, '');
}

/** Letters or words that only changed places, as in `taem` and `repoDelete`, count as one edit. */
function editsBetween(a: string, b: string): number {
  const edits = distance(a, b);
  const sorted = (text: string) => [...text].sort().join('');
  return edits > 1 && a.length === b.length && sorted(a) === sorted(b) ? 1 : edits;
}

/** The name that a mistyped one most likely means, if any is near: within an edit for every so many letters. */
export function closestName(name: string, names: Iterable<string>, lettersPerEdit = 3): string | undefined {
  const typed = squashed(name);
  let limit = Math.ceil(typed.length / lettersPerEdit);
  let closest: string | undefined;
  for (const candidate of names) {
    const edits = editsBetween(typed, squashed(candidate));
    if (edits > limit || edits >= typed.length) continue;
    closest = candidate;
    limit = edits - 1;
  }
  return closest;
}

/** A name that holds this one or is held by it, as after a rename of `role` to `user_role`. */
export function overlappingName(name: string, names: string[]): string | undefined {
  // A short name is part of too many words: `id` is in `user_id`, but not in `video`.
  const holds = (whole: string, part: string) =>
    squashed(part).length > 3
      ? squashed(whole).includes(squashed(part))
      : whole.split(/[\s_.-]|(?<=[a-z])(?=[A-Z])/).some((word) => word !== '' && squashed(word) === squashed(part));
  return names.find((other) => holds(other, name) || holds(name, other));
}
