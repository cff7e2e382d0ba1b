import { type ChildProcess, spawn } from 'node:child_process';
import { MB } from '../../base/megabytes.ts';
import script from './worker-main.ts?bundle';

export interface Spawned {
  child: ChildProcess;
  /** Settles when it first waits for a message. */
  ready: Promise<void>;
  /** Settles when it has gone, for whatever reason. */
  gone: Promise<void>;
}

/**
 * A process, not a thread: when one allocation takes a thread past its heap limit, as `JSON.parse` can, V8 aborts
 * the whole server. It gets no environment, so no document can reach the operator's secrets.
 */
export function spawnWorker(memoryMb: number): Spawned {
  const heap = `--max-old-space-size=${Math.ceil(memoryMb * 0.9)}`;
  const child = spawn(process.execPath, [heap, '-', String(memoryMb * MB)], {
    stdio: ['pipe', 'ignore', 'ignore', 'ipc'],
    serialization: 'advanced',
    env: {} as NodeJS.ProcessEnv,
    windowsHide: true,
  });
  // A worker that dies early is reported through `gone`.
  child.stdin?.on('error', () => {}).end(script);
  return {
    child,
    ready: new Promise((resolve) => child.once('message', () => resolve())),
    gone: new Promise((resolve) => child.on('error', () => resolve()).once('exit', () => resolve())),
  };
}
