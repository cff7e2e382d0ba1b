import { unicodeEscape } from '../../base/text.ts';
import { percentDecoded } from '../../base/url.ts';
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

const WINDOWS_PATH = /^([a-z]:|\\)\\/i;
/** A shell's quotes and escapes. A quote inside a name, as in `O'Neil`, is not one, unless it follows an escape. */
const SHELL_QUOTING = /(?<=^|\/|\\.)(?:'([^']*)'|"((?:[^"\\]|\\.)*)")|\\([^\w])/gs;

/** File managers and terminals copy a path as a URL, in quotes or with escapes. A client takes it literally. */
export function plainPath(typed: string): string {
  const text = typed.trim().replace(/^[“‘](.*)[”’]$/s, '$1');
  if (/^file:\/\//i.test(text)) return percentDecoded(text.replace(/^file:\/\/(localhost)?(\/(?=[a-z]:))?/i, ''));
  // PowerShell writes `& 'C:\O''Neil'`. On Windows a backslash escapes nothing.
  const [, quote, inner = text] = /^(?:& )?(["'])(.*)\1$/s.exec(text) ?? [];
  if (/^[a-z]:/i.test(inner) || !inner.includes('/')) return quote === "'" ? inner.replaceAll("''", "'") : inner;
  return text.replace(
    SHELL_QUOTING,
    (_, single, double, escaped) => single ?? escaped ?? double.replace(/\\([$`"\\])/g, '$1'),
  );
}

/** People paste the folder as often as the file. */
export function serverFile(typed: string): string {
  const path = plainPath(typed);
  if (path === '') throw new ExportError("Give the path of the bundle's server.mjs.");
  if (/\.m?js$/.test(path)) return path;
  const separator = WINDOWS_PATH.test(path) ? '\\' : '/';
  return `${path.replace(/[\\/]$/, '')}${separator}server.mjs`;
}

/** A path that starts with a variable, such as `${workspaceFolder}`, is the client's to complete. */
export function isFullPath(path: string): boolean {
  return /^([\\/$]|[a-z]:[\\/])/i.test(path);
}
