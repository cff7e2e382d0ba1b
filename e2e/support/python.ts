import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { after } from 'node:test';
import { aptInstall } from './apt.ts';

// Debian's own, which sees Debian's packages.
const PYTHON = '/usr/bin/python3';

/** Installs Debian's packages of these modules, unless they are there. */
export function needModules(...modules: string[]): void {
  if (spawnSync(PYTHON, ['-c', `import ${modules}`]).status === 0) return;
  aptInstall(...modules.map((name) => `python3-${name.replaceAll('_', '-')}`));
}

/** Runs a script that prints its port, until the tests end, and gives its origin. */
export async function startPython(script: string, framework: string): Promise<string> {
  const child = spawn(PYTHON, [script, framework], { stdio: ['ignore', 'pipe', 'ignore'] });
  after(() => child.kill());
  const [port] = await Promise.race([once(child.stdout, 'data'), once(child, 'exit').then(() => [])]);
  assert.ok(port, `${framework} did not start`);
  return `http://127.0.0.1:${Number(String(port))}`;
}
