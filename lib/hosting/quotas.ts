import { tooBusy } from '../mcp/problem.ts';
import { hashOf } from '../network/bearer-token.ts';
import { type Count, createSharedRateLimit } from '../network/rate-limit.ts';
import { type LimitName, type Limits, limitText } from './limits.ts';
import type { Store } from './store/store.ts';

const MINUTE_MS = 60_000;

export type Quotas = ReturnType<typeof createQuotas>;

/** Each takes an endpoint's id, a person or a client's address, and throws a 429 that states the limit. */
export function createQuotas(store: Store, limits: Limits) {
  function rate(name: LimitName, windowMs: number, subject: string, unit: string) {
    // Hashed, so that the database keeps no address.
    const count: Count = (key, amount) => store.count(hashOf(name + key), amount, windowMs);
    const take = createSharedRateLimit(limits[name], windowMs, count);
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
    personCall: rate('personCallsPerMinute', MINUTE_MS, 'One person may make', 'calls a minute'),
    signInRequest: rate('signInRequestsPerMinute', MINUTE_MS, 'A client may make', 'sign-in requests a minute'),
    creation: rate('creationsPerHour', 60 * MINUTE_MS, 'A client may make', 'endpoints, links and imports an hour'),
    replacement: rate('replacementsPerMinute', MINUTE_MS, 'A client may make', 'replacements a minute'),
    enterEndpoint: slots('callsAtOnce', 'An endpoint takes', 'calls at once'),
    enterServer: slots('clientRequestsAtOnce', 'A client may have', 'requests at once'),
  };
}
