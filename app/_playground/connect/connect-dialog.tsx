import { Upload } from 'lucide-react';
import { useState } from 'react';
import { counted } from '../../../lib/base/wording.ts';
import { UploadNote } from '../export/advice.tsx';
import { Rail } from '../export/rail.tsx';
import { downloadExport } from '../export/use-export.ts';
import { endpointsOf, useEndpoints } from '../state/endpoints.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { Section } from '../ui/section.tsx';
import { useAction } from '../ui/use-action.ts';
import { CLIENTS, useClient } from './choices.ts';
import { ClientConfig, InstallButton } from './client-config.tsx';
import { createEndpoint, useHosting } from './client-endpoints.ts';
import { ExtensionPreview } from './extension-preview.tsx';
import { EndpointList, HostedEndpoint } from './hosted-endpoint.tsx';
import { DownloadButton, EXAMPLE_PATH, EXAMPLE_SERVER, EXAMPLE_URL, LocationField } from './local-ways.tsx';
import { type Setup, useSetup, type Way } from './use-setup.ts';

const HINTS: Record<Way, string> = {
  extension: 'Inside Claude Desktop, over stdio. Its connectors cannot reach localhost; an extension can.',
  endpoint: "On this playground's server, at a URL of its own.",
  bundle: 'On your machine, with Node alone. Download the bundle, unzip it, and say where it is.',
  serve: 'On your machine, for a document that keeps changing: it is read again every 15 minutes.',
  own: "Wherever you run it over HTTP, as with the bundle's Dockerfile.",
};

export default function ConnectDialog({ onClose }: { onClose(): void }) {
  const toolCount = usePlayground((state) => state.overview?.toolCount ?? 0);
  const endpointCount = useEndpoints(({ endpoints }) => endpointsOf(endpoints).length);
  const [wantsList, setWantsList] = useState(false);
  const isListing = wantsList && endpointCount > 0;
  const setup = useSetup();
  const list = { label: 'Your endpoints', count: endpointCount, isApart: true };

  function show(item: Setup['client'] | 'list'): void {
    setWantsList(item === 'list');
    if (item !== 'list') useClient.setState({ client: item });
  }

  return (
    <Dialog
      wide
      title="Connect"
      description={`Use ${counted(toolCount, 'tool')} in your MCP client. Configs hold placeholders, never a credential.`}
      onClose={onClose}
      footer={
        isListing ? (
          <>
            <UploadNote leaves>Their documents and settings are stored on {location.host}.</UploadNote>
            <Button onClick={onClose}>Done</Button>
          </>
        ) : (
          <Footer setup={setup} />
        )
      }
    >
      <Rail<Setup['client'] | 'list'>
        label="Client"
        items={endpointCount > 0 ? { ...CLIENTS, list } : CLIENTS}
        value={isListing ? 'list' : setup.client}
        onChange={show}
      >
        {isListing ? <EndpointList /> : <ClientSetup setup={setup} />}
      </Rail>
    </Dialog>
  );
}

function ClientSetup({ setup }: { setup: Setup }) {
  const { way, choose, preview, error } = setup;
  const [, run] = useAction();
  // The last preview stays until the next one comes, unless it is of the other kind.
  const isShown = !error && preview && (preview.packedAs !== undefined) === (way === 'extension');
  return (
    <>
      <Section
        title="Where the server runs"
        hint={HINTS[way]}
        actions={
          <Segmented<Way>
            label="Where the server runs"
            options={setup.ways}
            value={way}
            onChange={(chosen) => choose({ way: chosen })}
          />
        }
      />
      {way === 'endpoint' && <HostedEndpoint setup={setup} />}
      {way === 'bundle' && (
        <LocationField
          label="Path to server.mjs"
          example={EXAMPLE_PATH}
          value={setup.serverPath}
          onChange={(serverPath) => choose({ serverPath })}
        >
          <DownloadButton target="bundle" />
        </LocationField>
      )}
      {way === 'serve' && (
        <LocationField
          label="URL of the document"
          example={EXAMPLE_URL}
          value={setup.documentUrl}
          onChange={(documentUrl) => choose({ documentUrl })}
        />
      )}
      {way === 'own' && (
        <div className="grid gap-3 sm:grid-cols-2">
          <LocationField
            label="URL of the server"
            example={EXAMPLE_SERVER}
            value={setup.serverUrl}
            onChange={(serverUrl) => choose({ serverUrl })}
          />
          <LocationField
            label="Variable that holds its token"
            example="None: it needs no token"
            value={setup.tokenVariable}
            onChange={(tokenVariable) => choose({ tokenVariable })}
          />
        </div>
      )}
      <hr className="-mx-5" />
      {error && <Notice tone="bad">{error}</Notice>}
      {isShown && way === 'extension' && <ExtensionPreview preview={preview} />}
      {isShown && way !== 'extension' && (
        <ClientConfig
          preview={preview}
          isExample={!setup.address}
          onDownload={() => run(() => downloadExport(setup.target, setup.options))}
        />
      )}
    </>
  );
}

function Footer({ setup }: { setup: Setup }) {
  const isHosted = setup.way === 'endpoint';
  const hosted = setup.address
    ? 'The document and settings are stored on'
    : 'This uploads the document and settings to';
  return (
    <>
      <UploadNote leaves={isHosted}>
        {isHosted ? `${hosted} ${location.host}.` : 'Made in this browser. Nothing is uploaded.'}
      </UploadNote>
      <NextStep setup={setup} />
    </>
  );
}

function NextStep({ setup: { way, address, main, kind, client, preview, error, isReady } }: { setup: Setup }) {
  const [, run] = useAction();
  const isBusy = useHosting().work === 'creating';
  if (way === 'extension')
    return <DownloadButton target="mcpb" variant="primary" className="max-sm:w-full" disabled={!isReady} />;
  if (way !== 'endpoint' || address) {
    return <InstallButton client={CLIENTS[client].label} preview={preview} disabled={!address || !isReady} />;
  }
  return (
    <Button
      variant="primary"
      icon={Upload}
      className="max-sm:w-full"
      disabled={error !== undefined}
      aria-busy={isBusy}
      onClick={() => isBusy || run(() => createEndpoint(kind))}
    >
      {isBusy ? 'Creating…' : main ? 'Create a new endpoint' : 'Create endpoint'}
    </Button>
  );
}
