import { createReadStream, existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { messageOf } from '../base/errors.ts';
import { isUrl } from '../base/url.ts';
import type { Transport } from '../call/transport.ts';
import { decodeText } from '../document/decode.ts';
import { DocumentError } from '../document/document.ts';
import { checkSize } from '../document/limits.ts';
import { loadFile } from '../document/load-file.ts';
import type { OverlayText } from '../document/overlay/overlay.ts';
import type { FetchedDocument, FetchOptions } from '../network/fetch-document.ts';
import { documentNetwork } from './network.ts';

const MAIN_FILES = ['openapi', 'swagger'].flatMap((name) => ['yaml', 'yml', 'json'].map((type) => `${name}.${type}`));
const CAUSES: Record<string, string> = {
  ENOENT: 'There is no such file.',
  ENOTDIR: 'There is no such file.',
  EISDIR: 'It is a folder.',
  EACCES: 'You may not read it.',
};

export type OverlayOptions = Pick<FetchOptions, 'overlays' | 'reportsOverlayErrors'>;

interface ReadOptions extends OverlayOptions, Pick<FetchOptions, 'headers' | 'etag' | 'deniedAdvice'> {
  transport?: Transport;
  /** The folder that references may read; the document's own by default. */
  root?: string;
}

export interface ReadDocument extends FetchedDocument {
  /** The real paths that were read. */
  files: string[];
}

/** A file, a folder, a URL or `-`. Gives undefined only when `etag` shows that a URL's document is unchanged. */
export function readDocument(location: string, options?: ReadOptions & { etag?: undefined }): Promise<ReadDocument>;
export function readDocument(location: string, options: ReadOptions): Promise<ReadDocument | undefined>;
export async function readDocument(location: string, { root, transport, ...options }: ReadOptions = {}) {
  if (location === '-') return loadStream(process.stdin, options);
  if (!isUrl(location)) return readFromDisk(location, { root, ...options });
  const { fetchDocument } = await import('../network/fetch-document.ts');
  const fetched = await fetchDocument(location, transport ?? documentNetwork(), options);
  return fetched && { ...fetched, files: [] };
}

/** Messages call each by the path that is given. One that is named twice, as by a config and a flag, applies once. */
export function readOverlays(paths: string[] = []): OverlayText[] {
  const distinct = paths.filter((path, at) => paths.findIndex((other) => resolve(other) === resolve(path)) === at);
  return distinct.map((name) => {
    const prefix = `Cannot read the overlay ${name}. `;
    if (isUrl(name)) throw new DocumentError('unreadable', `${prefix}Download it, and name the file.`);
    const bytes = explained(() => readBounded(name), prefix);
    try {
      return { name, text: decodeText(bytes) };
    } catch (error) {
      throw new DocumentError('encoding', prefix + messageOf(error));
    }
  });
}

async function readFromDisk(location: string, { root, ...options }: ReadOptions): Promise<ReadDocument> {
  const given = explained(() => mainFile(resolve(location)), `Cannot read ${location}. `);
  // A pipe, as from the shell's <(...), has no size and no folder.
  if (!statSync(given).isFile()) return loadStream(createReadStream(given), options);
  const path = realpathSync(given);
  const folder = explained(() => realpathSync(root ?? dirname(path)), `Cannot use ${root} as the root. `);
  const files = [path];
  const loadReference = async (url: URL) => {
    const part = allowedPath(url, folder);
    files.push(part);
    return explained(() => readBounded(part));
  };
  const bytes = explained(() => readBounded(path), `Cannot read ${location}. `);
  return { ...(await loadFile(bytes, { ...options, location: pathToFileURL(path), loadReference })), files };
}

/** The path itself, or the document in that folder. */
export function mainFile(path: string): string {
  if (!statSync(path).isDirectory()) return path;
  const main = MAIN_FILES.map((name) => join(path, name)).find(existsSync);
  if (!main) throw new Error('It is a folder with no openapi.yaml or openapi.json. Name the main file.');
  return main;
}

/** A document may come from anyone, so it must not be able to put the reader's other files into its tools. */
function allowedPath(url: URL, folder: string): string {
  if (url.protocol !== 'file:')
    throw new Error('A document on disk fetches nothing. Download that file beside it, and point the `$ref` there.');
  // As written first, so that the answer does not tell whether a file outside exists.
  const written = checkWithin(fileURLToPath(url), folder);
  const target = explained(() => realpathSync(written));
  const real = checkWithin(target, folder);
  if (!statSync(real).isFile()) throw new Error('It is not a file.');
  return real;
}

/** Gives the path back, unless it is outside the folder or hidden. */
export function checkWithin(path: string, folder: string): string {
  const inside = relative(folder, path);
  const steps = inside.split(sep);
  if (steps[0] === '..' || isAbsolute(inside)) {
    throw new Error('It is outside the folder that may be read. Widen that with --root DIR.');
  }
  if (steps.some((step) => step.startsWith('.'))) throw new Error('Hidden files and folders are never read.');
  return path;
}

function readBounded(path: string): Uint8Array {
  checkSize(statSync(path).size);
  return readFileSync(path);
}

async function loadStream(stream: AsyncIterable<Uint8Array>, options: OverlayOptions): Promise<ReadDocument> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    checkSize(size);
    chunks.push(chunk);
  }
  return { ...(await loadFile(Buffer.concat(chunks), options)), files: [] };
}

/** Node's own messages hold absolute paths, which would travel with the diagnostics. */
function explained<T>(action: () => T, prefix = ''): T {
  try {
    return action();
  } catch (error) {
    if (error instanceof DocumentError) throw error;
    const { code, message } = error as NodeJS.ErrnoException;
    throw new DocumentError('unreadable', prefix + (code ? (CAUSES[code] ?? `The system says ${code}.`) : message));
  }
}
