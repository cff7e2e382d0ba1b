/** Which draft is open: a new document, or a version of a stored API. Every opening takes its turn in `inOrder`. */
import { get } from 'idb-keyval';
import { toast } from 'sonner';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import {
  changeList,
  isAsSeen,
  isScrap,
  keepSaving,
  listApis,
  markSeen,
  openVersionIds,
  readVersion,
  saveLeftovers,
} from '../apis/autosave.ts';
import {
  type ApiEntry,
  apiWith,
  hasOwnSettings,
  hasSameChoices,
  isBareExample,
  type Version,
  versionOf,
  withVersion,
} from '../apis/list.ts';
import { database, readRecord, transact } from '../apis/storage.ts';
import { EXAMPLES, type Example } from '../start/examples.ts';
import { dismissBackToast, showBackToast, showError } from '../ui/toast.ts';
import { type Arrival, type Draft, inOrder, newId, type PlaygroundState, TABS, usePlayground } from './store.ts';

const { getState, setState } = usePlayground;

export interface NewDraft
  extends Pick<Draft, 'name' | 'text' | 'url' | 'fetched' | 'pristine' | 'findings'>,
    Pick<Arrival, 'wanted'> {
  /** Without them, it gets those of the API that it turns out to be a version of. */
  settings?: Settings;
  /** With `settings` they replace that API's, and otherwise join them. */
  overlays?: OverlayText[];
  /** The API that it is known to be a new version of. */
  project?: string;
  isFromLink?: boolean;
  selected?: string;
  tab?: string;
}

export type Choices = Omit<NewDraft, keyof Draft>;

type View = Pick<ApiEntry, 'selected' | 'tab'>;

/** Opens a document. One that is stored already opens as it was left; any other is on its own until it has loaded. */
export function openDraft(opened: NewDraft, message = `Opened “${opened.name}”`): Promise<void> {
  return inOrder(async () => {
    const version = arrivalOf(opened);
    const twinId = await findOpened(version);
    const twin = twinId ? await readVersion(twinId) : undefined;
    const api = twin && apiWith(await listApis(), twin.draft.id);
    const before = getState();
    if (twin && twin.draft.id === before.draft?.id) {
      setState(viewOf(opened));
      return void toast('That document is already open.', { id: 'already' });
    }
    const back = backFrom(twin ?? version);
    if (twin) await showStored(twin, opened.selected || opened.tab ? opened : api, back);
    else show(version, opened, back);
    if (back && !isBareExample(before)) showBackToast(message, () => goBack().catch(showError));
    else dismissBackToast();
  });
}

function arrivalOf(opened: NewDraft): Version {
  const { name, text, url, fetched, pristine, findings, settings, overlays = [], project, isFromLink, wanted } = opened;
  const { draft, project: open, back } = getState();
  const arrival: Arrival = {
    settingsFrom: isFromLink ? 'link' : settings && 'file',
    versionOf: project,
    openBefore: draft && !getState().arrival ? open : back?.project,
    wanted,
  };
  return {
    draft: { id: newId(), revision: newId(), name, text, url, fetched, pristine, findings },
    project: newId(),
    settings: settings ?? {},
    overlays,
    arrival: pristine === 'example' && !project ? undefined : arrival,
  };
}

/** The stored version that holds all that was opened: the same text, and the same settings if any came with it. */
export async function findOpened({ draft, settings, overlays, arrival = {} }: Version): Promise<string | undefined> {
  const { versionOf, openBefore } = arrival;
  const hasSettings = hasOwnSettings({ settings, arrival });
  const rank = ({ id, isFromLink }: ApiEntry) => (id === openBefore ? 0 : isFromLink ? 2 : 1);
  const hasOverlay = (stored: Version) => (one: OverlayText) => stored.overlays.some(({ text }) => text === one.text);
  const apis = (await listApis()).filter((api) => (versionOf ? api.id === versionOf : hasSettings || rank(api) < 2));
  for (const { versions } of apis.sort((one, other) => rank(one) - rank(other))) {
    const [{ id, length = draft.text.length }] = versions;
    const stored = id !== draft.id && length === draft.text.length ? await readVersion(id) : undefined;
    if (stored?.draft.text !== draft.text || (draft.url && draft.url !== stored.draft.url)) continue;
    if (draft.findings && JSON.stringify(draft.findings) !== JSON.stringify(stored.draft.findings ?? [])) continue;
    if (hasSettings ? hasSameChoices(stored, { settings, overlays }) : overlays.every(hasOverlay(stored))) return id;
  }
  return undefined;
}

/** Where Go back will lead from `next`. It passes over a draft that holds no document. */
function backFrom(next: Version): PlaygroundState['back'] {
  const { draft, project, arrival, back } = getState();
  const isKept = draft && !isScrap(versionOf(getState(), draft)) && !arrival?.wanted;
  const from = isKept ? { id: draft.id, project } : back;
  return from && { ...from, isNew: next.arrival !== undefined };
}

/** Undoes the last opening. If that made a new version, its API goes back too. Nothing is deleted. */
export function goBack(): Promise<void> {
  return inOrder(async () => {
    const { previousVersion, back } = getState();
    if (previousVersion && back?.isNew) await makeCurrent(previousVersion);
    if (back) await showVersion(back.id);
  });
}

export async function openExample({ name, text }: Example): Promise<void> {
  await openDraft({ name, text: await text(), pristine: 'example' });
}

/** Opens a stored version with the settings that it had, and makes it its API's current one. The others are kept. */
export const openVersion = (id: string) => inOrder(() => showVersion(id));

/** `openVersion` for a caller that cannot wait for a turn. */
export async function showVersion(id: string, isWanted = () => true): Promise<void> {
  const [apis, version] = [await listApis(), await readVersion(id)];
  if (!version) throw new Error('That version has been deleted.');
  // What was read of the open version may be outdated by now.
  if (!isWanted() || id === getState().draft?.id) return;
  dismissBackToast();
  await showStored(version, apiWith(apis, id));
}

function showStored(version: Version, view?: View, back?: PlaygroundState['back']): Promise<void> {
  markSeen(version);
  show(version, view, back);
  return makeCurrent(version.draft.id);
}

async function makeCurrent(id: string): Promise<void> {
  await changeList((apis) => {
    const api = apiWith(apis, id);
    const entry = api?.versions.find((version) => version.id === id);
    return api && entry ? withVersion(apis, api.id, entry) : apis;
  }).catch(() => 'A browser that is full can still open what it has. The next edit reports it.');
}

/**
 * Takes the editor's text. `from` names the revision that it is an edit of, and is moved on to the new one.
 * A text that replaces the whole document starts another draft, so that the open API keeps its document.
 */
export function changeText(
  from: { revision?: string },
  typed: { toString(): string },
  replaces = false,
): Promise<void> {
  return inOrder(() => {
    const { draft, arrival } = getState();
    if (!draft || draft.revision !== from.revision) return;
    const text = typed.toString();
    if (replaces && draft.text && !arrival?.wanted && !isScrap(versionOf(getState(), draft))) {
      const version = arrivalOf({ name: 'Untitled', text });
      dismissBackToast();
      show(version, {}, backFrom(version));
    } else {
      const original = draft.original ?? draft.text;
      setState({ draft: { ...draft, text, original, revision: newId(), pristine: undefined } });
    }
    from.revision = getState().draft?.revision;
  });
}

function show(version: Version, view?: View, back?: PlaygroundState['back']): void {
  const { draft } = version;
  // Another draft leaves nothing of the previous one to fall back on.
  const fresh = { sync: { crashes: 0 }, overview: undefined, documentProblem: undefined, reveal: undefined };
  const isOther = getState().draft?.id !== draft.id;
  setState({ ...versionOf(version, draft), ...(isOther && { ...fresh, selected: undefined, back }), ...viewOf(view) });
  usePlayground.temporal.getState().clear();
}

function viewOf({ selected, tab }: View = {}) {
  return { ...(selected !== undefined && { selected }), tab: TABS.find((name) => name === tab) ?? getState().tab };
}

async function showFirstExample(): Promise<void> {
  const [{ name, text }] = EXAMPLES;
  const example = arrivalOf({ name, text: await text(), pristine: 'example' });
  const twin = await findOpened(example).catch(() => undefined);
  if (twin) await showVersion(twin);
  else show(example);
}

/** If the open version is among them, what is left of its API opens in its place, or else an example. */
export async function leaveDeleted(ids: string[]): Promise<void> {
  const { draft, project, back } = getState();
  if (!ids.some((id) => id === draft?.id || id === back?.id)) return;
  setState({ back: undefined });
  dismissBackToast();
  if (!draft || !ids.includes(draft.id)) return;
  const rest = (await listApis()).find(({ id }) => id === project);
  await (rest ? showVersion(rest.versions[0].id) : showFirstExample());
}

/** Shows what another tab has made of the open API, unless this tab has changes of its own. */
async function catchUp(deleted: string[]): Promise<void> {
  const apis = await listApis();
  const { draft, project, selected } = getState();
  const isUntouched = () => draft && getState().draft === draft && isAsSeen(versionOf(getState(), draft));
  if (!draft || !isUntouched()) return;
  if (deleted.includes(draft.id)) {
    toast('What you had open was deleted in another tab.');
    return leaveDeleted(deleted);
  }
  const id = (apiWith(apis, draft.id) ?? apis.find((api) => api.id === project))?.versions[0].id;
  const record = id ? await readRecord(id) : undefined;
  if (!record || (id === draft.id && isAsSeen(record))) return;
  const hasText = id === draft.id && record.draft.revision === draft.revision;
  const stored = hasText ? { ...record, draft } : await readVersion(record.draft.id);
  if (!stored || !isUntouched()) return;
  markSeen(stored);
  show(stored, { selected });
}

async function reopenLast(): Promise<void> {
  if (await get('recent', database)) await transact((await import('../apis/migration.ts')).migrateDrafts);
  await saveLeftovers();
  const apis = await listApis();
  const [api = apis[0]] = openVersionIds().flatMap((id) => apiWith(apis, id) ?? []);
  const version = api && (await readVersion(api.versions[0].id));
  if (!version) return;
  markSeen(version);
  show(version, api);
}

/** Brings back the last API, or the first example, and from then on keeps what is open and what is stored in step. */
export function startDrafts(): () => void {
  inOrder(async () => {
    await reopenLast().catch(showError);
    if (!getState().draft) await showFirstExample();
  }).catch(showError);
  return keepSaving((deleted) => inOrder(() => catchUp(deleted)).catch(showError));
}
