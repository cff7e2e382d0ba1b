import type { Run, WorkerProcess } from './worker-process.ts';

/** A worker that has been busy this long can be ended for a call that waits, or when its only client has gone. */
const MIN_BUSY_MS = 500;
const IDLE_MS = 5 * 60_000;
const CHECK_MS = 100;

/** A bounded number of workers that each serve one tenant, and the runs that wait for one. */
export class PrivateWorkers {
  readonly #workers = new Map<string, WorkerProcess>();
  readonly #waiting = new Set<Run>();
  readonly #max: number;
  readonly #create: (tenant: string) => WorkerProcess;
  readonly #onEvicted: (run: Run) => void;
  #timer: NodeJS.Timeout | undefined;

  constructor(max: number, create: (tenant: string) => WorkerProcess, onEvicted: (run: Run) => void) {
    this.#max = max;
    this.#create = create;
    this.#onEvicted = onEvicted;
  }

  has(tenant: string): boolean {
    return this.#workers.has(tenant);
  }

  start(run: Run): void {
    const worker = this.#workers.get(run.tenant);
    if (worker) worker.start(run);
    else {
      this.#waiting.add(run);
      this.admit();
    }
  }

  abort(run: Run): void {
    if (this.#waiting.delete(run)) return;
    const worker = this.#workers.get(run.tenant);
    // Nobody is left to wait for the work that is running.
    if (worker?.runs.size === 1 && worker.runs.has(run.id) && worker.sliceMs > MIN_BUSY_MS) this.remove(run.tenant);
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

  /** Gives workers to the runs that wait, in order. */
  admit(): void {
    const evicted: Run[] = [];
    for (const run of this.#waiting) {
      if (!this.#workers.has(run.tenant)) {
        if (this.#workers.size >= this.#max) {
          const [tenant, worker] = this.#findEvictable(run) ?? [];
          if (!worker) continue;
          evicted.push(...worker.end());
          this.#workers.delete(tenant as string);
        }
        this.#workers.set(run.tenant, this.#create(run.tenant));
      }
      this.#waiting.delete(run);
      this.#workers.get(run.tenant)?.start(run);
    }
    clearTimeout(this.#timer);
    this.#timer = this.#waiting.size > 0 ? setTimeout(() => this.admit(), CHECK_MS) : undefined;
    for (const run of evicted) this.#onEvicted(run);
  }

  endIdle(): void {
    for (const [tenant, worker] of this.#workers) if (performance.now() - worker.since > IDLE_MS) this.retire(tenant);
  }

  /** Gives the runs that are left unfinished. */
  close(): Run[] {
    clearTimeout(this.#timer);
    const runs = [...this.#waiting, ...[...this.#workers.values()].flatMap((worker) => worker.end())];
    this.#waiting.clear();
    this.#workers.clear();
    return runs;
  }

  /**
   * The worker that has been idle the longest. Else a busy one, by the length of its current time slice and then by
   * how long it has been busy. One whose runs cannot start again comes last.
   */
  #findEvictable({ mayEvict }: Run): [string, WorkerProcess] | undefined {
    const byAge = [...this.#workers].sort(([, a], [, b]) => a.since - b.since);
    const idle = byAge.find(([, worker]) => worker.runs.size === 0);
    if (idle || mayEvict === 'idle') return idle;
    const busy = byAge.filter(([, worker]) => performance.now() - worker.since > MIN_BUSY_MS);
    busy.sort(([, a], [, b]) => b.sliceMs - a.sliceMs);
    const replayable = busy.find(([, worker]) => [...worker.runs.values()].every((run) => run.journal.canReplay));
    return replayable ?? (mayEvict === 'any' ? busy[0] : undefined);
  }
}
