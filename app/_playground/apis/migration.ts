/** Reads version 1 of the records: a list `recent` of drafts, each with a `draft:ID` and a `choices:ID`. */
import type { Draft } from '../state/store.ts';
import { type ApiEntry, changeApi, isBareExample, type Version, withVersion } from './list.ts';
import type { Records, VersionRecord } from './storage.ts';

type OldDraft = Omit<Draft, 'text'> & { text: (string | Blob)[] };

interface OldChoices extends Partial<Pick<Version, 'settings' | 'project'>> {
  selected?: string;
  tab?: string;
  /** Its text never loaded, so its settings and project may be another API's. */
  inherits?: boolean;
}

const stampOf = ({ project, settings }: OldChoices) => JSON.stringify([project, settings]);

/**
 * Drafts of one project become the versions of one API, which takes the project's id and so keeps its endpoints.
 * Texts stay where they are, so this needs no room. Running it again changes nothing.
 */
export async function migrateDrafts(known: ApiEntry[], records: Records): Promise<ApiEntry[]> {
  const recent = (await records.get<{ id: string; name: string; savedAt: number }[]>('recent')) ?? [];
  const keys = new Set(await records.keys());
  const drafts = [];
  // By key and not by the list, which a save that was interrupted did not reach.
  for (const key of keys) {
    const [, id] = /^draft:(.+)/.exec(String(key)) ?? [];
    if (!id || (keys.has(`version:${id}`) && !keys.has(`choices:${id}`))) continue;
    const draft = (await records.get<OldDraft>(`draft:${id}`)) as OldDraft;
    const choices = (await records.get<OldChoices>(`choices:${id}`)) ?? {};
    const { name = draft.name, savedAt = 0 } = recent.find((entry) => entry.id === id) ?? {};
    drafts.push({ id, draft, choices, title: name, savedAt, rank: choices.inherits ? 0 : savedAt });
  }

  let apis = known;
  for (const { id: oldId, draft: old, choices, title, savedAt } of drafts.sort((one, other) => one.rank - other.rank)) {
    // Settings that it only borrowed are still with the draft that lent them. It is recognised once it is repaired.
    const isBorrowed =
      choices.inherits &&
      drafts.some((other) => !other.choices.inherits && stampOf(other.choices) === stampOf(choices));
    const { settings = {}, project = oldId, selected, tab } = isBorrowed ? ({} as OldChoices) : choices;
    const own = { settings, overlays: [], ...(isBorrowed && { arrival: {} }) };
    // A tab that still runs the old page has saved a draft again since it was migrated. Both are kept.
    const migrated = await records.get<VersionRecord>(`version:${oldId}`);
    const id = migrated ? `${oldId}-${savedAt}` : oldId;
    const { text, ...draft } = { ...migrated?.draft, ...old, id };
    if (migrated) records.put(`draft:${id}`, { text });
    records.put(`version:${id}`, { draft, project, ...own } satisfies VersionRecord);
    records.delete(`choices:${oldId}`);
    const length = typeof text[0] === 'string' ? text.join('').length : undefined;
    const entry = {
      id,
      revision: draft.revision,
      length,
      title,
      savedAt,
      isUndescribed: true,
      isExample: isBareExample({ draft, ...own }),
    };
    apis = changeApi(withVersion(apis, project, entry), project, { selected, tab });
  }
  records.delete('recent');
  return apis;
}
