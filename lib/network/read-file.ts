import { readFile, realpath, stat } from 'node:fs/promises';
import { isAbsolute, relative, resolve, sep } from 'node:path';
import { checkUploadSize } from '../call/request/upload-limit.ts';

/** `..` starts with a dot too. Dotfiles such as `.env` and `.git` hold secrets that nobody means to offer. */
function isOffered(root: string, path: string): boolean {
  const inside = relative(root, path);
  return !isAbsolute(inside) && !inside.split(sep).some((name) => name.startsWith('.'));
}

/** Reads `{ path }` file arguments from under one directory, by real path. */
export function createFileReader(directory: string): (path: string) => Promise<Uint8Array> {
  return async (path) => {
    const root = await realpath(directory);
    const real = await realpath(resolve(root, path)).catch(() => undefined);
    const file = real && isOffered(root, real) ? await stat(real) : undefined;
    // One message for all, so that a caller cannot learn which files exist elsewhere.
    if (!real || !file?.isFile()) {
      throw new Error(`there is no such file under ${directory}, the --files directory. Dotfiles are not read.`);
    }
    checkUploadSize(file.size);
    return readFile(real);
  };
}
