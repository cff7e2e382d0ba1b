import { RefreshCw } from 'lucide-react';
import type { Upstream } from '../../../lib/hosting/api-types.ts';
import { useEngine } from '../engine/use-engine.ts';
import { AddressField } from '../share/address-field.tsx';
import { OwnedList } from '../share/owned-list.tsx';
import { deleteEndpoint, publishEndpoint, useEndpoint, useEndpoints } from '../state/endpoints.ts';
import { AllowHosts } from '../try/allow-hosts.tsx';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { hostsOf } from '../ui/hosts.ts';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/section.tsx';
import { useAction } from '../ui/use-action.ts';

const UPSTREAMS = { live: 'Live', sample: 'Sample' };

export function HostedEndpoint({ upstream, onChange }: { upstream: Upstream; onChange(upstream: Upstream): void }) {
  const { endpoint, outdated } = useEndpoint(upstream);
  const [isBusy, run] = useAction();
  const { value: draftOrigins } = useEngine('origins', []);
  const origins = endpoint?.origins ?? draftOrigins ?? [];
  const hosts = origins.length > 0 ? hostsOf(origins) : 'the real API';
  return (
    <>
      <Section
        title="Answers"
        hint={
          upstream === 'live'
            ? `From ${hosts}. Your client sends its credentials with each call; none is stored.`
            : "From the document's examples. Nothing is called."
        }
        actions={<Segmented label="Answers" options={UPSTREAMS} value={upstream} onChange={onChange} />}
      />
      {upstream === 'live' && draftOrigins?.length === 0 && (
        <Notice tone="warn" title="There is no server to call">
          No chosen tool has an address, so live calls would fail. Set the base URL in Settings, or choose Sample.
        </Notice>
      )}
      {endpoint && (
        <div className="flex items-end gap-2">
          <AddressField label="Endpoint URL" url={endpoint.url} />
          <CopyButton variant="secondary" small={false} text={endpoint.url}>
            Copy URL
          </CopyButton>
        </div>
      )}
      {outdated && (
        <Notice
          tone="accent"
          title="The endpoint serves an earlier version"
          actions={
            <Button small icon={RefreshCw} disabled={isBusy} onClick={() => run(() => publishEndpoint(upstream))}>
              Update endpoint
            </Button>
          }
        >
          Updating uploads the document again. The URL stays, unless the API has moved to another host.
        </Notice>
      )}
      {endpoint && upstream === 'live' && <AllowHosts origins={endpoint.origins} />}
    </>
  );
}

export function EndpointList() {
  const { endpoints } = useEndpoints();
  return (
    <OwnedList
      title="Your endpoints"
      hint="Anyone who has the URL can use one. It expires when left idle, and only this browser can delete it."
      items={endpoints}
      badges={({ upstream }) => <Badge tone={upstream === 'live' ? 'good' : 'neutral'}>{UPSTREAMS[upstream]}</Badge>}
      onDelete={deleteEndpoint}
    />
  );
}
