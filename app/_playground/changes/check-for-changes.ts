import { toast } from 'sonner';
import { messageOf } from '../../../lib/base/errors.ts';
import { fetchInBrowser, fetchThroughServer, useOpenDialog } from '../start/open.ts';
import { openDraft } from '../state/drafts.ts';
import { usePlayground } from '../state/store.ts';
import { isAbort } from '../ui/toast.ts';

/** Fetches the document again, the way that it first came. A text that differs becomes its API's next version. */
export async function checkForChanges(): Promise<void> {
  const { draft, project, arrival } = usePlayground.getState();
  if (!draft?.url) return;
  const { fetched = { address: draft.url } } = draft;
  const { address, throughServer } = fetched;
  const { host } = new URL(address);
  const id = 'check-for-changes';
  try {
    const { document } = (await (throughServer ? fetchThroughServer : fetchInBrowser)(address)) ?? {};
    if (!document)
      throw new Error(`Your browser could not read ${host}. It may be down, or not allow other pages (CORS).`);
    if (usePlayground.getState().draft?.id !== draft.id) return;
    const isSame = document.url === draft.url && [draft.text, draft.original].includes(document.text);
    if (isSame) return void toast(`The document on ${host} has not changed.`, { id, action: undefined });
    toast.dismiss(id);
    // A draft that never loaded belongs to no API yet.
    await openDraft(
      { ...document, fetched, pristine: 'url', project: arrival ? undefined : project },
      'Fetched a new version',
    );
  } catch (error) {
    if (isAbort(error)) return;
    const action = { label: 'Other ways', onClick: () => useOpenDialog.setState({ shown: { url: address } }) };
    toast.error(messageOf(error), { id, action, duration: 12_000 });
  }
}
