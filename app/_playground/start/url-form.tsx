import { type FormEvent, useState } from 'react';
import type { Choices } from '../state/drafts.ts';
import { usePlayground } from '../state/store.ts';
import { AllowHosts } from '../try/allow-hosts.tsx';
import { Button } from '../ui/button.tsx';
import { TextField } from '../ui/field.tsx';
import { Notice } from '../ui/notice.tsx';
import { useTask } from '../ui/use-task.ts';
import { openLink, openUrl, openUrlThroughServer } from './open.ts';

const SHORT_LINK = /^https?:\/\/[^/]+\/s\/[\w-]{22}$/;

export function UrlForm({
  url: given = '',
  choices,
  onOpened,
}: {
  url?: string;
  choices?: Choices;
  onOpened?(): void;
}) {
  const [url, setUrl] = useState(given);
  const [refused, setRefused] = useState<string>();
  const cancel = usePlayground((state) => state.work?.cancel);
  const { run, busy, error } = useTask();

  const fetchHere = (event: FormEvent) => {
    event.preventDefault();
    setRefused(undefined);
    run(async () => {
      if (!/^https?:/i.test(url)) throw new Error('A document URL starts with http:// or https://.');
      if (!choices && openLink(url)) return;
      if (await openUrl(url, choices)) onOpened?.();
      else setRefused(url);
    });
  };
  const fetchThere = (address: string) => run(() => openUrlThroughServer(address, choices).then(onOpened));

  return (
    <div className="space-y-2">
      <form onSubmit={fetchHere} className="flex items-end gap-2">
        <TextField
          label="Document URL"
          type="url"
          required
          placeholder="https://api.example.com/openapi.json"
          value={url}
          onChange={(event) => setUrl(event.target.value)}
        />
        <Button type="submit" variant={given ? 'primary' : 'secondary'} disabled={busy}>
          {busy ? 'Fetching…' : 'Fetch'}
        </Button>
        {busy && <Button onClick={cancel}>Cancel</Button>}
      </form>
      {refused && (
        <>
          <Notice
            tone="warn"
            title={`Your browser could not read ${new URL(refused).host}`}
            actions={
              <Button small disabled={busy} onClick={() => fetchThere(refused)}>
                Fetch through the server
              </Button>
            }
          >
            Most likely that site does not let other pages read it (CORS). This page's server can fetch it for you: it
            then sees the URL and the document, stores neither, and reaches public hosts only.
          </Notice>
          <AllowHosts origins={[new URL(refused).origin]} />
        </>
      )}
      {error && (
        <Notice tone="bad">
          {refused ? `${error}\nYou can download the document and open the file instead.` : error}
        </Notice>
      )}
      {(error || refused) && SHORT_LINK.test(url) && (
        <Notice>
          This looks like a short link of another playground, which only that one can open:{' '}
          <a href={url} target="_blank" rel="noreferrer" className="underline">
            open it there
          </a>
          .
        </Notice>
      )}
    </div>
  );
}
