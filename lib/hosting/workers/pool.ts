import { LRUCache } from 'lru-cache';
import { HttpError } from '../../mcp/problem.ts';
import type { Log } from '../../network/log.ts';
import type { ProblemCode } from '../api-types.ts';
import { type Limits, stated } from '../limits.ts';
import type { Lease } from '../transfer-budget.ts';
import { TurnQueue } from './fair-queue.ts';
import { Journal, type Send } from './journal.ts';
import { type Claim, PrivateWorkers } from './private-workers.ts';
import { type Job, type JobKind, type Jobs, type Lane, MAX_SHARED_BYTES } from './protocol.ts';
import { type Spawned, spawnWorker } from './spawn-worker.ts';
import type { Settled } from './wire-error.ts';
import { fromWire, toWire } from './wire-error.ts';
import { type Loss, type Turn, WorkerProcess } from './worker-process.ts';

/** The longest that one tenant can keep the others waiting. Work that takes longer starts again in a private worker. */
const SHARED_TURN_MS = 250;
/** For a shared worker that is stuck without using the processor. */
const SILENT_TURN_MS = 3000;
const BANISHED_MS = 10 * 60_000;
const UPLOADS_BANISHED_MS = 10_000;
const LARGE_UPLOAD_BYTES = 256 * 1024;
/** A run that was in this many lost workers is treated as the cause, even if it never had the turn. */
const MAX_LOSSES = 3;
const STOPPED = 'The server was overloaded and stopped this call.';

export interface RunOptions {
  tenant: string;
  /** `shared` unless given. A large body gets a private worker in any lane. */
  lane?: Lane;
  client: string;
  signal: AbortSignal;
  content?(): Promise<Uint8Array>;
  send?: Send;
}

interface PoolRun extends Claim {
  canShare: boolean;
  /** What is moved out of the shared worker when this overruns: its endpoint, or all its client's uploads. */
  account: string;
  losses: number;
  done: boolean;
  end(result: Settled<unknown>): void;
}

export type Pool = ReturnType<typeof createPool>;

/**
 * Runs strangers' work outside the main process. Ordinary endpoints share one worker and take short turns in it;
 * large ones, scripts and whatever overran a turn get a worker each. The requests of a worker that is ended start
 * again in another, with their journals, so only the one at fault notices more than a pause.
 */
export function createPool(limits: Limits, newLease: () => Lease, log: Log) {
  const banished = new LRUCache<string, true>({ max: 10_000 });
  const inLine = oneAtATime();
  const sharedQueue = new TurnQueue<Turn>();
  const privates = new PrivateWorkers<PoolRun>(limits.privateWorkers, createPrivate, (run) => restart(run, 'patient'));
  const reaper = setInterval(() => privates.endIdle(), 60_000).unref();
  let spare: Spawned | undefined = spawnWorker(limits.workerMb);
  let shared: WorkerProcess<PoolRun> | undefined;
  let runs = 0;
  let closed = false;

  /** One is always started ahead, so that neither a cold endpoint nor the victims of a jam wait for Node to start. */
  function takeWorker(): Spawned {
    const alive = spare && spare.child.exitCode === null && spare.child.signalCode === null;
    const worker = (alive && spare) || spawnWorker(limits.workerMb);
    spare = spawnWorker(limits.workerMb);
    return worker;
  }

  function banish(run: PoolRun, priority: PoolRun['priority']): void {
    banished.set(run.account, true, { ttl: run.job.kind === 'mcp' ? BANISHED_MS : UPLOADS_BANISHED_MS });
    restart(run, priority);
  }

  function createShared(): WorkerProcess<PoolRun> {
    return new WorkerProcess<PoolRun>(takeWorker(), {
      queue: sharedQueue,
      maxTurnMs: Math.min(SILENT_TURN_MS, limits.workSeconds * 1000),
      shared: { busyTurnMs: SHARED_TURN_MS, onOutgrown: (run) => banish(run, run.priority) },
      onLoss(loss) {
        // The bystanders get the spare, before the culprit can.
        shared = loss.runs.length > 0 && loss.wasReady ? createShared() : undefined;
        recover(loss, (run) => banish(run, 'patient'));
      },
    });
  }

  function createPrivate(tenant: string): WorkerProcess<PoolRun> {
    return new WorkerProcess(takeWorker(), {
      queue: new TurnQueue(),
      maxTurnMs: limits.workSeconds * 1000,
      onIdle: () => privates.admit(),
      onLoss(loss) {
        privates.remove(tenant);
        recover(loss, (run) => fail(run, 'too-costly', tooCostly()));
      },
    });
  }

  function recover({ culprit, runs, started, wasReady }: Loss<PoolRun>, blame: (run: PoolRun) => void): void {
    log.warn('worker ended', { job: culprit?.job.kind, requests: runs.length, wasReady });
    for (const run of runs) {
      if (!wasReady) fail(run, 'unavailable', `A worker could not start within ${stated(limits, 'workerMb', 'MB')}.`);
      else if (run === culprit || (started.has(run) && ++run.losses >= MAX_LOSSES)) blame(run);
      else restart(run, run.priority);
    }
  }

  function tooCostly(): string {
    const [time, memory] = [stated(limits, 'workSeconds', 's'), stated(limits, 'workerMb', 'MB')];
    return `This took more than ${time} or ${memory} to work out. Use a smaller document, fewer tools or simpler arguments.`;
  }

  function fail(run: PoolRun, code: ProblemCode, detail: string): void {
    const sent = run.job.kind === 'mcp' && run.journal.hasSent ? ' Requests already sent may have taken effect.' : '';
    run.end({ error: toWire(new HttpError(code, detail + sent)) });
  }

  function restart(run: PoolRun, priority: PoolRun['priority']): void {
    if (run.done) return;
    if (!run.journal.canRewind) {
      fail(run, 'unavailable', STOPPED);
      return;
    }
    run.journal.rewind();
    run.priority = priority;
    place(run);
  }

  function place(run: PoolRun): void {
    if (closed) fail(run, 'unavailable', 'The server is shutting down.');
    else if (!run.canShare || banished.has(run.account) || privates.has(run.tenant)) privates.start(run);
    else {
      shared ??= createShared();
      shared.start(run);
    }
  }

  function submit(job: Job, options: RunOptions, resolve: (result: Settled<unknown>) => void): void {
    const { tenant, lane = 'shared', client, signal, content = nothingToAsk, send = nothingToAsk } = options;
    const isCall = job.kind === 'mcp';
    const account = isCall ? tenant : `uploads ${client}`;
    const run: PoolRun = {
      id: runs++,
      job,
      tenant,
      canShare: lane === 'shared' && bodyBytes(job) <= MAX_SHARED_BYTES,
      content,
      account,
      accounts: [client, account],
      journal: new Journal(send, newLease, lane !== 'script'),
      priority: !isCall ? 'patient' : lane === 'script' ? 'script' : 'urgent',
      losses: 0,
      done: false,
      // A result that leaves out a write of an earlier attempt would say that nothing happened.
      finish: (result) => (run.journal.hasUnreadWrite ? fail(run, 'unavailable', STOPPED) : run.end(result)),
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
      else privates.abort(run);
    }
    signal.addEventListener('abort', abort);
    if (signal.aborted) abort();
    else place(run);
  }

  return {
    async run<Kind extends JobKind>(kind: Kind, input: Jobs[Kind]['input'], options: RunOptions) {
      const job = { kind, input } as Job;
      const work = () => new Promise<Settled<unknown>>((resolve) => submit(job, options, resolve));
      const line = lineOf(job);
      const result = await (line ? inLine(`${line} ${options.client}`, work) : work());
      if ('value' in result) return result.value as Jobs[Kind]['output'];
      const { name, code, message } = result.error.fields;
      if (name !== 'HttpError') throw fromWire(result.error);
      throw new HttpError(code as ProblemCode, message, { cause: result.error.cause && fromWire(result.error.cause) });
    },
    /** Frees the private worker of a revision or a job that is over. */
    retire: (tenant: string) => privates.retire(tenant),
    /** Gives the number of runs that were unfinished. */
    close(): number {
      closed = true;
      clearInterval(reaper);
      spare?.child.kill('SIGKILL');
      const unfinished = [...(shared?.end() ?? []), ...privates.close()];
      for (const run of unfinished) place(run);
      return unfinished.length;
    },
  };
}

function bodyBytes(job: Job): number {
  return job.kind === 'import' ? 0 : (job.input.body?.length ?? 0);
}

/** One client's jobs of a line go one at a time, so that a burst cannot take every processor or private worker. */
function lineOf(job: Job): 'imports' | 'uploads' | undefined {
  if (job.kind === 'import') return 'imports';
  return job.kind !== 'mcp' && bodyBytes(job) > LARGE_UPLOAD_BYTES ? 'uploads' : undefined;
}

function nothingToAsk(): Promise<never> {
  return Promise.reject(new Error('This job has nothing to ask for.'));
}

/** Runs the tasks of each key one after another. */
function oneAtATime(): <T>(key: string, task: () => Promise<T>) => Promise<T> {
  const last = new Map<string, Promise<unknown>>();
  return (key, task) => {
    const result = (last.get(key) ?? Promise.resolve()).then(task, task).finally(() => {
      if (last.get(key) === result) last.delete(key);
    });
    last.set(key, result);
    return result;
  };
}
