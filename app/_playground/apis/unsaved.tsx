import { Download } from 'lucide-react';
import { useOpenDialog } from '../start/open.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { useAction } from '../ui/use-action.ts';
import { listApis, saveNow, useUnsaved } from './autosave.ts';
import { downloadBackup } from './backup.ts';

async function download(project: string): Promise<void> {
  const api = (await listApis()).find(({ id }) => id === project);
  if (api) await downloadBackup(api);
}

/** Stays for as long as some work is in this tab alone. */
export function Unsaved() {
  const refused = Object.values(useUnsaved().saves).filter(({ problem }) => problem);
  const [isBusy, run] = useAction();
  const names = new Map(refused.map(({ version, entry }) => [version.project, entry.title || version.draft.name]));
  return (
    <Notice
      tone="bad"
      title="Your latest work is not saved"
      actions={
        <>
          {[...names].map(([project, name]) => (
            <Button
              key={project}
              small
              icon={Download}
              className="max-w-full"
              onClick={() => run(() => download(project))}
            >
              <span className="truncate">Download {name}</span>
            </Button>
          ))}
          <Button small onClick={() => useOpenDialog.setState({ shown: {} })}>
            Make room
          </Button>
          <Button small disabled={isBusy} onClick={() => run(saveNow)}>
            Try again
          </Button>
        </>
      }
    >
      {refused.at(-1)?.problem} Nothing was deleted. Before you close this tab, download a backup, which opens here like
      any file.
    </Notice>
  );
}
