import { createHash, randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { chmod, mkdir, open, readdir, rename, rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { objectOf, parseJson } from '../../base/json.ts';
import { withFileLock } from './file-lock.ts';
import type { RecordStore } from './record-store.ts';

const VERSION = 1;
const SWEEP_EVERY_MS = 10 * 60_000;
const STALE_LOCK_MS = 10_000;

interface StoredRecord {
  version: typeof VERSION;
  key: string;
  value: string;
  expiresAt?: number;
}

export interface FileStore extends RecordStore {
  getSync(key: string): string | undefined;
  keys(): Promise<string[]>;
  /** Removes expired records, and what killed writers left. A `set` starts one every few minutes. */
  sweep(): Promise<void>;
}

const isMissing = (error: unknown) => ['ENOENT', 'ENOTDIR'].includes((error as NodeJS.ErrnoException).code ?? '');
const hasExpired = ({ expiresAt }: StoredRecord) => expiresAt !== undefined && expiresAt <= Date.now();

/** A small file takes microseconds, far less than a turn through the thread pool. */
function readRecord(path: string): StoredRecord | undefined {
  let text: string;
  try {
    text = readFileSync(path, 'utf8');
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
  const record = objectOf(parseJson(text));
  if (record.version === VERSION && typeof record.value === 'string') return record as unknown as StoredRecord;
  const isNewer = typeof record.version === 'number' && record.version > VERSION;
  throw new Error(`${path} ${isNewer ? 'is from a newer Toolwright. Upgrade this one' : 'is damaged. Delete it'}.`);
}

/** Nothing is written until the first `set` or lock. Keys are stored as they are, so a key must not be a secret. */
export function createFileStore(directory: string, { staleLockMs = STALE_LOCK_MS } = {}): FileStore {
  const stemOf = (key: string) => join(directory, createHash('sha256').update(key).digest('hex'));
  const queues = new Map<string, Promise<unknown>>();
  let nextSweep = 0;

  async function prepare(): Promise<void> {
    await mkdir(directory, { recursive: true, mode: 0o700 });
    if ((await stat(directory)).mode & 0o077) await chmod(directory, 0o700);
  }

  /** A rename or a removal is on disk only once its folder is. Windows cannot open a folder, and has no need to. */
  async function flushDirectory(): Promise<void> {
    if (process.platform === 'win32') return;
    const handle = await open(directory, 'r');
    await handle.sync().finally(() => handle.close());
  }

  /** Calls of this process wait in line, so that only one of them polls the lock on disk. */
  function locked<T>(lock: string, work: () => Promise<T>): Promise<T> {
    const done = (queues.get(lock) ?? Promise.resolve())
      .then(prepare)
      .then(() => withFileLock(lock, staleLockMs, work));
    const leave = () => queues.get(lock) === last && queues.delete(lock);
    const last: Promise<unknown> = done.then(leave, leave);
    queues.set(lock, last);
    return done;
  }

  /** Keeps a sweep from removing a record that was written after it looked. It is not the lock that callers hold. */
  const writing = (stem: string, work: () => Promise<void>) => locked(`${stem}.write`, work);

  async function names(): Promise<string[]> {
    return readdir(directory).catch((error) => (isMissing(error) ? [] : Promise.reject(error)));
  }

  function readable(name: string): StoredRecord | undefined {
    try {
      return name.endsWith('.json') ? readRecord(join(directory, name)) : undefined;
    } catch {
      // What this version cannot read is neither listed nor swept.
      return undefined;
    }
  }

  async function sweep(): Promise<void> {
    for (const name of await names()) {
      const path = join(directory, name);
      const isExpired = () => [readable(name)].some((record) => record && hasExpired(record));
      if (name.endsWith('.tmp')) {
        const changedAt = (await stat(path).catch(() => undefined))?.mtimeMs ?? Date.now();
        if (Date.now() - changedAt > SWEEP_EVERY_MS) await rm(path, { recursive: true, force: true });
      } else if (isExpired()) {
        await writing(path.replace(/\.json$/, ''), async () => (isExpired() ? rm(path) : undefined));
      }
      await nextTurn();
    }
  }

  function getSync(key: string): string | undefined {
    const record = readRecord(`${stemOf(key)}.json`);
    return record && !hasExpired(record) ? record.value : undefined;
  }

  return {
    getSync,
    get: async (key) => getSync(key),
    async set(key, value, expiresAt) {
      const stem = stemOf(key);
      const record: StoredRecord = { version: VERSION, key, value, expiresAt };
      await writing(stem, async () => {
        const staged = `${stem}.${randomUUID()}.tmp`;
        try {
          await writeFile(staged, `${JSON.stringify(record)}\n`, { mode: 0o600, flag: 'wx', flush: true });
          await rename(staged, `${stem}.json`);
        } finally {
          await rm(staged, { force: true });
        }
        await flushDirectory();
      });
      if (Date.now() < nextSweep) return;
      nextSweep = Date.now() + SWEEP_EVERY_MS;
      // The record is safe whatever becomes of this, and the next sweep tries again.
      sweep().catch(() => {});
    },
    async delete(key) {
      await rm(`${stemOf(key)}.json`).then(flushDirectory, (error) => isMissing(error) || Promise.reject(error));
    },
    withLock: (key, work) => locked(`${stemOf(key)}.lock`, work),
    keys: async () =>
      (await names()).flatMap((name) => {
        const record = readable(name);
        return record && !hasExpired(record) ? [record.key] : [];
      }),
    sweep,
  };
}
