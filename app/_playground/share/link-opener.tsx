import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import type { Link } from '../../../lib/export/link.ts';
import type { Share } from '../../../lib/hosting/api-types.ts';
import { engine } from '../engine/engine.ts';
import { OpenDialog } from '../start/open-dialog.tsx';
import { callApi } from '../state/api.ts';
import { openDraft, restoreDraft } from '../state/drafts.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';

async function readAddress(address: string): Promise<Link | undefined> {
  const { pathname, hash } = new URL(address);
  const [, id] = /^\/s\/([^/]+)/.exec(pathname) ?? [];
  if (!id) return engine().readLink(hash);
  const { document, location, overlays, settings = {}, view = {} } = await callApi<Share>(`/api/shares/${id}`);
  return { source: { text: document, location }, overlays, settings, view };
}

/** Opens a link as a new draft, beside the person's own. A linked URL is shown, and fetched only on a click. */
export default function LinkOpener({ address, onClose }: { address: string; onClose(): void }) {
  const [waiting, setWaiting] = useState<{ problem: string } | { url: string; link: Link }>();

  /** Clears the link from the address bar, or a reload would open it again over the person's edits. */
  function finish(): void {
    history.replaceState(null, '', '/');
    onClose();
  }

  const open = useEffectEvent((link: Link | undefined) => {
    if (link && 'url' in link.source) return setWaiting({ url: link.source.url, link });
    if (link && 'text' in link.source) {
      openDraft(
        { name: 'Shared document', text: link.source.text, url: link.source.location, ...choicesOf(link) },
        'Opened a shared link',
      );
      if (link.view.tool) usePlayground.setState({ pane: 'inspector' });
    }
    finish();
  });

  useEffect(() => {
    let isWanted = true;
    Promise.all([readAddress(address), restoreDraft()]).then(
      ([link]) => isWanted && open(link),
      (error) => isWanted && setWaiting({ problem: messageOf(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [address]);

  if (!waiting) return null;
  if ('url' in waiting)
    return <OpenDialog onClose={finish} linked={{ url: waiting.url, ...choicesOf(waiting.link) }} />;
  return (
    <Dialog
      title="This link cannot be opened"
      description={waiting.problem}
      onClose={finish}
      footer={
        <Button variant="primary" onClick={finish}>
          Go to my draft
        </Button>
      }
    />
  );
}

function choicesOf({ settings, overlays, view }: Link) {
  return { settings, overlays, selected: view.tool, tab: view.tab, isFromLink: true };
}
