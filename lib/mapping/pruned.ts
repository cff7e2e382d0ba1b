import { shortHash } from './short-hash.ts';

/** The root key of a document that lost operations on export. It lists the `entryMark`s of the settings at that time. */
export const PRUNED_MARK = 'x-toolwright-pruned';

/** Marks an operation of which an export kept only the route and name, so that no setting can make it a tool. */
export const OUTLINE_MARK = 'x-toolwright-outline';

/** A hash, so that the document does not name what was left out of it. */
export function entryMark(setting: string, entry: string): string {
  return shortHash(`${setting} ${entry}`);
}
