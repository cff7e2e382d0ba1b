import { withoutCase } from '../../mapping/restrictions/wire-names.ts';

// Routers, and the proxies before them, do not agree on what a path says. A restriction must hold for each of them.

/** Decodes percent escapes once. Bytes that are not UTF-8 stay as they are. */
export function decoded(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(/(%[\da-f]{2})+/gi, (escapes) => {
    try {
      return decodeURIComponent(escapes);
    } catch {
      return escapes.replace(/%[0-7][\da-f]/gi, decodeURIComponent);
    }
  });
}

/** Servlet containers drop `;name=value` from each segment. */
const withoutParameters = (path: string) => path.replace(/;[^/]*/g, '');

/** IIS, and whatever parses a path as a WHATWG URL. */
const withSlashes = (path: string) => path.replaceAll('\\', '/');

/** Rails takes any ending for a format. A whole segment such as `.gitignore` is far more likely a name. */
const withoutFormat = (path: string) => path.replace(/(?<!\/)\.\w+\/*$|\.(json|xml)\/*$/i, '');

/** Express's `.:format` takes all that follows the first dot, as in `report.tar.gz`. */
const withoutFormats = (path: string) => path.replace(/(\/[^/.]+)\.[^/]+\/*$/, '$1');

/** A server may take or leave each step. WSGI and ASGI servers decode before routing, and a proxy may have already. */
const STEPS = [
  withoutParameters,
  decoded,
  withoutParameters,
  decoded,
  withSlashes,
  withoutParameters,
  withoutFormats,
  withoutFormat,
];

/** A segment as routers compare it. Many ignore case, and Python's `$` matches before a final line break. */
export function comparable(segment: string): string {
  return withoutCase(decoded(segment)).trim();
}

function spellingsOf(path: string): Set<string> {
  const spellings = new Set([path]);
  if (/[%;.]/.test(path)) for (const step of STEPS) for (const each of [...spellings]) spellings.add(step(each));
  return spellings;
}

/** Each list of segments that a server may take an encoded path for. Most paths have one. */
export function readingsOf(path: string): string[][] {
  const readings: string[][] = [];
  for (const spelling of spellingsOf(path)) {
    const segments = spelling.split('/').slice(1).map(comparable);
    readings.push(segments);
    // Some routers drop a final slash, some merge doubled ones, and some let a placeholder be empty.
    if (segments.at(-1) === '') readings.push(segments.slice(0, -1));
    if (segments.slice(0, -1).includes('')) readings.push(segments.filter(Boolean));
  }
  return readings;
}

/** The text when every server on the way has decoded it. */
export function fullyDecoded(text: string): string {
  return withSlashes(decoded(decoded(decoded(text))));
}
