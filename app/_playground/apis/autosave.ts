/** Stores the open version as it changes. A tab writes only what it changed, and never over what it has not seen. */
import { toast } from 'sonner';
import { create } from 'zustand';
import { messageOf } from '../../../lib/base/errors.ts';
import { once } from '../../../lib/base/once.ts';
import { newId, type PlaygroundState, usePlayground } from '../state/store.ts';
import {
  type ApiEntry,
  changeApi,
  changeVersion,
  isBareExample,
  isCurated,
  VERSION_KEYS,
  type Version,
  type VersionEntry,
  versionOf,
  withoutVersions,
  withVersion,
} from './list.ts';
import { deleteRecords, inParts, readList, readStored, recordOf, transact, type VersionRecord } from './storage.ts';

/** Which version this browser tab has open, so that a reload does not take another tab's. */
const OPEN_VERSION = 'toolwright-open-draft-v1';
const SAVE_DELAY_MS = 50;
/** Less than this, typed into an empty editor, is no document yet. */
const SCRAP_CHARS = 20;

export interface Save {
  version: Version;
  entry: VersionEntry;
  api: Partial<ApiEntry>;
}

/** What the browser refused to store, by version. It stays in memory, where it can be opened and downloaded. */
export const useUnsaved = create<{ saves: Record<string, Save>; reason?: string }>(() => ({ saves: {} }));

const otherTabs = once(() => new BroadcastChannel('toolwright-apis'));
/** Each version's record as this tab last read or wrote it. */
const seen = new Map<string, string>();
let writing: Promise<unknown> = Promise.resolve();
let saveTimer: ReturnType<typeof setTimeout> | undefined;

function stampOf(record: VersionRecord): string {
  return JSON.stringify([record.draft.revision, ...VERSION_KEYS.map((key) => record[key])]);
}

export function isAsSeen(version: VersionRecord): boolean {
  return seen.get(version.draft.id) === stampOf(version);
}

/** Lets this tab overwrite a version that it has just read. */
export function markSeen(version: Version): void {
  if (!useUnsaved.getState().saves[version.draft.id]) seen.set(version.draft.id, stampOf(version));
}

export function isScrap(version: Version): boolean {
  const { arrival, draft } = version;
  return !!arrival && !arrival.wanted && !isCurated(version) && draft.text.trim().length < SCRAP_CHARS;
}

/** The first of these that is stored is the one that this tab had open. */
export function openVersionIds(): string[] {
  return sessionStorage.getItem(OPEN_VERSION)?.split(' ') ?? [];
}

/** The list, once this tab's saves are in it. Where storage is blocked, they are all that there is. */
export async function listApis(): Promise<ApiEntry[]> {
  await saveNow();
  return Object.values(useUnsaved.getState().saves).reduce(withSave, await readList().catch(() => []));
}

export async function readVersion(id: string): Promise<Version | undefined> {
  await saveNow();
  return useUnsaved.getState().saves[id]?.version ?? readStored(id);
}

/** A change to the list, after this tab's saves. The other tabs hear of it. */
export async function changeList(change: Parameters<typeof transact>[0]): Promise<void> {
  await saveNow();
  await transact(change);
  otherTabs().postMessage('changed');
}

export async function deleteVersions(ids: string[]): Promise<void> {
  // The records go first, by themselves: a full browser refuses a transaction that writes anything, even the list.
  await changeList((apis, records) => {
    deleteRecords(records, ids);
    return apis;
  });
  await changeList((apis) => withoutVersions(apis, ids));
  for (const id of ids) setUnsaved(id, undefined);
  await saveAgain();
}

export async function saveAgain(): Promise<void> {
  await saveNow();
  await Promise.all(Object.values(useUnsaved.getState().saves).map(save));
}

/** Saves what is waiting to be saved. It never fails: see `useUnsaved`. */
export function saveNow(): Promise<unknown> {
  if (!saveTimer) return writing;
  clearTimeout(saveTimer);
  saveTimer = undefined;
  const state = usePlayground.getState();
  if (!state.draft) return writing;
  const { draft, overview, selected, tab, arrival } = state;
  const version = versionOf(state, draft);
  const loaded = overview?.revision === draft.revision ? overview : undefined;
  const entry: VersionEntry = {
    id: draft.id,
    revision: draft.revision,
    length: draft.text.length,
    title: loaded?.title ?? '',
    ...(loaded && { version: loaded.version, toolCount: loaded.toolCount }),
    savedAt: Date.now(),
    isExample: isBareExample(version),
  };
  // A reload may come at any moment of the write, so the tab notes the version to fall back on too.
  const note = () =>
    sessionStorage.setItem(OPEN_VERSION, [...new Set([draft.id, ...openVersionIds()])].slice(0, 5).join(' '));
  writing = writing.then(note).catch(() => 'Storage is blocked, which the save itself reports.');
  return save({
    version,
    entry,
    api: { selected, tab, ...(arrival?.settingsFrom === 'link' && { isFromLink: true }) },
  });
}

/** Stores a version even if this tab knows it, and has seen it deleted. */
export function saveAnew(saved: Save): Promise<unknown> {
  seen.delete(saved.entry.id);
  return save(saved);
}

function save(saved: Save): Promise<unknown> {
  const { id } = saved.entry;
  writing = writing
    .then(() => write(saved))
    .then(
      () => setUnsaved(id, undefined),
      (error) => {
        if (isAsSeen(saved.version) || isScrap(saved.version) || saved.entry.isExample)
          return setUnsaved(id, undefined);
        setUnsaved(id, saved);
        useUnsaved.setState({ reason: messageOf(error) });
      },
    );
  return writing;
}

function setUnsaved(id: string, saved: Save | undefined): void {
  const { [id]: before, ...saves } = useUnsaved.getState().saves;
  if (before !== saved) useUnsaved.setState({ saves: saved ? { ...saves, [id]: saved } : saves });
}

/** A text that does not load keeps the title and counts that it had. */
function withSave(apis: ApiEntry[], { version, entry, api }: Save): ApiEntry[] {
  const before = apis.flatMap(({ versions }) => versions).find(({ id }) => id === entry.id);
  const title = entry.title || before?.title || version.draft.name;
  return changeApi(withVersion(apis, version.project, { ...before, ...entry, title }), version.project, api);
}

async function write(saved: Save, parts?: { text: BlobPart[]; original?: BlobPart[] }): Promise<void> {
  const { version, entry } = saved;
  const { id, revision, text, original } = version.draft;
  const stamp = stampOf(version);
  let outcome = 'unchanged' as 'unchanged' | 'written' | 'needs-text' | 'conflict';
  await transact(async (apis, records) => {
    const stored = await records.get<VersionRecord>(`version:${id}`);
    if (stored && stampOf(stored) === stamp) {
      const { title, version: label, toolCount } = entry;
      const described = title ? changeVersion(apis, id, { title, version: label, toolCount }) : apis;
      return changeApi(described, version.project, { selected: saved.api.selected, tab: saved.api.tab });
    }
    if (isAsSeen(version)) return apis;
    if (stored && stampOf(stored) !== seen.get(id)) outcome = 'conflict';
    else if (isScrap(version)) {
      deleteRecords(records, [id]);
      return withoutVersions(apis, [id]);
    } else outcome = parts || stored?.draft.revision === revision ? 'written' : 'needs-text';
    if (outcome !== 'written') return apis;
    records.put(`version:${id}`, recordOf(version));
    if (parts) records.put(`draft:${id}`, { text: parts.text });
    if (parts?.original) records.put(`original:${id}`, parts.original);
    return withSave(apis, saved);
  });
  if (outcome === 'needs-text')
    return write(saved, { text: await inParts(text), original: original ? await inParts(original) : undefined });
  if (outcome === 'conflict') return writeCopy(saved);
  seen.set(id, stamp);
  if (outcome === 'written') otherTabs().postMessage('changed');
}

/** The ids under which this tab keeps the versions that another tab changed first. */
const copies = new Map<string, { id: string; project: string }>();

async function writeCopy({ version, entry, api }: Save): Promise<void> {
  const { id, project } = copies.get(entry.id) ?? { id: newId(), project: newId() };
  const name = `${entry.title || version.draft.name} (copy)`;
  const { draft } = usePlayground.getState();
  copies.set(entry.id, { id, project });
  if (draft?.id === entry.id) usePlayground.setState({ draft: { ...draft, id }, project });
  toast.warning(`Another tab changed this API at the same time. This tab's work is kept as “${name}”.`, {
    id: 'copy',
    duration: Infinity,
  });
  const copy = { ...version, project, draft: { ...version.draft, id } };
  await write({ version: copy, entry: { ...entry, id }, api: { ...api, name } });
  // Saves that were already waiting go to the same copy, and a later conflict gets its own.
  void writing.then(() => copies.delete(entry.id));
}

/** `catchUp` is called when another tab may have changed the open API. A hidden tab waits until it is shown. */
export function keepSaving(catchUp: () => void): void {
  const catchUpIfShown = () => document.hidden || catchUp();
  otherTabs().onmessage = catchUpIfShown;
  document.addEventListener('visibilitychange', catchUpIfShown);
  const watched: (keyof PlaygroundState)[] = [...VERSION_KEYS, 'draft', 'selected', 'tab', 'overview'];
  usePlayground.subscribe((state, before) => {
    if (watched.some((key) => state[key] !== before[key])) saveTimer ??= setTimeout(saveNow, SAVE_DELAY_MS);
  });
  addEventListener('pagehide', saveNow);
}
