/** Guesses at what took an operation's place. They are offered to a person, and never taken as the same operation. */

import { closestName, overlappingName } from '../../base/closest-name.ts';
import { groupBy } from '../../base/group-by.ts';
import { memoize } from '../../base/once.ts';
import { INTENT_OF_VERB } from '../../base/verbs.ts';
import { routeShape } from '../../document/paths.ts';
import { methodOf, type OperationIdentity, pairBy } from './match-operations.ts';

function readName(name: string) {
  const words = (name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+/g) ?? []).map((word) => word.toLowerCase());
  const intents = words.flatMap((word) => INTENT_OF_VERB.get(word) ?? []);
  return { name, intents, meaning: words.map((word) => INTENT_OF_VERB.get(word) ?? word).join(' ') };
}

/** `repoGet` is spelt much like `repoDelete`, but whoever took it for the successor would serve the deletion. */
export function nearOperationName(
  name: string,
  names: string[],
  { read = readName, lettersPerEdit = 3 } = {},
): string | undefined {
  const wanted = read(name);
  const alike = names
    .filter((other) => other !== name)
    .map((other) => read(other))
    .filter(({ intents }) => intents.length === 0 || wanted.intents.every((intent) => intents.includes(intent)));
  const synonym = alike.find(({ meaning }) => meaning !== '' && meaning === wanted.meaning);
  const candidates = alike.map((other) => other.name);
  return synonym?.name ?? closestName(name, candidates, lettersPerEdit) ?? overlappingName(name, candidates);
}

/** A route without what a new version often changes: `/api`, `/v2`, case, separators and plurals. */
function looseRoute({ key }: OperationIdentity): string {
  return routeShape(key)
    .toLowerCase()
    .split('/')
    .filter((segment) => !/^(api|v\d[\w.]*|)$/.test(segment))
    .map((segment) => segment.replace(/[_-]|s$/g, ''))
    .join('/');
}

/** Spelling is compared pair by pair, so only while that is quick. */
const MAX_COMPARISONS = 20_000;

/** Takes what `matchOperations` left over. No operation is in two pairs. */
export function nearMatches<Before extends OperationIdentity, After extends OperationIdentity>(
  removed: readonly Before[],
  added: readonly After[],
): { before: Before; after: After }[] {
  const read = memoize(readName);
  const { pairs, ...rest } = pairBy<OperationIdentity, Before, After>(removed, added, [
    looseRoute,
    (each) => each.operationId && `${methodOf(each)} ${read(each.operationId).meaning || each.operationId}`,
    (each) => looseRoute(each).replace(/^(put|patch) /, 'update '),
  ]);
  if (rest.removed.length * rest.added.length > MAX_COMPARISONS) return pairs;
  const byMethod = groupBy(rest.added, methodOf);
  const taken = new Set<After>();
  for (const before of rest.removed) {
    const free = (byMethod.get(methodOf(before)) ?? []).filter((each) => !taken.has(each));
    const ids = free.flatMap(({ operationId }) => operationId ?? []);
    // Long ids share most of their letters with their neighbours.
    const id = before.operationId && nearOperationName(before.operationId, ids, { read, lettersPerEdit: 8 });
    const after = id && free.find(({ operationId }) => operationId === id);
    if (!after) continue;
    taken.add(after);
    pairs.push({ before, after });
  }
  return pairs;
}
