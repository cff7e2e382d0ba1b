import { createStore, delMany, get, getMany, setMany, update } from 'idb-keyval';
import { once } from '../../../lib/base/once.ts';
import type { Draft, PlaygroundState } from './store.ts';

/** The name carries the version of the database's layout. */
const DATABASE = 'toolwright-drafts-v1';
/** Of a draft's records. Those without one are version 1, which has no overlays and no original. */
const VERSION = 2;
const KEPT_DRAFTS = 12;
const PART_CHARS = 2_000_000;

export type DraftChoices = Pick<
  PlaygroundState,
  'settings' | 'overlays' | 'project' | 'selected' | 'tab' | 'apiTitle' | 'inherits'
>;

export interface RecentDraft {
  id: string;
  name: string;
  savedAt: number;
}

const database = once(() => createStore(DATABASE, 'drafts'));

const keysOf = (id: string) => [`draft:${id}`, `choices:${id}`, `original:${id}`];

/** Newest first. */
export async function recentDrafts(): Promise<RecentDraft[]> {
  return (await get<RecentDraft[]>('recent', database())) ?? [];
}

export async function readDraft(id: string): Promise<{ draft: Draft; choices?: DraftChoices } | undefined> {
  const [draft, choices, original] = await getMany(keysOf(id), database());
  if (!draft) return undefined;
  if (choices?.version > VERSION) throw new Error('This draft was saved by a newer Toolwright. Open it there.');
  const textOf = (parts: BlobPart[]) => new Blob(parts).text();
  return {
    draft: { ...draft, text: await textOf(draft.text), original: original && (await textOf(original)) },
    choices: choices && { overlays: [], ...choices },
  };
}

/**
 * One transaction, so that a text is never there without its settings. Each part has a record of its own and is written
 * only if it changed, so that ticking a tool does not write megabytes.
 */
export async function writeDraft(
  { original, ...draft }: Draft,
  choices: DraftChoices,
  changed: { text: boolean; original: boolean },
): Promise<void> {
  const { id } = draft;
  const records: [string, unknown][] = [[`choices:${id}`, { ...choices, version: VERSION }]];
  if (changed.text) records.push([`draft:${id}`, { ...draft, text: await inParts(draft.text) }]);
  if (changed.original && original !== undefined) records.push([`original:${id}`, await inParts(original)]);
  await setMany(records, database());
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
  await delMany(forgotten.flatMap(keysOf), database());
  return forgotten;
}
