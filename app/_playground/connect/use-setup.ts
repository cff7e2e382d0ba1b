import { useState } from 'react';
import { sourceVariable } from '../../../lib/call/credential-names.ts';
import type { Connection, Target } from '../../../lib/export/targets.ts';
import type { Upstream } from '../../../lib/hosting/api-types.ts';
import { useDocumentUrl, useExportPreview } from '../export/use-export.ts';
import { usePlayground } from '../state/store.ts';
import { rememberPath, useClient, useServerPaths } from './choices.ts';
import { useEndpointViews } from './client-endpoints.ts';
import { isUsable, mainEndpoint, mostUrgent } from './endpoint-state.ts';
import { EXAMPLE_PATH, EXAMPLE_SERVER, EXAMPLE_URL } from './local-ways.tsx';

export type Way = Connection['kind'] | 'extension' | 'own';

const WAYS = { endpoint: 'Hosted', bundle: 'Bundle', serve: 'From a URL', own: 'Your server' };
/** Claude Desktop's connectors cannot reach localhost, so there the extension, which is stdio, comes first. */
const DESKTOP_WAYS = { extension: 'Extension', ...WAYS };

interface Choices {
  way: Way;
  upstream: Upstream;
  signIn: boolean;
  serverPath: string;
  documentUrl: string;
  serverUrl: string;
  tokenVariable: string;
}

/** What the person has chosen in the Connect dialog, and the export that follows from it. */
export function useSetup() {
  const { client } = useClient();
  const serverName = usePlayground((state) => state.overview?.serverName);
  const project = usePlayground((state) => state.project);
  const views = useEndpointViews();
  const urgent = mostUrgent(views);
  const first = (urgent ?? views[0])?.endpoint;
  const [choices, setChoices] = useState<Choices>({
    way: urgent ? 'endpoint' : 'extension',
    upstream: first?.upstream ?? 'live',
    signIn: first?.signIn !== undefined,
    serverPath: useServerPaths().paths[project] ?? '',
    documentUrl: useDocumentUrl() ?? '',
    serverUrl: '',
    // A client's servers share one environment, and none may get another's token.
    tokenVariable: sourceVariable('TOOLWRIGHT_TOKEN', { namespace: serverName }),
  });
  const kind = { upstream: choices.upstream, signIn: choices.signIn && choices.upstream === 'live' };
  const main = mainEndpoint(views, kind);
  const ways = (client === 'claude-desktop' ? DESKTOP_WAYS : WAYS) as Record<Way, string>;
  const way = choices.way in ways ? choices.way : 'endpoint';
  const addresses = {
    endpoint: isUsable(main?.state) ? main?.endpoint.url : undefined,
    bundle: choices.serverPath,
    serve: choices.documentUrl,
    own: choices.serverUrl,
    extension: '',
  };
  const address = addresses[way]?.trim();
  const target: Target = way === 'extension' ? 'mcpb' : client;
  const options = { connection: connectionOf(way, address, choices) };
  function choose(change: Partial<Choices>): void {
    setChoices({ ...choices, ...change });
    if (change.serverPath !== undefined) rememberPath(project, change.serverPath);
  }
  return {
    ...choices,
    choose,
    client,
    ways,
    way,
    views,
    kind,
    main,
    address,
    target,
    options,
    ...useExportPreview(target, options),
  };
}

export type Setup = ReturnType<typeof useSetup>;

/** Until there is an address, an example stands in, so that the config can be seen first. */
function connectionOf(
  way: Way,
  address: string | undefined,
  { upstream, signIn, tokenVariable }: Choices,
): Connection | undefined {
  if (way === 'extension') return undefined;
  if (way === 'bundle') return { kind: way, serverPath: address || EXAMPLE_PATH };
  if (way === 'serve') return { kind: way, documentUrl: address || EXAMPLE_URL };
  if (way === 'own')
    return { kind: 'endpoint', url: address || EXAMPLE_SERVER, tokenVariable: tokenVariable.trim() || undefined };
  const isSample = upstream === 'sample';
  return { kind: way, url: address ?? `${location.origin}/mcp/ENDPOINT_ID`, isSample, signIn: signIn && !isSample };
}
