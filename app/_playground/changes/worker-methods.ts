import { compareCatalogs } from '../../../lib/changes/compare.ts';
import type { Comparison } from '../../../lib/changes/comparison.ts';
import type { SettingEntry } from '../../../lib/changes/edit-settings.ts';
import { tokenCounter } from '../../../lib/changes/tokens.ts';
import { type Document, DocumentError } from '../../../lib/document/document.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import type { Version } from '../apis/list.ts';
import { readSource, session, sourceFor } from '../worker/session.ts';
import type { VersionReview } from './review.ts';
import { accepting, type Configured, catalogOf, isUsable, move, UNKNOWN, type Withheld, withhold } from './withhold.ts';

/** The one earlier version that the worker holds. */
let held: (Configured & { id: string }) | undefined;
let last: { document: Document; earlier: Configured; stamp: string; comparison: Comparison } | undefined;

/** With no version, or one that cannot be read, everything counts as new. */
export async function loadEarlier(id: string, version?: Version): Promise<void> {
  try {
    const source = version && (await readSource({ ...version.draft, overlays: version.overlays }));
    const earlier = source && { document: source.document, settings: version.settings };
    held = { id, ...(earlier && isUsable(earlier) ? earlier : UNKNOWN) };
  } catch (error) {
    if (!(error instanceof DocumentError)) throw error;
    held = { id, ...UNKNOWN };
  }
  last = undefined;
}

export function hasEarlier(id: string): boolean {
  return held?.id === id;
}

function earlierVersion(id: string): Configured {
  if (held?.id !== id) throw new DOMException('Another version has been opened.', 'AbortError');
  return held;
}

export async function withholdNew(
  previous: { id: string; review?: VersionReview },
  next: { revision: string; overlays: OverlayText[]; settings: Settings; hasOwnSettings: boolean },
): Promise<Withheld> {
  const earlier = earlierVersion(previous.id);
  const { document } = await sourceFor(next.revision, next.overlays);
  // What the new settings would have served of the old document is their own choice, and no change of the API.
  const settings = next.hasOwnSettings ? next.settings : earlier.settings;
  return withhold({ ...earlier, settings }, { document, settings: next.settings }, previous.review);
}

export function moveStale(review: VersionReview, settings: Settings, stale: SettingEntry): Withheld {
  return move(earlierVersion(review.since), { document: session().source.document, settings }, review, stale);
}

/** What changes once all that waits is accepted. Accepting a tool therefore needs no new comparison. */
export async function compareVersions({ since, waiting }: VersionReview) {
  const count = await tokenCounter();
  const earlier = earlierVersion(since);
  const { document } = session().source;
  const settings = accepting({ document, settings: session().settings }, Object.keys(waiting));
  const stamp = JSON.stringify(settings);
  if (last?.document !== document || last.earlier !== earlier || last.stamp !== stamp) {
    const comparison = compareCatalogs(catalogOf(earlier), catalogOf({ document, settings }), count);
    last = { document, earlier, stamp, comparison };
  }
  return { comparison: last.comparison, isKnown: earlier.document !== UNKNOWN.document };
}
