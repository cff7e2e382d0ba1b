import { distance } from 'fastest-levenshtein';

const LONGEST_NAME = 128;

function squashed(name: string): string {
  return name
    .slice(0, LONGEST_NAME)
    .toLowerCase()
    .replace(/[\s_.-]/g, '');
}

/** The name that a mistyped one most likely means, if any is near. */
export function closestName(name: string, names: Iterable<string>): string | undefined {
  const typed = squashed(name);
  let limit = Math.floor((typed.length + 2) / 3);
  let closest: string | undefined;
  for (const candidate of names) {
    const edits = distance(typed, squashed(candidate));
    if (edits > limit || edits >= typed.length) continue;
    closest = candidate;
    limit = edits - 1;
  }
  return closest;
}
