import { LRUCache } from 'lru-cache';
import type { Store } from './store/store.ts';

const MAX_KEYS = 50_000;
/** A replica draws this share of a limit at a time, so that few calls wait for the database. */
const DRAW_SHARE = 0.02;

interface Allowance {
  /** Drawn and not yet used. */
  left: number;
  /** Drawn by all replicas in this window, as far as this one knows. */
  drawn: number;
  endsAt: number;
  drawing?: Promise<void>;
}

/** Takes one of `limit` per window. Gives 0, or the seconds until there is one again. */
export type RateLimit = (key: string) => Promise<number>;

/** Replicas draw on one counter in the database, so together they never pass the limit. */
export function createRateLimit(store: Pick<Store, 'count'>, limit: number, windowMs: number): RateLimit {
  const allowances = new LRUCache<string, Allowance>({ maxSize: MAX_KEYS, sizeCalculation: () => 1 });
  const block = Math.ceil(limit * DRAW_SHARE);

  async function draw(key: string, allowance: Allowance): Promise<void> {
    // A full disk takes no count but still serves endpoints: this replica then counts alone.
    const { used, endsAt } = await store
      .count(key, block, windowMs)
      .catch(() => ({ used: allowance.drawn + block, endsAt: allowance.endsAt }));
    const left = Math.max(0, Math.min(block, limit - (used - block)));
    Object.assign(allowance, { left, drawn: used, endsAt, drawing: undefined });
  }

  function current(key: string): Allowance {
    const known = allowances.get(key);
    if (known && (known.drawing || known.endsAt > Date.now())) return known;
    const fresh = { left: 0, drawn: 0, endsAt: Date.now() + windowMs };
    allowances.set(key, fresh);
    return fresh;
  }

  return async (key) => {
    const allowance = current(key);
    while (allowance.left === 0) {
      if (allowance.drawn >= limit) return Math.max(1, Math.ceil((allowance.endsAt - Date.now()) / 1000));
      allowance.drawing ??= draw(key, allowance);
      await allowance.drawing;
    }
    allowance.left--;
    return 0;
  };
}
