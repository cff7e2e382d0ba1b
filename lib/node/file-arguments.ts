import { realpathSync, statSync } from 'node:fs';
import { readFile, realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { MAX_UPLOAD_BYTES } from '../call/limits.ts';

/** Reads the `{ path }` of a file argument. A model chooses it, so it stays under one directory, by real path. */
export function createFileReader(directory: string): (path: string) => Promise<Uint8Array> {
  if (!statSync(directory, { throwIfNoEntry: false })?.isDirectory()) {
    throw new Error(`--files: ${directory} is not a directory.`);
  }
  const root = realpathSync(directory);

  return async (path) => {
    // One answer for all that cannot be read, so that it tells nothing of files elsewhere.
    const refusal = new Error(`There is no file "${path}" under ${root}. Hidden files and other places are not read.`);
    const real = await realpath(resolve(root, path)).catch(() => undefined);
    if (real === undefined || !isVisibleUnder(root, real)) throw refusal;
    const stats = await stat(real);
    if (!stats.isFile()) throw refusal;
    if (stats.size > MAX_UPLOAD_BYTES) {
      throw new Error(`"${path}" has ${stats.size} bytes; an upload takes at most ${MAX_UPLOAD_BYTES}.`);
    }
    return readFile(real);
  };
}

function isVisibleUnder(root: string, path: string): boolean {
  const inner = relative(root, path);
  return !isAbsolute(inner) && !inner.split(sep).some((part) => part.startsWith('.'));
}
