import type { Document } from '../document/document.ts';
import { listOf } from '../document/json.ts';
import type { ResolvedSettings } from '../settings/resolve.ts';
import type { Report } from './diagnostics.ts';
import { entryMark, PRUNED_MARK } from './pruned.ts';

const TRACKED = ['include', 'exclude', 'rename', 'operations', 'fixed', 'omit', 'multiSegment'] as const;
type Tracked = (typeof TRACKED)[number];

export interface Usage {
  used(setting: string, entry: string): void;
  reportUnused(settings: Tracked[], report: Report): void;
}

function entriesOf(settings: ResolvedSettings, setting: Tracked): string[] {
  const value = settings[setting];
  return Array.isArray(value) ? value : Object.keys(value);
}

export function entryMarks(settings: ResolvedSettings): string[] {
  return TRACKED.flatMap((setting) => entriesOf(settings, setting).map((entry) => entryMark(setting, entry))).sort();
}

/** Finds the entries of settings that apply to nothing, which are most often typing mistakes. */
export function trackUsage(document: Document, settings: ResolvedSettings): Usage {
  // What an exported bundle's own settings name may be gone from its document; what was added later should not be.
  const exported = new Set(listOf(document[PRUNED_MARK]));
  const isNew = (setting: Tracked, entry: string) => exported.size === 0 || !exported.has(entryMark(setting, entry));
  const unused = new Map<string, Set<string>>(
    TRACKED.map((setting) => [setting, new Set(entriesOf(settings, setting).filter((entry) => isNew(setting, entry)))]),
  );
  return {
    used(setting, entry) {
      unused.get(setting)?.delete(entry);
    },
    reportUnused(which, report) {
      for (const setting of which) {
        for (const entry of unused.get(setting) ?? [])
          report('unmatched-setting', `\`${entry}\` in \`${setting}\` matches nothing.`);
      }
    },
  };
}
