import { unicodeEscape } from '../../base/text.ts';
import type { Settings } from '../../settings/schema.ts';
import { isShareableUrl } from '../shareable-url.ts';
import { type Connection, ExportError } from '../targets.ts';

/** What a client is told: an address, or a process to start. */
export type Launch = { url: string } | { command: string; args: string[] };

/** Clients expand `$NAME` and `${...}`, and Windows' command shell, which starts npm's shims, reads the rest. */
const EXPANDED = /[$`%&|<>^!]/g;

export function launchOf(connection: Connection, settings: Settings): Launch {
  switch (connection.kind) {
    case 'endpoint':
      return { url: urlWithoutExpansions(connection.url, "The endpoint's URL") };
    case 'bundle':
      return { command: 'node', args: [serverFile(connection.serverPath)] };
    case 'serve': {
      const json = JSON.stringify(settings).replace(EXPANDED, unicodeEscape);
      const url = urlWithoutExpansions(connection.documentUrl, "The document's URL");
      const overlays = (connection.overlayPaths ?? []).flatMap((path) => ['--overlay', pathWithoutExpansions(path)]);
      return {
        command: 'toolwright',
        args: ['serve', url, '--reload-every', '15m', ...overlays, ...(json === '{}' ? [] : ['--settings', json])],
      };
    }
  }
}

function urlWithoutExpansions(text: string, subject: string): string {
  if (!isShareableUrl(text)) {
    throw new ExportError(`${subject} must be an http or https URL with no query or password, which may be secrets.`);
  }
  const { origin, pathname } = new URL(text);
  return (origin + pathname).replace(/[$`{}]/g, encodeURIComponent);
}

function pathWithoutExpansions(path: string): string {
  const [sign] = path.match(EXPANDED) ?? [];
  if (sign) throw new ExportError(`A client may expand the ${sign} in ${path}. Rename or move the file.`);
  return path;
}

/** People paste the folder as often as the file, and Windows copies a path with its quotes. */
export function serverFile(typed: string): string {
  const path = typed.trim().replace(/^"(.*)"$/s, '$1');
  if (path === '') throw new ExportError("Give the path of the bundle's server.mjs.");
  if (/\.m?js$/.test(path)) return path;
  const separator = /^([a-z]:|\\)\\/i.test(path) ? '\\' : '/';
  return `${path.replace(/[\\/]$/, '')}${separator}server.mjs`;
}

/** A path that starts with a variable, such as `${workspaceFolder}`, is the client's to complete. */
export function isFullPath(path: string): boolean {
  return /^([\\/$]|[a-z]:[\\/])/i.test(path);
}
