import { listOf } from '../../base/json.ts';
import { oncePer } from '../../base/once.ts';
import { shortHash } from '../../base/short-hash.ts';
import type { Document } from '../../document/document.ts';
import { routeShape } from '../../document/paths.ts';
import type { ResolvedSettings } from '../../settings/resolve.ts';
import type { Catalog } from '../catalog.ts';
import type { Report } from '../diagnostics.ts';

/** The root key of a document that lost operations on export. It lists the `entryMark`s of the settings at that time. */
export const PRUNED_MARK = 'x-toolwright-pruned';

/** A hash, so that the document does not name what was left out of it. */
export function entryMark(setting: string, entry: string): string {
  return shortHash(`${setting} ${entry}`);
}

const marksOf = oncePer((document: Document) => new Set(listOf(document[PRUNED_MARK])));

/** What an exported bundle's own settings name may be gone from its document; what was added later should not be. */
export function wasExported(document: Document, setting: string, entry: string): boolean {
  return marksOf(document).size > 0 && marksOf(document).has(entryMark(setting, entry));
}

const TRACKED = [
  'include',
  'exclude',
  'reads',
  'writes',
  'rename',
  'operations',
  'fixed',
  'omit',
  'multiSegment',
] as const;
type Tracked = (typeof TRACKED)[number];

export type Usage = ReturnType<typeof trackUsage>;

function entriesOf(settings: ResolvedSettings, setting: Tracked): string[] {
  const value = settings[setting];
  return Array.isArray(value) ? value : Object.keys(value);
}

/**
 * Marks the settings' entries, so that an export does not refuse those that match nothing in its smaller document.
 * A marked id under `operations` turns off the check of all its arguments, which the first release exported unchecked.
 * So the id of a tool is marked only if it already was.
 */
export function entryMarks({ document, settings, tools }: Catalog): string[] {
  const ids = new Set(tools.flatMap(({ operation }) => [operation.rawName, routeShape(operation.key)]));
  const needsMark = (setting: Tracked, entry: string) =>
    setting !== 'operations' || !ids.has(routeShape(entry)) || wasExported(document, setting, entry);
  return TRACKED.flatMap((setting) =>
    entriesOf(settings, setting).flatMap((entry) => (needsMark(setting, entry) ? entryMark(setting, entry) : [])),
  ).sort();
}

/** Finds the entries of settings that apply to nothing, which are most often typing mistakes. */
export function trackUsage(document: Document, settings: ResolvedSettings) {
  const newEntries = (setting: Tracked) =>
    entriesOf(settings, setting).filter((entry) => !wasExported(document, setting, entry));
  const left = new Map<string, Set<string>>(TRACKED.map((setting) => [setting, new Set(newEntries(setting))]));
  /** The set shrinks as entries are used. */
  const unused = (setting: Tracked): ReadonlySet<string> => left.get(setting) ?? new Set();
  return {
    unused,
    used: (setting: string, entry: string): void => void left.get(setting)?.delete(entry),
    reportUnused(which: Tracked[], report: Report): void {
      for (const setting of which) {
        for (const entry of unused(setting))
          report('unmatched-setting', `\`${entry}\` in \`${setting}\` matches nothing.`);
      }
    },
  };
}
