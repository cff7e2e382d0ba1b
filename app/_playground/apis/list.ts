/** The APIs that this browser keeps, and their versions. The list holds no text or settings, so it stays small. */
import type { Draft, PlaygroundState } from '../state/store.ts';

/** What belongs to one version, beside its draft. It is stored as plain JSON, and none of it outlasts the version. */
export const VERSION_KEYS = ['project', 'settings', 'overlays', 'previousVersion', 'review', 'arrival'] as const;

/** One version of an API, whole. Its id is its draft's. */
export type Version = Pick<PlaygroundState, (typeof VERSION_KEYS)[number]> & { draft: Draft };

export interface VersionEntry {
  id: string;
  revision: string;
  /** Of its text, so that a text is compared only with those that could be the same. A large migrated one has none. */
  length?: number;
  title: string;
  /** `info.version`. Like `toolCount`, it is absent until the text has loaded. */
  version?: string;
  toolCount?: number;
  savedAt: number;
  /** It was migrated, and its text has not been loaded since. */
  isUndescribed?: boolean;
  /** An example as it came, which is listed among the examples. */
  isExample?: boolean;
}

export interface ApiEntry {
  /** The store's `project`. */
  id: string;
  /** What the person called it, in place of its title. */
  name?: string;
  /** Its settings came in a link, so another document gets them only if the person says so. */
  isFromLink?: boolean;
  selected?: string;
  tab?: string;
  /** The current one first. */
  versions: [VersionEntry, ...VersionEntry[]];
}

export function versionOf(state: Omit<Version, 'draft'>, draft: Draft): Version {
  return { ...(Object.fromEntries(VERSION_KEYS.map((key) => [key, state[key]])) as typeof state), draft };
}

export function isCurated({ settings, overlays }: Pick<Version, 'settings' | 'overlays'>): boolean {
  return Object.keys(settings).length + overlays.length > 0;
}

export function isBareExample(
  version: Pick<Version, 'settings' | 'overlays'> & { draft?: Pick<Draft, 'pristine'> },
): boolean {
  return version.draft?.pristine === 'example' && !isCurated(version);
}

/** Whether a new document has settings that did not come from a stored API: a config's, a link's, or ones made here. */
export function hasOwnSettings({ settings, arrival }: Pick<Version, 'settings' | 'arrival'>): boolean {
  return arrival?.settingsFrom !== undefined || Object.keys(settings).length > 0;
}

export function hasSameChoices(one: Version, other: Pick<Version, 'settings' | 'overlays'>): boolean {
  return JSON.stringify([one.settings, one.overlays]) === JSON.stringify([other.settings, other.overlays]);
}

export function nameOf({ name, versions }: ApiEntry): string {
  return name ?? versions[0].title;
}

export function apiWith(apis: ApiEntry[], versionId: string): ApiEntry | undefined {
  return apis.find(({ versions }) => versions.some(({ id }) => id === versionId));
}

/** Makes a version the current one of an API, and puts that API first. The version leaves any other API. */
export function withVersion(apis: ApiEntry[], apiId: string, entry: VersionEntry): ApiEntry[] {
  const api = apis.find(({ id }) => id === apiId);
  const older = api?.versions.filter(({ id }) => id !== entry.id) ?? [];
  const others = apis.filter((other) => other !== api);
  return [{ ...api, id: apiId, versions: [entry, ...older] }, ...withoutVersions(others, [entry.id])];
}

/** An API goes with its last version. */
export function withoutVersions(apis: ApiEntry[], ids: string[]): ApiEntry[] {
  return apis.flatMap((api) => {
    const [current, ...older] = api.versions.filter(({ id }) => !ids.includes(id));
    return current ? { ...api, versions: [current, ...older] } : [];
  });
}

export function changeApi(apis: ApiEntry[], id: string, change: Partial<ApiEntry>): ApiEntry[] {
  return apis.map((api) => (api.id === id ? { ...api, ...change } : api));
}

export function changeVersion(apis: ApiEntry[], id: string, change: Partial<VersionEntry>): ApiEntry[] {
  const changed = (entry: VersionEntry) => (entry.id === id ? { ...entry, ...change } : entry);
  return apis.map(({ versions: [current, ...older], ...api }) => ({
    ...api,
    versions: [changed(current), ...older.map(changed)],
  }));
}
