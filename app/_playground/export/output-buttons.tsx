import { Download, Link2, Plug } from 'lucide-react';
import { useEffect, useState } from 'react';
import { lazyDialog } from '../shell/lazy-part.tsx';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';

const DIALOGS = {
  share: lazyDialog(() => import('../share/share-dialog.tsx')),
  export: lazyDialog(() => import('./export-dialog.tsx')),
  connect: lazyDialog(() => import('../connect/connect-dialog.tsx')),
};
const LinkOpener = lazyDialog(() => import('../share/link-opener.tsx'));

/** The Share, Export and Connect buttons, and the opener of shared links. The dialogs load lazily. */
export function OutputButtons() {
  const hasPreview = usePlayground((state) => state.overview !== undefined);
  const [open, setOpen] = useState<keyof typeof DIALOGS>();
  const [address, setAddress] = useState<string>();
  const OpenDialog = open && DIALOGS[open];

  useEffect(() => {
    const look = () => {
      if (/^#v\d/.test(location.hash) || location.pathname.startsWith('/s/')) setAddress(location.href);
    };
    look();
    addEventListener('hashchange', look);
    return () => removeEventListener('hashchange', look);
  }, []);

  return (
    <>
      <Button small icon={Link2} disabled={!hasPreview} onClick={() => setOpen('share')}>
        <span className="max-sm:sr-only">Share</span>
      </Button>
      <Button small icon={Download} disabled={!hasPreview} onClick={() => setOpen('export')}>
        <span className="max-sm:sr-only">Export</span>
      </Button>
      <Button small icon={Plug} variant="primary" disabled={!hasPreview} onClick={() => setOpen('connect')}>
        Connect
      </Button>
      {OpenDialog && <OpenDialog onClose={() => setOpen(undefined)} />}

      {address && <LinkOpener key={address} address={address} onClose={() => setAddress(undefined)} />}
    </>
  );
}
