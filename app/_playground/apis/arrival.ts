/** Finds the place of a document that has just loaded: an API of its own, or the next version of a stored one. */
import { getMany } from 'idb-keyval';
import { toast } from 'sonner';
import { engine } from '../engine/engine.ts';
import { showBackToast } from '../state/back-toast.ts';
import { findOpened, openVersion } from '../state/drafts.ts';
import { newId, showTab, usePlayground } from '../state/store.ts';
import { changeList, deleteVersions, listApis, readVersion } from './autosave.ts';
import { type ApiEntry, changeApi, hasOwnSettings, isCurated, nameOf, type Version, versionOf } from './list.ts';
import { nextVersion } from './new-version.ts';
import { type Known, recogniseAmong, type Signature } from './recognition.ts';
import { database, transact } from './storage.ts';

const SHOWN_CANDIDATES = 3;
const { getState, setState } = usePlayground;

function openedVersion(): Version | undefined {
  const { draft } = getState();
  return draft && versionOf(getState(), draft);
}

/** A signature can be made again, so a browser that refuses to store one costs only time. */
function keepSignature({ id, revision }: { id: string; revision: string }, signature: Signature): Promise<unknown> {
  return transact(async (apis, records) => {
    if (await records.get(`version:${id}`)) records.put(`signature:${id}`, { revision, signature });
    return apis;
  }).catch(() => undefined);
}

/** Only a document that was edited or migrated since its signature was made is loaded, and only once. */
async function knownApis(apis: ApiEntry[]): Promise<Known[]> {
  const keys = apis.map(({ versions }) => `signature:${versions[0].id}`);
  const kept = await getMany<{ revision: string; signature: Signature } | undefined>(keys, database()).catch(() => []);
  const known: Known[] = [];
  for (const [index, { id, versions, isFromLink }] of apis.entries()) {
    let signature = kept[index]?.revision === versions[0].revision ? kept[index].signature : undefined;
    if (!signature) {
      const version = await readVersion(versions[0].id);
      if (!version) continue;
      signature = await engine().storedSignature(version.draft);
      await keepSignature(version.draft, signature);
    }
    known.push({ id, signature, isTrusted: !isFromLink });
  }
  return known;
}

export async function placeArrival(): Promise<void> {
  const opened = openedVersion();
  if (!opened?.arrival) return;
  const { draft, arrival, project } = opened;
  const isOpen = () => getState().draft?.revision === draft.revision && getState().arrival === arrival;
  const signature = await engine().loadedSignature(draft.revision);
  const apis = (await listApis()).filter(({ id }) => id !== project);
  // A document that is being typed cannot be told from others until it has an operation.
  if (!isOpen() || (signature.operations.length === 0 && !arrival.versionOf)) return;

  // Typing or undoing may have led back to a stored text.
  const twin = await findOpened(opened);
  if (twin && isOpen()) return giveWayTo(twin, draft.id);

  await keepSignature(draft, signature);
  const { same, candidates } = arrival.versionOf
    ? { same: arrival.versionOf, candidates: [] }
    : recogniseAmong(await knownApis(apis), signature, arrival.openBefore);
  if (!isOpen()) return;
  // A stranger's settings, or ones made here while the text was broken, never displace an API's own unasked.
  const mustAsk = arrival.settingsFrom === 'link' || (!arrival.settingsFrom && hasOwnSettings(getState()));
  const sameApi = apis.find(({ id }) => id === same);
  if (sameApi && !mustAsk) return adopt(sameApi.id);
  const named = candidates.slice(0, SHOWN_CANDIDATES).map((candidate) => {
    const api = apis.find(({ id }) => id === candidate.id) as ApiEntry;
    return { ...candidate, name: `${nameOf(api)} ${api.versions[0].version ?? ''}`.trim() };
  });
  setState({ arrival: named.length > 0 ? { ...arrival, candidates: named } : undefined });
}

/** For a document that adds nothing to a stored version. */
async function giveWayTo(storedId: string, openId: string): Promise<void> {
  await openVersion(storedId);
  await deleteVersions([openId]);
}

/** Makes the open document the next version of an API. With `keepsApiSettings`, those that came with it are dropped. */
export async function adopt(apiId: string, { keepsApiSettings = false } = {}): Promise<void> {
  const api = (await listApis()).find(({ id }) => id === apiId);
  const previous = api && (await readVersion(api.versions[0].id));
  const opened = openedVersion();
  if (!previous || !opened) throw new Error('That API has been deleted.');
  const offered = keepsApiSettings
    ? { ...opened, settings: {}, arrival: undefined, ...(opened.arrival?.settingsFrom && { overlays: [] }) }
    : opened;
  const next = await nextVersion(previous, offered);
  const twin = await findOpened({ ...next, arrival: { versionOf: apiId, settingsFrom: 'file' } });
  const { draft, selected } = getState();
  if (!draft || draft.id !== opened.draft.id) return;
  if (twin) return giveWayTo(twin, draft.id);
  setState({ ...versionOf(next, draft), selected: selected ?? api.selected });
  // Other settings for the same text are no change of the API.
  if (draft.text !== previous.draft.text) showTab('changes');
  usePlayground.temporal.getState().clear();
  // Where storage is refused, the notice of unsaved work already says so.
  if (api.isFromLink) changeList((apis) => changeApi(apis, apiId, { isFromLink: false })).catch(() => undefined);
  if (opened.arrival?.versionOf) return;
  const kept = isCurated(previous) && !hasOwnSettings(offered) ? ', with its settings' : '';
  const undo = () => getState().draft?.id === draft.id && separate(opened);
  showBackToast(`Opened as a new version of “${nameOf(api)}”${kept}`, undo, 'It is another API');
}

/** Takes the open version out of its API, to be an API of its own with these settings and overlays. */
export function separate({ settings, overlays }: Pick<Version, 'settings' | 'overlays'>): void {
  const { draft } = getState();
  if (!draft) return;
  setState(versionOf({ project: newId(), settings, overlays }, draft));
  usePlayground.temporal.getState().clear();
  const { project } = getState();
  const reset = () => getState().project === project && setState({ settings: {}, overlays: [] });
  const action = isCurated({ settings, overlays }) ? { label: 'Reset its settings', onClick: reset } : undefined;
  toast('It is now an API of its own.', { action, duration: 10_000 });
}
