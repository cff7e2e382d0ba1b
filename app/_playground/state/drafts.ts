import { once } from '../../../lib/base/once.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import { EXAMPLES, type Example } from '../start/examples.ts';
import { isWorthKeeping, keepSaving, openDraftIds, saveNow, takeDraft } from './autosave.ts';
import { dismissBackToast, showBackToast } from './back-toast.ts';
import { type DraftChoices, recentDrafts } from './draft-storage.ts';
import { withOverlays } from './overlays.ts';
import { type Draft, newId, TABS, usePlayground } from './store.ts';
import { expectNewDocument } from './sync.ts';

export interface NewDraft extends Pick<Draft, 'name' | 'text' | 'url' | 'pristine' | 'findings'> {
  /** Without them, the present settings stay if the text turns out to describe the same API. */
  settings?: Settings;
  /** With `settings` they replace the present ones, and otherwise join them. */
  overlays?: OverlayText[];
  project?: string;
  selected?: string;
  tab?: string;
}

export type Choices = Pick<NewDraft, 'settings' | 'overlays' | 'project' | 'selected' | 'tab'>;

/** Opens a document as a new draft. The present one stays among the recent drafts, and a toast leads back to it. */
export function openDraft(
  { settings, overlays = [], project, selected, tab, ...source }: NewDraft,
  message = `Opened “${source.name}”`,
): void {
  const previous = usePlayground.getState();
  const opened = { ...source, id: newId(), revision: newId(), ownOverlays: overlays.map(({ name }) => name) };
  show(opened, settings && { settings, overlays, project, selected, tab }, overlays);
  const { draft } = previous;
  if (draft && isWorthKeeping(previous)) showBackToast(message, () => show(draft, previous));
  else dismissBackToast();
}

export async function openExample({ name, text }: Example): Promise<void> {
  openDraft({ name, text: await text(), settings: {}, pristine: 'example' });
}

export async function reopenDraft(id: string): Promise<boolean> {
  const stored = await takeDraft(id);
  dismissBackToast();
  if (stored) show(stored.draft, stored.choices ?? { settings: {} });
  return stored !== undefined;
}

export function editText(text: string): void {
  const { draft } = usePlayground.getState();
  if (!draft) return;
  const original = draft.original ?? draft.text;
  usePlayground.setState({ draft: { ...draft, text, original, revision: newId(), pristine: undefined } });
}

function show(
  draft: Draft,
  choices?: Choices & Pick<DraftChoices, 'settings' | 'apiTitle' | 'inherits'>,
  added: OverlayText[] = [],
): void {
  saveNow();
  expectNewDocument({ inheritsSettings: !choices });
  const tab = TABS.find((name) => name === choices?.tab) ?? usePlayground.getState().tab;
  const fresh = choices && {
    settings: choices.settings,
    overlays: choices.overlays ?? [],
    project: choices.project ?? newId(),
    selected: choices.selected,
    apiTitle: choices.apiTitle,
    overview: undefined,
  };
  const inherits = choices ? choices.inherits : true;
  const present = usePlayground.getState().overlays;
  const overlays = added.length > 0 ? withOverlays(present, added) : present;
  usePlayground.setState({ draft, overlays, tab, inherits, documentProblem: undefined, reveal: undefined, ...fresh });
  if (choices) usePlayground.temporal.getState().clear();
}

async function reopenLast(): Promise<boolean> {
  for (const id of openDraftIds()) if (await reopenDraft(id)) return true;
  const [newest] = await recentDrafts();
  return newest !== undefined && reopenDraft(newest.id);
}

/** Brings back the last draft, or the first example. Await it before opening anything at start-up. */
export const restoreDraft = once(async () => {
  keepSaving();
  // Where storage is blocked, the first save says so.
  const reopened = await reopenLast().catch(() => false);
  if (reopened) return;
  const [{ name, text }] = EXAMPLES;
  const example = await text();
  // Someone quick may have pasted already.
  if (!usePlayground.getState().draft) openDraft({ name, text: example, settings: {}, pristine: 'example' });
});
