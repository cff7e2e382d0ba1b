import { someOf } from '../../base/wording.ts';
import { DOCUMENT_HEADER, sourceVariable } from '../../call/credential-names.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { clientReport } from '../../mapping/projection/client-report.ts';
import type { ClientName } from '../../settings/clients.ts';
import { credentialSlots, NO_CREDENTIALS } from '../credential-slots.ts';
import { shellWord } from '../quoting.ts';
import { serverName } from '../server-name.ts';
import { isLoopbackUrl } from '../shareable-url.ts';
import { type ClientTarget, type Connection, ExportError, type Exported, type ExportSource } from '../targets.ts';
import { CLIENT_FORMATS, type Secret } from './formats.ts';
import { isFullPath, type Launch, launchOf } from './launch.ts';

const WITHOUT_CREDENTIALS = 'To call without any credential, delete the credential headers from the config.';
const SERVERS_OWN = 'If the server has the credentials for the API, delete the `Toolwright-Credential-…` headers.';
const SIGN_IN = 'When the client connects, it offers to sign you in, in your browser.';

const INSTALL =
  "Put `toolwright` on the client's PATH. It is not on a registry, so in a checkout of its source run `npm ci && npm pack && npm install -g ./toolwright-*.tgz`.";

const NETWORK_VARIABLES = [
  'NODE_EXTRA_CA_CERTS',
  ...['HTTPS_PROXY', 'HTTP_PROXY', 'ALL_PROXY', 'NO_PROXY'].flatMap((name) => [name, name.toLowerCase()]),
];

export function exportClient(
  target: ClientTarget,
  source: ExportSource,
  connection: Connection,
  otherSources: Catalog[] = [],
): Exported {
  const catalogs = [source.catalog, ...otherSources];
  const format = CLIENT_FORMATS[target];
  const launch = launchOf(connection, source.settings);
  const isSample = connection.kind === 'endpoint' && connection.isSample;
  const token = tokenSlots(connection);
  const signsIn = connection.kind === 'endpoint' && connection.signIn;
  const credentials = isSample || signsIn ? [] : catalogs.flatMap(credentialSlots);
  const slots = [...token, ...credentials];
  const server = {
    name: serverName(...catalogs),
    launch,
    slots,
    inherited: [...new Set([...NETWORK_VARIABLES, ...configVariables(connection, source.catalog)])],
    callSeconds: Math.max(...catalogs.map(({ settings }) => settings.timeout)),
  };
  const { content, ...shortcuts } = format.write(server);
  const shortcut =
    (shortcuts.command && 'Run the command in your project, or merge') ||
    (shortcuts.installLink && 'Use the install link, or merge') ||
    'Merge';
  const alternative =
    connection.kind === 'bundle'
      ? ` Or put them in a \`.env\` beside \`server.mjs\`, as ${someOf(slots.map(({ variable }) => `\`${variable}\``))}.`
      : '';
  return {
    files: [{ path: format.path, content }],
    steps: [
      ...(connection.kind === 'serve' ? [INSTALL] : []),
      `${shortcut} the config into ${format.home}.`,
      ...(slots.length > 0 ? [format.secrets(server) + alternative] : []),
      ...('command' in launch && credentials.length > 0 ? [loginStep(launch)] : []),
      ...token.map(({ variable }) => `\`${variable}\` is the token for the server itself, without the word Bearer.`),
      ...(signsIn ? [format.signIn?.(server) ?? SIGN_IN] : []),
      ...(credentials.length === 0 && !isSample && !signsIn ? [NO_CREDENTIALS] : []),
      ...('url' in launch && credentials.length > 0 ? [token.length > 0 ? SERVERS_OWN : WITHOUT_CREDENTIALS] : []),
    ],
    warnings: [
      ...launchWarnings(target, launch),
      ...new Set(catalogs.flatMap((catalog) => refusals(catalog, format.profile))),
    ],
    ...shortcuts,
  };
}

function loginStep({ command, args: [file = ''] }: Extract<Launch, { command: string }>): string {
  const run =
    command === 'node' ? `\`node ${shellWord(file)} login\`` : '`toolwright login` with the same document and settings';
  return `Or set none, and run ${run}, which keeps the credential in your data folder.`;
}

function tokenSlots(connection: Connection): Secret[] {
  const variable = connection.kind === 'endpoint' ? connection.tokenVariable : undefined;
  if (variable === undefined) return [];
  if (!/^[A-Z_][A-Z0-9_]*$/.test(variable)) {
    // What was given may be the token itself, so it is not repeated.
    throw new ExportError("Give the name of the token's variable in capitals, such as PETS_TOKEN, and not the token.");
  }
  return [{ variable, clientVariable: variable, header: 'Authorization', kind: 'Server token', isBearer: true }];
}

function configVariables(connection: Connection, { settings }: Catalog): string[] {
  if (connection.kind === 'bundle') return connection.variables ?? [];
  return connection.kind === 'serve' ? [sourceVariable(DOCUMENT_HEADER, settings)] : [];
}

/** What this client would refuse of the tools, and the setting that fixes it. */
function refusals(catalog: Catalog, profile: ClientName): string[] {
  const { label, problems = [] } = clientReport(catalog).find(({ client }) => client === profile) ?? {};
  return problems
    .filter(({ effect }) => effect === 'refused')
    .map(({ message, remedy }) => {
      const changes = Object.entries(remedy.patch).filter(([, value]) => typeof value === 'string');
      const setting = changes.map(([key, value]) => `\`${key}: ${value}\``).join(' and ');
      return `${label} would refuse some of this. ${message} ${setting ? `Set ${setting}` : remedy.label}.`;
    });
}

function launchWarnings(target: ClientTarget, launch: Launch): string[] {
  if ('url' in launch) {
    if (target !== 'claude-desktop' || !isLoopbackUrl(launch.url)) return [];
    return [
      "Claude Desktop's connectors cannot reach localhost, so this config uses stdio, through the mcp-remote bridge. The `mcpb` extension needs neither the bridge nor this endpoint.",
    ];
  }
  const isRelative = launch.command === 'node' && !launch.args.every(isFullPath);
  return isRelative
    ? ['Give the full path of server.mjs: a client starts it from another folder, and expands no `~`.']
    : [];
}
