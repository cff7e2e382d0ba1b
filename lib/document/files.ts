import { unzipSync } from 'fflate';
import { encodePath, percentDecoded } from '../base/url.ts';
import { decodeText } from './decode.ts';
import { DocumentError, type LoadedDocument, type LoadOptions } from './document.ts';
import { checkFileCount, checkSize } from './limits.ts';
import { loadDocument } from './load.ts';

const READABLE = /\.(json[c5]?|ya?ml|md|markdown|txt)$|(^|\/)([^./]+|toolwright\.lock)$/i;
const HIDDEN = /(^|\/)(\.[^./]|__MACOSX\/|node_modules\/)/;
const DECLARES_VERSION = /(^|[{,])[ \t]*["']?(openapi|swagger)["']?\s*:\s*["']?[23]/m;
const HAS_PATHS = /(^|[{,]|^[ \t]+(?="))["']?paths["']?\s*:(?!\s*\{\s*\})/m;

/** Whether a file of a folder or a zip could be part of a document. Others need not be read. */
export function isDocumentFile(path: string): boolean {
  return READABLE.test(path) && !HIDDEN.test(path);
}

/** The files of a zip that could be part of a document. The limits are checked before each is inflated. */
export function unzip(bytes: Uint8Array): Map<string, Uint8Array> {
  checkSize(bytes.length);
  let [count, total] = [0, 0];
  try {
    const files = unzipSync(bytes, {
      filter: ({ name, size, originalSize }) => {
        if (!isDocumentFile(normalise(name))) return false;
        total += Math.max(size, originalSize);
        checkSize(total);
        checkFileCount(++count);
        return true;
      },
    });
    return new Map(Object.entries(files));
  } catch (error) {
    if (error instanceof DocumentError) throw error;
    throw new DocumentError('bad-zip', 'The zip file is damaged, encrypted or compressed unusually. Unpack it first.');
  }
}

/** Loads the main document of a set of files, keyed by relative path. `text` is that of the main file, `entry`. */
export async function loadFiles(
  given: ReadonlyMap<string, Uint8Array>,
  options: LoadOptions = {},
): Promise<LoadedDocument & { entry: string; text: string }> {
  const files = new Map([...given].map(([path, bytes]) => [normalise(path), bytes]));
  const [entry = '', ...others] = files.size === 1 ? files.keys() : mainFiles(files);
  const loadReference = async (url: URL) => {
    const path = normalise(percentDecoded(url.pathname));
    if (url.protocol !== 'file:') throw new Error('Nothing is fetched for a folder or a zip. Add the file to it.');
    const bytes = HIDDEN.test(path) ? undefined : files.get(path);
    if (!bytes) throw new Error(`There is no ${path} among the files.`);
    return bytes;
  };
  const text = decodeText(files.get(entry) as Uint8Array);
  options.onMainFile?.({ text, path: entry });
  const location = new URL(`file:///${encodePath(entry)}`);
  const loaded = await loadDocument(text, { ...options, location, loadReference });
  if (others.length > 0) {
    const message = `${entry} was opened. Other documents among the files: ${others.slice(0, 10).join(', ')}.`;
    loaded.diagnostics.push({ severity: 'warning', code: 'several-documents', message, pointer: '' });
  }
  return { ...loaded, entry, text };
}

function normalise(path: string): string {
  return path
    .replaceAll('\\', '/')
    .replace(/^(\.?\/)+/, '')
    .normalize();
}

/** The documents with operations, or else all of them: nearest the top first, then those with the usual names. */
function mainFiles(files: Map<string, Uint8Array>): string[] {
  const documents = [...files]
    .filter(([path]) => isDocumentFile(path) && !/\.(md|markdown)$/i.test(path))
    .map(([path, bytes]) => ({ path, text: textOrNothing(bytes) }))
    .filter(({ text }) => DECLARES_VERSION.test(text));
  if (documents.length === 0) {
    throw new DocumentError(
      'not-openapi',
      'None of the files is a UTF-8 document with an "openapi" or "swagger" field.',
    );
  }
  const withPaths = documents.filter(({ text }) => HAS_PATHS.test(text));
  const rank = (path: string) => path.split('/').length * 2 - Number(/(^|\/)(openapi|swagger)\.\w+$/i.test(path));
  const paths = (withPaths.length > 0 ? withPaths : documents).map(({ path }) => path);
  return paths.sort().sort((one, other) => rank(one) - rank(other));
}

export function textOrNothing(bytes: Uint8Array): string {
  try {
    return decodeText(bytes);
  } catch {
    return '';
  }
}
