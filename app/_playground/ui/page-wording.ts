import { CHUNK_FAILURE, CODE_MISSING } from '../state/outage.ts';

/**
 * The engine's advice is written for the command line. A test holds each phrase to the engine's own message.
 * A replacement must be true wherever that message can come from: a network error may be a document's or a sign-in's.
 */
export const REWORDINGS: [RegExp, string][] = [
  [/ \(--base-url\)/, ' under Settings'],
  [/add this as an overlay \(--overlay FILE\)/, 'then open or paste this overlay'],
  [/Use a bundle, or name their files with .*/, 'Choose Bundle or Hosted instead.'],
  [/The `mcpb` extension/, 'Extension, above,'],
  [/ If it is for the document's URL, set TOOLWRIGHT_\w+\./, ' Then type its value under Try, with Live chosen.'],
  [
    /To allow it, start the server with --allow-host \S+/,
    'A page opened at the address that the server printed offers to allow it.',
  ],
  [
    /; (for a private CA|have it replaced|call it by that name|set or check|if it wants a client).*\(--.*/,
    ". This page's server takes no certificates.",
  ],
  [/ \(TOOLWRIGHT_MAX_\w+\)/, " (this server's limit)"],
  [
    /This is not the launch token .*/,
    'The server was restarted. Open the address that it printed, then allow the host.',
  ],
];

/** For the page's own messages only. What it shows as a model's or a client's input is never reworded. */
export function inPageWords(message: string): string {
  const plain = message.replace(CHUNK_FAILURE, CODE_MISSING);
  return REWORDINGS.reduce((text, [phrase, replacement]) => text.replace(phrase, replacement), plain);
}
