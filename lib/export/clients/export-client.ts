import { credentialSlots } from '../credential-slots.ts';
import type { Connection, Exported, ExportSource } from '../exported.ts';
import { serverName } from '../server-name.ts';
import type { ClientTarget } from '../target-names.ts';
import { someOf } from '../wording.ts';
import { CLIENT_FORMATS } from './formats.ts';
import { isFullPath, isLoopbackUrl, type Launch, launchOf } from './launch.ts';

export function exportClient(target: ClientTarget, source: ExportSource, connection: Connection): Exported {
  const format = CLIENT_FORMATS[target];
  const launch = launchOf(connection, source.settings);
  const slots = connection.kind === 'endpoint' && connection.isSample ? [] : credentialSlots(source.catalog);
  const { content, ...shortcuts } = format.write({ name: serverName(source.catalog), launch, slots });
  const secrets = format.secrets(someOf(slots.map(({ variable }) => `\`${variable}\``)));
  const alternative = connection.kind === 'bundle' ? ' A `.env` beside `server.mjs` works too.' : '';
  return {
    files: [{ path: format.path, content }],
    steps: [
      ...(connection.kind === 'serve' ? ["Install Toolwright, so that `toolwright` is on the client's PATH."] : []),
      `Merge the config into ${format.home}.`,
      ...(slots.length > 0 ? [secrets + alternative] : []),
    ],
    warnings: warningsOf(target, launch),
    ...shortcuts,
  };
}

function warningsOf(target: ClientTarget, launch: Launch): string[] {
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
