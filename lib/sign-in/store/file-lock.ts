import { randomUUID } from 'node:crypto';
import { mkdir, readdir, rename, rm, rmdir, stat, utimes, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 20;
/** What renaming a folder onto one that is there fails with. Windows gives the last. */
const TAKEN = ['ENOTEMPTY', 'EEXIST', 'EPERM'];

const ignore = () => undefined;

async function tryToTake(lock: string, holder: string): Promise<boolean> {
  const staged = `${lock}.${holder}.tmp`;
  try {
    await mkdir(staged, { mode: 0o700 });
    await writeFile(join(staged, holder), '', { mode: 0o600 });
    return await rename(staged, lock).then(
      () => true,
      (error: NodeJS.ErrnoException) => (TAKEN.includes(error.code ?? '') ? false : Promise.reject(error)),
    );
  } finally {
    await rm(staged, { recursive: true, force: true });
  }
}

/** Harmless once another holds the lock: that one's file has another name, and `rmdir` fails unless the folder is empty. */
async function release(lock: string, holder: string | undefined): Promise<void> {
  if (holder) await rm(join(lock, holder), { force: true });
  await rmdir(lock).catch(ignore);
}

/** Times the holder's silence on this process's own clock, since machines that share a folder may disagree on the time. */
async function waitUntilFree(lock: string, staleMs: number): Promise<void> {
  let last = { heartbeat: '', seenAt: 0 };
  for (;;) {
    await sleep(POLL_MS);
    const [holder] = (await readdir(lock).catch(ignore)) ?? [];
    if (!holder) return release(lock, undefined);
    const heartbeat = `${holder} ${(await stat(join(lock, holder)).catch(ignore))?.mtimeMs}`;
    if (heartbeat !== last.heartbeat) last = { heartbeat, seenAt: performance.now() };
    else if (performance.now() - last.seenAt > staleMs) return release(lock, holder);
  }
}

/**
 * The lock is a folder with one file, which is named for its holder and touched while the work runs. The name is what
 * lock libraries lack: with them, two waiters that both find a dead holder can each remove the lock and take it.
 */
export async function withFileLock<T>(lock: string, staleMs: number, work: () => Promise<T>): Promise<T> {
  const holder = randomUUID();
  while (!(await tryToTake(lock, holder))) await waitUntilFree(lock, staleMs);
  const heartbeat = setInterval(() => utimes(join(lock, holder), new Date(), new Date()).catch(ignore), staleMs / 5);
  try {
    return await work();
  } finally {
    clearInterval(heartbeat);
    await release(lock, holder);
  }
}
