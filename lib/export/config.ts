import * as z from 'zod';
import { lockText } from '../mapping/lock/lock-text.ts';
import { publicLocation } from '../mapping/lock/record.ts';
import { CONFIG_VERSION, configSchema, LOCK_FILE } from '../settings/config.ts';
import { escapeVariables, mapExpandable } from '../settings/variables.ts';
import { overlayFiles } from './overlays/overlay-files.ts';
import { jsonText, yamlText } from './quoting.ts';
import { isShareableUrl } from './shareable-url.ts';
import type { Exported, ExportFile, ExportOptions, ExportSource } from './targets.ts';

const SCHEMA_PATH = 'toolwright.schema.json';
const DEFAULT_LOCATION = 'openapi.yaml';

/** `toolwright.yaml`, and the JSON Schema that its first line points editors to. */
export function configFiles(
  { settings, templates }: ExportSource,
  document: string,
  overlays: string[],
  root?: string,
): ExportFile[] {
  const source = { document, root, overlays: overlays.length > 0 ? overlays : undefined, ...settings };
  const value = { version: CONFIG_VERSION, sources: [source] };
  const config = yamlText(mapExpandable(value, (text) => templates?.get(text) ?? escapeVariables(text)));
  return [
    { path: 'toolwright.yaml', content: `# yaml-language-server: $schema=./${SCHEMA_PATH}\n${config}` },
    schemaFile(),
  ];
}

export function schemaFile(): ExportFile {
  return { path: SCHEMA_PATH, content: jsonText(z.toJSONSchema(configSchema, { io: 'input', target: 'draft-7' })) };
}

/** Without it, the config would serve what waits. */
function lockFiles({ locked, settings: { namespace }, templates }: ExportSource, location: string): ExportFile[] {
  const document = publicLocation(templates?.get(location) ?? location);
  return locked ? [{ path: LOCK_FILE, content: lockText([{ ...locked, document, namespace }]) }] : [];
}

export function exportConfig(source: ExportSource, options: ExportOptions): Exported {
  const { documentLocation: location = DEFAULT_LOCATION, rootLocation, overlayLocations } = options;
  const beside = overlayLocations ? [] : overlayFiles(source.overlaid?.overlays ?? []);
  const overlays = overlayLocations ?? beside.map(({ path }) => path);
  const isWithheld = /^https?:/i.test(location) && !isShareableUrl(location);
  const document = isWithheld ? DEFAULT_LOCATION : location;
  return {
    files: [...configFiles(source, document, overlays, rootLocation), ...lockFiles(source, document), ...beside],
    steps: [
      'Check that `document` names your OpenAPI file or URL, then run `toolwright serve --config toolwright.yaml`.',
      'Drop `toolwright.yaml` on the playground to get these settings back.',
    ],
    warnings: isWithheld
      ? [
          `The document's URL has a query or a password, which may be a secret, so \`document\` says ${DEFAULT_LOCATION}.`,
        ]
      : [],
  };
}
