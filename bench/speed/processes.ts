import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';

const MAX_LIFE_MS = 300_000;

export interface Running {
  child: ChildProcessWithoutNullStreams;
  /** Resolves when the process ends, to an error that holds the end of its stderr. */
  ended: Promise<Error>;
  /** From Linux's /proc; NaN elsewhere. */
  peakMegabytes(): number;
  /** Likewise, over all threads. It moves less than the clock does on a busy machine. */
  cpuMs(): number;
  stop(): Promise<void>;
}

/** A Node process with no environment but `env`, so that no proxy or credential of the user's reaches it. */
export function launch(args: string[], env: Record<string, string> = {}): Running {
  const options = { env: env as NodeJS.ProcessEnv, timeout: MAX_LIFE_MS, killSignal: 'SIGKILL' as const };
  const child = spawn(process.execPath, args, options);
  let stderr = '';
  child.stderr.on('data', (chunk) => {
    stderr = (stderr + chunk).slice(-1000);
  });
  // A process that has died is reported by `ended`.
  child.stdin.on('error', () => {});
  const ended = once(child, 'close').then(([code, signal]) => new Error(`ended with ${code ?? signal}: ${stderr}`));
  return {
    child,
    ended,
    peakMegabytes: () => peakMegabytes(child.pid),
    cpuMs: () => cpuMs(child.pid),
    async stop() {
      child.stdout.resume();
      child.kill();
      const timer = setTimeout(() => child.kill('SIGKILL'), 3000);
      await ended;
      clearTimeout(timer);
    },
  };
}

function readProc(pid: number | undefined, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function peakMegabytes(pid: number | undefined): number {
  return Number(/VmHWM:\s*(\d+)/.exec(readProc(pid, 'status'))?.[1]) / 1024;
}

/** proc(5): utime and stime, in hundredths of a second. */
function cpuMs(pid: number | undefined): number {
  const [user, system] = readProc(pid, 'stat').replace(/.*\) /, '').split(' ').slice(11);
  return (Number(user) + Number(system)) * 10;
}

/** Gives what `action` gives, unless the process dies first. The process is stopped either way. */
export async function during<T>(running: Running, action: () => Promise<T>): Promise<T> {
  try {
    return await Promise.race([action(), running.ended.then((error) => Promise.reject(error))]);
  } finally {
    await running.stop();
  }
}

/** Runs a command to its end. */
export async function finish(args: string[], okCodes = [0]): Promise<{ ms: number; MB: number }> {
  const started = performance.now();
  const running = launch(args);
  running.child.stdout.resume();
  let peak = Number.NaN;
  const timer = setInterval(() => {
    peak = running.peakMegabytes() || peak;
  }, 20);
  const ending = await running.ended;
  clearInterval(timer);
  if (!okCodes.includes(running.child.exitCode ?? -1)) throw ending;
  return { ms: performance.now() - started, MB: peak };
}

export async function freePort(): Promise<number> {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address() as AddressInfo;
  await once(server.close(), 'close');
  return port;
}

export async function listening(port: number, { child }: Running): Promise<void> {
  child.stdout.resume();
  while (child.exitCode === null && !child.killed) {
    const socket = connect(port, '127.0.0.1');
    const isOpen = await once(socket, 'connect').then(Boolean, () => false);
    socket.destroy();
    if (isOpen) return;
    await sleep(10);
  }
}
