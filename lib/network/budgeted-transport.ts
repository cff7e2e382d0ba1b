import { createTransferBudget, ORDINARY_BYTES } from '../call/transfer-budget.ts';
import type { Transport } from '../call/transport.ts';

const RESPONSE_BUDGET_BYTES = 32 * 1024 * 1024;
/**
 * If half-read responses filled the budget, none could finish and free it, so this many may run past it.
 * With two, one slow response does not hold up the rest.
 */
const PAST_BUDGET = 2;

/**
 * Makes large responses take turns. One that has to wait is left unread, which holds back its sender, while its call's
 * timeout runs on. Unlike a request it is not refused, since the API has done the work.
 */
export function withBudget(transport: Transport, budget = RESPONSE_BUDGET_BYTES, ordinary = ORDINARY_BYTES): Transport {
  const newLease = createTransferBudget(budget, ordinary);
  const pastBudget = new Set<object>();
  /** In the order of arrival. Each reads on if it now has room. */
  const waiting = new Map<object, () => void>();

  return async (request, { operation, signal, maxBytes, tls, onBytes: countBytes }) => {
    const lease = newLease();
    let size = 0;
    let hasWaited = false;

    function hasRoom(count: number): boolean {
      if (pastBudget.has(lease) || lease.tryAdd(count)) return true;
      if (pastBudget.size < PAST_BUDGET) pastBudget.add(lease);
      return pastBudget.has(lease);
    }

    function onBytes(count: number): Promise<void> | undefined {
      countBytes?.(count);
      size += count;
      if (hasRoom(count)) return undefined;
      hasWaited = true;
      return new Promise((resume) => {
        waiting.set(lease, () => {
          if (!hasRoom(count)) return;
          waiting.delete(lease);
          resume();
        });
      });
    }

    function release(): void {
      lease.release();
      pastBudget.delete(lease);
      waiting.delete(lease);
      for (const tryToResume of waiting.values()) tryToResume();
    }

    try {
      const response = await transport(request, { operation, signal, maxBytes, tls, onBytes });
      return hasWaited && response.incomplete === 'timeout' ? { ...response, incomplete: 'memory' } : response;
    } finally {
      // The body is parsed and cut in what is left of this turn of the event loop.
      if (size > ordinary) setImmediate(release);
      else release();
    }
  };
}
