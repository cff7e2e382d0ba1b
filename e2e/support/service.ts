import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { startLoopback } from './loopback.ts';

/** Installs conda-forge packages under .cache, unless `program` is there already. Gives the folder of their programs. */
export function condaInstall(program: string, ...packages: string[]): string {
  const prefix = resolve('.cache', program);
  const bin = join(prefix, 'bin');
  if (existsSync(join(bin, program))) return bin;
  try {
    execFileSync('micromamba', ['create', '-q', '-y', '-p', prefix, '-c', 'conda-forge', ...packages], {
      stdio: 'inherit',
    });
  } catch (cause) {
    throw new Error(`${program} could not be installed. Is micromamba on PATH?`, { cause });
  }
  return bin;
}

export async function freeOrigin(): Promise<string> {
  const { origin, server } = await startLoopback();
  await once(server.close(), 'close');
  return origin;
}

/** Starts a program and waits until `healthUrl` answers. Gives a function that ends it. */
export async function startService(program: string, args: string[], env: Record<string, string>, healthUrl: string) {
  const child = spawn(program, args, { env: env as NodeJS.ProcessEnv, stdio: ['ignore', 'ignore', 'inherit'] });
  const closed = once(child, 'close');
  async function stop() {
    child.kill('SIGKILL');
    await closed;
  }
  for (let tries = 0; tries < 600 && child.exitCode === null; tries++) {
    if (await fetch(healthUrl).catch(() => sleep(200))) return stop;
  }
  await stop();
  throw new Error(`${program} did not start.`);
}
