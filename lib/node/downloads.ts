import { randomBytes } from 'node:crypto';
import { lstat, readdir, rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import pLimit from 'p-limit';
import { essence, isTextType } from '../base/media-type.ts';
import type { SaveFile } from '../call/outcome.ts';

/** For all the downloads in one directory, those of earlier runs too. */
export const MAX_DOWNLOAD_BYTES = 1024 ** 3;

const DOWNLOAD = /^download-[\da-f]{8}-/;
const inTurn = pLimit(1);

/** The API and the model choose the URL, so the name can never be one that a program loads, such as `AGENTS.md`. */
function nameFor(url: string, mediaType: string, isText: boolean): string {
  const { name, ext } = posix.parse(new URL(url).pathname);
  const stem = name.replace(/(%[\dA-F]{2}|[^A-Z\d])+/gi, '-').slice(0, 60);
  const extensions = [
    ext.slice(1),
    essence(mediaType)
      .replace(/.*[/+]/, '')
      .replace('plain', 'txt'),
  ];
  const extension = extensions.find((each) => /^(?!\d+$)[a-z\d]{1,5}$/i.test(each)) ?? (isText ? 'txt' : 'bin');
  return `download-${randomBytes(4).toString('hex')}-${stem || 'file'}.${extension}`;
}

async function bytesUsed(directory: string): Promise<number> {
  const names = (await readdir(directory)).filter((name) => DOWNLOAD.test(name));
  const stats = await Promise.all(names.map((name) => lstat(join(directory, name)).catch(() => ({ size: 0 }))));
  return stats.reduce((sum, { size }) => sum + size, 0);
}

/** Saves one at a time, so that calls made at once cannot pass the limit together. */
export function saveDownload(directory: string, ...[content, { url, mediaType = '' }]: Parameters<SaveFile>) {
  return inTurn(async () => {
    if ((await bytesUsed(directory)) + Buffer.byteLength(content) > MAX_DOWNLOAD_BYTES) {
      throw new Error(`The download-* files in ${directory} would pass 1 GiB. Ask the user to remove some.`);
    }
    const path = join(directory, nameFor(url, mediaType, typeof content === 'string' || isTextType(mediaType)));
    try {
      // `wx` neither replaces a file nor follows a link.
      await writeFile(path, content, { flag: 'wx', mode: 0o600 });
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EEXIST') await rm(path, { force: true });
      throw error;
    }
    return path;
  });
}
