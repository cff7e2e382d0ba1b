import type { CodeRunner } from '../discovery/code/protocol.ts';

/** Each script may hold 64 MB and a core, so the count is of the whole process. */
const MAX_RUNNING = 16;
let running = 0;

/** Runs each script in a worker thread of its own. Nothing is loaded before the first one. */
export function createThreadRunner(): CodeRunner {
  return async (onMessage) => {
    const [{ Worker }, { default: source }] = await Promise.all([
      import('node:worker_threads'),
      import('./script-worker.ts?bundle'),
    ]);
    if (running >= MAX_RUNNING)
      throw new Error(`The server is already running ${MAX_RUNNING} scripts. Try again soon.`);
    // The worker gets no environment, which holds credentials, and no stdout, which may carry the protocol.
    const worker = new Worker(source, { eval: true, env: {}, execArgv: [], stdout: true });
    running++;
    worker.on('message', onMessage);
    worker.on('error', (error) => onMessage({ type: 'failed', message: error.message }));
    worker.on('exit', () => {
      running--;
      onMessage({ type: 'failed', message: 'Its worker stopped.' });
    });
    return worker;
  };
}
