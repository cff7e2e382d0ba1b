import type { Run, WorkerProcess } from './worker-process.ts';

/** A worker that has been busy this long can lose its place to a call that waits. */
const HELD_MS = 500;
const IDLE_MS = 5 * 60_000;
const CHECK_MS = 100;

export interface Claim extends Run {
  /** An `urgent` run is a call's first attempt. A `script` stops no other script, and a `patient` run stops nothing. */
  priority: 'urgent' | 'script' | 'patient';
}

/** A bounded number of workers that each serve one tenant, and the runs that wait for one. */
export class PrivateWorkers<R extends Claim> {
  readonly #workers = new Map<string, WorkerProcess<R>>();
  readonly #waiting = new Set<R>();
  readonly #max: number;
  readonly #create: (tenant: string) => WorkerProcess<R>;
  readonly #onDisplaced: (run: R) => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(max: number, create: (tenant: string) => WorkerProcess<R>, onDisplaced: (run: R) => void) {
    this.#max = max;
    this.#create = create;
    this.#onDisplaced = onDisplaced;
  }

  has(tenant: string): boolean {
    return this.#workers.has(tenant);
  }

  start(run: R): void {
    const worker = this.#workers.get(run.tenant);
    if (worker) worker.start(run);
    else {
      this.#waiting.add(run);
      this.admit();
    }
  }

  abort(run: R): void {
    if (this.#waiting.delete(run)) return;
    const worker = this.#workers.get(run.tenant);
    // Nobody is left to wait for the work that is running.
    if (worker?.runs.size === 1 && worker.runs.has(run.id) && worker.turnMs > HELD_MS) this.remove(run.tenant);
    else if (worker?.runs.has(run.id)) worker.abort(run);
  }

  /** Ends a tenant's worker if it has nothing to finish. */
  retire(tenant: string): void {
    if (this.#workers.get(tenant)?.runs.size === 0) this.remove(tenant);
  }

  remove(tenant: string): void {
    this.#workers.get(tenant)?.end();
    this.#workers.delete(tenant);
    this.admit();
  }

  /** Gives places to the runs that wait, in order. */
  admit(): void {
    const displaced: R[] = [];
    for (const run of this.#waiting) {
      if (!this.#workers.has(run.tenant)) {
        if (this.#workers.size >= this.#max) {
          const [tenant, victim] = this.#victimFor(run) ?? [];
          if (!victim) continue;
          displaced.push(...victim.end());
          this.#workers.delete(tenant as string);
        }
        this.#workers.set(run.tenant, this.#create(run.tenant));
      }
      this.#waiting.delete(run);
      this.#workers.get(run.tenant)?.start(run);
    }
    clearTimeout(this.#timer);
    this.#timer = this.#waiting.size > 0 ? setTimeout(() => this.admit(), CHECK_MS) : undefined;
    for (const run of displaced) this.#onDisplaced(run);
  }

  endIdle(): void {
    for (const [tenant, worker] of this.#workers) if (performance.now() - worker.since > IDLE_MS) this.retire(tenant);
  }

  /** Gives the runs that are left unfinished. */
  close(): R[] {
    clearTimeout(this.#timer);
    const runs = [...this.#waiting, ...[...this.#workers.values()].flatMap((worker) => worker.end())];
    this.#waiting.clear();
    this.#workers.clear();
    return runs;
  }

  /** The longest idle; else the one deepest in a turn, or held the longest; last, one whose runs cannot start again. */
  #victimFor({ priority }: R): [string, WorkerProcess<R>] | undefined {
    const byAge = [...this.#workers].sort(([, a], [, b]) => a.since - b.since);
    const idle = byAge.find(([, worker]) => worker.runs.size === 0);
    if (idle || priority === 'patient') return idle;
    const held = byAge.filter(([, worker]) => performance.now() - worker.since > HELD_MS);
    held.sort(([, a], [, b]) => b.turnMs - a.turnMs);
    const harmless = held.find(([, worker]) => [...worker.runs.values()].every((run) => run.journal.canRewind));
    return harmless ?? (priority === 'urgent' ? held[0] : undefined);
  }
}
