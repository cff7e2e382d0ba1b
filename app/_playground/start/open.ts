import { toast } from 'sonner';
import { create } from 'zustand';
import { looksLikeOverlay } from '../../../lib/document/overlay/recognise.ts';
import type { ImportedDocument } from '../../../lib/hosting/api-types.ts';
import { engine } from '../engine/engine.ts';
import { callApi } from '../state/api.ts';
import { type Choices, type NewDraft, openDraft } from '../state/drafts.ts';
import { addOverlays, freeOverlayName, withOverlays } from '../state/overlays.ts';
import { usePlayground } from '../state/store.ts';
import { withProgress } from '../state/sync.ts';
import type { Opened } from '../worker/opening.ts';
import type { NamedFile } from './dropped-files.ts';

const LARGE_PASTE_CHARS = 1_000_000;

/** The Open dialog, which starts with `url` filled in. */
export const useOpenDialog = create<{ shown?: { url?: string } }>(() => ({}));

function open({ document, settings, overlays, notes }: Opened, extra?: Partial<NewDraft>): void {
  const { draft, project, selected, overlays: present } = usePlayground.getState();
  if (document) openDraft({ ...document, settings, overlays, ...extra });
  else if (draft && settings) {
    const choices = { settings, overlays: withOverlays(present, overlays ?? []), project, selected };
    openDraft({ ...draft, ...choices }, 'Applied the settings of the config');
  } else if (overlays) {
    addOverlays(overlays);
    usePlayground.setState({ pane: 'document' });
  }
  useOpenDialog.setState({ shown: undefined });
  for (const note of notes) toast.warning(note, { duration: 15_000 });
}

export async function openFiles(files: NamedFile[]): Promise<void> {
  if (files.length > 0) open(await withProgress('Reading files', () => engine().readFiles(files)));
}

export function isPastedOverlay(text: string): boolean {
  return looksLikeOverlay(text.slice(0, 20_000));
}

/** A listed overlay that is pasted again keeps its name. */
function pastedName(text: string): string {
  return usePlayground.getState().overlays.find((overlay) => overlay.text === text)?.name ?? freeOverlayName('pasted');
}

export async function openPasted(text: string): Promise<void> {
  if (/^https?:\/\/\S+$/.test(text.trim())) return useOpenDialog.setState({ shown: { url: text.trim() } });
  if (/^sources:/m.test(text.slice(0, 2000))) return openFiles([['toolwright.yaml', new File([text], '')]]);
  if (isPastedOverlay(text)) return open({ overlays: [{ name: pastedName(text), text }], notes: [] });
  // Yield to the browser: reading megabytes from the clipboard has already made this task long.
  if (text.length > LARGE_PASTE_CHARS) await new Promise((resume) => setTimeout(resume));
  open({ document: { name: 'Pasted document', text }, notes: [] });
}

/** False when the browser may not fetch it. */
export async function openUrl(url: string, choices?: Choices): Promise<boolean> {
  const opened = await withProgress(`Fetching from ${new URL(url).host}`, () => engine().readUrl(url));
  if (opened) open(opened, { ...choices, pristine: 'url' });
  return opened !== undefined;
}

export async function openUrlThroughServer(url: string, choices?: Choices): Promise<void> {
  const { host } = new URL(url);
  const imported = await withProgress(`Fetching from ${host} through the server`, (signal) =>
    callApi<ImportedDocument>('/api/import', { method: 'POST', body: { url }, signal }),
  );
  open(
    { document: { name: host, text: imported.document, url: imported.url }, notes: [] },
    { ...choices, pristine: 'url' },
  );
}
