import { someOf } from '../../base/wording.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { clientReport } from '../../mapping/projection/client-report.ts';
import type { ClientName } from '../../settings/clients.ts';
import { credentialSlots, NO_CREDENTIALS } from '../credential-slots.ts';
import { serverName } from '../server-name.ts';
import { isLoopbackUrl } from '../shareable-url.ts';
import type { ClientTarget, Connection, Exported, ExportSource } from '../targets.ts';
import { CLIENT_FORMATS } from './formats.ts';
import { isFullPath, type Launch, launchOf } from './launch.ts';

const WITHOUT_CREDENTIALS = 'To call without any credential, delete the credential headers from the config.';

export function exportClient(target: ClientTarget, source: ExportSource, connection: Connection): Exported {
  const format = CLIENT_FORMATS[target];
  const launch = launchOf(connection, source.settings);
  const isSample = connection.kind === 'endpoint' && connection.isSample;
  const slots = isSample ? [] : credentialSlots(source.catalog);
  const server = { name: serverName(source.catalog), launch, slots };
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
      ...(connection.kind === 'serve' ? ["Install Toolwright, so that `toolwright` is on the client's PATH."] : []),
      `${shortcut} the config into ${format.home}.`,
      ...(isSample ? [] : [slots.length > 0 ? format.secrets(server) + alternative : NO_CREDENTIALS]),
      ...('url' in launch && slots.length > 0 ? [WITHOUT_CREDENTIALS] : []),
    ],
    warnings: [...launchWarnings(target, launch), ...refusals(source.catalog, format.profile)],
    ...shortcuts,
  };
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
