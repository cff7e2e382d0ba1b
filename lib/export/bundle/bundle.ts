import { sha256 } from '@noble/hashes/sha2';
import { bytesToHex } from '@noble/hashes/utils';
import { oncePer } from '../../base/once.ts';
import { asciiJson } from '../../base/text.ts';
import { counted, oneLine, someOf } from '../../base/wording.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { lockText } from '../../mapping/lock/lock-text.ts';
import { recordSource } from '../../mapping/lock/record.ts';
import { createGateway } from '../../mcp/gateway.ts';
import { digestParts, PREPARED_FILE, PREPARED_VERSION, type PreparedList } from '../../mcp/prepared-list.ts';
import { createSampleTransport } from '../../samples/transport.ts';
import { LOCK_FILE } from '../../settings/config.ts';
import { STAND_IN_SUFFIX, variablesIn } from '../../settings/variables.ts';
import { configFiles } from '../config.ts';
import { type CredentialSlot, credentialSlots, NO_CREDENTIALS } from '../credential-slots.ts';
import { OVERLAY_FOLDER, overlayFiles } from '../overlays/overlay-files.ts';
import { pruneOverlays } from '../overlays/prune-overlays.ts';
import { pruneDocument } from '../prune/prune-document.ts';
import { jsonText, markdownText } from '../quoting.ts';
import { serverName } from '../server-name.ts';
import type { Exported, ExportFile, ExportSource, Runtime } from '../targets.ts';

/** A smaller API loads too quickly to need it. */
const PREPARE_FROM_TOOLS = 100;

/** Pure ASCII decodes to a one-byte string, which parses faster and takes half the memory. */
const dataFile = (value: unknown, indent?: number) => `${asciiJson(JSON.stringify(value, null, indent))}\n`;

/** The variables that the bundle's config reads. */
function configVariables({ settings, templates = new Map() }: ExportSource): string[] {
  const written = JSON.stringify(settings);
  return [
    ...new Set([...templates].flatMap(([standIn, text]) => (written.includes(standIn) ? variablesIn(text) : []))),
  ];
}

/** The document is written as corrected. Its overlays go with it, for when it is replaced by a new version. */
const contentOf = oncePer((source: ExportSource) => {
  const pruned = pruneDocument(source);
  const {
    document = pruned,
    overlays = [],
    shortened = 0,
  } = source.overlaid ? pruneOverlays(source.catalog, pruned, source.overlaid) : {};
  const warning = `The bundle leaves out all or part of ${counted(shortened, 'overlay action')}, about what it does not serve. Keep your own copies of the overlays.`;
  return { document, overlays: overlayFiles(overlays), warnings: shortened > 0 ? [warning] : [] };
});

export function preparedFiles(
  source: ExportSource,
  read: (name: string) => ExportFile['content'],
  overlays: string[],
): ExportFile[] {
  const { catalog } = source;
  // A variable that is not set must stop the start, and not only the first call.
  if (catalog.tools.length < PREPARE_FROM_TOOLS || configVariables(source).length > 0) return [];
  const gateway = createGateway([{ catalog, transport: createSampleTransport(catalog) }]);
  const page = gateway.page(undefined);
  if (!page || page.nextCursor) return [];
  const hash = sha256.create();
  for (const part of digestParts(read, overlays)) hash.update(part);
  const prepared: PreparedList = {
    version: PREPARED_VERSION,
    digest: bytesToHex(hash.digest()),
    overlays: overlays.length > 0 ? overlays : undefined,
    title: gateway.title(),
    instructions: gateway.instructions(),
    tools: page.tools,
  };
  return [{ path: PREPARED_FILE, content: dataFile(prepared, 2) }];
}

export function runtimeFiles({ server, licenses }: Runtime): ExportFile[] {
  return [
    { path: 'server.mjs', content: server },
    { path: 'THIRD-PARTY-LICENSES.txt', content: licenses },
  ];
}

export function documentFile(source: ExportSource): ExportFile {
  return { path: 'openapi.json', content: dataFile(contentOf(source).document) };
}

function lockFile({ catalog, locked }: ExportSource): ExportFile {
  const label = { document: 'openapi.json', namespace: catalog.settings.namespace };
  return { path: LOCK_FILE, content: lockText([{ ...recordSource(catalog, {}, locked), ...label }]) };
}

/** Fixed code plus data: all that a standalone server needs. */
function serverFiles(source: ExportSource, runtime: Runtime): ExportFile[] {
  const { overlays } = contentOf(source);
  const paths = overlays.map(({ path }) => path);
  const files = [
    ...runtimeFiles(runtime),
    documentFile(source),
    ...configFiles(source, 'openapi.json', paths),
    lockFile(source),
    ...overlays,
  ];
  const read = (name: string) => files.find(({ path }) => path === name)?.content ?? '';
  return [...files, ...preparedFiles(source, read, paths)];
}

function serverWarnings({ tools }: Catalog): string[] {
  const withoutServer = tools.filter((tool) => 'problem' in tool.plan().server).map(({ name }) => name);
  if (withoutServer.length === 0) return [];
  const which = withoutServer.length === tools.length ? 'its operations' : someOf(withoutServer);
  return [`The document names no usable server for ${which}. Set \`baseUrl\`, or calls will fail.`];
}

export function exportMcpb(source: ExportSource, runtime: Runtime): Exported {
  return {
    files: [{ path: 'manifest.json', content: jsonText(manifest(source.catalog)) }, ...serverFiles(source, runtime)],
    packedAs: `${serverName(source.catalog)}.mcpb`,
    steps: ['Open the file with Claude Desktop. It asks for any credentials and keeps them in the system keychain.'],
    warnings: [...serverWarnings(source.catalog), ...contentOf(source).warnings],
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

const IGNORED = '.env\n.env.*\n!.env.example\n';

const dockerfile = (hasOverlays: boolean) => `FROM node:22-slim
WORKDIR /app
COPY server.mjs openapi*.json toolwright.yaml ${LOCK_FILE}* THIRD-PARTY-LICENSES.txt ./
${hasOverlays ? `COPY ${OVERLAY_FOLDER} ${OVERLAY_FOLDER}\n` : ''}USER node
EXPOSE 8080
ENTRYPOINT ["node", "server.mjs"]
# Listening beyond loopback needs TOOLWRIGHT_SERVER_TOKEN.
CMD ["--http", "--host", "0.0.0.0", "--port", "8080"]
`;

/** Adds the lock to the Dockerfile of a bundle from before there were locks. */
export function withLockCopied(text: string): string {
  return text.includes(LOCK_FILE) ? text : text.replace(/^COPY .*toolwright\.yaml(?= .*\/\s*$)/m, `$& ${LOCK_FILE}*`);
}

/** The files that describe this API, and that a person may edit. */
export function guideFiles(source: ExportSource): ExportFile[] {
  const hasOverlays = contentOf(source).overlays.length > 0;
  const slots = credentialSlots(source.catalog);
  return [
    { path: 'README.md', content: bundleReadme(source.catalog, slots, hasOverlays) },
    { path: '.env.example', content: envExample(slots, configVariables(source)) },
    { path: 'Dockerfile', content: dockerfile(hasOverlays) },
  ];
}

export function exportBundle(source: ExportSource, runtime: Runtime): Exported {
  const slots = credentialSlots(source.catalog);
  const [readme, ...guides] = guideFiles(source);
  return {
    files: [
      readme as ExportFile,
      ...serverFiles(source, runtime),
      ...guides,
      { path: '.gitignore', content: IGNORED },
      { path: '.dockerignore', content: IGNORED },
    ],
    steps: [
      slots.length > 0
        ? 'Run `node server.mjs login`, or copy `.env.example` to `.env` and fill in the credentials that you have.'
        : NO_CREDENTIALS,
      'Run `node server.mjs` for stdio, or add `--http` for Streamable HTTP. There is nothing to install.',
    ],
    warnings: [...serverWarnings(source.catalog), ...contentOf(source).warnings],
  };
}

function envExample(slots: CredentialSlot[], variables: string[]): string {
  return [
    '# Copy this file to .env, beside server.mjs. Leave empty what you do not use.\n',
    ...variables.map((name) => `# Required: toolwright.yaml reads it.\n${name}=\n`),
    ...slots.map(
      ({ kind, scheme, place, about, variable }) =>
        `# ${kind} (scheme "${scheme}"). Sent ${place}.\n${about && `# The document says: ${about}\n`}${variable}=\n`,
    ),
    '# With --http: the bearer token that MCP clients must send. Needed beyond loopback.\n# TOOLWRIGHT_SERVER_TOKEN=\n',
  ].join('\n');
}

const TOOLS_SHOWN = 25;

const OVERLAYS_NOTE = `
The document is already corrected by the files in \`${OVERLAY_FOLDER}/\`, which are applied to a new version too.`;

function bundleReadme(catalog: Catalog, slots: CredentialSlot[], hasOverlays: boolean): string {
  const name = serverName(catalog);
  const client = { mcpServers: { [name]: { command: 'node', args: ['/absolute/path/to/server.mjs'] } } };
  return `# MCP server for ${markdownText(catalog.title)}

${counted(catalog.tools.length, 'tool')}, exported by Toolwright. It needs Node 20.19 or later and no install.

\`\`\`sh
node server.mjs          # stdio
node server.mjs --http   # http://127.0.0.1:8080/mcp
node server.mjs --sample # example answers, no calls
\`\`\`

Most clients take an entry like this:

\`\`\`json
${jsonText(client)}\`\`\`

## Credentials

${credentials(catalog, slots)}

## Tools

${tools(catalog)}

\`toolwright.yaml\` holds the settings. \`openapi.json\` holds the chosen operations only: to add others, change the
settings and run \`toolwright update FOLDER DOCUMENT --accept\` with the full document.
\`${LOCK_FILE}\` lists the tools as they were reviewed: if you lift a restriction, accept that
with \`node server.mjs lock\`. To move to a new version of the document, run \`toolwright update FOLDER DOCUMENT\`.${hasOverlays ? OVERLAYS_NOTE : ''}

## Docker

Copy \`.env.example\` to \`.env\` and set \`TOOLWRIGHT_SERVER_TOKEN\` in it. Clients send that as their bearer token:
\`toolwright export\` writes their configs, with \`--url\` and \`--token-env\`.
Docker takes quotes as part of a value, so leave them out.

\`\`\`sh
docker build -t ${name}-mcp .
docker run --rm --env-file .env -p 127.0.0.1:8080:8080 ${name}-mcp
\`\`\`
`;
}

function credentials(catalog: Catalog, slots: CredentialSlot[]): string {
  if (slots.length === 0) return NO_CREDENTIALS;
  const isKnown = !catalog.origins().some((origin) => origin.endsWith(STAND_IN_SUFFIX));
  const origins = isKnown ? catalog.origins().map(markdownText).join(', ') : '';
  return [
    'On your own machine, run `node server.mjs login`: it signs you in or asks for a key, and no file here or in your',
    'client then holds a secret. `node server.mjs logout` undoes it. `--http` never uses that sign-in.',
    '',
    `Or set these in the environment, or copy \`.env.example\` to \`.env\`.${origins && ` They are sent only to ${origins}.`}`,
    '',
    '| Variable | Value |',
    '|---|---|',
    ...slots.map(({ variable, kind }) => `| \`${variable}\` | ${markdownText(kind)} |`),
  ].join('\n');
}

function tools({ tools }: Catalog): string {
  const rest = tools.length - TOOLS_SHOWN;
  return [
    '| Tool | Operation |',
    '|---|---|',
    ...tools.slice(0, TOOLS_SHOWN).map(({ name, operation }) => `| \`${name}\` | ${markdownText(operation.key)} |`),
    ...(rest > 0 ? [`| and ${rest.toLocaleString('en')} more | |`] : []),
  ].join('\n');
}
