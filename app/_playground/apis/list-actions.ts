/** What the person can do to the list under Open. */
import { engine } from '../engine/engine.ts';
import { leaveDeleted, openDraft, openVersion } from '../state/drafts.ts';
import { settled, whenSettled, whenSynced } from '../state/edits.ts';
import { inOrder } from '../state/store.ts';
import { adopt, separate } from './arrival.ts';
import { changeList, deleteVersions, listApis, readVersion } from './autosave.ts';
import { changeApi, changeVersion, isCurated, type VersionEntry } from './list.ts';

/** An empty name gives the title back. */
export function renameApi(id: string, name: string): Promise<void> {
  return changeList((apis) => changeApi(apis, id, { name: name.trim() || undefined }));
}

export function removeFromList(entries: VersionEntry[]): Promise<void> {
  const ids = entries.map(({ id }) => id);
  return inOrder(() => deleteVersions(ids).then(() => leaveDeleted(ids)));
}

/** It keeps the settings that it has: some may have been made for it. */
export async function separateVersion(id: string): Promise<void> {
  await openVersion(id);
  await whenSynced(separate);
}

/** For a version that was taken for another API. If it has been curated since, that stays as it is, and a copy joins. */
export async function joinApi(id: string): Promise<void> {
  const state = await settled();
  if (isCurated(state)) await openDraft({ ...state.draft, project: id });
  else await whenSettled(() => adopt(id));
}

/** Migrated versions have no tool count until their documents have been loaded, which this does once. */
export async function describeUnopened(): Promise<void> {
  for (const { id, isUndescribed } of (await listApis()).flatMap(({ versions }) => versions)) {
    const version = isUndescribed && (await readVersion(id));
    if (!version) continue;
    const described = await engine().describeVersion(version);
    await changeList((apis) =>
      changeVersion(apis, id, { ...described, length: version.draft.text.length, isUndescribed: false }),
    );
  }
}
