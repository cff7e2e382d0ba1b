import { memoize, oncePer } from '../../../lib/base/once.ts';
import { compareCatalogs } from '../../../lib/changes/compare.ts';
import type { SettingEntry } from '../../../lib/changes/edit-settings.ts';
import { tokenCounter } from '../../../lib/changes/tokens.ts';
import { DocumentError } from '../../../lib/document/document.ts';
import type { Catalog } from '../../../lib/mapping/catalog.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import type { Version } from '../apis/list.ts';
import { session, sourceFor, sourceOf } from '../worker/session.ts';
import type { VersionReview } from './review.ts';
import { accepting, type Configured, catalogOf, isUsable, move, UNKNOWN, type Withheld, withhold } from './withhold.ts';

type Earlier = Configured & { id: string; savedAt?: number; compare?: ReturnType<typeof comparerOf> };

/** The one earlier version that the worker holds. */
let held: Earlier | undefined;

/** With no version, or one that cannot be read, everything counts as new. */
async function read(version?: Version): Promise<Configured> {
  try {
    const source = version && (await sourceOf({ ...version.draft, overlays: version.overlays }));
    const earlier = source && { document: source.document, settings: version.settings };
    return earlier && isUsable(earlier) ? earlier : UNKNOWN;
  } catch (error) {
    if (error instanceof DocumentError) return UNKNOWN;
    throw error;
  }
}

export async function loadEarlier(id: string, savedAt?: number, version?: Version): Promise<void> {
  held = { id, savedAt, ...(await read(version)) };
}

export function hasEarlier(id: string, savedAt?: number): boolean {
  return held?.id === id && held.savedAt === savedAt;
}

function earlierVersion(id: string): Earlier {
  if (held?.id !== id) throw new DOMException('Another version has been opened.', 'AbortError');
  return held;
}

/** `open` is the previous version's review if that was not finished. The worker must hold the version `since`. */
export async function withholdNew(
  { since, open, previous }: { since: string; open?: VersionReview; previous?: Version },
  next: Pick<Version, 'overlays' | 'settings'> & { revision: string; hasOwnSettings: boolean },
): Promise<Withheld> {
  const reviewed = earlierVersion(since);
  const earlier = open ? await read(previous) : reviewed;
  const { document } = await sourceFor(next.revision, next.overlays);
  // What the new settings would have served of the old document is their own choice, and no change of the API.
  const settings = next.hasOwnSettings ? next.settings : earlier.settings;
  return withhold({ ...earlier, settings }, { document, settings: next.settings }, open && { ...open, reviewed });
}

export function moveStale(review: VersionReview, settings: Settings, stale: SettingEntry): Withheld {
  return move(earlierVersion(review.since), { document: session().source.document, settings }, review, stale);
}

function comparerOf(earlier: Configured, countTokens: (text: string) => number) {
  // Most tools read the same after a change of the settings, so their counts are kept.
  const count = memoize(countTokens);
  return oncePer((after: Catalog) => compareCatalogs(catalogOf(earlier), after, count));
}

/** What changes once all that waits is accepted. Accepting a tool therefore needs no new comparison. */
export async function compareVersions({ since, waiting }: VersionReview) {
  const count = await tokenCounter();
  const earlier = earlierVersion(since);
  const { document } = session().source;
  const settings = accepting({ document, settings: session().settings }, Object.keys(waiting));
  earlier.compare ??= comparerOf(earlier, count);
  return {
    comparison: earlier.compare(catalogOf({ document, settings })),
    isKnown: earlier.document !== UNKNOWN.document,
  };
}
