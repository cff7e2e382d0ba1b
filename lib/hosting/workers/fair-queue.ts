/** Time is compared in steps, so that ordinary calls, which cost next to nothing, go in order of arrival. */
const STEP_MS = 50;
const WINDOW_MS = 5000;

/** The messages that wait for a worker. The next is the one whose accounts have used the least of its time lately. */
export class FairQueue<Item extends { accounts: string[] }> {
  #waiting: Item[] = [];
  readonly #spent = new Map<string, number>();
  #forgetAt = 0;
  #newestFirstUntil = 0;

  add(item: Item): void {
    this.#waiting.push(item);
  }

  charge({ accounts }: Item, ms: number): void {
    if (performance.now() > this.#forgetAt) {
      this.#spent.clear();
      this.#forgetAt = performance.now() + WINDOW_MS;
    }
    for (const account of accounts) this.#spent.set(account, (this.#spent.get(account) ?? 0) + ms);
  }

  /** Empties the queue when its worker died on `culprit`. The time used still counts with the next worker. */
  resetAfterCrash(culprit: Item | undefined, ms: number): void {
    this.#waiting = [];
    if (culprit) this.charge(culprit, ms);
    // Costly requests come in bursts, so for a while a tie goes to the newest message.
    this.#newestFirstUntil = performance.now() + WINDOW_MS;
  }

  take(): Item | undefined {
    const newestFirst = performance.now() < this.#newestFirstUntil;
    let best = 0;
    let least = Number.POSITIVE_INFINITY;
    for (const [index, { accounts }] of this.#waiting.entries()) {
      const used = accounts.reduce((sum, account) => sum + Math.floor((this.#spent.get(account) ?? 0) / STEP_MS), 0);
      if (used < least || (newestFirst && used === least)) [best, least] = [index, used];
    }
    return this.#waiting.splice(best, 1)[0];
  }
}
