import { LRUCache } from 'lru-cache';
import { HttpError } from '../mcp/problem.ts';
import { type Limits, limitText } from './limits.ts';
import type { EndpointRecord, Store } from './store/store.ts';
import { isId } from './tokens.ts';

/** How long a replica caches what it read, and so how soon it sees another's change. */
const CACHE_MS = 500;
const MAX_CACHED = 5000;
const DAY_MS = 24 * 3600_000;

export type EndpointDirectory = ReturnType<typeof createEndpointDirectory>;

export function noSuchEndpoint(): HttpError {
  return new HttpError('not-found', 'There is no such endpoint. Its address is incomplete, or its owner deleted it.');
}

/** Finds endpoints for calls without a query each, and keeps their expiry. */
export function createEndpointDirectory(store: Store, limits: Limits) {
  const idleMs = limits.idleDays * DAY_MS;
  const touchEveryMs = Math.min(10 * 60_000, idleMs / 100);
  const recent = new LRUCache<string, Promise<EndpointRecord>>({ max: MAX_CACHED, ttl: CACHE_MS });

  /** Asks the database. Throws a 404 or a 410. */
  async function read(id: string): Promise<EndpointRecord> {
    const endpoint = isId(id) ? await store.findEndpoint(id) : undefined;
    if (!endpoint) throw noSuchEndpoint();
    if (endpoint !== 'expired' && endpoint.usedAt + idleMs > Date.now()) return endpoint;
    const idle = limitText(limits, 'idleDays', 'idle days');
    throw new HttpError('expired', `This endpoint expired after ${idle}. Make a new one in the playground.`);
  }

  async function readAndTouch(id: string): Promise<EndpointRecord> {
    const endpoint = await read(id);
    // A full disk takes no write, which is no reason to refuse the call.
    if (Date.now() - endpoint.usedAt > touchEveryMs) await store.touchEndpoint(id, Date.now()).catch(() => {});
    return endpoint;
  }

  return {
    read,
    /** For a call, which keeps the endpoint alive. */
    use(id: string): Promise<EndpointRecord> {
      let endpoint = recent.get(id);
      if (!endpoint) {
        endpoint = readAndTouch(id);
        recent.set(id, endpoint);
      }
      return endpoint;
    },
    async content(id: string): Promise<Uint8Array> {
      const content = await store.content('endpoints', id);
      if (!content) throw noSuchEndpoint();
      return content;
    },
    changed: (id: string) => void recent.delete(id),
    expiresAt: (usedAt: number) => new Date(usedAt + idleMs).toISOString(),
    sweep: () => store.sweep(Date.now() - idleMs),
  };
}
