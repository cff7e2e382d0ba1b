import type { Document } from '../../document/document.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { Catalog } from '../catalog.ts';
import type { Report } from '../diagnostics.ts';
import { CHECKED_MARK, entryMark, isUncheckedExport, wasExported } from './pruned.ts';

const TRACKED = ['include', 'exclude', 'rename', 'operations', 'fixed', 'omit', 'multiSegment'] as const;
type Tracked = (typeof TRACKED)[number];

export interface Usage {
  used(setting: string, entry: string): void;
  /** The set shrinks as entries are used. */
  unused(setting: Tracked): ReadonlySet<string>;
  reportUnused(settings: Tracked[], report: Report): void;
}

function entriesOf(settings: ResolvedSettings, setting: Tracked): string[] {
  const value = settings[setting];
  return Array.isArray(value) ? value : Object.keys(value);
}

export function entryMarks({ document, settings }: Catalog): string[] {
  const marks = TRACKED.flatMap((setting) => entriesOf(settings, setting).map((entry) => entryMark(setting, entry)));
  return marks.length === 0 || isUncheckedExport(document) ? marks.sort() : [CHECKED_MARK, ...marks.sort()];
}

/** Finds the entries of settings that apply to nothing, which are most often typing mistakes. */
export function trackUsage(document: Document, settings: ResolvedSettings): Usage {
  const isNew = (setting: Tracked, entry: string) => !wasExported(document, setting, entry);
  const unused = new Map<string, Set<string>>(
    TRACKED.map((setting) => [setting, new Set(entriesOf(settings, setting).filter((entry) => isNew(setting, entry)))]),
  );
  return {
    used(setting, entry) {
      unused.get(setting)?.delete(entry);
    },
    unused: (setting) => unused.get(setting) ?? new Set(),
    reportUnused(which, report) {
      for (const setting of which) {
        for (const entry of unused.get(setting) ?? [])
          report('unmatched-setting', `\`${entry}\` in \`${setting}\` matches nothing.`);
      }
    },
  };
}
