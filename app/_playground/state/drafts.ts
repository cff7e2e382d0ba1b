import { toast } from 'sonner';
import { once } from '../../../lib/mapping/once.ts';
import type { Settings } from '../../../lib/settings/schema.ts';
import { EXAMPLES, type Example } from '../start/examples.ts';
import { messageOf } from '../ui/toast.ts';
import { markRecent, readDraft, recentDrafts, writeChoices, writeText } from './draft-storage.ts';
import { type Draft, newId, type PlaygroundState, TABS, usePlayground } from './store.ts';
import { expectNewDocument } from './sync.ts';
import { offerWayBack, withdrawWayBack } from './way-back.ts';

/** Which draft this browser tab has open, so that a reload does not take another tab's. */
const OPEN_DRAFT = 'toolwright-open-draft-v1';
const SAVE_DELAY_MS = 150;

export interface Opening extends Pick<Draft, 'name' | 'text' | 'url' | 'pristine'> {
  /** Without them, the present settings stay if the text turns out to describe the same API. */
  settings?: Settings;
  project?: string;
  selected?: string;
  tab?: string;
}

export type Choices = Pick<Opening, 'settings' | 'project' | 'selected' | 'tab'>;

/** Opens a document as a new draft. The present one stays among the recent drafts, and a toast leads back to it. */
export function openDraft(
  { settings, project, selected, tab, ...source }: Opening,
  message = `Opened ${source.name}`,
): void {
  const previous = usePlayground.getState();
  show({ ...source, id: newId(), revision: newId() }, settings && { settings, project, selected, tab });
  const { draft } = previous;
  if (draft && isWorthKeeping(previous)) offerWayBack(message, () => show(draft, previous));
  else withdrawWayBack();
}

export async function openExample({ name, text }: Example): Promise<void> {
  openDraft({ name, text: await text(), settings: {}, pristine: 'example' });
}

export async function reopenDraft(id: string): Promise<boolean> {
  const stored = await readDraft(id);
  withdrawWayBack();
  if (stored) show(stored.draft, stored.choices ?? { settings: {} });
  return stored !== undefined;
}

export function editText(text: string): void {
  const { draft } = usePlayground.getState();
  if (draft) usePlayground.setState({ draft: { ...draft, text, revision: newId(), pristine: undefined } });
}

function isWorthKeeping({ draft, settings }: PlaygroundState): boolean {
  if (!draft) return false;
  return Object.keys(settings).length > 0 || (draft.pristine !== 'example' && /\S/.test(draft.text));
}

let saved: PlaygroundState | undefined;
let writing = Promise.resolve();
let saveTimer: ReturnType<typeof setTimeout> | undefined;

function show(draft: Draft, choices?: Choices & { settings: Settings }): void {
  if (saveTimer) save();
  expectNewDocument({ inheritsSettings: !choices });
  const tab = TABS.find((name) => name === choices?.tab) ?? usePlayground.getState().tab;
  const fresh = choices && {
    settings: choices.settings,
    project: choices.project ?? newId(),
    selected: choices.selected,
    overview: undefined,
  };
  usePlayground.setState({ draft, tab, documentProblem: undefined, reveal: undefined, ...fresh });
  if (choices) usePlayground.temporal.getState().clear();
}

function save(): void {
  clearTimeout(saveTimer);
  saveTimer = undefined;
  const [before, state] = [saved, usePlayground.getState()];
  const { draft, settings, project, selected, tab, overview, documentProblem } = state;
  if (!draft) return;
  saved = state;
  const replaced = before && before.draft?.id !== draft.id && !isWorthKeeping(before) ? before.draft?.id : undefined;
  const name = (overview?.revision === draft.revision && !documentProblem && overview.title) || draft.name;
  const write = async () => {
    // A draft joins the list only once its text is there.
    await Promise.all([
      before?.draft === draft || writeText(draft),
      writeChoices(draft.id, { settings, project, selected, tab }),
    ]);
    await markRecent({ id: draft.id, name, savedAt: Date.now() }, replaced);
    sessionStorage.setItem(OPEN_DRAFT, draft.id);
  };
  writing = writing.then(write).catch((error) => {
    saved = undefined;
    toast.error(`This draft will not survive a reload: the browser refused to store it. ${messageOf(error)}`, {
      id: 'save',
    });
  });
}

function keepSaving(): void {
  usePlayground.subscribe((state, before) => {
    const kept = ['draft', 'settings', 'selected', 'tab', 'overview'] as const;
    if (kept.some((key) => state[key] !== before[key])) saveTimer ??= setTimeout(save, SAVE_DELAY_MS);
  });
  addEventListener('pagehide', () => saveTimer && save());
}

async function reopenLast(): Promise<boolean> {
  const own = sessionStorage.getItem(OPEN_DRAFT);
  if (own && (await reopenDraft(own))) return true;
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
