import { FolderOpen } from 'lucide-react';
import { lazy, Suspense } from 'react';
import { Button } from '../ui/button.tsx';
import { useOpenDialog } from './open.ts';

const OpenDialog = lazy(async () => ({ default: (await import('./open-dialog.tsx')).OpenDialog }));

export function OpenButton() {
  const shown = useOpenDialog((state) => state.shown);
  return (
    <>
      <Button small icon={FolderOpen} onClick={() => useOpenDialog.setState({ shown: {} })}>
        Open
      </Button>
      <Suspense>
        {shown && (
          <OpenDialog key={shown.url} url={shown.url} onClose={() => useOpenDialog.setState({ shown: undefined })} />
        )}
      </Suspense>
    </>
  );
}
