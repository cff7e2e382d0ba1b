import { oncePer } from '../../../lib/base/once.ts';
import { loadDocument } from '../../../lib/document/load.ts';
import type { Link } from '../../../lib/export/link.ts';
import type { Share } from '../../../lib/hosting/api-types.ts';
import { validSession } from '../export/worker-methods.ts';
import type { Session } from '../worker/session.ts';

const codec = () => import('../../../lib/export/link.ts');

/** The editor's text, unless its meaning depends on the URL that it came from, as a relative server's does. */
async function sharedSource({ source }: Session, wasFetched: boolean): Promise<{ text: string; location?: string }> {
  const { text, document, overlays, url = '' } = source;
  if (!wasFetched) return { text };
  const alone = await loadDocument(text, { overlays });
  if (JSON.stringify(alone.document) === JSON.stringify(document)) return { text };
  if (overlays.length === 0) return { text: JSON.stringify(document, null, 2) };
  // Overlays need the text as its author wrote it. The URL's folder is all that its servers depend on.
  const folder = new URL('.', url);
  return { text, location: folder.origin + folder.pathname };
}

const lastShared = oncePer((_: Session) => new Map<boolean, ReturnType<typeof withoutSecrets>>());

async function withoutSecrets(session: Session, wasFetched: boolean) {
  const { withholdSecretsInText } = await import('../../../lib/export/secrets/withhold.ts');
  const { text, location } = await sharedSource(session, wasFetched);
  return { ...(await withholdSecretsInText(text, session.settings, session.source.overlays)), location };
}

/** Cached, since it parses the whole text again and a link is made for every change of view. */
function shared(wasFetched: boolean) {
  const session = validSession();
  const made = lastShared(session).get(wasFetched) ?? withoutSecrets(session, wasFetched);
  lastShared(session).set(wasFetched, made);
  return made;
}

export const shareMethods = {
  /** With `url`, the link holds that in place of the document. `fragment` is absent when no link could hold this. */
  async linkFragment(view: Link['view'], { url, wasFetched }: { url?: string; wasFetched: boolean }) {
    const { text, location, overlays, settings, notes } = await shared(wasFetched);
    const fragment = await (await codec()).encodeLink({
      source: url ? { url } : { text, location },
      overlays,
      settings,
      view,
    });
    return { fragment, withheld: notes };
  },

  async shareRequest(view: Link['view'], wasFetched: boolean): Promise<Blob> {
    const { text, location, overlays, settings } = await shared(wasFetched);
    const share: Share = { document: text, location, overlays, settings, view };
    return new Blob([JSON.stringify(share)]);
  },

  readLink: async (fragment: string) => (await codec()).decodeLink(fragment),
};
