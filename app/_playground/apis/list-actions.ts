/** What the person can do to the list under Open. */
import { engine } from '../engine/engine.ts';
import { EXAMPLES } from '../start/examples.ts';
import { forgetWayBack, openDraft, openExample, openVersion } from '../state/drafts.ts';
import { usePlayground } from '../state/store.ts';
import { settled } from '../state/sync.ts';
import { adopt, separate } from './arrival.ts';
import { changeList, deleteVersions, listApis, readVersion } from './autosave.ts';
import { changeApi, changeVersion, isCurated, type VersionEntry } from './list.ts';

/** An empty name gives the title back. */
export function renameApi(id: string, name: string): Promise<void> {
  return changeList((apis) => changeApi(apis, id, { name: name.trim() || undefined }));
}

/** If the open version is among them, what is left of its API opens in its place, or else an example. */
export async function removeFromList(entries: VersionEntry[]): Promise<void> {
  const ids = entries.map(({ id }) => id);
  const { draft, project } = usePlayground.getState();
  await deleteVersions(ids);
  if (draft && ids.includes(draft.id)) {
    const rest = (await listApis()).find(({ id }) => id === project);
    await (rest ? openVersion(rest.versions[0].id) : openExample(EXAMPLES[0]));
  }
  forgetWayBack();
}

/** It keeps the settings that it has: some may have been made for it. */
export async function separateVersion(id: string): Promise<void> {
  await openVersion(id);
  separate(usePlayground.getState());
}

/** For a version that was taken for another API. If it has been curated since, that stays as it is, and a copy joins. */
export async function joinApi(id: string): Promise<void> {
  const state = await settled();
  if (isCurated(state)) await openDraft({ ...state.draft, project: id });
  else await adopt(id);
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
