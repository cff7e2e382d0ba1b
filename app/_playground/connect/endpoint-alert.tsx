import { RefreshCw, TriangleAlert } from 'lucide-react';
import { toast } from 'sonner';
import { useOutputDialog } from '../export/output-buttons.tsx';
import { useBlocked } from '../state/edits.ts';
import { Button } from '../ui/button.tsx';
import { showError } from '../ui/toast.ts';
import { updateEndpoints, useEndpointViews, useHosting } from './client-endpoints.ts';
import { type EndpointState, mostUrgent, updateLabel } from './endpoint-state.ts';

const LOOK = 'border-transparent! bg-warn-soft! text-warn max-sm:order-last max-sm:w-full';
const LABELS: Partial<Record<EndpointState, string>> = {
  moved: 'Endpoint calls another host',
  expired: 'Endpoint expired',
  deleted: 'Endpoint deleted',
  unknown: 'Endpoint unreachable',
};

/** In the header, for as long as an endpoint of the open API does not serve what is on screen. */
export default function EndpointAlert() {
  const views = useEndpointViews();
  const { work } = useHosting();
  const blocker = useBlocked();
  const urgent = mostUrgent(views);
  if (!urgent) return null;
  if (urgent.state !== 'stale') {
    return (
      <Button small icon={TriangleAlert} className={LOOK} onClick={() => useOutputDialog.setState({ open: 'connect' })}>
        {LABELS[urgent.state]}
      </Button>
    );
  }
  return (
    <Button
      small
      icon={RefreshCw}
      className={LOOK}
      disabled={work !== undefined || blocker !== undefined}
      title="Your clients still get an earlier version. This sends the document and settings to the server."
      onClick={() => updateEndpoints().then((report) => toast.success(report), showError)}
    >
      {updateLabel(views)}
    </Button>
  );
}
