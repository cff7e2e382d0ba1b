import { RefreshCw } from 'lucide-react';
import { useEngine } from '../engine/use-engine.ts';
import { AddressField } from '../share/address-field.tsx';
import { OwnedList } from '../share/owned-list.tsx';
import { useBlocked } from '../state/edits.ts';
import { SERVER_DOWN } from '../state/outage.ts';
import { usePlayground } from '../state/store.ts';
import { AllowHosts } from '../try/allow-hosts.tsx';
import { Badge, type Tone } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { CopyButton } from '../ui/copy-button.tsx';
import { hostsOf } from '../ui/hosts.ts';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/section.tsx';
import { useAction } from '../ui/use-action.ts';
import { updateEndpoints, useEndpointViews, useHosting } from './client-endpoints.ts';
import { deleteEndpoint, noteEndpoint } from './endpoint-requests.ts';
import { CredentialChoice, SignInSetup } from './endpoint-sign-in.tsx';
import { type EndpointState, type EndpointView, isGone, isUsable, UPSTREAMS, updateLabel } from './endpoint-state.ts';
import type { Setup } from './use-setup.ts';

const BADGES: Record<EndpointState, [label: string, tone: Tone]> = {
  checking: ['Checking…', 'neutral'],
  running: ['Running', 'neutral'],
  current: ['Current', 'good'],
  stale: ['Earlier version', 'warn'],
  moved: ['Earlier version, other host', 'warn'],
  expired: ['Expired', 'bad'],
  deleted: ['Deleted', 'bad'],
  unknown: ['State unknown', 'neutral'],
};

const NEW_URL = 'A new endpoint has a new URL, which each client needs in its config.';

function StateBadge({ state }: { state: EndpointState }) {
  const [label, tone] = BADGES[state];
  return <Badge tone={tone}>{label}</Badge>;
}

export function HostedEndpoint({ setup: { upstream, kind, choose, views, main } }: { setup: Setup }) {
  const { value: draftOrigins } = useEngine('origins', []);
  const usable = isUsable(main?.state) ? main?.endpoint : undefined;
  const origins = (main && !isGone(main.state) ? main.endpoint.origins : draftOrigins) ?? [];
  const providerOrigins = usable?.signIn?.providers.flatMap((provider) => provider.origins) ?? [];
  const hosts = origins.length > 0 ? hostsOf(origins) : 'the real API';
  return (
    <>
      <Section
        title="Answers"
        hint={upstream === 'live' ? `From ${hosts}.` : "From the document's examples. Nothing is called."}
        actions={
          <Segmented
            label="Answers"
            options={UPSTREAMS}
            value={upstream}
            onChange={(chosen) => choose({ upstream: chosen })}
          />
        }
      />
      {upstream === 'live' && <CredentialChoice signIn={kind.signIn} onChange={(signIn) => choose({ signIn })} />}
      {upstream === 'live' && draftOrigins?.length === 0 && (
        <Notice tone="warn" title="There is no server to call">
          No chosen tool has an address, so live calls would fail. Set the base URL in Settings, or choose Sample.
        </Notice>
      )}
      {main && (
        <div className="flex items-end gap-2">
          <AddressField
            label={
              <span className="flex items-center gap-1.5 whitespace-nowrap">
                Endpoint URL <StateBadge state={main.state} />
              </span>
            }
            url={main.endpoint.url}
          />
          <CopyButton variant="secondary" small={false} disabled={isGone(main.state)} text={main.endpoint.url}>
            Copy URL
          </CopyButton>
        </div>
      )}
      {main && <StateNotice view={main} draftOrigins={draftOrigins ?? []} />}
      <UpdateNotice views={views} />
      {usable && upstream === 'live' && <AllowHosts origins={[...usable.origins, ...providerOrigins]} />}
      {usable?.signIn && <SignInSetup endpoint={usable} signIn={usable.signIn} />}
      <Endpoints
        title="Other endpoints of this API"
        views={views.filter((view) => view !== main && view.endpoint.upstream === upstream)}
      />
    </>
  );
}

function StateNotice({ view: { endpoint, state }, draftOrigins }: { view: EndpointView; draftOrigins: string[] }) {
  const { successor } = useHosting();
  if (isGone(state)) {
    return (
      <Notice tone="warn" title={`This endpoint ${state === 'expired' ? 'has expired' : 'no longer exists'}`}>
        Clients that use its URL get an error. {NEW_URL}
      </Notice>
    );
  }
  if (state === 'moved') {
    return (
      <Notice tone="warn" title="This endpoint cannot be updated">
        It still serves the earlier version, from {hostsOf(endpoint.origins)}. Your clients' credentials are for that
        host, so it may not call {hostsOf(draftOrigins.filter((origin) => !endpoint.origins.includes(origin)))}.{' '}
        {NEW_URL}
      </Notice>
    );
  }
  if (state === 'unknown')
    return <Notice title="Its state is not known">{SERVER_DOWN} This is checked again when it is back.</Notice>;
  return (
    successor === endpoint.id && (
      <Notice tone="accent" title="This URL is new">
        Clients that have the earlier URL do not follow. Give each the config below.
      </Notice>
    )
  );
}

function UpdateNotice({ views }: { views: EndpointView[] }) {
  const { work } = useHosting();
  const blocker = useBlocked();
  const [, run] = useAction();
  const stale = views.filter(({ state }) => state === 'stale');
  const [first] = stale;
  if (!first) return null;
  const which =
    stale.length > 1 ? `${stale.length} endpoints serve` : `The ${UPSTREAMS[first.endpoint.upstream]} endpoint serves`;
  return (
    <Notice
      tone="accent"
      title={`${which} an earlier version`}
      actions={
        <Button small icon={RefreshCw} disabled={Boolean(work ?? blocker)} onClick={() => run(updateEndpoints)}>
          {updateLabel(views)}
        </Button>
      }
    >
      Updating uploads the document again. No URL changes.
    </Notice>
  );
}

export function EndpointList() {
  return (
    <Endpoints
      title="Your endpoints"
      hint="Anyone who has the URL can use one. It expires when left idle, and only this browser can delete it."
      views={useEndpointViews('all')}
    />
  );
}

function Endpoints({ views, ...labels }: { title: string; hint?: string; views: EndpointView[] }) {
  const project = usePlayground((state) => state.project);
  return (
    <OwnedList
      {...labels}
      items={views.map(({ endpoint, state }) => ({ ...endpoint, state }))}
      badges={(item) => (
        <>
          <Badge>{UPSTREAMS[item.upstream]}</Badge>
          {item.signIn && <Badge>Sign-in</Badge>}
          <StateBadge state={item.state} />
          {item.state === 'running' && (
            <button
              type="button"
              className="link text-xs"
              title="It serves what it does now, until you update it."
              onClick={() => noteEndpoint(item, { project })}
            >
              Use for the open API
            </button>
          )}
        </>
      )}
      onDelete={(item) => deleteEndpoint(item)}
    />
  );
}
