import { constants, setPriority } from 'node:os';
import type { StartedCall } from '../../mcp/progress.ts';
import type { FairQueue } from './fair-queue.ts';
import type { Exchange, Journal } from './journal.ts';
import {
  type CredentialAnswer,
  type CredentialRequest,
  type FromWorker,
  type IoRequest,
  type IoResult,
  type Job,
  type LoggedCall,
  MAX_SHARED_BYTES,
  type ToWorker,
} from './protocol.ts';
import type { Spawned } from './spawn-worker.ts';
import { fromWire, type Settled, settle } from './wire-error.ts';

/** After a time slice this long a private worker runs at low priority, so that other workers keep the processors. */
const LOW_PRIORITY_AFTER_MS = 1000;

/** One job, from the request's arrival to its result, through as many workers as that takes. */
export interface Run {
  id: number;
  job: Job;
  /** The revision, or the one-off job, that a private worker would be kept for. */
  tenant: string;
  client: string;
  /** Who answers for it, besides its client: its endpoint, or all its client's uploads together. */
  account: string;
  canShare: boolean;
  /** Which private workers it may end to get one: idle ones, also those whose runs can start again, or any. */
  mayEvict: 'idle' | 'replayable' | 'any';
  /** How many workers have died while it was in them. */
  crashes: number;
  done: boolean;
  journal: Journal;
  content(): Promise<Uint8Array>;
  credential(request: CredentialRequest): Promise<CredentialAnswer>;
  onCall(call: StartedCall): void;
  end(result: Settled<unknown>): void;
}

/** A message for the worker, and who is charged for the time that it takes. */
export interface Slice {
  message: ToWorker;
  run?: Run;
  accounts: string[];
}

export interface Crash {
  /** The run whose time slice it was. */
  culprit?: Run;
  runs: Run[];
  /** The runs that the worker had been sent. */
  started: Set<Run>;
  wasReady: boolean;
}

interface WorkerOptions {
  queue: FairQueue<Slice>;
  /** By this process's clock, whether or not the worker had the processor. */
  maxSliceMs: number;
  /** Only for the worker that tenants share. */
  shared?: {
    /** What its watchdog allows a slice that has the processor. */
    maxBusyMs: number;
    /** Takes over a run whose response is too large to be read here. */
    onLargeResponse(run: Run): void;
  };
  onResult(run: Run, result: Settled<unknown>): void;
  onLog(call: LoggedCall): void;
  onIdle?(): void;
  /** It ran past its time or its memory. */
  onCrash(crash: Crash): void;
}

/** Sends a worker one message at a time, so that it is always known whose work is running, and for how long. */
export class WorkerProcess {
  readonly runs = new Map<number, Run>();
  /** When it last went from idle to busy, or back. */
  since = performance.now();
  readonly #spawned: Spawned;
  readonly #options: WorkerOptions;
  readonly #started = new Set<Run>();
  readonly #exchanges = new Map<number, Exchange>();
  #slice: (Slice & { startedAt: number; timer: NodeJS.Timeout }) | undefined;
  #state: 'starting' | 'ready' | 'ended' = 'starting';

  constructor(spawned: Spawned, options: WorkerOptions) {
    this.#spawned = spawned;
    this.#options = options;
    void spawned.gone.then(() => this.#crash());
    void spawned.ready.then(() => {
      if (this.#state === 'ended') return;
      this.#state = 'ready';
      spawned.child.on('message', (messages: FromWorker[]) => this.#receive(messages));
      this.#nextSlice();
    });
  }

  /** How long the current time slice has run. */
  get sliceMs(): number {
    return this.#slice ? performance.now() - this.#slice.startedAt : 0;
  }

  start(run: Run): void {
    if (this.runs.size === 0) this.since = performance.now();
    this.runs.set(run.id, run);
    this.#enqueue({ type: 'start', runId: run.id, job: run.job }, run);
  }

  abort(run: Run): void {
    if (this.#started.has(run)) this.#enqueue({ type: 'abort', runId: run.id }, run);
    else this.#remove(run);
  }

  /** Gives the runs that are left unfinished. */
  end(): Run[] {
    this.#state = 'ended';
    clearTimeout(this.#slice?.timer);
    this.#spawned.child.kill('SIGKILL');
    return [...this.runs.values()];
  }

  #enqueue(message: ToWorker, run: Run | undefined): void {
    if (this.#state === 'ended') return;
    this.#options.queue.add({ message, run, accounts: run ? [run.client, run.account] : [] });
    this.#nextSlice();
  }

  #nextSlice(): void {
    const { queue, shared } = this.#options;
    while (this.#state === 'ready' && !this.#slice) {
      const slice = queue.take();
      if (!slice) return;
      if (slice.message.type === 'start') {
        const run = this.runs.get(slice.message.runId);
        if (!run) continue;
        this.#started.add(run);
      }
      const timer = this.#checkAfter(shared ? Number.POSITIVE_INFINITY : LOW_PRIORITY_AFTER_MS);
      this.#slice = { ...slice, startedAt: performance.now(), timer };
      // A failure to send means that the worker has gone, which `gone` reports.
      this.#spawned.child.send([slice.message, shared?.maxBusyMs ?? 0], () => {});
    }
  }

  #checkAfter(ms: number): NodeJS.Timeout {
    const timer = setTimeout(
      // This process may have been the slow one. The immediate lets it first read a `slice-over` that is waiting.
      () => setImmediate(() => this.#slice?.timer === timer && this.#overdue(this.#slice)),
      Math.min(ms, this.#options.maxSliceMs, 2 ** 31 - 1),
    );
    return timer;
  }

  #overdue(slice: { timer: NodeJS.Timeout }): void {
    const left = this.#options.maxSliceMs - this.sliceMs;
    if (left <= 0 || this.#options.shared) this.#crash();
    else if (this.#state === 'ready') {
      lowerPriority(this.#spawned.child.pid as number);
      slice.timer = this.#checkAfter(left);
    }
  }

  #receive(messages: FromWorker[]): void {
    for (const message of messages) {
      if (this.#state === 'ended') return;
      if (message.type === 'io') void this.#serveIo(this.runs.get(message.runId), message.ioId, message.request);
      else if (message.type === 'call') this.runs.get(message.runId)?.onCall(message.call);
      else if (message.type === 'log') this.#options.onLog(message.call);
      else if (message.type === 'abort-io')
        this.#exchanges.get(message.ioId)?.controller.abort(fromWire(message.reason));
      else if (message.type === 'result') this.#finish(this.runs.get(message.runId), message.result);
      else if (this.#slice) {
        clearTimeout(this.#slice.timer);
        this.#options.queue.charge(this.#slice, this.sliceMs);
        this.#slice = undefined;
      }
    }
    // Waits for pending promises, so that an I/O result that is at hand joins the queue before the next is chosen.
    queueMicrotask(() => process.nextTick(() => this.#nextSlice()));
  }

  async #serveIo(run: Run | undefined, ioId: number, request: IoRequest): Promise<void> {
    const result = await settle(this.#performIo(run, ioId, request));
    this.#exchanges.delete(ioId);
    this.#enqueue({ type: 'io-result', ioId, result }, run);
  }

  async #performIo(run: Run | undefined, ioId: number, request: IoRequest): Promise<IoResult> {
    if (!run) throw new Error('The request has ended.');
    if (request.kind === 'content') return run.content();
    if (request.kind === 'credential') return run.credential(request);
    const exchange = run.journal.exchange(request);
    this.#exchanges.set(ioId, exchange);
    const response = await exchange.response;
    const { shared } = this.#options;
    if (!shared || response.body.length <= MAX_SHARED_BYTES || !run.journal.canReplay) return response;
    if (this.#state !== 'ended' && this.runs.has(run.id)) {
      this.#remove(run);
      shared.onLargeResponse(run);
    }
    throw new Error('The request has moved to another worker.');
  }

  #finish(run: Run | undefined, result: Settled<unknown>): void {
    if (!run) return;
    this.#options.onResult(run, result);
    this.#remove(run);
  }

  #remove(run: Run): void {
    this.runs.delete(run.id);
    this.#started.delete(run);
    if (this.runs.size > 0) return;
    this.since = performance.now();
    this.#options.onIdle?.();
  }

  #crash(): void {
    if (this.#state === 'ended') return;
    const wasReady = this.#state === 'ready';
    const culprit = this.#slice?.run && this.runs.get(this.#slice.run.id);
    this.#options.queue.resetAfterCrash(this.#slice, this.sliceMs);
    this.#options.onCrash({ culprit, runs: this.end(), started: this.#started, wasReady });
  }
}

function lowerPriority(pid: number): void {
  try {
    setPriority(pid, constants.priority.PRIORITY_BELOW_NORMAL);
  } catch {
    // The worker has just gone, or runs lower than that already.
  }
}
