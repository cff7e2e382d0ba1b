import { withReview } from '../changes/start-review.ts';
import { withOverlays } from '../state/overlays.ts';
import { hasOwnSettings, type Version } from './list.ts';

/**
 * What a document starts with as the next version of an API. The worker has loaded its text, and nothing is served
 * under the API's id until this has returned. Settings that came with the document replace the API's.
 */
export function nextVersion(previous: Version, opened: Version): Promise<Version> {
  const replaces = hasOwnSettings(opened);
  const next = {
    draft: opened.draft,
    project: previous.project,
    previousVersion: previous.draft.id,
    settings: replaces ? opened.settings : previous.settings,
    overlays: opened.arrival?.settingsFrom ? opened.overlays : withOverlays(previous.overlays, opened.overlays),
  };
  return withReview(previous, next, replaces);
}
