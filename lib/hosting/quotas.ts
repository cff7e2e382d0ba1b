import { type LimitName, type Limits, stated } from './limits.ts';
import { createRateLimit } from './rate-limit.ts';
import { tooBusy } from './refusal.ts';
import type { Store } from './store/store.ts';
import { hashOf } from './tokens.ts';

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
      if (seconds > 0) throw tooBusy(`${subject} at most ${stated(limits, name, unit)}.`, seconds);
    };
  }

  /** The function gives another, which frees the place. */
  function places(name: LimitName, subject: string, unit: string) {
    const taken = new Map<string, number>();
    return (key: string): (() => void) => {
      const count = taken.get(key) ?? 0;
      if (count >= limits[name]) throw tooBusy(`${subject} at most ${stated(limits, name, unit)}.`);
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
    enterEndpoint: places('callsAtOnce', 'An endpoint takes', 'calls at once'),
    enterServer: places('clientRequestsAtOnce', 'A client may have', 'requests at once'),
  };
}
