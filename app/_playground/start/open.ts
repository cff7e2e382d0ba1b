import { toast } from 'sonner';
import { create } from 'zustand';
import { baseName, parseUrl } from '../../../lib/base/url.ts';
import { looksLikeOverlay } from '../../../lib/document/overlay/recognise.ts';
import type { ImportedDocument } from '../../../lib/hosting/api-types.ts';
import { deleteVersions } from '../apis/autosave.ts';
import { engine } from '../engine/engine.ts';
import { callApi } from '../state/api.ts';
import { type Choices, type NewDraft, openDraft } from '../state/drafts.ts';
import { whenSynced } from '../state/edits.ts';
import { freeOverlayName, withOverlays } from '../state/overlays.ts';
import { usePlayground } from '../state/store.ts';
import { withProgress } from '../state/sync.ts';
import type { Opened } from '../worker/opening.ts';
import type { NamedFile } from './dropped-files.ts';

const LARGE_PASTE_CHARS = 1_000_000;
/** How `apis/backup.ts` starts its files. */
const BACKUP_START = /^\s*\{\s*"toolwrightBackup"/;

/** The Open dialog, which starts with `url` filled in. */
export const useOpenDialog = create<{ shown?: { url?: string } }>(() => ({}));

async function open(
  { document, location, settings, overlays, notes }: Opened,
  extra?: Partial<NewDraft>,
): Promise<void> {
  const waiting = usePlayground.getState();
  useOpenDialog.setState({ shown: undefined });
  if (document && waiting.arrival?.wanted && !settings && !extra?.settings) {
    const choices = { settings: waiting.settings, overlays: withOverlays(waiting.overlays, overlays ?? []) };
    await openDraft({ ...document, ...choices, ...extra });
    if (waiting.draft?.text === '') await deleteVersions([waiting.draft.id]);
  } else if (document) await openDraft({ ...document, settings, overlays, ...extra });
  else if (settings) {
    const name = `Settings for ${baseName(location ?? '') || location}`;
    await openDraft({ name, text: '', settings, overlays, wanted: location }, 'Opened a config');
  } else if (overlays) {
    // They go to the document that is open by their turn, which may have been pasted just before them.
    await whenSynced((state) =>
      usePlayground.setState({ overlays: withOverlays(state.overlays, overlays), pane: 'document' }),
    );
  }
  for (const note of notes) toast.warning(note, { duration: 15_000 });
}

export async function openFiles(files: NamedFile[]): Promise<void> {
  const [only] = files.length === 1 ? files : [];
  if (only && BACKUP_START.test(await only[1].slice(0, 100).text())) {
    await (await import('../apis/restore-backup.ts')).restoreBackup(only[1]);
    useOpenDialog.setState({ shown: undefined });
  } else if (files.length > 0) await open(await withProgress('Reading files', () => engine().readFiles(files)));
}

export function isPastedOverlay(text: string): boolean {
  return looksLikeOverlay(text.slice(0, 20_000));
}

/** A listed overlay that is pasted again keeps its name. */
function pastedName(text: string): string {
  return usePlayground.getState().overlays.find((overlay) => overlay.text === text)?.name ?? freeOverlayName('pasted');
}

/** Opens one of this page's own links, as if it had been followed. False for any other address. */
export function openLink(address: string): boolean {
  const url = parseUrl(address);
  const isShort = url?.origin === location.origin && url.pathname.startsWith('/s/');
  // A plain link holds all that it opens, so it does not matter which playground made it.
  if (!url || !(isShort || (url.pathname === '/' && /^#v\d/.test(url.hash)))) return false;
  useOpenDialog.setState({ shown: undefined });
  history.replaceState(null, '', isShort ? url.pathname : `/${url.hash}`);
  dispatchEvent(new Event('hashchange'));
  return true;
}

const isPastedConfig = (text: string) => /^sources:/m.test(text.slice(0, 2000));

/** Whether text that is pasted outside any field is meant to be opened. Stray words, or an API key, are not. */
export function looksOpenable(text: string): boolean {
  return (
    /^\s*https?:\S+\s*$/.test(text) ||
    isPastedConfig(text) ||
    /\b(openapi|swagger)["']?\s*:\s*["']?\d/.test(text) ||
    isPastedOverlay(text)
  );
}

export async function openPasted(text: string): Promise<void> {
  if (/^https?:\/\/\S+$/.test(text.trim())) {
    if (!openLink(text.trim())) useOpenDialog.setState({ shown: { url: text.trim() } });
    return;
  }
  if (isPastedConfig(text)) return openFiles([['toolwright.yaml', new File([text], '')]]);
  if (isPastedOverlay(text)) return open({ overlays: [{ name: pastedName(text), text }], notes: [] });
  // Yield to the browser: reading megabytes from the clipboard has already made this task long.
  if (text.length > LARGE_PASTE_CHARS) await new Promise((resume) => setTimeout(resume));
  await open({ document: { name: 'Pasted document', text }, notes: [] });
}

/** Undefined when the browser may not fetch it. */
export function fetchInBrowser(address: string): Promise<Opened | undefined> {
  return withProgress(`Fetching from ${new URL(address).host}`, () => engine().readUrl(address));
}

export async function fetchThroughServer(address: string): Promise<Opened> {
  const { host } = new URL(address);
  const imported = await withProgress(`Fetching from ${host} through the server`, (signal) =>
    callApi<ImportedDocument>('/api/import', { method: 'POST', body: { url: address }, signal }),
  );
  return { document: { name: host, text: imported.document, url: imported.url }, notes: [] };
}

/** False when the browser may not fetch it. */
export async function openUrl(address: string, choices?: Choices): Promise<boolean> {
  const opened = await fetchInBrowser(address);
  if (opened) await open(opened, { ...choices, fetched: { address }, pristine: 'url' });
  return opened !== undefined;
}

export async function openUrlThroughServer(address: string, choices?: Choices): Promise<void> {
  const fetched = { address, throughServer: true };
  await open(await fetchThroughServer(address), { ...choices, fetched, pristine: 'url' });
}
