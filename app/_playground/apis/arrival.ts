/** Finds the place of a document that has just loaded: an API of its own, or the next version of a stored one. */
import { getMany } from 'idb-keyval';
import { toast } from 'sonner';
import { withReview } from '../changes/start-review.ts';
import { engine } from '../engine/engine.ts';
import { findOpened, showVersion } from '../state/drafts.ts';
import { withOverlays } from '../state/overlays.ts';
import { inOrder, newId, showTab, usePlayground } from '../state/store.ts';
import { typedHere } from '../state/typed.ts';
import { showBackToast } from '../ui/toast.ts';
import { changeList, deleteVersions, listApis, readVersion } from './autosave.ts';
import {
  type ApiEntry,
  changeApi,
  hasOwnSettings,
  hasSameChoices,
  isCurated,
  nameOf,
  type Version,
  versionOf,
} from './list.ts';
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
  const kept = await getMany<{ revision: string; signature: Signature } | undefined>(keys, database).catch(() => []);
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

/** It is a step of `synced`, so edits wait for it. Typing and opening do not, and make it stop. */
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
  if (twin) return giveWayTo(twin, draft);

  await keepSignature(draft, signature);
  const { same, candidates } = arrival.versionOf
    ? { same: arrival.versionOf, candidates: [] }
    : recogniseAmong(await knownApis(apis), signature, arrival.openBefore);
  if (!isOpen()) return;
  // A stranger's settings, or ones made here while the text was broken, never displace an API's own unasked.
  const mustAsk = (hasOwnSettings(getState()) && arrival.settingsFrom !== 'file') || typedHere(getState()).length > 0;
  const sameApi = apis.find(({ id }) => id === same);
  if (sameApi && !mustAsk) return adopt(sameApi.id);
  const named = candidates.slice(0, SHOWN_CANDIDATES).map((candidate) => {
    const api = apis.find(({ id }) => id === candidate.id) as ApiEntry;
    const words = [nameOf(api), api.versions[0].version, api.isFromLink && '(from a link)'];
    return { ...candidate, name: words.filter(Boolean).join(' ') };
  });
  setState({ arrival: named.length > 0 ? { ...arrival, candidates: named } : undefined });
}

/** For a document that adds nothing to a stored version. */
async function giveWayTo(storedId: string, { id, revision }: Version['draft']): Promise<void> {
  await showVersion(storedId, () => getState().draft?.revision === revision);
  if (getState().draft?.id === storedId) await deleteVersions([id]);
}

/** Makes the open document the next version of an API. With `keepsApiSettings`, those that came with it are dropped. */
export async function adopt(apiId: string, keepsApiSettings = false): Promise<void> {
  const adopted = getState().draft?.id;
  const api = (await listApis()).find(({ id }) => id === apiId);
  const previous = api && (await readVersion(api.versions[0].id));
  const opened = openedVersion();
  if (!opened || opened.draft.id !== adopted) return;
  if (!previous) throw new Error('That API has been deleted.');
  const replaces = hasOwnSettings(opened) && !keepsApiSettings;
  const { settings, overlays } = replaces ? opened : previous;
  const choices = {
    settings,
    // A config's or a link's overlays go with its settings. Any others were added by the person.
    overlays: opened.arrival?.settingsFrom ? overlays : withOverlays(previous.overlays, opened.overlays),
  };
  const joined = { ...choices, draft: opened.draft, project: apiId, previousVersion: previous.draft.id };
  const next = await withReview(previous, joined, replaces);
  const twin = await findOpened({ ...next, arrival: { versionOf: apiId, settingsFrom: 'file' } });
  const { draft, selected } = getState();
  if (!draft || draft.id !== opened.draft.id) return;
  if (twin) return giveWayTo(twin, opened.draft);
  setState({ ...versionOf(next, draft), selected: selected ?? api.selected });
  // Other settings for the same text are no change of the API.
  if (draft.text !== previous.draft.text || !hasSameChoices(previous, { ...previous, overlays: next.overlays }))
    showTab('changes');
  usePlayground.temporal.getState().clear();
  // Where storage is refused, the notice of unsaved work already says so.
  if (api.isFromLink) changeList((apis) => changeApi(apis, apiId, { isFromLink: false })).catch(() => undefined);
  if (opened.arrival?.versionOf) return;
  const whose = replaces ? '. Its earlier settings and overlays stay with the previous version' : ', with its settings';
  const undo = () => inOrder(() => getState().draft?.id === draft.id && separate(opened));
  showBackToast(
    `Opened as a new version of “${nameOf(api)}”${isCurated(previous) ? whose : ''}`,
    undo,
    'It is another API',
  );
}

/** Takes the open version out of its API, to be an API of its own with these settings and overlays. */
export function separate({ settings, overlays }: Pick<Version, 'settings' | 'overlays'>): void {
  const { draft } = getState();
  if (!draft) return;
  setState(versionOf({ project: newId(), settings, overlays }, draft));
  usePlayground.temporal.getState().clear();
  const { project } = getState();
  const reset = () => inOrder(() => getState().project === project && setState({ settings: {}, overlays: [] }));
  const action = isCurated({ settings, overlays }) ? { label: 'Reset its settings', onClick: reset } : undefined;
  toast('It is now an API of its own.', { action, duration: 10_000 });
}
