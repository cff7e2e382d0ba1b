import { LRUCache } from 'lru-cache';

const MAX_ENTRIES = 10_000;
const MAX_CHARACTERS = 16_000_000;

/**
 * Keeps tokens or sessions in memory, with one renewal at a time. A key holds every secret that earns its entry, so a
 * caller finds only what it could have fetched itself. An entry that was found comes with a way to drop it.
 */
export function createCredentialCache<T extends { renewAt: number }>(sizeOf: (kept: T) => number) {
  const createShelf = () => ({
    entries: new LRUCache<string, T>({
      max: MAX_ENTRIES,
      maxSize: MAX_CHARACTERS,
      sizeCalculation: (kept, key) => key.length + sizeOf(kept),
    }),
    pending: new Map<string, Promise<T>>(),
  });
  // Apart, so that no number of callers can push out the server's own.
  const [ofServer, ofCallers] = [createShelf(), createShelf()];

  return async (
    isServers: boolean,
    keyParts: unknown[],
    renew: (last: T | undefined) => Promise<T>,
  ): Promise<{ kept: T; forget?: () => void }> => {
    const { entries, pending } = isServers ? ofServer : ofCallers;
    const key = JSON.stringify(keyParts);
    const last = entries.get(key);
    if (last && Date.now() < last.renewAt) {
      const forget = () => {
        last.renewAt = 0;
      };
      return { kept: last, forget };
    }
    let next = pending.get(key);
    if (!next) {
      next = renew(last)
        .then((kept) => {
          entries.set(key, kept);
          return kept;
        })
        .finally(() => pending.delete(key));
      pending.set(key, next);
    }
    return { kept: await next };
  };
}
