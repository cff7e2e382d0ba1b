import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import { chooseDisclosure } from '../../discovery/disclosure.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { PREPARED_VERSION, type PreparedFile, preparedFrom, preparedPath } from '../../mapping/prepared.ts';
import { configFiles } from '../config.ts';
import type { ExportFile, ExportSource, Runtime } from '../exported.ts';
import { pruneDocument } from '../prune/prune-document.ts';
import { unicodeEscape } from '../quoting.ts';
import { someOf } from '../wording.ts';

/** With fewer tools, mapping them takes no longer than reading them. */
const PREPARE_FROM_TOOLS = 100;

/** Pure ASCII decodes to a one-byte string, which parses faster and takes half the memory. */
function asciiJson(value: unknown): string {
  return `${JSON.stringify(value).replace(/[\u007f-\uffff]/g, unicodeEscape)}\n`;
}

function preparedFiles({ catalog, settings }: ExportSource, document: string): ExportFile[] {
  if (catalog.tools.length < PREPARE_FROM_TOOLS || chooseDisclosure(catalog).mode !== 'all') return [];
  const file: PreparedFile = {
    version: PREPARED_VERSION,
    digest: bytesToHex(sha256(preparedFrom(document, settings).join(''))),
    tools: catalog.tools.map((tool) => tool.definition()),
  };
  return [{ path: preparedPath('openapi.json'), content: asciiJson(file) }];
}

/** Fixed code plus data: all that a standalone server needs. */
export function serverFiles(source: ExportSource, runtime: Runtime): ExportFile[] {
  const document = asciiJson(pruneDocument(source));
  return [
    { path: 'server.mjs', content: runtime.server },
    { path: 'openapi.json', content: document },
    ...preparedFiles(source, document),
    ...configFiles(source.settings, 'openapi.json'),
    { path: 'THIRD-PARTY-LICENSES.txt', content: runtime.licenses },
  ];
}

export function serverWarnings({ tools }: Catalog): string[] {
  const stranded = tools.filter((tool) => 'problem' in tool.plan().server).map(({ name }) => name);
  if (stranded.length === 0) return [];
  const which = stranded.length === tools.length ? 'its operations' : someOf(stranded);
  return [`The document names no usable server for ${which}. Set \`baseUrl\`, or calls will fail.`];
}
