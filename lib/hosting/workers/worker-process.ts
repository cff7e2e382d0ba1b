import { constants, setPriority } from 'node:os';
import type { TurnQueue } from './fair-queue.ts';
import type { Exchange, Journal } from './journal.ts';
import { type Answer, type Job, MAX_SHARED_BYTES, type Notice, type Order, type Question } from './protocol.ts';
import type { Spawned } from './spawn-worker.ts';
import type { Settled } from './wire-error.ts';
import { fromWire, settle } from './wire-error.ts';

/** After a turn this long a private worker runs at low priority, so that other workers keep the processors. */
const POLITE_AFTER_MS = 1000;

/** One job, from the request's arrival to its result, through as many workers as that takes. */
export interface Run {
  id: number;
  job: Job;
  /** The revision, or the one-off job, that a private worker would be kept for. */
  tenant: string;
  /** Who is charged for its turns. */
  accounts: string[];
  journal: Journal;
  content(): Promise<Uint8Array>;
  finish(result: Settled<unknown>): void;
}

export interface Turn {
  order: Order;
  run?: Run;
  accounts: string[];
}

export interface Loss<R> {
  /** Whose turn it was. */
  culprit?: R;
  runs: R[];
  /** The runs that had been given a turn. */
  started: Set<R>;
  wasReady: boolean;
}

export interface WorkerOptions<R> {
  queue: TurnQueue<Turn>;
  /** The time that any turn gets. */
  maxTurnMs: number;
  /** Only for the worker that tenants share. */
  shared?: {
    /** What its watchdog allows a turn that has the processor. */
    busyTurnMs: number;
    /** Takes over a run whose response is too large to be read here. */
    onOutgrown(run: R): void;
  };
  onIdle?(): void;
  /** It ran past its time or its memory. */
  onLoss(loss: Loss<R>): void;
}

/** Gives a worker one order at a time, so that it is always known whose work is running, and for how long. */
export class WorkerProcess<R extends Run> {
  readonly runs = new Map<number, R>();
  /** When it last went from idle to busy, or back. */
  since = performance.now();
  readonly #spawned: Spawned;
  readonly #options: WorkerOptions<R>;
  readonly #started = new Set<R>();
  readonly #exchanges = new Map<number, Exchange>();
  #turn: (Turn & { startedAt: number; timer: NodeJS.Timeout }) | undefined;
  #state: 'starting' | 'ready' | 'ended' = 'starting';

  constructor(spawned: Spawned, options: WorkerOptions<R>) {
    this.#spawned = spawned;
    this.#options = options;
    void spawned.gone.then(() => this.#lose());
    void spawned.ready.then(() => {
      if (this.#state === 'ended') return;
      this.#state = 'ready';
      spawned.child.on('message', (notices: Notice[]) => this.#hear(notices));
      this.#nextTurn();
    });
  }

  get turnMs(): number {
    return this.#turn ? performance.now() - this.#turn.startedAt : 0;
  }

  start(run: R): void {
    if (this.runs.size === 0) this.since = performance.now();
    this.runs.set(run.id, run);
    this.#order({ type: 'start', run: run.id, job: run.job }, run);
  }

  abort(run: R): void {
    if (this.#started.has(run)) this.#order({ type: 'abort', run: run.id }, run);
    else this.#remove(run);
  }

  /** Gives the runs that are left unfinished. */
  end(): R[] {
    this.#state = 'ended';
    clearTimeout(this.#turn?.timer);
    this.#spawned.child.kill('SIGKILL');
    return [...this.runs.values()];
  }

  #order(order: Order, run: R | undefined): void {
    if (this.#state === 'ended') return;
    this.#options.queue.add({ order, run, accounts: run?.accounts ?? [] });
    this.#nextTurn();
  }

  #nextTurn(): void {
    while (this.#state === 'ready' && !this.#turn) {
      const turn = this.#options.queue.take();
      if (!turn) return;
      if (turn.order.type === 'start') {
        const run = this.runs.get(turn.order.run);
        if (!run) continue;
        this.#started.add(run);
      }
      this.#turn = {
        ...turn,
        startedAt: performance.now(),
        timer: this.#watch(this.#options.shared ? Number.POSITIVE_INFINITY : POLITE_AFTER_MS),
      };
      // A failure to send means that the worker has gone, which `gone` reports.
      this.#spawned.child.send([turn.order, this.#options.shared?.busyTurnMs ?? 0], () => {});
    }
  }

  #watch(ms: number): NodeJS.Timeout {
    const { maxTurnMs } = this.#options;
    const timer = setTimeout(
      // If this process was the slow one, the worker's word is waiting to be read before the immediate.
      () => setImmediate(() => this.#turn?.timer === timer && this.#overdue(this.#turn)),
      Math.min(ms, maxTurnMs, 2 ** 31 - 1),
    );
    return timer;
  }

  #overdue(turn: { timer: NodeJS.Timeout }): void {
    const left = this.#options.maxTurnMs - this.turnMs;
    if (left <= 0 || this.#options.shared) this.#lose();
    else if (this.#state === 'ready') {
      lowerPriority(this.#spawned.child.pid as number);
      turn.timer = this.#watch(left);
    }
  }

  #hear(notices: Notice[]): void {
    for (const notice of notices) {
      if (this.#state === 'ended') return;
      if (notice.type === 'ask') void this.#answer(this.runs.get(notice.run), notice.question, notice.about);
      else if (notice.type === 'withdraw')
        this.#exchanges.get(notice.question)?.controller.abort(fromWire(notice.reason));
      else if (notice.type === 'end') this.#finish(this.runs.get(notice.run), notice.result);
      else if (this.#turn) {
        clearTimeout(this.#turn.timer);
        this.#options.queue.charge(this.#turn, this.turnMs);
        this.#turn = undefined;
      }
    }
    // An answer that is at hand joins the queue before the next turn is chosen.
    queueMicrotask(() => process.nextTick(() => this.#nextTurn()));
  }

  async #answer(run: R | undefined, question: number, about: Question): Promise<void> {
    const answer = await settle(this.#lookUp(run, question, about));
    this.#exchanges.delete(question);
    this.#order({ type: 'answer', question, answer }, run);
  }

  async #lookUp(run: R | undefined, question: number, about: Question): Promise<Answer> {
    if (!run) throw new Error('The request has ended.');
    if (about.kind === 'content') return run.content();
    const exchange = run.journal.exchange(about);
    this.#exchanges.set(question, exchange);
    const response = await exchange.response;
    const { shared } = this.#options;
    if (!shared || response.body.length <= MAX_SHARED_BYTES || !run.journal.canRewind) return response;
    if (this.#state !== 'ended' && this.runs.has(run.id)) {
      this.#remove(run);
      shared.onOutgrown(run);
    }
    throw new Error('The request has moved to another worker.');
  }

  #finish(run: R | undefined, result: Settled<unknown>): void {
    if (!run) return;
    run.finish(result);
    this.#remove(run);
  }

  #remove(run: R): void {
    this.runs.delete(run.id);
    this.#started.delete(run);
    if (this.runs.size > 0) return;
    this.since = performance.now();
    this.#options.onIdle?.();
  }

  #lose(): void {
    if (this.#state === 'ended') return;
    const wasReady = this.#state === 'ready';
    const culprit = this.#turn?.run && this.runs.get(this.#turn.run.id);
    this.#options.queue.restartAfter(this.#turn, this.turnMs);
    this.#options.onLoss({ culprit, runs: this.end(), started: this.#started, wasReady });
  }
}

function lowerPriority(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The worker has just gone, or runs lower than that already.
  }
}
