import { Download, Link2, Plug } from 'lucide-react';
import { useEffect, useState } from 'react';
import { create } from 'zustand';
import { lazyDialog } from '../shell/lazy-part.tsx';
import { settled } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { refusedEdit } from '../state/typed.ts';
import { Button } from '../ui/button.tsx';

const DIALOGS = {
  share: lazyDialog(() => import('../share/share-dialog.tsx')),
  export: lazyDialog(() => import('./export-dialog.tsx')),
  connect: lazyDialog(() => import('../connect/connect-dialog.tsx')),
};
const LinkOpener = lazyDialog(() => import('../share/link-opener.tsx'));

export const useOutputDialog = create<{ open?: keyof typeof DIALOGS }>(() => ({}));
const setOpen = (open?: keyof typeof DIALOGS) => useOutputDialog.setState({ open });

/** Applies what is being typed first. If that is refused, the dialog would only cover the place to fix it. */
async function openSettled(dialog: keyof typeof DIALOGS): Promise<void> {
  await settled().catch(() => "A document's error is explained in the dialog.");
  if (!refusedEdit(usePlayground.getState())) setOpen(dialog);
}

/** The Share, Export and Connect buttons, and the opener of shared links. The dialogs load lazily. */
export function OutputButtons() {
  const isOffered = usePlayground((state) => state.overview !== undefined && !refusedEdit(state));
  const { open } = useOutputDialog();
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
      <Button small icon={Link2} disabled={!isOffered} onClick={() => openSettled('share')}>
        <span className="max-sm:sr-only">Share</span>
      </Button>
      <Button small icon={Download} disabled={!isOffered} onClick={() => openSettled('export')}>
        <span className="max-sm:sr-only">Export</span>
      </Button>
      <Button small icon={Plug} variant="primary" disabled={!isOffered} onClick={() => openSettled('connect')}>
        Connect
      </Button>
      {OpenDialog && <OpenDialog onClose={() => setOpen(undefined)} />}
      {/* The person's own API must not be taken for the link's while that loads. */}
      {address && <div className="fixed inset-0 z-30 bg-canvas" />}
      {address && <LinkOpener key={address} address={address} onClose={() => setAddress(undefined)} />}
    </>
  );
}
