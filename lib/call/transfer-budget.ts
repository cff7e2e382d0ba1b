/** A server never refuses a body of this size, or makes it wait, so that large transfers cannot hold up ordinary calls. */
export const ORDINARY_BYTES = 2 * 1024 * 1024;

/** One transfer's share of a budget. */
export interface BudgetLease {
  /** Counts the bytes if there is room, and says whether there was. */
  tryAdd(bytes: number): boolean;
  release(): void;
}

/** Bounds the bytes that transfers hold at one time. A transfer of up to `alwaysGranted` bytes passes a full budget. */
export function createTransferBudget(maxBytes: number, alwaysGranted = ORDINARY_BYTES): () => BudgetLease {
  let total = 0;
  return () => {
    let held = 0;
    let released = false;
    return {
      tryAdd(bytes) {
        if (released) return true;
        if (held + bytes > alwaysGranted && total + bytes > maxBytes) return false;
        held += bytes;
        total += bytes;
        return true;
      },
      release() {
        if (!released) total -= held;
        released = true;
      },
    };
  };
}
