import { strToU8, type Zippable, zipSync } from 'fflate';
import type { ExportFile } from './targets.ts';

const UNIX = 3;

/**
 * With `folder`, the files are inside it, so that unzipping does not scatter them.
 * The same bytes at any time and in any time zone: a zip holds wall-clock fields, so the date is built from them.
 */
export function zipFiles(files: readonly ExportFile[], folder?: string): Uint8Array<ArrayBuffer> {
  const entries: Zippable = {};
  for (const { path, content, executable } of files) {
    const mode = executable ? 0o100755 : 0o100644;
    entries[folder ? `${folder}/${path}` : path] = [
      typeof content === 'string' ? strToU8(content) : content,
      { os: UNIX, attrs: mode << 16 },
    ];
  }
  return zipSync(entries, { level: 3, mtime: new Date(2020, 0, 1, 12) });
}
