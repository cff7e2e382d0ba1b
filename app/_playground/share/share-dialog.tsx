import { Upload } from 'lucide-react';
import { useState } from 'react';
import { useShallow } from 'zustand/react/shallow';
import { counted } from '../../../lib/base/wording.ts';
import { isLoopbackUrl, isShareableUrl } from '../../../lib/export/shareable-url.ts';
import { useEngine } from '../engine/use-engine.ts';
import { UploadNote, Warnings } from '../export/advice.tsx';
import { useDocumentUrl } from '../export/use-export.ts';
import { useBlocked } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { useAction } from '../ui/use-action.ts';
import { AddressField } from './address-field.tsx';
import { OwnedList } from './owned-list.tsx';
import {
  createShortLink,
  deleteShortLink,
  isLinkTo,
  stampOf,
  useIsLost,
  useShortening,
  useShortLinks,
  viewOf,
} from './short-links.ts';

/** Chats and mail programs cut longer links. */
const SAFE_LENGTH = 2000;
const MAX_LENGTH = 60_000;
const LINK_CONTENTS = { text: 'The document', url: 'Its URL only' };

export default function ShareDialog({ onClose }: { onClose(): void }) {
  const documentUrl = useDocumentUrl();
  const [carried, setCarried] = useState<keyof typeof LINK_CONTENTS>('text');
  const { link, error, isReady, withheld } = useFragmentLink(carried === 'url' ? documentUrl : undefined);
  const { links } = useShortLinks();
  const { value: hash } = useEngine('textHash', []);
  const stamps = usePlayground(useShallow((state) => [stampOf(hash, state), stampOf(state.draft?.revision, state)]));
  const latest =
    carried === 'text' && !error ? links.find((made) => stamps.some((stamp) => isLinkTo(stamp, made))) : undefined;
  const isLost = useIsLost(latest?.id);
  const short = isLost ? undefined : latest;
  const { isBusy } = useShortening();
  const [, run] = useAction();
  const url = short?.url ?? link;
  const needsShort = isReady && !url;
  const shorten = { icon: Upload, disabled: isBusy, onClick: () => run(createShortLink) };

  return (
    <Dialog
      title="Share"
      description={`A link opens this document with your settings, at ${short ? 'the tool and tab where it was made' : 'this tool and tab'}. It holds no credential and makes no call.`}
      onClose={onClose}
      footer={
        <>
          <UploadNote leaves={needsShort || short !== undefined}>
            {short && `Stored on ${location.host} until you delete it.`}
            {needsShort && `This uploads the document and settings to ${location.host}.`}
            {!short && !needsShort && 'It is all in the link. Nothing reaches a server.'}
          </UploadNote>
          {needsShort ? (
            <Button variant="primary" {...shorten}>
              Create short link
            </Button>
          ) : (
            <CopyButton variant="primary" small={false} disabled={!url} text={url ?? ''}>
              Copy link
            </CopyButton>
          )}
        </>
      }
    >
      {documentUrl && isShareableUrl(documentUrl) && (
        <div className="flex flex-wrap items-center gap-2">
          <span className="font-medium text-xs">The link carries</span>
          <Segmented<keyof typeof LINK_CONTENTS>
            label="The link carries"
            options={LINK_CONTENTS}
            value={carried}
            onChange={setCarried}
          />
        </div>
      )}
      {error && (
        <Notice tone="bad" title="This cannot be shared yet">
          {error}
        </Notice>
      )}
      {isLost && <Notice tone="warn">The server no longer has your last short link, so it opens for nobody.</Notice>}
      <Warnings title="Kept out of the link" warnings={withheld} />
      {needsShort && (
        <Notice title="Too large to fit in a link">
          A link would pass {counted(MAX_LENGTH, 'character')}. A short link is stored on the server instead, where
          anyone who has it can read it until you delete it.
        </Notice>
      )}
      {!error && !needsShort && (
        <AddressField
          label={short ? 'Short link' : 'Link'}
          url={url ?? ''}
          hint={url ? hintOf(url, carried) : 'Packing…'}
        />
      )}
      {!short && link && link.length > SAFE_LENGTH && (
        <Notice
          title="Some chats and mail programs cut a link this long"
          actions={
            <Button small {...shorten}>
              Create short link
            </Button>
          }
        >
          A short link uploads the document and settings to {location.host}. Anyone who has it can read them until you
          delete it.
        </Notice>
      )}
      <OwnedList
        title="Your short links"
        hint="Only this browser can delete them."
        items={links}
        onDelete={deleteShortLink}
      />
    </Dialog>
  );
}

function hintOf(url: string, carried: keyof typeof LINK_CONTENTS): string {
  return [
    `${counted(url.length, 'character')}.`,
    ...(carried === 'url' ? ['Whoever opens it sees the URL, and fetches it with a click.'] : []),
    ...(isLoopbackUrl(url) ? ['This playground is on localhost, so the link opens on this machine only.'] : []),
  ].join(' ');
}

/** `link` is absent when it would be too long to offer. */
function useFragmentLink(url: string | undefined) {
  const view = usePlayground(useShallow(viewOf));
  const wasFetched = usePlayground((state) => state.draft?.url !== undefined);
  const blocker = useBlocked();
  const { value, error, fresh } = useEngine('linkFragment', blocker ? undefined : [view, { url, wasFetched }]);
  const link = fresh && value?.fragment ? `${location.origin}/#${value.fragment}` : undefined;
  return {
    link: link && link.length <= MAX_LENGTH ? link : undefined,
    error: blocker ?? error,
    withheld: value?.withheld ?? [],
    isReady: fresh && value !== undefined,
  };
}
