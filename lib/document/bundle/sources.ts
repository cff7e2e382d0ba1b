import { messageOf } from '../../base/errors.ts';
import type { Json } from '../../base/json.ts';
import { percentDecoded } from '../../base/url.ts';
import { decodeText } from '../decode.ts';
import { DocumentError, type LoadContext } from '../document.ts';
import { BYTES_PER_VALUE, checkFileCount, checkSize } from '../limits.ts';
import { parseText } from '../parse.ts';

const PARALLEL_READS = 8;
const NO_LOADER =
  'The document was loaded alone. Open its folder or a zip of it, or load it from its file or its URL instead.';

type SourceFile = { value: Json } | { problem: string };

export type Sources = ReturnType<typeof createSources>;

/** The files that a document refers to, each read once and all within the document's limits. */
export function createSources(root: { file: string; value: Json }, options: LoadContext) {
  const files = new Map<string, SourceFile>([[root.file, root]]);
  // As seen from the main file, so that no message or Document gives away where that is kept.
  const nameOf = (file: string) => relativeName(new URL(file), new URL(root.file));
  let size = options.size;

  async function read(file: string): Promise<SourceFile> {
    if (!options.loadReference) return { problem: NO_LOADER };
    try {
      const content = await options.loadReference(new URL(file));
      size += content.length;
      checkSize(size);
      const text = typeof content === 'string' ? content : decodeText(content);
      if (/\.(md|markdown|txt)$/i.test(file)) return { value: text };
      const { value, diagnostics, collections } = await parseText(text);
      // YAML aliases can make a small file expand to a large value.
      size += Math.max(0, collections * BYTES_PER_VALUE - content.length);
      for (const found of diagnostics) {
        options.diagnostics.push({ ...found, message: `${nameOf(file)}: ${found.message}`, pointer: '' });
      }
      return { value };
    } catch (error) {
      if (error instanceof DocumentError && error.code === 'too-large') throw error;
      const hasLine = error instanceof DocumentError && error.position;
      return { problem: `${hasLine ? `${nameOf(file)}: ` : ''}${messageOf(error)}` };
    }
  }

  async function load(wanted: string[]): Promise<void> {
    const queue = [...new Set(wanted)].filter((file) => !files.has(file));
    checkFileCount(files.size + queue.length);
    for (let start = 0; start < queue.length; start += PARALLEL_READS) {
      const batch = queue.slice(start, start + PARALLEL_READS);
      await Promise.all(batch.map(async (file) => files.set(file, await read(file))));
    }
  }

  return { load, get: (file: string) => files.get(file), size: () => size, nameOf };
}

function relativeName(url: URL, base: URL): string {
  if (url.protocol !== base.protocol || url.host !== base.host) return url.href;
  const [path, folders] = [url.pathname.split('/'), base.pathname.split('/').slice(0, -1)];
  const parting = folders.findIndex((folder, index) => folder !== path[index]);
  const shared = parting < 0 ? folders.length : parting;
  return '../'.repeat(folders.length - shared) + percentDecoded(path.slice(shared).join('/'));
}
