import type { Document } from '../document/document.ts';
import type { ResolvedSettings } from '../settings/resolve.ts';
import type { Report } from './diagnostics.ts';

/** The root key of a document that has lost operations on export, so that settings may name what is gone. */
export const PRUNED_MARK = 'x-toolwright-pruned';

const TRACKED = ['include', 'exclude', 'rename', 'operations', 'fixed', 'omit', 'multiSegment'] as const;
type Tracked = (typeof TRACKED)[number];

export interface Usage {
  used(setting: string, entry: string): void;
  reportUnused(settings: Tracked[], report: Report): void;
}

/** Finds the entries of settings that apply to nothing, which are most often typing mistakes. */
export function trackUsage(document: Document, settings: ResolvedSettings): Usage {
  const entriesOf = (setting: Tracked) => {
    const value = settings[setting];
    return new Set(Array.isArray(value) ? value : Object.keys(value));
  };
  const unused = new Map<string, Set<string>>(
    document[PRUNED_MARK] ? [] : TRACKED.map((setting) => [setting, entriesOf(setting)]),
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
