import { loadDocument } from '../../../lib/document/load.ts';
import type { Link } from '../../../lib/export/link.ts';
import type { Share } from '../../../lib/hosting/api-types.ts';
import { soundSession } from '../export/worker-methods.ts';

const codec = () => import('../../../lib/export/link.ts');

/** The editor's text, unless its meaning depends on the URL that it came from, as a relative server's does. */
async function sharedText(wasFetched: boolean): Promise<string> {
  const { text, document } = soundSession().source;
  if (!wasFetched) return text;
  const alone = await loadDocument(text);
  return JSON.stringify(alone.document) === JSON.stringify(document) ? text : JSON.stringify(document, null, 2);
}

export const shareMethods = {
  /** With `url`, the link holds that in place of the document. `fragment` is absent when no link could hold this. */
  async linkFragment(view: Link['view'], { url, wasFetched }: { url?: string; wasFetched: boolean }) {
    const source = url ? { url } : { text: await sharedText(wasFetched) };
    return { fragment: await (await codec()).encodeLink({ source, settings: soundSession().settings, view }) };
  },

  async shareRequest(view: Link['view'], wasFetched: boolean): Promise<Blob> {
    const share: Share = { document: await sharedText(wasFetched), settings: soundSession().settings, view };
    return new Blob([JSON.stringify(share)]);
  },

  readLink: async (fragment: string) => (await codec()).decodeLink(fragment),
};
