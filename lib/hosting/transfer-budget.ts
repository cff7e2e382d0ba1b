import { MB } from '../base/megabytes.ts';
import { createTransferBudget } from '../call/transfer-budget.ts';
import { tooBusy } from '../mcp/problem.ts';
import { type Limits, limitText } from './limits.ts';

/** Less than a standalone server grants, since the callers are strangers. */
const ALWAYS_GRANTED_BYTES = 256 * 1024;

export interface Lease {
  /** Throws a 429 when the server holds too much already. */
  add(bytes: number): void;
  release(): void;
}

/**
 * Bounds the bodies that the main process holds at one time: uploads, upstream exchanges and answers being sent.
 * It refuses rather than waits, since a stranger's slow transfer could keep everyone else waiting.
 */
export function createHostedBudget(limits: Limits): () => Lease {
  const newLease = createTransferBudget(limits.transferMb * MB, ALWAYS_GRANTED_BYTES);
  return () => {
    const { tryAdd, release } = newLease();
    return {
      add(bytes) {
        if (tryAdd(bytes)) return;
        throw tooBusy(`The server transfers at most ${limitText(limits, 'transferMb', 'MB at one time')}.`);
      },
      release,
    };
  };
}
