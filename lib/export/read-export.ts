import { isObject } from '../base/json.ts';
import { someOf } from '../base/wording.ts';
import { decodeText } from '../document/decode.ts';
import { loadDocument } from '../document/load.ts';
import { parseText } from '../document/parse.ts';
import { isConfigText, settingsOf } from '../settings/config.ts';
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
  /** Present when the config's document is among the files, as in a bundle. */
  document?: { name: string; text: string };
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
  return {
    settings: JSON.parse(settings),
    document: await readDocument(files, found.path, source.document),
    notes: [
      ...(length > 1 ? [`The config has ${length} sources; the page shows the first.`] : []),
      ...(left.length > 0
        ? [
            `\`baseUrl\` is left out: it reads ${someOf([...new Set(left)])} from the environment, which the page cannot. Until you set it here, calls go to the document's own server.`,
          ]
        : []),
      ...operatorWarnings(source, config.server),
    ],
  };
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

async function readDocument(files: ReadonlyMap<string, Uint8Array>, configPath: string, location: string) {
  const urlOf = (path: string, base: string | URL) => new URL(path.split('/').map(encodeURIComponent).join('/'), base);
  const pathOf = (url: URL) => decodeURIComponent(url.pathname.slice(1));
  const url = urlOf(location, urlOf(configPath, ROOT));
  const bytes = files.get(pathOf(url));
  if (!bytes) return undefined;
  const text = decodeText(bytes);
  let hasOtherFiles = false;
  const { document } = await loadDocument(text, {
    location: url,
    async loadReference(target) {
      const referenced = files.get(pathOf(target));
      if (!referenced) throw new Error('It is not among the dropped files.');
      hasOtherFiles = true;
      return referenced;
    },
  });
  // A bundle's document is one long line, which nobody could edit.
  const isEditable = !hasOtherFiles && text.trim().includes('\n');
  return { name: pathOf(url).replace(/.*\//s, ''), text: isEditable ? text : JSON.stringify(document, null, 2) };
}
