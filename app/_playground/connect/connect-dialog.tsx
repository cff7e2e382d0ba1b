import { Upload } from 'lucide-react';
import { useState } from 'react';
import type { Connection } from '../../../lib/export/exported.ts';
import type { Upstream } from '../../../lib/hosting/api-types.ts';
import { Whereabouts } from '../export/advice.tsx';
import { Rail } from '../export/rail.tsx';
import { downloadExport, useAction, useDocumentUrl, useExportPreview } from '../export/use-export.ts';
import { publishEndpoint, useEndpoint } from '../state/endpoints.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Segmented } from '../ui/choice.tsx';
import { Dialog } from '../ui/dialog.tsx';
import { Notice } from '../ui/notice.tsx';
import { countOf } from '../ui/numbers.ts';
import { CLIENTS, useClient } from './choices.ts';
import { ClientConfig, InstallButton } from './client-config.tsx';
import { EndpointList, EndpointWay } from './endpoint-way.tsx';
import { ExtensionPreview } from './extension-preview.tsx';
import { BundleWay, DownloadButton, EXAMPLE_PATH, EXAMPLE_URL, ServeWay } from './local-ways.tsx';

const WAYS = { endpoint: 'Hosted', bundle: 'Bundle', serve: 'From a URL' };
/** Claude Desktop's connectors cannot reach localhost, so there the extension, which is stdio, comes first. */
const DESKTOP_WAYS = { extension: 'Extension', ...WAYS };
type Way = keyof typeof DESKTOP_WAYS;

export default function ConnectDialog({ onClose }: { onClose(): void }) {
  const { client } = useClient();
  const toolCount = usePlayground((state) => state.overview?.toolCount ?? 0);
  const ways = client === 'claude-desktop' ? DESKTOP_WAYS : WAYS;
  const [chosenWay, setWay] = useState<Way>('extension');
  const way = chosenWay in ways ? chosenWay : 'endpoint';
  const [upstream, setUpstream] = useState<Upstream>(useEndpoint().endpoint?.upstream ?? 'live');
  const { endpoint } = useEndpoint(upstream);
  const [serverPath, setServerPath] = useState('');
  const [documentUrl, setDocumentUrl] = useState(useDocumentUrl() ?? '');
  const [isBusy, run] = useAction();

  const address = { endpoint: endpoint?.url, bundle: serverPath, serve: documentUrl, extension: undefined }[
    way
  ]?.trim();
  const [target, options] =
    way === 'extension' ? (['mcpb', {}] as const) : [client, { connection: connectionOf(way, address, upstream) }];
  const { preview, error, isReady } = useExportPreview(target, options);
  const isShown = !error && preview && (preview.packedAs !== undefined) === (way === 'extension');

  function primaryButton() {
    if (way === 'extension')
      return <DownloadButton target="mcpb" variant="primary" className="max-sm:w-full" disabled={!isReady} />;
    if (way === 'endpoint' && !endpoint) {
      return (
        <Button
          variant="primary"
          icon={Upload}
          className="max-sm:w-full"
          disabled={error !== undefined}
          aria-busy={isBusy}
          onClick={() => isBusy || run(() => publishEndpoint(upstream))}
        >
          {isBusy ? 'Creating…' : 'Create endpoint'}
        </Button>
      );
    }
    return <InstallButton client={CLIENTS[client].label} preview={address && isReady ? preview : undefined} />;
  }

  return (
    <Dialog
      wide
      title="Connect"
      description={`Use ${countOf(toolCount, 'tool')} in your MCP client. Configs hold placeholders, never a credential.`}
      onClose={onClose}
      footer={
        <>
          <Whereabouts leaves={way === 'endpoint'}>
            {way !== 'endpoint' && 'Made in this browser. Nothing is uploaded.'}
            {way === 'endpoint' &&
              `${endpoint ? 'The document and settings are stored on' : 'This uploads the document and settings to'} ${location.host}.`}
          </Whereabouts>
          {primaryButton()}
        </>
      }
    >
      <Rail label="Client" items={CLIENTS} value={client} onChange={(chosen) => useClient.setState({ client: chosen })}>
        <div className="flex flex-wrap items-center justify-between gap-2">
          <h3 className="font-semibold">Where the server runs</h3>
          <Segmented<Way>
            label="Where the server runs"
            options={ways as typeof DESKTOP_WAYS}
            value={way}
            onChange={setWay}
          />
        </div>
        {way === 'endpoint' && <EndpointWay upstream={upstream} onChange={setUpstream} />}
        {way === 'bundle' && <BundleWay value={serverPath} onChange={setServerPath} />}
        {way === 'serve' && <ServeWay value={documentUrl} onChange={setDocumentUrl} />}
        {error && <Notice tone="bad">{error}</Notice>}
        {isShown && way === 'extension' && <ExtensionPreview preview={preview} />}
        {isShown && way !== 'extension' && (
          <ClientConfig
            preview={preview}
            isExample={!address}
            onDownload={() => run(() => downloadExport(target, options))}
          />
        )}
        {way === 'endpoint' && <EndpointList />}
      </Rail>
    </Dialog>
  );
}

/** Until there is an address, an example stands in, so that the config can be seen first. */
function connectionOf(way: keyof typeof WAYS, address: string | undefined, upstream: Upstream): Connection {
  if (way === 'bundle') return { kind: way, serverPath: address || EXAMPLE_PATH };
  if (way === 'serve') return { kind: way, documentUrl: address || EXAMPLE_URL };
  return { kind: way, url: address ?? `${location.origin}/mcp/ENDPOINT_ID`, isSample: upstream === 'sample' };
}
