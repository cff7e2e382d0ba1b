import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import { asciiJson } from '../../base/text.ts';
import { someOf } from '../../base/wording.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { createGateway } from '../../mcp/gateway.ts';
import { digestParts, PREPARED_FILE, PREPARED_VERSION, type PreparedList } from '../../mcp/prepared-list.ts';
import { createSampleTransport } from '../../samples/transport.ts';
import { configFiles } from '../config.ts';
import type { ExportFile, ExportSource, Runtime } from '../exported.ts';
import { pruneDocument } from '../prune/prune-document.ts';

/** A smaller API loads too quickly to need it. */
const PREPARE_FROM_TOOLS = 100;

/** Pure ASCII decodes to a one-byte string, which parses faster and takes half the memory. */
const dataFile = (value: unknown) => `${asciiJson(JSON.stringify(value))}\n`;

function preparedFiles({ catalog }: ExportSource, files: ExportFile[]): ExportFile[] {
  if (catalog.tools.length < PREPARE_FROM_TOOLS) return [];
  const gateway = createGateway([{ catalog, transport: createSampleTransport(catalog) }]);
  const page = gateway.page(undefined);
  if (!page || page.nextCursor) return [];
  const hash = sha256.create();
  for (const part of digestParts((name) => files.find(({ path }) => path === name)?.content ?? '')) hash.update(part);
  const prepared: PreparedList = {
    version: PREPARED_VERSION,
    digest: bytesToHex(hash.digest()),
    title: gateway.title(),
    instructions: gateway.instructions(),
    tools: page.tools,
  };
  return [{ path: PREPARED_FILE, content: dataFile(prepared) }];
}

/** Fixed code plus data: all that a standalone server needs. */
export function serverFiles(source: ExportSource, runtime: Runtime): ExportFile[] {
  const files = [
    { path: 'server.mjs', content: runtime.server },
    { path: 'openapi.json', content: dataFile(pruneDocument(source)) },
    ...configFiles(source.settings, 'openapi.json'),
    { path: 'THIRD-PARTY-LICENSES.txt', content: runtime.licenses },
  ];
  return [...files, ...preparedFiles(source, files)];
}

export function serverWarnings({ tools }: Catalog): string[] {
  const stranded = tools.filter((tool) => 'problem' in tool.plan().server).map(({ name }) => name);
  if (stranded.length === 0) return [];
  const which = stranded.length === tools.length ? 'its operations' : someOf(stranded);
  return [`The document names no usable server for ${which}. Set \`baseUrl\`, or calls will fail.`];
}
