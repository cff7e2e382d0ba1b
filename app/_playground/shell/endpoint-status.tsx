import { RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import { publishEndpoint, useEndpoint } from '../state/endpoints.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { showError } from '../ui/toast.ts';

/** Offers to update the draft's hosted endpoint once the draft has changed. */
export function EndpointStatus() {
  const { endpoint, outdated } = useEndpoint();
  const [busy, setBusy] = useState(false);
  const isBroken = usePlayground((state) => state.documentProblem !== undefined);
  if (!endpoint || !outdated || isBroken) return null;

  const update = async () => {
    setBusy(true);
    const { id } = await publishEndpoint(endpoint.upstream);
    if (id === endpoint.id) toast.success('The endpoint now serves your changes, at the same URL.');
    else toast('The old endpoint is gone or may not reach this server, so there is a new one. Connect shows its URL.');
  };
  return (
    <Button
      small
      icon={RefreshCw}
      disabled={busy}
      title="Your hosted endpoint still serves an earlier version. This sends the document and settings to the server."
      onClick={() =>
        update()
          .catch(showError)
          .finally(() => setBusy(false))
      }
      className="border-transparent! bg-warn-soft! text-warn max-sm:order-last max-sm:w-full"
    >
      Update endpoint
    </Button>
  );
}
