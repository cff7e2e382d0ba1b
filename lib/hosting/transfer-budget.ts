import { type Limits, MB, stated } from './limits.ts';
import { tooBusy } from './refusal.ts';

/** So little is always granted, so that large transfers cannot lock out ordinary calls. */
const ALWAYS_GRANTED_BYTES = 256 * 1024;

export interface Lease {
  /** Throws a 429 when the server holds too much already. */
  add(bytes: number): void;
  release(): void;
}

/** Bounds the bodies that the main process holds at one time: uploads, upstream exchanges and answers being sent. */
export function createTransferBudget(limits: Limits): () => Lease {
  let total = 0;
  return () => {
    let held = 0;
    let released = false;
    return {
      add(bytes) {
        if (released) return;
        if (held + bytes > ALWAYS_GRANTED_BYTES && total + bytes > limits.transferMb * MB) {
          throw tooBusy(`The server transfers at most ${stated(limits, 'transferMb', 'MB at one time')}.`);
        }
        held += bytes;
        total += bytes;
      },
      release() {
        if (!released) total -= held;
        released = true;
      },
    };
  };
}
