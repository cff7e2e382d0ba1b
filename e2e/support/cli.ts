import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';

/** The built CLI. `npm run build:cli` makes it. */
export const CLI = resolve(process.env.TOOLWRIGHT_DIST ?? 'dist', 'toolwright.mjs');
export const RUNTIME = resolve('public/runtime/server.mjs');

export interface Launch {
  /** Added to an environment that holds nothing else but PATH and a scratch data folder. */
  env?: Record<string, string>;
  cwd?: string;
  script?: string;
}

/** So that no test reads or writes the user's own data folder. It exists only once something is stored. */
const SCRATCH_DATA = join(tmpdir(), `toolwright-data-${randomUUID()}`);
process.once('exit', () => rmSync(SCRATCH_DATA, { recursive: true, force: true }));

/** What a stdio client needs to start a command of ours. */
export function commandOf(args: string[], { env, cwd, script = CLI }: Launch = {}) {
  const base = { PATH: process.env.PATH ?? '', ...(!env?.HOME && { TOOLWRIGHT_DATA_DIR: SCRATCH_DATA }) };
  return { command: process.execPath, args: [script, ...args], env: { ...base, ...env }, cwd };
}

export interface Started {
  child: ChildProcess;
  stdout(): string;
  stderr(): string;
  /** Resolves to the first match in stdout or stderr, and rejects if the process ends before there is one. */
  waitFor(pattern: RegExp): Promise<RegExpExecArray>;
  exited: Promise<number | null>;
  stop(): Promise<number | null>;
}

export function startCli(args: string[], launch: Launch = {}): Started {
  const { command, args: all, env, cwd } = commandOf(args, launch);
  return watchOutput(spawn(command, all, { env: env as unknown as NodeJS.ProcessEnv, cwd }));
}

export function watchOutput(child: ChildProcessWithoutNullStreams): Started {
  const text = { stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      text[name] += chunk;
      child.emit('output');
    });
  }
  const exited = once(child, 'close').then(([code]) => code);
  return {
    child,
    exited,
    stdout: () => text.stdout,
    stderr: () => text.stderr,
    waitFor: (pattern) =>
      new Promise((found, fail) => {
        const look = () => {
          const match = pattern.exec(text.stdout) ?? pattern.exec(text.stderr);
          if (!match) return;
          child.off('output', look);
          found(match);
        };
        child.on('output', look);
        look();
        exited.then(() => fail(new Error(`The process ended without printing ${pattern}:\n${text.stderr}`)));
      }),
    stop() {
      child.kill('SIGTERM');
      return exited;
    },
  };
}

export async function runCli(args: string[], launch: Launch & { input?: string } = {}) {
  const started = startCli(args, launch);
  started.child.stdin?.end(launch.input);
  return { code: await started.exited, stdout: started.stdout(), stderr: started.stderr() };
}

/** `serve --http`, or a bundle's `--http`, on a free port. */
export async function startHttp(args: string[], launch: Launch = {}): Promise<Started & { url: string }> {
  const started = startCli([...args, '--http', '--port', '0'], launch);
  const [, url = ''] = await started.waitFor(/"message":"listening","url":"([^"]+)"/);
  return { ...started, url };
}

/** A temporary folder. Objects are written as JSON, which is YAML too. */
export function folderWith(files: Record<string, unknown> = {}) {
  const path = mkdtempSync(join(tmpdir(), 'toolwright-'));
  const write = (name: string, content: unknown) => {
    mkdirSync(dirname(join(path, name)), { recursive: true });
    const isRaw = typeof content === 'string' || content instanceof Uint8Array;
    writeFileSync(join(path, name), isRaw ? content : JSON.stringify(content, null, 2));
  };
  for (const [name, content] of Object.entries(files)) write(name, content);
  return { path, write, file: (name: string) => join(path, name), remove: () => rmSync(path, { recursive: true }) };
}
