/**
 * The browser's database. Every change is one transaction, so neither a reload nor another tab can leave half of one.
 *
 *   apis           the list
 *   version:ID     a version without its texts, so that ticking a tool does not write megabytes
 *   draft:ID       its text, and `original:ID` the text as it was opened
 *   signature:ID   its operations, by which a new version is recognised
 */
import { createStore, get, getMany, promisifyRequest, type UseStore } from 'idb-keyval';
import type { Draft } from '../state/store.ts';
import type { ApiEntry, Version } from './list.ts';

/** The number in the name is that of the layout: one table of records. */
const DATABASE = 'toolwright-drafts-v1';
/** Of the records. Version 1 is read by `migration.ts`. */
const FORMAT = 2;
const PART_CHARS = 2_000_000;

export type VersionRecord = Omit<Version, 'draft'> & { draft: Omit<Draft, 'text' | 'original'> };

export interface Records {
  keys(): Promise<IDBValidKey[]>;
  get<T>(key: string): Promise<T | undefined>;
  put(key: string, value: unknown): void;
  delete(key: string): void;
}

const REFUSALS: Record<string, string> = {
  QuotaExceededError: "This browser's storage is full.",
  SecurityError: 'This browser blocks storage for this page.',
};

const table = createStore(DATABASE, 'drafts');

/** It only ever rejects, although a browser that blocks storage may throw at once. */
export const database: UseStore = async (mode, task) => {
  try {
    return await table(mode, task);
  } catch (error) {
    const refusal = error instanceof DOMException && REFUSALS[error.name];
    throw refusal ? new Error(refusal) : error;
  }
};

/** `change` gives the new list. It may await its records and nothing else, or the browser ends the transaction. */
export function transact(change: (apis: ApiEntry[], records: Records) => ApiEntry[] | Promise<ApiEntry[]>) {
  return database('readwrite', async (store) => {
    const records: Records = {
      keys: () => promisifyRequest(store.getAllKeys()),
      get: (key) => promisifyRequest(store.get(key)),
      put: (key, value) => void store.put(value, key),
      delete: (key) => void store.delete(key),
    };
    const before = listIn(await records.get('apis'));
    try {
      const apis = await change(before, records);
      if (apis !== before) records.put('apis', { format: FORMAT, apis });
    } catch (error) {
      store.transaction.abort();
      throw error;
    }
    await promisifyRequest(store.transaction);
  });
}

function listIn(record: { format: number; apis: ApiEntry[] } | undefined): ApiEntry[] {
  if (record && record.format > FORMAT) throw new Error('Your APIs were saved by a newer Toolwright. Open them there.');
  return record?.apis ?? [];
}

/** The last used first. */
export async function readList(): Promise<ApiEntry[]> {
  return listIn(await get('apis', database));
}

export function recordOf({ draft: { text, original, ...draft }, ...choices }: Version): VersionRecord {
  return { ...choices, draft };
}

export function readRecord(id: string): Promise<VersionRecord | undefined> {
  return get(`version:${id}`, database);
}

export async function readStored(id: string): Promise<Version | undefined> {
  const [record, draft, original] = await getMany([`version:${id}`, `draft:${id}`, `original:${id}`], database);
  if (!record || !draft) return undefined;
  const texts = { text: await joined(draft.text), original: original && (await joined(original)) };
  return { ...record, draft: { ...record.draft, ...texts } };
}

export function deleteRecords(records: Records, ids: string[]): void {
  for (const id of ids)
    for (const kind of ['version', 'draft', 'original', 'signature']) records.delete(`${kind}:${id}`);
}

function joined(parts: BlobPart[]): Promise<string> {
  return new Blob(parts).text();
}

/** Storing 20 MB as one string would stall the page. Blobs are made a part at a time, and stored without copying. */
export async function inParts(text: string): Promise<BlobPart[]> {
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
