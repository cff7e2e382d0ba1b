/** Where the review of a new version stands. It is stored with that version, and Undo covers it. */
import { filterValues } from '../../../lib/base/json.ts';
import { oncePer } from '../../../lib/base/once.ts';
import type { Waiting } from '../../../lib/mapping/catalog.ts';

export type Reason = Waiting['reasons'][number];

export interface VersionReview {
  /** The id of the last version whose review was finished, which this one is compared with. */
  since: string;
  /** The operations that were unticked until they are accepted, by key, and why. */
  waiting: Record<string, Reason[]>;
  /** The keys of the new operations that have not been ticked, whether they wait or the settings leave them out. */
  added: string[];
  isFinished?: boolean;
}

const addedIn = oncePer((review: VersionReview) => new Set(review.added));

export function markOf(review: VersionReview | undefined, key: string): 'new' | 'changed' | undefined {
  if (review && addedIn(review).has(key)) return 'new';
  return review?.waiting[key] && 'changed';
}

export function losesRestriction({ waiting }: VersionReview, key: string): boolean {
  return waiting[key]?.some((reason) => reason.losesRestriction) ?? false;
}

/** The review once these operations have been accepted or left out. */
export function decided(review: VersionReview, keys: Iterable<string>): VersionReview {
  const gone = new Set(keys);
  return {
    ...review,
    waiting: filterValues(review.waiting, (_, key) => !gone.has(key)),
    added: review.added.filter((key) => !gone.has(key)),
  };
}
