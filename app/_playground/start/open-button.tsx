import { FolderOpen } from 'lucide-react';
import { lazyDialog } from '../shell/lazy-part.tsx';
import { Button } from '../ui/button.tsx';
import { useOpenDialog } from './open.ts';

const OpenDialog = lazyDialog(async () => ({ default: (await import('./open-dialog.tsx')).OpenDialog }));

export function OpenButton() {
  const shown = useOpenDialog((state) => state.shown);
  return (
    <>
      <Button small icon={FolderOpen} onClick={() => useOpenDialog.setState({ shown: {} })}>
        Open
      </Button>

      {shown && (
        <OpenDialog key={shown.url} url={shown.url} onClose={() => useOpenDialog.setState({ shown: undefined })} />
      )}
    </>
  );
}
