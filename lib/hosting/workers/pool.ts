import { LRUCache } from 'lru-cache';
import { HttpError } from '../../mcp/problem.ts';
import type { Log } from '../../network/log.ts';
import type { ProblemCode } from '../api-types.ts';
import { type Limits, limitText } from '../limits.ts';
import { oneAtATime } from '../one-at-a-time.ts';
import type { Lease } from '../transfer-budget.ts';
import { FairQueue } from './fair-queue.ts';
import { Journal, type Send } from './journal.ts';
import { PrivateWorkers } from './private-workers.ts';
import { type Job, type JobKind, type Jobs, type Lane, type LoggedCall, MAX_SHARED_BYTES } from './protocol.ts';
import { type Spawned, spawnWorker } from './spawn-worker.ts';
import { fromWire, type Settled, toWire } from './wire-error.ts';
import { type Crash, type Run, type Slice, WorkerProcess } from './worker-process.ts';

/** The longest that one tenant can keep the others waiting. Work that takes longer starts again in a private worker. */
const SHARED_SLICE_MS = 250;
/** For a shared worker that is stuck without using the processor. */
const STUCK_SLICE_MS = 3000;
/** How long an endpoint, or a client's uploads, stay out of the shared worker. */
const ISOLATED_MS = 10 * 60_000;
const UPLOADS_ISOLATED_MS = 10_000;
const LARGE_UPLOAD_BYTES = 256 * 1024;
/** A run that was in this many crashed workers is treated as the cause, even if none died in its time slice. */
const MAX_CRASHES = 3;
const STOPPED = 'The server was overloaded and stopped this call.';

interface RunOptions {
  tenant: string;
  /** `shared` unless given. A large body gets a private worker in any lane. */
  lane?: Lane;
  client: string;
  signal: AbortSignal;
  content?(): Promise<Uint8Array>;
  send?: Send;
  credential?: Run['credential'];
  onCall?: Run['onCall'];
}

export type Pool = ReturnType<typeof createPool>;

/**
 * Runs strangers' work outside the main process. Ordinary endpoints share one worker, in short time slices; large
 * ones, scripts and whatever overran a slice get a worker each. The requests of a worker that is ended start again in
 * another, with their journals, so only the one at fault notices more than a pause. docs/security.md has a diagram.
 */
export function createPool(limits: Limits, newLease: () => Lease, log: Log) {
  const isolated = new LRUCache<string, true>({ max: 10_000 });
  const serially = oneAtATime();
  const sharedQueue = new FairQueue<Slice>();
  const privateWorkers = new PrivateWorkers(limits.privateWorkers, createPrivate, (run) => restart(run, 'idle'));
  const idleTimer = setInterval(() => privateWorkers.endIdle(), 60_000).unref();
  let spare: Spawned | undefined = spawnWorker(limits.workerMb);
  let shared: WorkerProcess | undefined;
  let nextRunId = 0;
  let closed = false;
  const onLog = (call: LoggedCall) => log.info('call', call);

  /** One is always started ahead, so that neither a cold endpoint nor the runs of a crashed worker wait for Node. */
  function takeWorker(): Spawned {
    const alive = spare && spare.child.exitCode === null && spare.child.signalCode === null;
    const worker = (alive && spare) || spawnWorker(limits.workerMb);
    spare = spawnWorker(limits.workerMb);
    return worker;
  }

  /** Starts the run again in a private worker, where the next runs of its account go too. */
  function isolate(run: Run, mayEvict = run.mayEvict): void {
    isolated.set(run.account, true, { ttl: run.job.kind === 'mcp' ? ISOLATED_MS : UPLOADS_ISOLATED_MS });
    restart(run, mayEvict);
  }

  function createShared(): WorkerProcess {
    return new WorkerProcess(takeWorker(), {
      queue: sharedQueue,
      maxSliceMs: Math.min(STUCK_SLICE_MS, limits.workSeconds * 1000),
      shared: { maxBusyMs: SHARED_SLICE_MS, onLargeResponse: (run) => isolate(run) },
      onResult,
      onLog,
      onCrash(crash) {
        // The other runs get the spare worker, before the one at fault can.
        shared = crash.runs.length > 0 && crash.wasReady ? createShared() : undefined;
        recover(crash, (run) => isolate(run, 'idle'));
      },
    });
  }

  function createPrivate(tenant: string): WorkerProcess {
    return new WorkerProcess(takeWorker(), {
      queue: new FairQueue(),
      maxSliceMs: limits.workSeconds * 1000,
      onIdle: () => privateWorkers.admit(),
      onResult,
      onLog,
      onCrash(crash) {
        privateWorkers.remove(tenant);
        recover(crash, (run) => fail(run, 'too-costly', tooCostly()));
      },
    });
  }

  function onResult(run: Run, result: Settled<unknown>): void {
    // A result that leaves out a write of an earlier attempt would say that nothing happened.
    if (run.journal.hasUnreplayedWrite) fail(run, 'unavailable', STOPPED);
    else run.end(result);
  }

  function recover({ culprit, runs, started, wasReady }: Crash, blame: (run: Run) => void): void {
    log.warn('worker ended', { job: culprit?.job.kind, requests: runs.length, wasReady });
    for (const run of runs) {
      if (!wasReady)
        fail(run, 'unavailable', `A worker could not start within ${limitText(limits, 'workerMb', 'MB')}.`);
      else if (run === culprit || (started.has(run) && ++run.crashes >= MAX_CRASHES)) blame(run);
      else restart(run);
    }
  }

  function tooCostly(): string {
    const [time, memory] = [limitText(limits, 'workSeconds', 's'), limitText(limits, 'workerMb', 'MB')];
    return `This took more than ${time} or ${memory} to work out. Use a smaller document, fewer tools or simpler arguments.`;
  }

  function fail(run: Run, code: ProblemCode, detail: string): void {
    const sent = run.job.kind === 'mcp' && run.journal.hasSent ? ' Requests already sent may have taken effect.' : '';
    run.end({ error: toWire(new HttpError(code, detail + sent)) });
  }

  function restart(run: Run, mayEvict = run.mayEvict): void {
    if (run.done) return;
    if (!run.journal.canReplay) {
      fail(run, 'unavailable', STOPPED);
      return;
    }
    run.journal.startReplay();
    run.mayEvict = mayEvict;
    dispatch(run);
  }

  function dispatch(run: Run): void {
    if (closed) fail(run, 'unavailable', 'The server is shutting down.');
    else if (!run.canShare || isolated.has(run.account) || privateWorkers.has(run.tenant)) privateWorkers.start(run);
    else {
      shared ??= createShared();
      shared.start(run);
    }
  }

  function submit(job: Job, options: RunOptions, resolve: (result: Settled<unknown>) => void): void {
    const { tenant, lane = 'shared', client, signal, content = noIo, send = noIo, credential = noIo, onCall } = options;
    const isCall = job.kind === 'mcp';
    const run: Run = {
      id: nextRunId++,
      job,
      tenant,
      canShare: lane === 'shared' && bodyBytes(job) <= MAX_SHARED_BYTES,
      content,
      credential,
      onCall(call) {
        if (call.message) run.journal.markAsked();
        if (!run.done) onCall?.(call);
      },
      account: isCall ? tenant : `uploads ${client}`,
      client,
      journal: new Journal(send, newLease, lane !== 'script'),
      mayEvict: !isCall ? 'idle' : lane === 'script' ? 'replayable' : 'any',
      crashes: 0,
      done: false,
      end(result) {
        if (run.done) return;
        run.done = true;
        signal.removeEventListener('abort', abort);
        run.journal.close();
        resolve(result);
      },
    };
    function abort(): void {
      fail(run, 'bad-request', 'The client went away.');
      if (shared?.runs.has(run.id)) shared.abort(run);
      else privateWorkers.abort(run);
    }
    signal.addEventListener('abort', abort);
    if (signal.aborted) abort();
    else dispatch(run);
  }

  return {
    async run<Kind extends JobKind>(kind: Kind, input: Jobs[Kind]['input'], options: RunOptions) {
      const job = { kind, input } as Job;
      const work = () => new Promise<Settled<unknown>>((resolve) => submit(job, options, resolve));
      const queue = serialQueueOf(job);
      const result = await (queue ? serially(`${queue} ${options.client}`, work) : work());
      if ('value' in result) return result.value as Jobs[Kind]['output'];
      const { name, code, message } = result.error.fields;
      if (name !== 'HttpError') throw fromWire(result.error);
      throw new HttpError(code as ProblemCode, message, { cause: result.error.cause && fromWire(result.error.cause) });
    },
    /** Frees the private worker of a revision or a job that is over. */
    retire: (tenant: string) => privateWorkers.retire(tenant),
    /** Gives the number of runs that were unfinished. */
    close(): number {
      closed = true;
      clearInterval(idleTimer);
      spare?.child.kill('SIGKILL');
      const unfinished = [...(shared?.end() ?? []), ...privateWorkers.close()];
      for (const run of unfinished) dispatch(run);
      return unfinished.length;
    },
  };
}

function bodyBytes(job: Job): number {
  return 'body' in job.input ? (job.input.body?.length ?? 0) : 0;
}

/** One client's jobs in such a queue go one at a time, so that a burst cannot take every processor or private worker. */
function serialQueueOf(job: Job): 'imports' | 'uploads' | undefined {
  if (job.kind === 'import') return 'imports';
  return job.kind !== 'mcp' && bodyBytes(job) > LARGE_UPLOAD_BYTES ? 'uploads' : undefined;
}

function noIo(): Promise<never> {
  return Promise.reject(new Error('This job takes no I/O.'));
}
