import { existsSync, lstatSync, mkdirSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { ExportFile } from '../export/exported.ts';

interface WriteOptions {
  force: boolean;
  /** Real paths that were read, which not even `force` replaces: an exported document is only part of its source. */
  inputs: string[];
  /** Said in place of the advice to pass --force. */
  advice?: string;
}

/** Writes nothing unless it may write everything. Gives the paths. */
export function writeFiles(folder: string, files: ExportFile[], { force, inputs, advice }: WriteOptions): string[] {
  if (statSync(folder, { throwIfNoEntry: false })?.isDirectory() === false) {
    throw new Error(`Nothing was written: ${folder} is a file, and --out takes a folder.`);
  }
  const placed = files.map((file) => ({ ...file, path: join(folder, file.path) }));
  const existing = placed.map(({ path }) => path).filter((path) => lstatSync(path, { throwIfNoEntry: false }));
  const input = existing.find((path) => existsSync(path) && inputs.includes(realpathSync(path)));
  if (input) throw new Error(`Nothing was written: ${input} is the document being exported. Choose another --out.`);
  if (existing.length > 0 && !force) {
    throw new Error(
      `Nothing was written, because these exist: ${existing.join(', ')}. ${advice ?? 'Pass --force to replace them.'}`,
    );
  }
  const directory = existing.find((path) => lstatSync(path).isDirectory());
  if (directory) throw new Error(`Nothing was written: ${directory} is a folder. Move it, or choose another --out.`);
  for (const file of placed) replace(file);
  return placed.map(({ path }) => path);
}

/** A rename follows no link, and a watching server never reads half a file. */
function replace({ path, content, executable }: ExportFile): void {
  const temporary = `${path}.${process.pid}.tmp`;
  mkdirSync(dirname(path), { recursive: true });
  try {
    writeFileSync(temporary, content, { mode: executable ? 0o777 : 0o666 });
    renameSync(temporary, path);
  } finally {
    rmSync(temporary, { force: true });
  }
}
