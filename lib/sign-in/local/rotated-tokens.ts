import { createHash } from 'node:crypto';
import { join } from 'node:path';
import { messageOf } from '../../base/errors.ts';
import { once } from '../../base/once.ts';
import type { RefreshGrant, StoredCredential } from '../../call/outcome.ts';
import { createLog } from '../../network/log.ts';
import { credentialsDirectory } from '../../node/data-directory.ts';
import { parseSession, type Session, sessionCredential, sessionText } from '../session.ts';
import { createFileStore } from '../store/file-store.ts';
import type { RecordStore } from '../store/record-store.ts';

/** Counted from the last refresh. Nothing tells us when a variable has been given another token. */
const KEPT_MS = 400 * 24 * 3_600_000;
const ADVICE = 'Put a new refresh token in its variable, and restart the server.';

const log = once(createLog);

function holds(text: string, refreshToken: string): boolean {
  const renewal = parseSession(text).oauth?.renewal;
  return renewal?.by === 'refreshToken' && renewal.refreshToken === refreshToken;
}

/**
 * One session, which reaches the disk only once the provider has replaced the variable's token. Where the disk cannot
 * be written, as in a read-only container, the server works on from memory.
 */
function storeFrom(first: Session, refreshToken: string): RecordStore {
  const files = createFileStore(join(credentialsDirectory(process.env), 'refresh-tokens'));
  let latest = sessionText(first);
  let isOnlyInMemory = false;
  let lockFailure: unknown;
  return {
    delete: files.delete,
    async get(key) {
      if (isOnlyInMemory) return latest;
      return (await files.get(key).catch((error) => (lockFailure ? undefined : Promise.reject(error)))) ?? latest;
    },
    async set(key, text) {
      latest = text;
      if (holds(text, refreshToken)) return;
      try {
        await files.set(key, text, Date.now() + KEPT_MS);
        isOnlyInMemory = false;
      } catch (error) {
        const message = 'a new refresh token could not be stored, so a restart will lose it';
        if (!isOnlyInMemory) log().error(message, { cause: messageOf(error), remedy: 'Set TOOLWRIGHT_DATA_DIR.' });
        isOnlyInMemory = true;
      }
    },
    withLock(key, work) {
      let hasStarted = false;
      const locked = files.withLock(key, () => {
        [hasStarted, lockFailure] = [true, undefined];
        return work();
      });
      return locked.catch((error) => {
        if (hasStarted) throw error;
        lockFailure = error;
        return work();
      });
    },
  };
}

/** Only a process that has the variable's token, and the same token URL, finds what followed from it. */
export function rotatingCredential({ provider, client, refreshToken }: RefreshGrant): StoredCredential {
  const key = createHash('sha256')
    .update(JSON.stringify([provider.tokenUrl, refreshToken]))
    .digest('hex');
  const oauth = {
    provider,
    client: {},
    scopes: [],
    renewAt: 0,
    renewal: { by: 'refreshToken', refreshToken } as const,
  };
  // It has expired from the start, so only a sample call gets this value.
  const first: Session = { origins: [], value: 'sample-token', expiresAt: 0, oauth };
  return sessionCredential(storeFrom(first, refreshToken), key, first, { advice: ADVICE, client });
}
