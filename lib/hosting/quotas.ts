import { LRUCache } from 'lru-cache';
import { tooBusy } from '../mcp/problem.ts';
import { hashOf } from '../network/bearer-token.ts';
import { type LimitName, type Limits, limitText } from './limits.ts';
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

/** Replicas draw on one counter in the database, so together they never pass the limit. */
export function createRateLimit(store: Pick<Store, 'count'>, limit: number, windowMs: number) {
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

  /** Takes one of `limit` per window. Gives 0, or the seconds until there is one again. */
  return async (key: string): Promise<number> => {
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

const MINUTE_MS = 60_000;

export type Quotas = ReturnType<typeof createQuotas>;

/** Each takes an endpoint's id or a client's address, and throws a 429 that states the limit. */
export function createQuotas(store: Store, limits: Limits) {
  function rate(name: LimitName, windowMs: number, subject: string, unit: string) {
    // Hashed, so that the database keeps no address.
    const counters = { count: (key: string, amount: number) => store.count(hashOf(name + key), amount, windowMs) };
    const take = createRateLimit(counters, limits[name], windowMs);
    return async (key: string): Promise<void> => {
      const seconds = await take(key);
      if (seconds > 0) throw tooBusy(`${subject} at most ${limitText(limits, name, unit)}.`, seconds);
    };
  }

  /** Limits what runs at once. Taking a slot returns a callback that releases it. */
  function slots(name: LimitName, subject: string, unit: string) {
    const taken = new Map<string, number>();
    return (key: string): (() => void) => {
      const count = taken.get(key) ?? 0;
      if (count >= limits[name]) throw tooBusy(`${subject} at most ${limitText(limits, name, unit)}.`);
      taken.set(key, count + 1);
      return () => {
        const left = (taken.get(key) ?? 1) - 1;
        if (left > 0) taken.set(key, left);
        else taken.delete(key);
      };
    };
  }

  return {
    call: rate('callsPerMinute', MINUTE_MS, 'An endpoint takes', 'calls a minute'),
    creation: rate('creationsPerHour', 60 * MINUTE_MS, 'A client may make', 'endpoints, links and imports an hour'),
    replacement: rate('replacementsPerMinute', MINUTE_MS, 'A client may make', 'replacements a minute'),
    enterEndpoint: slots('callsAtOnce', 'An endpoint takes', 'calls at once'),
    enterServer: slots('clientRequestsAtOnce', 'A client may have', 'requests at once'),
  };
}
