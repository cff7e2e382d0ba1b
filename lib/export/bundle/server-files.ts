import type { Catalog } from '../../mapping/catalog.ts';
import { configFiles } from '../config.ts';
import type { ExportFile, ExportSource, Runtime } from '../exported.ts';
import { pruneDocument } from '../prune/prune-document.ts';
import { unicodeEscape } from '../quoting.ts';
import { someOf } from '../wording.ts';

/** Fixed code plus data: all that a standalone server needs. */
export function serverFiles(source: ExportSource, runtime: Runtime): ExportFile[] {
  // Pure ASCII decodes to a one-byte string, which parses faster and takes half the memory.
  const document = JSON.stringify(pruneDocument(source)).replace(/[\u007f-\uffff]/g, unicodeEscape);
  return [
    { path: 'server.mjs', content: runtime.server },
    { path: 'openapi.json', content: `${document}\n` },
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
