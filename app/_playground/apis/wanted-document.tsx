import { useEffect, useState } from 'react';
import { isUrl } from '../../../lib/base/url.ts';
import { useOpenDialog } from '../start/open.ts';
import { UrlForm } from '../start/url-form.tsx';
import { openDraft } from '../state/drafts.ts';
import { withOverlays } from '../state/overlays.ts';
import { type Arrival, usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Notice } from '../ui/notice.tsx';
import { showError } from '../ui/toast.ts';
import { useAction } from '../ui/use-action.ts';
import { deleteVersions, listApis, readVersion } from './autosave.ts';
import { type ApiEntry, nameOf } from './list.ts';

/** As a new version, so that the settings which the API had are kept too. */
async function applyTo(api: ApiEntry): Promise<void> {
  const { draft, settings, overlays } = usePlayground.getState();
  const stored = await readVersion(api.versions[0].id);
  if (!stored || !draft) throw new Error('That API has been deleted.');
  const choices = { settings, overlays: withOverlays(stored.overlays, overlays), project: api.id };
  await openDraft({ ...stored.draft, ...choices }, 'Applied the settings of the config');
  await deleteVersions([draft.id]);
}

/** For a config that came without its document. */
export function WantedDocument({ wanted = '', openBefore }: Arrival) {
  const [before, setBefore] = useState<ApiEntry>();
  const [isBusy, run] = useAction();
  useEffect(() => {
    listApis().then((apis) => setBefore(apis.find(({ id }) => id === openBefore)), showError);
  }, [openBefore]);
  const canFetch = isUrl(wanted);
  return (
    <section aria-label="The config's document">
      <Notice
        tone="accent"
        title="This config needs its document"
        actions={
          <>
            <Button
              small
              variant={canFetch ? 'secondary' : 'primary'}
              onClick={() => useOpenDialog.setState({ shown: {} })}
            >
              Choose the document
            </Button>
            {before && (
              <Button small className="max-w-full" disabled={isBusy} onClick={() => run(() => applyTo(before))}>
                <span className="truncate">Apply to {nameOf(before)}</span>
              </Button>
            )}
          </>
        }
      >
        <p>
          It names <code>{wanted}</code>. Its settings are kept for the document that you {canFetch && 'fetch, '}choose,
          drop or paste now.
        </p>
        {canFetch && (
          <div className="max-w-xl pt-2">
            <UrlForm key={wanted} url={wanted} />
          </div>
        )}
      </Notice>
    </section>
  );
}
