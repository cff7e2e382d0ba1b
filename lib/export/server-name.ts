import type { Catalog } from '../mapping/catalog.ts';

/** Clients put the server's name before each tool's; the name limits in settings/clients.ts leave this much room. */
const MAX_LENGTH = 12;
const FILLER = /^(the|apis?|rest|web|http|swagger|openapi|v?\d+)$/;

/** Lower-case letters, digits and hyphens (Gemini splits names at underscores): safe in any file or command. */
export function serverName(...catalogs: Catalog[]): string {
  const words = catalogs.flatMap(wordsOf);
  let name = (words[0] ?? 'api').slice(0, MAX_LENGTH);
  for (const word of words.slice(1)) {
    if (name.length + 1 + word.length > MAX_LENGTH) break;
    name += `-${word}`;
  }
  return name;
}

function wordsOf({ settings, title }: Catalog): string[] {
  const text = (settings.namespace ?? title)
    .normalize('NFKD')
    .replace(/\p{M}|['’]s\b/gu, '')
    .toLowerCase();
  return (text.match(/[a-z0-9]+/g) ?? []).filter((word) => settings.namespace || !FILLER.test(word));
}
