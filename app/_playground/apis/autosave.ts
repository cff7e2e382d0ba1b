/** Stores the open version as it changes. A tab writes only what it changed, and never over what it has not seen. */
import pLimit from 'p-limit';
import { toast } from 'sonner';
import { create } from 'zustand';
import { messageOf } from '../../../lib/base/errors.ts';
import { once } from '../../../lib/base/once.ts';
import { type Draft, hasTasks, newId, type PlaygroundState, usePlayground } from '../state/store.ts';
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
import {
  deleteRecords,
  inParts,
  readList,
  readRecord,
  readStored,
  recordOf,
  transact,
  type VersionRecord,
} from './storage.ts';

/** Which version this browser tab has open, so that a reload does not take another tab's. */
const OPEN_VERSION = 'toolwright-open-draft-v1';
/** What was still to be saved when the page was left. Session storage is written at once, and the database is not. */
const LEFTOVERS = 'toolwright-unsaved-v1';
/** Browsers allow session storage about twice this. */
const MAX_LEFTOVER_CHARS = 2_000_000;
/** Less than this, typed into an empty editor, is no document yet. */
const SCRAP_CHARS = 20;

export interface Save {
  version: Version;
  entry: VersionEntry;
  api: Partial<ApiEntry>;
  /** Why the browser refused it last time. */
  problem?: string;
}

/** What is not stored yet, by version, the latest last. What the browser refuses stays, to be opened and downloaded. */
export const useUnsaved = create<{ saves: Record<string, Save> }>(() => ({ saves: {} }));
const unsaved = () => Object.values(useUnsaved.getState().saves);
export const useIsRefused = () => useUnsaved(({ saves }) => Object.values(saves).some(({ problem }) => problem));

const otherTabs = once(() => new BroadcastChannel('toolwright-apis'));
/** Each version's record as this tab last read or wrote it. */
const seen = new Map<string, string>();
const writing = pLimit(1);

function stampOf(record: VersionRecord): string {
  return JSON.stringify([record.draft.revision, ...VERSION_KEYS.map((key) => record[key])]);
}

export function isAsSeen(version: VersionRecord): boolean {
  return seen.get(version.draft.id) === stampOf(version);
}

/** Lets this tab overwrite a version that it has just read. */
export function markSeen(version: VersionRecord): void {
  if (!useUnsaved.getState().saves[version.draft.id]?.problem) seen.set(version.draft.id, stampOf(version));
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
  const stored = await readList().catch(() => []);
  return unsaved().filter(isNews).reduce(withSave, stored);
}

export async function readVersion(id: string): Promise<Version | undefined> {
  const save = useUnsaved.getState().saves[id];
  return save && isNews(save) ? save.version : readStored(id);
}

/** A change to the list, after this tab's saves. The other tabs hear of it. */
export async function changeList(change: Parameters<typeof transact>[0]): Promise<void> {
  await saveNow();
  await transact(change);
  otherTabs().postMessage({});
}

export async function deleteVersions(ids: string[]): Promise<void> {
  await writing(async () => {
    // The records go first, by themselves: a full browser refuses a transaction that writes anything, even the list.
    await transact((apis, records) => {
      deleteRecords(records, ids);
      return apis;
    });
    await transact((apis) => withoutVersions(apis, ids));
    for (const id of ids) setUnsaved(id, undefined);
  });
  otherTabs().postMessage({ deleted: ids });
  await saveNow();
}

/** Writes all that is unsaved. It never fails: see `useUnsaved`. */
export function saveNow(): Promise<void> {
  return writing(async () => {
    for (const save of unsaved()) await store(save);
  });
}

/** Stores a version even if this tab knows it, and has seen it deleted. */
export function saveAnew(save: Save): Promise<void> {
  seen.delete(save.entry.id);
  setUnsaved(save.entry.id, save);
  return saveNow();
}

function setUnsaved(id: string, save: Save | undefined): void {
  const { [id]: _, ...saves } = useUnsaved.getState().saves;
  useUnsaved.setState({ saves: save ? { ...saves, [id]: save } : saves });
}

/** Whether it holds work that the database lacks, and not only which tool and tab are shown. */
function isNews({ version, entry }: Save): boolean {
  return !isAsSeen(version) && !isScrap(version) && !entry.isExample;
}

function noteChange(state: PlaygroundState, draft: Draft): void {
  const { overview, selected, tab, arrival } = state;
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
  const { api: { name } = {}, problem } = useUnsaved.getState().saves[draft.id] ?? {};
  const api = { selected, tab, ...(name && { name }), ...(arrival?.settingsFrom === 'link' && { isFromLink: true }) };
  setUnsaved(draft.id, { version, entry, api, problem });
  if (writing.pendingCount === 0) void saveNow();
  try {
    // The tab notes the versions to fall back on too, in case this one is never stored.
    sessionStorage.setItem(OPEN_VERSION, [...new Set([draft.id, ...openVersionIds()])].slice(0, 5).join(' '));
  } catch {
    // Storage is blocked, which the save itself reports.
  }
}

async function store(save: Save): Promise<void> {
  const { id } = save.entry;
  const outcome = await write(save).catch((error) => ({ problem: messageOf(error) }));
  const latest = useUnsaved.getState().saves[id] ?? save;
  if (outcome === 'conflict') return store(copyOf(latest));
  if (typeof outcome === 'object' && isNews(latest)) setUnsaved(id, { ...latest, ...outcome });
  else setUnsaved(id, latest === save ? undefined : { ...latest, problem: undefined });
}

/** A text that does not load keeps the title and counts that it had. */
function withSave(apis: ApiEntry[], { version, entry, api }: Save): ApiEntry[] {
  const before = apis.flatMap(({ versions }) => versions).find(({ id }) => id === entry.id);
  const title = entry.title || before?.title || version.draft.name;
  return changeApi(withVersion(apis, version.project, { ...before, ...entry, title }), version.project, api);
}

type Outcome = 'unchanged' | 'written' | 'needs-text' | 'conflict';

async function write(saved: Save, parts?: { text: BlobPart[]; original?: BlobPart[] }): Promise<Outcome> {
  const { version, entry } = saved;
  const { id, revision, text, original } = version.draft;
  const stamp = stampOf(version);
  let outcome = 'unchanged' as Outcome;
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
  if (outcome !== 'conflict') seen.set(id, stamp);
  if (outcome === 'written') otherTabs().postMessage({});
  return outcome;
}

/** Moves this tab's work to an API of its own, since another tab changed the version first. */
function copyOf({ version, entry, api }: Save): Save {
  const [id, project, name] = [newId(), newId(), `${entry.title || version.draft.name} (copy)`];
  const draft = { ...version.draft, id };
  const copy = { version: { ...version, project, draft }, entry: { ...entry, id }, api: { ...api, name } };
  setUnsaved(entry.id, undefined);
  setUnsaved(id, copy);
  if (usePlayground.getState().draft?.id === entry.id) usePlayground.setState({ draft, project });
  toast.warning(`Another tab changed this API at the same time. This tab's work is kept as “${name}”.`, {
    id: 'copy',
    duration: Infinity,
  });
  return copy;
}

/** Saves what this tab had no time to save before it was reloaded. */
export async function saveLeftovers(): Promise<void> {
  const leftovers: Save[] = JSON.parse(sessionStorage.getItem(LEFTOVERS) ?? '[]');
  const entries = (await readList()).flatMap(({ versions }) => versions);
  for (const save of leftovers) {
    const { id, savedAt } = save.entry;
    const stored = await readRecord(id);
    // What another tab has written since is a conflict.
    if (stored && !entries.some((entry) => entry.id === id && entry.savedAt > savedAt)) markSeen(stored);
    setUnsaved(id, save);
  }
  await saveNow();
  sessionStorage.removeItem(LEFTOVERS);
}

function keepLeftovers(): void {
  const leftovers = unsaved().filter((save) => isNews(save) && !isAtRisk(save));
  if (leftovers.length > 0) sessionStorage.setItem(LEFTOVERS, JSON.stringify(leftovers));
}

function isAtRisk({ problem, version: { draft } }: Save): boolean {
  return problem !== undefined || draft.text.length + (draft.original?.length ?? 0) > MAX_LEFTOVER_CHARS;
}

/** `catchUp` is called when another tab may have changed the open API. A hidden tab hears only of deletions. */
export function keepSaving(catchUp: (deleted: string[]) => void): () => void {
  otherTabs().onmessage = ({ data }) => (data.deleted || !document.hidden) && catchUp(data.deleted ?? []);
  document.onvisibilitychange = () => document.hidden || catchUp([]);
  window.onpagehide = keepLeftovers;
  // A page that comes back from the back-forward cache still has them in memory.
  window.onpageshow = ({ persisted }) => persisted && sessionStorage.removeItem(LEFTOVERS);
  window.onbeforeunload = (event) => {
    // Text that is still in the editor is a large document's, which may not fit among the leftovers.
    const { flushText } = usePlayground.getState();
    if (flushText || hasTasks() || unsaved().some((save) => isNews(save) && isAtRisk(save))) event.preventDefault();
    flushText?.();
  };
  const watched: (keyof PlaygroundState)[] = [...VERSION_KEYS, 'draft', 'selected', 'tab', 'overview'];
  return usePlayground.subscribe((state, before) => {
    if (state.draft && watched.some((key) => state[key] !== before[key])) noteChange(state, state.draft);
  });
}
