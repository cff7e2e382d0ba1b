import { messageOf } from '../base/errors.ts';
import { isObject, type Json } from '../base/json.ts';
import { baseName, encodePath, parseWebUrl, withoutQueryOrFragment } from '../base/url.ts';
import { someOf } from '../base/wording.ts';
import { decodeText } from '../document/decode.ts';
import { DocumentError } from '../document/document.ts';
import { loadDocument } from '../document/load.ts';
import type { OverlayText } from '../document/overlay/overlay.ts';
import { parseText } from '../document/parse.ts';
import { previewCatalog } from '../mapping/create-catalog.ts';
import { NOTHING_REVIEWED, parseLock, recordsFor } from '../mapping/lock/lock-file.ts';
import { publicLocation } from '../mapping/lock/record.ts';
import { createLock } from '../mapping/lock/waiting.ts';
import { exactPattern } from '../mapping/restrictions/patterns.ts';
import { isConfigText, LOCK_FILE, type SourceConfig, settingsOf } from '../settings/config.ts';
import type { Settings } from '../settings/schema.ts';
import { parseUnexpanded, variablesIn } from '../settings/variables.ts';
import { operatorWarnings } from './operator-warnings.ts';

/** Browsers save a second download as `toolwright (1).yaml`. */
const CONFIG_NAME = /(^|\/)toolwright[^/]*(?<!\.schema)\.(ya?ml|json)$/i;
const CONFIG_KEY = /(^|[{,]\s*)["']?sources["']?\s*:/m;
const DOCUMENT_KEY = /^[\s{]{0,8}["']?(openapi|swagger)["']?\s*:/m;
const MAX_CONFIG_BYTES = 4 * 1024 * 1024;
const ROOT = 'dropped:/';

export interface RestoredExport {
  settings: Settings;
  /** The path or URL of the config's document, as it is written. */
  location: string;
  /** Present when the config's document is among the files, as in a bundle. */
  document?: { name: string; text: string };
  /** Those that the config names. One that is not among the files has no text, so that it fails until it is added. */
  overlays?: OverlayText[];
  /** What the config holds that the page has no place for. */
  notes: string[];
}

/**
 * Reads a `toolwright.yaml`, alone or among the files of a bundle. Undefined when the files hold no config.
 * Throws DocumentError or SettingsError for a broken one.
 */
export async function readExport(files: ReadonlyMap<string, Uint8Array>): Promise<RestoredExport | undefined> {
  const found = await findConfig(files);
  if (!found) return undefined;
  const { config, templates } = parseUnexpanded(found.value);
  const [source] = config.sources;
  if (!source) return undefined;
  const { length } = config.sources;
  const left: string[] = [];
  // The page has no environment, and what it holds may go into a link.
  const settings = JSON.stringify(settingsOf(source), (key, value) => {
    if (key !== 'baseUrl' || !templates.has(value)) return value;
    left.push(...variablesIn(templates.get(value) ?? ''));
    return undefined;
  });
  const lock = files.get(pathOf(urlOf(LOCK_FILE, urlOf(found.path, ROOT))));
  // A lock is of no use without the document, so a copy that was chosen with it will do.
  const document =
    (await readDocument(files, found.path, source.document)) ??
    (lock && (await readDocument(files, found.path, baseName(withoutQueryOrFragment(source.document)))));
  const overlays = (source.overlays ?? []).map((path) => {
    const bytes = fileAt(files, found.path, path);
    return { name: baseName(path), text: bytes ? decodeText(bytes) : '' };
  });
  const missing = overlays.flatMap(({ name, text }) => (text ? [] : name)).join(', ');
  const absence = `The config names overlays that are not among the files: ${missing}.`;
  // Without an overlay, the document may show what it was written to hide.
  if (missing && document) throw new DocumentError('unreadable', `${absence} Open them all together.`);
  const chosen: Settings = JSON.parse(settings);
  const waiting = lock ? await withheldBy(lock, config.sources, document?.text, overlays) : [];
  if (waiting.length > 0) chosen.exclude = [...(chosen.exclude ?? []), ...waiting.map(exactPattern)];
  return {
    settings: chosen,
    location: templates.get(source.document) ?? source.document,
    document,
    ...(overlays.length > 0 && { overlays }),
    notes: [
      ...(missing ? [`${absence} Add them under Overlays.`] : []),
      ...(length > 1 ? [`The config has ${length} sources; the page shows the first.`] : []),
      ...(left.length > 0
        ? [
            `\`baseUrl\` is left out: it reads ${someOf([...new Set(left)])} from the environment, which the page cannot. Until you set it here, calls go to the document's own server.`,
          ]
        : []),
      ...(waiting.length > 0
        ? [`Unticked, because ${LOCK_FILE} has not accepted them: ${someOf(waiting.map(({ rawName }) => rawName))}.`]
        : []),
      ...operatorWarnings(source, config.server),
    ],
  };
}

/** The operations of the first source that its settings would serve, and its lock withholds. */
async function withheldBy(
  lock: Uint8Array,
  sources: SourceConfig[],
  text: string | undefined,
  overlays: OverlayText[],
) {
  const [source] = sources as [SourceConfig];
  const otherwise = 'To see all that the settings allow, accepted or not, leave the lock out.';
  if (text === undefined) {
    const cause = `${LOCK_FILE} applies to ${publicLocation(source.document)}, which is not among the files.`;
    throw new DocumentError('unreadable', `${cause} Open them together. ${otherwise}`);
  }
  const records = await parseLock(decodeText(lock)).catch((error) => {
    throw new DocumentError('unreadable', `Cannot read ${LOCK_FILE}: ${messageOf(error)} ${otherwise}`);
  });
  const labels = sources.map(({ document, namespace }) => ({ document: publicLocation(document), namespace }));
  const [record = NOTHING_REVIEWED] = recordsFor(records, labels);
  const held = createLock(record, { roles: source.roles, home: parseWebUrl(source.document)?.origin });
  const { document } = await loadDocument(text, { overlays, reportsOverlayErrors: true });
  const { skipped } = previewCatalog(document, { ...settingsOf(source), unsupported: 'skip' }, held);
  // An outline has no reasons, and can never be a tool.
  return skipped.flatMap(({ operation, reasons }) => (reasons ? operation : []));
}

async function findConfig(files: ReadonlyMap<string, Uint8Array>) {
  const paths = [...files.keys()].filter((path) => files.size === 1 || CONFIG_NAME.test(path));
  for (const path of paths.sort((a, b) => a.length - b.length)) {
    const bytes = files.get(path);
    if (!bytes || bytes.length > MAX_CONFIG_BYTES) continue;
    const text = decodeText(bytes);
    if (!CONFIG_KEY.test(text) || (!CONFIG_NAME.test(path) && DOCUMENT_KEY.test(text))) continue;
    const { value } = await parseText(text, { isText: isConfigText });
    if (isObject(value) && 'sources' in value && !('openapi' in value || 'swagger' in value)) return { path, value };
  }
  return undefined;
}

const urlOf = (path: string, base: string | URL) => new URL(encodePath(path), base);
const pathOf = (url: URL) => decodeURIComponent(url.pathname.slice(1));

/** Files that are chosen one by one have lost their folders. */
function fileAt(files: ReadonlyMap<string, Uint8Array>, configPath: string, location: string) {
  return files.get(pathOf(urlOf(location, urlOf(configPath, ROOT)))) ?? files.get(baseName(location));
}

async function readDocument(files: ReadonlyMap<string, Uint8Array>, configPath: string, location: string) {
  const url = urlOf(location, urlOf(configPath, ROOT));
  const bytes = files.get(pathOf(url));
  if (!bytes) return undefined;
  const text = decodeText(bytes);
  let joined: Json | undefined;
  await loadDocument(text, {
    onJoined: (value) => (joined = value),
    location: url,
    async loadReference(target) {
      const referenced = files.get(pathOf(target));
      if (!referenced) throw new Error('It is not among the dropped files.');
      return referenced;
    },
  });
  // A bundle's document is one long line, which nobody could edit.
  const isEditable = !joined && text.trim().includes('\n');
  return {
    name: baseName(pathOf(url)),
    text: isEditable ? text : JSON.stringify(joined ?? (await parseText(text)).value, null, 2),
  };
}
