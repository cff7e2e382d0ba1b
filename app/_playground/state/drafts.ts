/** Which draft is open: a new document, or a version of a stored API. */
import { get } from 'idb-keyval';
import { toast } from 'sonner';
import { once } from '../../../lib/base/once.ts';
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
  saveNow,
} from '../apis/autosave.ts';
import {
  type ApiEntry,
  apiWith,
  hasOwnSettings,
  hasSameChoices,
  isBareExample,
  VERSION_KEYS,
  type Version,
  versionOf,
  withVersion,
} from '../apis/list.ts';
import { database, readList, readRecord, transact } from '../apis/storage.ts';
import { EXAMPLES, type Example } from '../start/examples.ts';
import { showError } from '../ui/toast.ts';
import { dismissBackToast, showBackToast } from './back-toast.ts';
import { type Arrival, type Draft, newId, TABS, usePlayground } from './store.ts';
import { draftReplaced } from './sync-machine.ts';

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

/** The version that was open before the last document was opened, and whether that one was new to this browser. */
let left: { id: string; project: string; opened: string; isNew: boolean } | undefined;
/** Counts openings, so that a slow one cannot replace a later one. */
let openings = 0;

/** Opens a document. One that is stored already opens as it was left; any other is on its own until it has loaded. */
export async function openDraft(opened: NewDraft, message = `Opened “${opened.name}”`): Promise<void> {
  const turn = ++openings;
  await getState().lastEdit;
  getState().flushText?.();
  const version = arrivalOf(opened);
  const twinId = await findOpened(version);
  const twin = twinId ? await readVersion(twinId) : undefined;
  const api = twin && apiWith(await listApis(), twin.draft.id);
  if (turn !== openings) return;
  const before = getState();
  if (twin && twin.draft.id === before.draft?.id) {
    showView(opened);
    return void toast('That document is already open.', { id: 'already' });
  }
  leaveFor(twin ?? version);
  if (twin) await showStored(twin, opened.selected || opened.tab ? opened : api);
  else show(version, opened);
  if (left && !isBareExample(before)) showBackToast(message, () => goBack().catch(showError));
  else dismissBackToast();
}

function arrivalOf(opened: NewDraft): Version {
  const { name, text, url, fetched, pristine, findings, settings, overlays = [], project, isFromLink, wanted } = opened;
  const { draft, project: open } = getState();
  const arrival: Arrival = {
    settingsFrom: isFromLink ? 'link' : settings && 'file',
    versionOf: project,
    openBefore: draft && !getState().arrival ? open : left?.project,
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

function leaveFor(next: Version): void {
  const { draft, project, arrival } = getState();
  const isKept = draft && !isScrap(versionOf(getState(), draft)) && !arrival?.wanted;
  const from = isKept ? { id: draft.id, project } : left;
  left = from && { ...from, opened: next.draft.id, isNew: next.arrival !== undefined };
}

/** Whether the open draft took the place of another, which `goBack` then brings back. */
export function canGoBack(): boolean {
  return left !== undefined && left.opened === getState().draft?.id;
}

export function forgetWayBack(): void {
  left = undefined;
  dismissBackToast();
}

/** Undoes the last opening. If that made a new version, its API goes back too. Nothing is deleted. */
export async function goBack(): Promise<void> {
  const { previousVersion, draft } = getState();
  const target = left?.id;
  if (previousVersion && draft?.id === left?.opened && left?.isNew) await makeCurrent(previousVersion);
  if (target) await openVersion(target);
}

export async function openExample({ name, text }: Example): Promise<void> {
  await openDraft({ name, text: await text(), pristine: 'example' });
}

/** Opens a stored version with the settings that it had, and makes it its API's current one. The others are kept. */
export async function openVersion(id: string): Promise<void> {
  const turn = ++openings;
  getState().flushText?.();
  const [version, apis] = [await readVersion(id), await listApis()];
  if (!version) throw new Error('That version has been deleted.');
  if (turn !== openings) return;
  forgetWayBack();
  await showStored(version, apiWith(apis, id));
}

function showStored(version: Version, view?: View): Promise<void> {
  markSeen(version);
  show(version, view);
  return makeCurrent(version.draft.id);
}

async function makeCurrent(id: string): Promise<void> {
  await changeList((apis) => {
    const api = apiWith(apis, id);
    const entry = api?.versions.find((version) => version.id === id);
    return api && entry ? withVersion(apis, api.id, entry) : apis;
  }).catch(() => 'A browser that is full can still open what it has. The next edit reports it.');
}

export function editText(text: string): void {
  const { draft } = getState();
  if (!draft) return;
  const original = draft.original ?? draft.text;
  setState({ draft: { ...draft, text, original, revision: newId(), pristine: undefined } });
}

/** For an edit that replaces the whole text. It starts another draft, so that the open API keeps its document. */
export function replaceText(text: string): void {
  const { draft, arrival } = getState();
  if (!draft?.text || arrival?.wanted || isScrap(versionOf(getState(), draft))) {
    editText(text);
    return;
  }
  const version = arrivalOf({ name: 'Untitled', text });
  openings++;
  leaveFor(version);
  dismissBackToast();
  show(version);
}

function show(version: Version, view?: View): void {
  void saveNow();
  const { draft } = version;
  const isShown = getState().draft?.id === draft.id;
  const fresh = { ...draftReplaced(), reveal: undefined, selected: undefined };
  setState({ ...versionOf(version, draft), ...(!isShown && fresh) });
  showView(view);
  usePlayground.temporal.getState().clear();
}

function showView({ selected = getState().selected, tab }: View = {}): void {
  setState({ selected, tab: TABS.find((name) => name === tab) ?? getState().tab });
}

/** Shows what another tab has made of the open API, unless this tab has changes of its own. */
async function catchUp(): Promise<void> {
  const before = getState();
  const { draft, project } = before;
  if (!draft) return;
  const apis = await listApis();
  const id = (apiWith(apis, draft.id) ?? apis.find((api) => api.id === project))?.versions[0].id;
  const record = id ? await readRecord(id) : undefined;
  if (!record || (id === draft.id && isAsSeen(record))) return;
  const hasText = id === draft.id && record.draft.revision === draft.revision;
  const stored = hasText ? { ...record, draft } : await readVersion(record.draft.id);
  const state = getState();
  const isUntouched = state.draft === draft && VERSION_KEYS.every((key) => state[key] === before[key]);
  if (!stored || !isUntouched || state.flushText || !isAsSeen(versionOf(state, draft))) return;
  markSeen(stored);
  show(stored, { selected: state.selected });
}

async function reopenLast(): Promise<void> {
  if (await get('recent', database)) await transact((await import('../apis/migration.ts')).migrateDrafts);
  const apis = await readList();
  const [api = apis[0]] = openVersionIds().flatMap((id) => apiWith(apis, id) ?? []);
  const version = api && (await readVersion(api.versions[0].id));
  // Someone quick may have pasted already.
  if (!version || openings > 0) return;
  markSeen(version);
  show(version, api);
}

/** Brings back the last API, or the first example. Await it before opening anything at start-up. */
export const restoreDraft = once(async () => {
  // One at a time, so that the last to finish has read the latest.
  let catchingUp = Promise.resolve();
  keepSaving(() => {
    catchingUp = catchingUp.then(catchUp).catch(showError);
  });
  await reopenLast().catch(showError);
  if (getState().draft) return;
  const [{ name, text }] = EXAMPLES;
  const example = await text();
  if (openings === 0) show(arrivalOf({ name, text: example, pristine: 'example' }));
});
