import { useEffect, useEffectEvent, useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import type { Link } from '../../../lib/export/link.ts';
import type { Share } from '../../../lib/hosting/api-types.ts';
import { engine } from '../engine/engine.ts';
import { OpenDialog } from '../start/open-dialog.tsx';
import { ApiError, callApi } from '../state/api.ts';
import { openDraft } from '../state/drafts.ts';
import { isCodeMissing, serverIsBack } from '../state/outage.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { inPageWords } from '../ui/page-wording.ts';

async function readAddress(address: string): Promise<Link | undefined> {
  const { pathname, hash } = new URL(address);
  const [, id] = /^\/s\/([^/]+)/.exec(pathname) ?? [];
  if (!id) return engine().readLink(hash);
  const { document, location, overlays, settings = {}, view = {} } = await callApi<Share>(`/api/shares/${id}`);
  return { source: { text: document, location }, overlays, settings, view };
}

function isTemporary(error: unknown): boolean {
  if (error instanceof ApiError) return ['unavailable', 'internal', 'rate-limited'].includes(error.code);
  return isCodeMissing(messageOf(error));
}

/** Opens a link as a new draft, beside the person's own. A linked URL is shown, and fetched only on a click. */
export default function LinkOpener({ address, onClose }: { address: string; onClose(): void }) {
  const [waiting, setWaiting] = useState<{ problem: string; canRetry: boolean } | { url: string; link: Link }>();
  const isLoading = waiting === undefined;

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
    if (!isLoading) return;
    let isWanted = true;
    readAddress(address).then(
      (link) => isWanted && open(link),
      (error) => isWanted && setWaiting({ problem: messageOf(error), canRetry: isTemporary(error) }),
    );
    return () => {
      isWanted = false;
    };
  }, [address, isLoading]);

  const canRetry = waiting && 'problem' in waiting && waiting.canRetry;
  useEffect(() => {
    let isWanted = canRetry;
    if (canRetry) void serverIsBack().then(() => isWanted && setWaiting(undefined));
    return () => {
      isWanted = false;
    };
  }, [canRetry]);

  if (!waiting) {
    // A link that holds its document opens too quickly to be cancelled.
    if (!new URL(address).pathname.startsWith('/s/')) return null;
    const cancel = <Button onClick={finish}>Cancel</Button>;
    return (
      <Dialog
        title="Opening the link"
        description={`Fetching it from ${location.host}…`}
        onClose={finish}
        footer={cancel}
      />
    );
  }
  if ('url' in waiting)
    return <OpenDialog onClose={finish} linked={{ url: waiting.url, ...choicesOf(waiting.link) }} />;
  return (
    <Dialog
      title={`This link cannot be opened${canRetry ? ' yet' : ''}`}
      description={inPageWords(waiting.problem)}
      onClose={finish}
      footer={
        <>
          <Button variant={canRetry ? 'secondary' : 'primary'} onClick={finish}>
            Go to my work
          </Button>
          {canRetry && (
            <Button variant="primary" onClick={() => setWaiting(undefined)}>
              Try again
            </Button>
          )}
        </>
      }
    />
  );
}

function choicesOf({ settings, overlays, view }: Link) {
  return { settings, overlays, selected: view.tool, tab: view.tab, isFromLink: true };
}
