import type { Worker } from 'node:worker_threads';
import type { CodeRunner } from '../discovery/code/protocol.ts';

/** Each script may hold 64 MB and a core, so the count is of the whole process. */
const MAX_RUNNING = 16;
const SPARE_MS = 60_000;
let running = 0;
/** Started when a script ends, so that the next need not wait for QuickJS. It has run nothing. */
let spare: { worker: Worker; expiry: NodeJS.Timeout } | undefined;

function takeSpare(): Worker | undefined {
  const taken = spare;
  spare = undefined;
  clearTimeout(taken?.expiry);
  return taken?.worker;
}

function keepSpare(worker: Worker): void {
  const drop = () => spare?.worker === worker && takeSpare()?.terminate();
  worker.on('error', drop).on('exit', drop).unref();
  spare = { worker, expiry: setTimeout(drop, SPARE_MS).unref() };
}

/** Runs each script in a worker thread of its own. Nothing is loaded before the first one. */
export function createThreadRunner(): CodeRunner {
  return async (onMessage) => {
    const [threads, { default: source }] = await Promise.all([
      import('node:worker_threads'),
      import('./script-worker.ts?bundle'),
    ]);
    if (running >= MAX_RUNNING)
      throw new Error(`The server is already running ${MAX_RUNNING} scripts. Try again soon.`);
    // The worker gets no environment, which holds credentials, and no stdout, which may carry the protocol.
    const start = () =>
      new threads.Worker(source, { eval: typeof source === 'string', env: {}, execArgv: [], stdout: true });
    const worker = takeSpare() ?? start();
    worker.ref();
    running++;
    worker.on('message', onMessage);
    worker.on('error', (error) => onMessage({ type: 'failed', message: error.message }));
    worker.on('exit', () => {
      running--;
      onMessage({ type: 'failed', message: 'Its worker stopped.' });
      if (!spare) keepSpare(start());
    });
    return worker;
  };
}
