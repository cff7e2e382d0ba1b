import { counted, oneLine } from '../../base/wording.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { credentialSlots } from '../credential-slots.ts';
import type { Exported, ExportSource, Runtime } from '../exported.ts';
import { jsonText } from '../quoting.ts';
import { serverName } from '../server-name.ts';
import { serverFiles, serverWarnings } from './server-files.ts';

export function exportMcpb(source: ExportSource, runtime: Runtime): Exported {
  return {
    files: [{ path: 'manifest.json', content: jsonText(manifest(source.catalog)) }, ...serverFiles(source, runtime)],
    packedAs: `${serverName(source.catalog)}.mcpb`,
    steps: ['Open the file with Claude Desktop. It asks for any credentials and keeps them in the system keychain.'],
    warnings: serverWarnings(source.catalog),
  };
}

function manifest(catalog: Catalog) {
  const title = oneLine(catalog.title, 80);
  const slots = credentialSlots(catalog).map((slot) => ({ ...slot, key: slot.variable.toLowerCase() }));
  const destination = catalog.origins().length > 0 ? ` Sent only to ${oneLine(catalog.origins().join(', '))}.` : '';
  return {
    manifest_version: '0.3',
    name: serverName(catalog),
    display_name: title,
    version: /^(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}$/.test(catalog.version) ? catalog.version : '1.0.0',
    description: `${counted(catalog.tools.length, 'tool')} for ${title}.`,
    author: { name: 'Exported with Toolwright' },
    server: {
      type: 'node',
      entry_point: 'server.mjs',
      mcp_config: {
        command: 'node',
        args: [`\${__dirname}/server.mjs`],
        env: Object.fromEntries(slots.map(({ variable, key }) => [variable, `\${user_config.${key}}`])),
      },
    },
    tools_generated: true,
    // Schemes are often alternatives, so none is required. Without a default, an empty one would stay a placeholder.
    user_config: Object.fromEntries(
      slots.map(({ key, kind, scheme }) => [
        key,
        {
          type: 'string',
          title: scheme,
          description: `${kind}.${destination}`,
          sensitive: true,
          required: false,
          default: '',
        },
      ]),
    ),
    compatibility: { runtimes: { node: '>=20.19.0' } },
  };
}
