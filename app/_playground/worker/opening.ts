import { baseName } from '../../../lib/base/url.ts';
import { sum } from '../../../lib/changes/tokens.ts';
import { decodeText } from '../../../lib/document/decode.ts';
import type { Diagnostic } from '../../../lib/document/document.ts';
import { isDocumentFile, loadFiles, unzip } from '../../../lib/document/files.ts';
import { checkFileCount, checkSize, MAX_DOCUMENT_BYTES } from '../../../lib/document/limits.ts';
import { isZip, loadFile } from '../../../lib/document/load-file.ts';
import { asOneText, type OneText } from '../../../lib/document/one-text.ts';
import { findOverlays } from '../../../lib/document/overlay/find-overlays.ts';
import type { OverlayText } from '../../../lib/document/overlay/overlay.ts';
import { downloadRemedy } from '../../../lib/document/remedies.ts';
import { readExport } from '../../../lib/export/read-export.ts';
import type { Settings } from '../../../lib/settings/schema.ts';

const MAX_NOTES = 3;

export interface Opened {
  /** Absent for a config or overlays alone. */
  document?: { name: string; text: string; url?: string; findings?: Diagnostic[] };
  /** The path or URL of the document that a config names. */
  location?: string;
  settings?: Settings;
  overlays?: OverlayText[];
  notes: string[];
}

/** A document, overlays, a folder, a zip, a `toolwright.yaml` or an exported bundle. */
export async function readFiles(given: [path: string, file: Blob][]): Promise<Opened> {
  const wanted = given.length === 1 ? given : given.filter(([path]) => isDocumentFile(path));
  checkFileCount(wanted.length);
  checkSize(sum(wanted.map(([, file]) => file.size)));
  const entries = await Promise.all(wanted.map(async ([path, file]) => [path, await bytesOf(file)] as const));
  const [only] = entries.length === 1 ? entries : [];
  const files = only && isZip(only[1]) ? unzip(only[1]) : new Map(entries);
  const restored = await readExport(files);
  if (restored) return restored;
  const { others, overlaysFor } = await findOverlays(files);
  if (others.size === files.size) return readDocument(files, only && !isZip(only[1]) ? only : undefined);
  const opened: Opened =
    others.size > 0 ? await readDocument(others, others.size === 1 ? [...others][0] : undefined) : { notes: [] };
  const { overlays, notes } = overlaysFor(opened.document?.name);
  return { ...opened, overlays, notes: [...opened.notes, ...notes] };
}

async function readDocument(files: Map<string, Uint8Array>, only?: readonly [string, Uint8Array]): Promise<Opened> {
  // One file opens even when it is broken, so that it can be fixed in the editor.
  if (only) return { document: { name: baseName(only[0]), text: decodeText(only[1]) }, notes: [] };
  return asOpened(await asOneText((options) => loadFiles(files, options)));
}

/** Undefined when the browser may not read that URL. It does not tell CORS from a host that is down. */
export async function readUrl(address: string): Promise<Opened | undefined> {
  const response = await fetchAnonymously(address).catch(() => undefined);
  if (!response) return undefined;
  const location = new URL(response.url);
  const bytes = await bodyOf(response);
  const loadReference = async (url: URL) => {
    if (url.origin !== location.origin) throw new Error(`Only files on ${location.origin} are fetched.`);
    return bodyOf(await fetchAnonymously(url, 'error').catch(unreadable));
  };
  const origin = { name: baseName(location.pathname) || location.host, url: location.href };
  return asOpened(await asOneText((options) => loadFile(bytes, { ...options, location, loadReference })), origin);
}

function fetchAnonymously(url: string | URL, redirect: RequestRedirect = 'follow'): Promise<Response> {
  return fetch(url, { redirect, credentials: 'omit', referrerPolicy: 'no-referrer', cache: 'no-cache' });
}

/** A browser tells a page no more than that a request failed. */
function unreadable(): never {
  throw new Error('The browser could not read it: its host is down, redirects, or does not allow other pages (CORS).');
}

async function bodyOf(response: Response): Promise<Uint8Array> {
  if (!response.ok)
    throw new Error(
      `${new URL(response.url).host} answered with HTTP ${response.status}. ${downloadRemedy(response.status)}`,
    );
  let size = 0;
  const bounded = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, output) {
      size += chunk.length;
      if (size > MAX_DOCUMENT_BYTES) output.terminate();
      else output.enqueue(chunk);
    },
  });
  const bytes = await bytesOf(new Response(response.body?.pipeThrough(bounded))).catch(unreadable);
  checkSize(size);
  return bytes;
}

async function bytesOf(source: Blob | Response): Promise<Uint8Array> {
  return new Uint8Array(await source.arrayBuffer());
}

function asOpened({ text, path, isJoined, diagnostics }: OneText, origin?: { name: string; url: string }): Opened {
  const findings = diagnostics.filter(({ severity, code, reference }) =>
    isJoined ? severity !== 'info' : code === 'several-documents' || reference !== undefined,
  );
  const notes = findings.slice(0, MAX_NOTES).map(({ message }) => message);
  return { document: { name: baseName(path ?? ''), ...origin, text, findings }, notes };
}
