/** Which operation of one version of a document is which of another. It needs no Catalog, so stored records will do. */
import { groupBy, tally } from '../../base/group-by.ts';
import { routeShape } from '../../document/paths.ts';

export interface OperationIdentity {
  /** `GET /pets/{id}`: unique in its version. */
  key: string;
  /** As the document writes it. A name that was made from the route is none. */
  operationId?: string;
}

export const methodOf = ({ key }: OperationIdentity) => key.slice(0, key.indexOf(' '));

export interface Match<Before, After> {
  before: Before;
  after: After;
  /**
   * Whether both surely make the same request, so that access given to one holds for the other. Not so when an
   * operationId went to another method or route, nor when both it and the placeholders' names changed: only those tell
   * Google's `GET /v1/{name}` from its `GET /v1/{parent}`.
   */
  sameRequest: boolean;
}

export interface Matching<Before, After> {
  /** In the order of the new version. No operation is in two. */
  matches: Match<Before, After>[];
  removed: Before[];
  added: After[];
}

/** What two operations must share to be paired. Undefined leaves one out. */
export type Clue<T> = (operation: T) => string | undefined;

/** Tries each clue in turn on those still unpaired. A clue that two of one version share pairs neither. */
export function pairBy<T, Before extends T, After extends T>(
  before: readonly Before[],
  after: readonly After[],
  clues: Clue<T>[],
) {
  const earlier = new Map<After, Before>();
  let [removed, added] = [[...before], [...after]];
  for (const clue of clues) {
    if (removed.length === 0 || added.length === 0) break;
    const olds = groupBy(removed, clue);
    for (const [shared, group] of groupBy(added, clue)) {
      const old = shared === undefined ? undefined : olds.get(shared);
      if (old?.length === 1 && group.length === 1) earlier.set(group[0] as After, old[0] as Before);
    }
    const taken = new Set(earlier.values());
    [removed, added] = [removed.filter((each) => !taken.has(each)), added.filter((each) => !earlier.has(each))];
  }
  const pairs = after.flatMap((each) =>
    earlier.has(each) ? { before: earlier.get(each) as Before, after: each } : [],
  );
  return { pairs, removed, added };
}

const idAndShape = ({ key, operationId }: OperationIdentity) => JSON.stringify([operationId, routeShape(key)]);

/** Pairs by operationId, then by route, with placeholder names ignored. Its time grows in line with the lists. */
export function matchOperations<Before extends OperationIdentity, After extends OperationIdentity>(
  before: readonly Before[],
  after: readonly After[],
): Matching<Before, After> {
  const counts = [before, after].map((all) => tally(all.map(({ operationId }) => operationId)));
  const isRepeated = (id?: string) => counts.some((count) => (count.get(id) ?? 0) > 1);
  const { pairs, removed, added } = pairBy<OperationIdentity, Before, After>(before, after, [
    ({ key, operationId }) => JSON.stringify([operationId, key]),
    idAndShape,
    // An id that a version uses twice says nothing without its route.
    ({ operationId }) => (isRepeated(operationId) ? undefined : operationId),
    ({ key }) => key,
    ({ key }) => routeShape(key),
  ]);
  const matches = pairs.map(({ before, after }) => ({
    before,
    after,
    sameRequest: before.key === after.key || idAndShape(before) === idAndShape(after),
  }));
  return { matches, removed, added };
}
