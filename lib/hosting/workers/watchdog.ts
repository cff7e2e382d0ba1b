import { Worker } from 'node:worker_threads';

/**
 * It kills its process when the parent has gone, when memory is past the limit (buffers too, which the heap limit
 * does not see), or when a time slice is overdue. A slice that is late only because the machine gave it no processor is
 * left alone: starting another worker would make that worse.
 */
const SOURCE = `
  const { parent, maxBytes, state } = require('node:worker_threads').workerData;
  const clocks = () => {
    const { user, system } = process.cpuUsage();
    return { slice: Atomics.load(state, 0), wall: performance.now(), cpu: (user + system) / 1000 };
  };
  let start = clocks();
  setInterval(() => {
    const now = clocks();
    const maxMs = Atomics.load(state, 1);
    if (now.slice !== start.slice || now.slice !== Atomics.load(state, 0)) start = now;
    const overdue = maxMs > 0 && now.wall - start.wall >= maxMs && now.cpu - start.cpu >= maxMs / 2;
    if (overdue || process.ppid !== parent || process.memoryUsage.rss() > maxBytes) process.kill(process.pid, 'SIGKILL');
  }, 50);`;

/** Runs on a thread of its own, so that it acts while a job spins. Call the result as a slice starts, and with 0 as it ends. */
export function startWatchdog(maxBytes: number): (maxSliceMs: number) => void {
  // The number of the slice, and its limit in milliseconds.
  const state = new Int32Array(new SharedArrayBuffer(8));
  new Worker(SOURCE, { eval: true, workerData: { parent: process.ppid, maxBytes, state } }).unref();
  return (maxSliceMs) => {
    Atomics.add(state, 0, 1);
    Atomics.store(state, 1, maxSliceMs);
  };
}
