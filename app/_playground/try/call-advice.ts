import type { ToolResult } from '../../../lib/call/outcome.ts';

/** A phrase of the server's advice, which is written for a model and an operator, and what to do on the page. */
export const ADVICE: [RegExp, string][] = [
  [
    /A credential is missing\. Set the request header/,
    'Type the credential into its field above. The page sets the header.',
  ],
  [/The request header \S+ holds a placeholder/, 'A field above holds a placeholder. Type the credential itself.'],
  [/The credential for .* was sent\. It may be wrong/, 'Check the credential in its field above.'],
  [
    /declare it with the `auth` setting/,
    'Add a credential with one of the buttons above, or with `auth` under Settings.',
  ],
  [/(set|Set) `baseUrl`/, "Type the API's address into Base URL above."],
  [
    /start the server with --allow-host/,
    'Press Allow above. That button is there for whoever started this server, once they have opened the address that it printed. Otherwise, export a bundle and run it where it can reach the API.',
  ],
  [/\(--(pinned|client)-certificate/, "This page's server takes no certificates. Export a bundle, which does."],
  [/stdio server started with --files/, "Choose the file in the form's file field. The page reads no path."],
  [/was started with --files DIR saves/, 'The page saves no files. Use Copy as curl, or export a bundle.'],
];

/** Shown beside a result, which itself stays exactly what the model gets. */
export function adviceFor({ content }: ToolResult, isLive: boolean): string | undefined {
  const text = content.flatMap((block) => (block.type === 'text' ? block.text : [])).join('\n');
  const advice = ADVICE.find(([phrase]) => phrase.test(text))?.[1];
  // The fields that it names are shown for live calls only.
  return advice?.includes(' above') && !isLive ? undefined : advice;
}
