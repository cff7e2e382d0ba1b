import { createStore, delMany, get, getMany, set, update } from 'idb-keyval';
import { once } from '../../../lib/base/once.ts';
import type { Draft, PlaygroundState } from './store.ts';

/** The database's name carries the version of this format. */
const DATABASE = 'toolwright-drafts-v1';
const KEPT_DRAFTS = 12;
const PART_CHARS = 2_000_000;

export type DraftChoices = Pick<PlaygroundState, 'settings' | 'project' | 'selected' | 'tab' | 'apiTitle' | 'inherits'>;

export interface RecentDraft {
  id: string;
  name: string;
  savedAt: number;
}

const database = once(() => createStore(DATABASE, 'drafts'));

/** Newest first. */
export async function recentDrafts(): Promise<RecentDraft[]> {
  return (await get<RecentDraft[]>('recent', database())) ?? [];
}

export async function readDraft(id: string): Promise<{ draft: Draft; choices?: DraftChoices } | undefined> {
  const [draft, choices] = await getMany([`draft:${id}`, `choices:${id}`], database());
  return draft && { draft: { ...draft, text: await new Blob(draft.text).text() }, choices };
}

/** The text is stored apart from the settings, so that ticking a tool does not write megabytes. */
export async function writeText(draft: Draft): Promise<void> {
  await set(`draft:${draft.id}`, { ...draft, text: await inParts(draft.text) }, database());
}

/** Storing 20 MB as one string would stall the page. Blobs are made a part at a time, and stored without copying. */
async function inParts(text: string): Promise<BlobPart[]> {
  if (text.length <= PART_CHARS) return [text];
  const parts: Blob[] = [];
  for (let from = 0, to = 0; from < text.length; from = to) {
    to = from + PART_CHARS;
    if ((text.codePointAt(to - 1) ?? 0) > 0xffff) to++;
    parts.push(new Blob([text.slice(from, to)]));
    await new Promise((resume) => setTimeout(resume));
  }
  return parts;
}

export function writeChoices(id: string, choices: DraftChoices): Promise<void> {
  return set(`choices:${id}`, choices, database());
}

/** Moves a draft to the head of the list and forgets the oldest, and `dropped`. Returns the forgotten ids. */
export async function markRecent(entry: RecentDraft, dropped?: string): Promise<string[]> {
  let forgotten: string[] = [];
  await update<RecentDraft[]>(
    'recent',
    (recent = []) => {
      const kept = [entry, ...recent.filter(({ id }) => id !== entry.id && id !== dropped)].slice(0, KEPT_DRAFTS);
      forgotten = recent.filter((old) => !kept.some(({ id }) => id === old.id)).map(({ id }) => id);
      return kept;
    },
    database(),
  );
  await delMany(
    forgotten.flatMap((id) => [`draft:${id}`, `choices:${id}`]),
    database(),
  );
  return forgotten;
}
