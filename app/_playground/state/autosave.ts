import { toast } from 'sonner';
import { messageOf } from '../../../lib/base/errors.ts';
import { once } from '../../../lib/base/once.ts';
import { markRecent, readDraft, writeDraft } from './draft-storage.ts';
import { newId, type PlaygroundState, usePlayground } from './store.ts';

/** Which draft this browser tab has open, so that a reload does not take another tab's. */
const OPEN_DRAFT = 'toolwright-open-draft-v1';
const SAVE_DELAY_MS = 150;

/** Tabs tell each other which stored drafts they changed or dropped, and a tab with an older version saves it as a copy. */
const otherTabs = once(() => new BroadcastChannel('toolwright-drafts'));
const changedElsewhere = new Set<string>();
const copies = new Map<string, string>();

let saved: PlaygroundState | undefined;
let writing = Promise.resolve();
let saveTimer: ReturnType<typeof setTimeout> | undefined;

/** The first of these that is stored is the one that this tab had open. */
export function openDraftIds(): string[] {
  return sessionStorage.getItem(OPEN_DRAFT)?.split(' ') ?? [];
}

export function storedIdOf(draftId: string): string {
  return copies.get(draftId) ?? draftId;
}

/** Reads a stored draft, and lets this tab overwrite it from now on. */
export function takeDraft(id: string): ReturnType<typeof readDraft> {
  saveNow();
  changedElsewhere.delete(id);
  copies.delete(id);
  return readDraft(id);
}

export function isWorthKeeping({ draft, settings, overlays }: PlaygroundState): boolean {
  if (!draft) return false;
  return Object.keys(settings).length + overlays.length > 0 || (draft.pristine !== 'example' && /\S/.test(draft.text));
}

/** The id of the stored draft that was just closed, if the person changed nothing in it. */
function abandonedId(before: PlaygroundState | undefined, openId: string): string | undefined {
  if (!before?.draft || before.draft.id === openId || isWorthKeeping(before)) return undefined;
  const id = storedIdOf(before.draft.id);
  return changedElsewhere.has(id) ? undefined : id;
}

/** Saves what is waiting to be saved. */
export function saveNow(): void {
  if (!saveTimer) return;
  clearTimeout(saveTimer);
  saveTimer = undefined;
  const [before, state] = [saved, usePlayground.getState()];
  const { draft, settings, overlays, project, selected, tab, apiTitle, inherits, overview, documentProblem } = state;
  if (!draft) return;
  saved = state;
  const isCopy = changedElsewhere.has(storedIdOf(draft.id));
  if (isCopy) copies.set(draft.id, newId());
  const id = storedIdOf(draft.id);
  const abandoned = abandonedId(before, draft.id);
  const isEdit =
    before?.draft?.id === draft.id &&
    (before.draft !== draft || before.settings !== settings || before.overlays !== overlays);
  const name = (overview?.revision === draft.revision && !documentProblem && overview.title) || draft.name;
  const write = async () => {
    // A reload may come at any moment of the write, so the tab notes the new draft and the one to fall back on.
    sessionStorage.setItem(OPEN_DRAFT, [...new Set([id, ...openDraftIds()])].join(' '));
    const stored = before?.draft?.id === draft.id && !isCopy ? before.draft : undefined;
    const changed = { text: stored !== draft, original: stored?.original !== draft.original };
    await writeDraft({ ...draft, id }, { settings, overlays, project, selected, tab, apiTitle, inherits }, changed);
    // A draft joins the list only once its text is there.
    const forgotten = await markRecent({ id, name, savedAt: Date.now() }, abandoned);
    otherTabs().postMessage(isEdit ? [id, ...forgotten] : forgotten);
    sessionStorage.setItem(OPEN_DRAFT, id);
  };
  writing = writing.then(write).catch((error) => {
    saved = undefined;
    toast.error(`This draft will not survive a reload: the browser refused to store it. ${messageOf(error)}`, {
      id: 'save',
    });
  });
}

export function keepSaving(): void {
  otherTabs().onmessage = ({ data }: MessageEvent<string[]>) => {
    for (const id of data) changedElsewhere.add(id);
  };
  usePlayground.subscribe((state, before) => {
    const kept = ['draft', 'settings', 'overlays', 'selected', 'tab', 'overview'] as const;
    if (kept.some((key) => state[key] !== before[key])) saveTimer ??= setTimeout(saveNow, SAVE_DELAY_MS);
  });
  addEventListener('pagehide', saveNow);
}
