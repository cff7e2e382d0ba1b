/** So little is always granted, so that large transfers cannot lock out ordinary calls. */
export const ALWAYS_GRANTED_BYTES = 256 * 1024;
/** How many transfers may run past a full budget. One rules out a deadlock, and a second gets round a slow one. */
const OVERDRAFTS = 2;

/** One transfer's share of a budget. */
export interface BudgetLease {
  /** Counts the bytes if there is room, and says whether there was. */
  tryAdd(bytes: number): boolean;
  /** Counts bytes that have arrived. When it gives a promise, the transfer waits for that before it reads more. */
  add(bytes: number): Promise<void> | undefined;
  release(): void;
}

/**
 * Bounds the bytes that transfers hold at one time. A budget full of halves would never drain, so with `add` a few
 * transfers may run to their end: the bound is `maxBytes` and that many whole bodies. Whoever holds a lease must not
 * wait for another of the same budget.
 */
export function createTransferBudget(maxBytes: number): () => BudgetLease {
  let total = 0;
  const overdrawn = new Set<BudgetLease>();
  /** In the order of arrival. */
  const waiting = new Map<BudgetLease, { room: Promise<void>; resume(): void }>();

  function mayGoOn(lease: BudgetLease): boolean {
    if (total <= maxBytes) return true;
    if (overdrawn.size < OVERDRAFTS) overdrawn.add(lease);
    return overdrawn.has(lease);
  }

  function wait(lease: BudgetLease): Promise<void> {
    let resume = () => {};
    const room = new Promise<void>((resolve) => {
      resume = resolve;
    });
    waiting.set(lease, { room, resume });
    return room;
  }

  function resume(lease: BudgetLease): void {
    waiting.get(lease)?.resume();
    waiting.delete(lease);
  }

  return () => {
    let held = 0;
    let released = false;

    function count(bytes: number): void {
      if (released) return;
      held += bytes;
      total += bytes;
    }

    const lease: BudgetLease = {
      tryAdd(bytes) {
        const fits = released || held + bytes <= ALWAYS_GRANTED_BYTES || total + bytes <= maxBytes;
        if (fits) count(bytes);
        return fits;
      },
      add(bytes) {
        count(bytes);
        if (released || held <= ALWAYS_GRANTED_BYTES) return undefined;
        return waiting.get(lease)?.room ?? (mayGoOn(lease) ? undefined : wait(lease));
      },
      release() {
        if (released) return;
        released = true;
        total -= held;
        overdrawn.delete(lease);
        resume(lease);
        for (const next of waiting.keys()) {
          if (!mayGoOn(next)) break;
          resume(next);
        }
      },
    };
    return lease;
  };
}
