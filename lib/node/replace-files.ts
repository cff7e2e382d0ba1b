import { mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';

export interface Replacement {
  path: string;
  /** Undefined removes the file. */
  content: string | Uint8Array | undefined;
  executable?: boolean;
}

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

const stagedPath = (path: string) => `${path}.toolwright-tmp`;

function stage({ path, content, executable }: Replacement): void {
  if (content === undefined) return;
  mkdirSync(dirname(path), { recursive: true });
  // A run that was killed may have left one.
  rmSync(stagedPath(path), { force: true });
  const mode = executable ? 0o777 : (statSync(path, { throwIfNoEntry: false })?.mode ?? 0o666);
  writeFileSync(stagedPath(path), content, { mode, flag: 'wx', flush: true });
}

function commit({ path, content }: Replacement): void {
  if (content === undefined) rmSync(path, { force: true });
  else renameSync(stagedPath(path), path);
}

/**
 * Replaces all of the files or none. Each is first written beside its place and then renamed, in order: a rename follows
 * no link, and a watching server never reads half a file.
 */
export function replaceFiles(files: Replacement[]): void {
  // With a listener, a signal cannot end the process in the middle of this.
  const ignore = () => {};
  for (const signal of SIGNALS) process.on(signal, ignore);
  const replaced: Replacement[] = [];
  try {
    const originals = files.map(({ path }) => {
      const isFile = statSync(path, { throwIfNoEntry: false })?.isFile();
      return { path, content: isFile ? readFileSync(path) : undefined };
    });
    files.forEach(stage);
    for (const [index, file] of files.entries()) {
      commit(file);
      replaced.unshift(originals[index] as Replacement);
    }
  } catch (error) {
    replaced.forEach(stage);
    replaced.forEach(commit);
    throw error;
  } finally {
    for (const { path } of files) rmSync(stagedPath(path), { force: true });
    for (const signal of SIGNALS) process.off(signal, ignore);
  }
}
