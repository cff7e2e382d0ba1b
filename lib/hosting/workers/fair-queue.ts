/** Time is compared in steps, so that ordinary calls, which cost next to nothing, go in order of arrival. */
const STEP_MS = 50;
const MEMORY_MS = 5000;

/** Hands out a worker's turns: first to whoever has had the least of its time lately. */
export class TurnQueue<Turn extends { accounts: string[] }> {
  #waiting: Turn[] = [];
  readonly #spent = new Map<string, number>();
  #forgetAt = 0;
  #newestFirstUntil = 0;

  add(turn: Turn): void {
    this.#waiting.push(turn);
  }

  charge({ accounts }: Turn, ms: number): void {
    if (performance.now() > this.#forgetAt) {
      this.#spent.clear();
      this.#forgetAt = performance.now() + MEMORY_MS;
    }
    for (const account of accounts) this.#spent.set(account, (this.#spent.get(account) ?? 0) + ms);
  }

  /** Empties the queue of a worker that `culprit` jammed, and keeps the accounts for its successor. */
  restartAfter(culprit: Turn | undefined, ms: number): void {
    this.#waiting = [];
    if (culprit) this.charge(culprit, ms);
    // Costly requests come in bursts, so for a while what came later is the safer bet.
    this.#newestFirstUntil = performance.now() + MEMORY_MS;
  }

  take(): Turn | undefined {
    const newestFirst = performance.now() < this.#newestFirstUntil;
    let best = 0;
    let least = Number.POSITIVE_INFINITY;
    for (const [index, { accounts }] of this.#waiting.entries()) {
      const debt = accounts.reduce((sum, account) => sum + Math.floor((this.#spent.get(account) ?? 0) / STEP_MS), 0);
      if (debt < least || (newestFirst && debt === least)) [best, least] = [index, debt];
    }
    return this.#waiting.splice(best, 1)[0];
  }
}
