import { groupBy } from '../../base/group-by.ts';
import { hostOf, portOf } from '../../base/url.ts';
import { oneLine, someOf } from '../../base/wording.ts';
import type { Tool } from '../../mapping/catalog.ts';
import { createCatalog } from '../../mapping/create-catalog.ts';
import { MAX_LISTED_TOOLS } from '../../mapping/projection/compact.ts';
import { jsonText, yamlText } from '../quoting.ts';
import { serverName } from '../server-name.ts';
import type { Exported, ExportSource } from '../targets.ts';
import { documentText } from './gateway-document.ts';
import { type GatewaySource, gapWarnings, gatewaySource, settingWarnings, type ToolGap } from './gateway-source.ts';

const CA_BUNDLE = '/etc/ssl/certs/ca-certificates.crt';

function typed(name: string, type: string, fields: object = {}) {
  return { name, typed_config: { '@type': `type.googleapis.com/${type}`, ...fields } };
}

/** A whole Arion config: one loopback listener with the MCP filter, and one cluster that reaches `server`. */
function arionBootstrap(gateway: object, cluster: string, server: URL) {
  const connectionManager = typed(
    'envoy.filters.network.http_connection_manager',
    'envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager',
    {
      stat_prefix: 'mcp',
      codec_type: 'HTTP1',
      http_filters: [
        typed('arion.filters.http.mcp', 'arion.extensions.filters.http.mcp.mcp_gateway.v3.McpGateway', gateway),
        typed('envoy.filters.http.router', 'envoy.extensions.filters.http.router.v3.Router'),
      ],
      // Arion wants routes, though the MCP filter answers every request before them.
      route_config: {
        name: 'mcp',
        virtual_hosts: [{ name: 'mcp', domains: ['*'], routes: [{ match: { prefix: '/' }, route: { cluster } }] }],
      },
    },
  );
  const listener = {
    name: 'mcp',
    address: { socket_address: { address: '127.0.0.1', port_value: 8080 } },
    filter_chains: [{ name: 'mcp', filters: [connectionManager] }],
  };
  return { envoy_bootstrap: { static_resources: { listeners: [listener], clusters: [clusterOf(cluster, server)] } } };
}

function clusterOf(name: string, server: URL) {
  const address = hostOf(server);
  const socket_address = { address, port_value: portOf(server) };
  const tls = typed('envoy.transport_sockets.tls', 'envoy.extensions.transport_sockets.tls.v3.UpstreamTlsContext', {
    sni: address,
    common_tls_context: { validation_context: { trusted_ca: { filename: CA_BUNDLE } } },
  });
  return {
    name,
    type: /^[\d.]+$|:/.test(address) ? 'STATIC' : 'STRICT_DNS',
    connect_timeout: '5s',
    lb_policy: 'ROUND_ROBIN',
    load_assignment: {
      cluster_name: name,
      endpoints: [{ lb_endpoints: [{ endpoint: { address: { socket_address } } }] }],
    },
    ...(server.protocol === 'https:' && { transport_socket: tls }),
  };
}

const SOURCE_TYPE = 'type.googleapis.com/arion.extensions.filters.http.mcp.mcp_gateway.v3.OpenApiToolSource';
const REASONS_SHOWN = 8;

const GAPS: ToolGap[] = [
  [
    'It has no field for an upstream credential, so a proxy must add the one for',
    (tool) => tool.plan().security.length > 0,
  ],
  [
    'It drops the header and cookie parameters of',
    (tool) => tool.plan().parameters.some((at) => at.in === 'header' || at.in === 'cookie'),
  ],
];

export function exportArion({ catalog, settings }: ExportSource, hasWebsiteFields: boolean): Exported {
  const name = serverName(catalog);
  const { namespace = name } = catalog.settings;
  // Arion's search suits few clients, so `auto` never chooses it.
  const mode = catalog.settings.disclosure === 'auto' ? 'all' : catalog.settings.disclosure;
  const source = gatewaySource(catalog, localName);
  const entry = {
    namespace,
    cluster: `${name}_api`,
    // The default, PROGRESSIVE, is left unsaid, which suits both spellings of the field.
    ...(mode === 'all' && { [hasWebsiteFields ? 'tool_disclosure_mode' : 'disclosure_mode']: 'EAGER' }),
    upstream_policy: { authority: source.server.host, timeout: `${Number(catalog.settings.timeout.toFixed(3))}s` },
    skip_unsupported_operations: true,
    ...(source.tools.size < catalog.operations.length && { include_operations: [...source.tools.keys()] }),
  };
  const gateway = {
    server_info: { name, version: oneLine(catalog.version) || '1' },
    [mode === 'code' ? 'code_mode' : 'tools_mode']: {},
    open_api_tool_sources: [{ ...entry, spec: { filename: 'openapi.json' } }],
  };
  const resource = { '@type': SOURCE_TYPE, ...entry, spec: { inline_string: documentText(source.document) } };
  return {
    files: [
      { path: 'arion.yaml', content: yamlText(arionBootstrap(gateway, entry.cluster, source.server)) },
      { path: 'tool-source.json', content: jsonText(resource) },
      { path: 'openapi.json', content: `${documentText(source.document, 2)}\n` },
    ],
    steps: [
      `In this folder, run \`arion --config arion.yaml\`. It serves http://127.0.0.1:8080/mcp, under the namespace \`${namespace}\`.`,
      'Or have your control plane deliver `tool-source.json`, the `OpenApiToolSource` resource.',
    ],
    warnings: [
      ...unsupportedOperations(source, namespace),
      ...gapWarnings(source, GAPS),
      ...disclosureWarnings(mode, source),
      ...settingWarnings(settings, ['headers', 'annotations', 'outputSchema', 'pageSize', 'retries']),
    ],
  };
}

const NEEDS_UNLISTED_CALLS = 'needs a client that calls tools which are not listed; Claude Code and Gemini CLI do not';

function disclosureWarnings(mode: string, { tools }: GatewaySource): string[] {
  if (mode === 'code') return ['Code mode needs an Arion built with the `codemode` feature.'];
  if (mode === 'search') return [`Its progressive mode ${NEEDS_UNLISTED_CALLS}. For them, set \`disclosure: all\`.`];
  if (tools.size <= MAX_LISTED_TOOLS) return [];
  return [
    `It lists all ${tools.size} tools. \`disclosure: search\` chooses its progressive mode, which ${NEEDS_UNLISTED_CALLS}.`,
  ];
}

/** Arion puts the namespace in front by itself. */
function localName({ name, catalog }: Tool): string {
  const { namespace } = catalog.settings;
  return namespace && name.startsWith(namespace) ? name.slice(namespace.length + 1) : name;
}

/** The `arion` preset knows which operations the gateway refuses. */
function unsupportedOperations({ document, tools }: GatewaySource, namespace: string): string[] {
  const { skipped } = createCatalog(document, { preset: 'arion', unsupported: 'skip', namespace });
  const refused = skipped.filter(({ operation }) => tools.has(operation.rawName));
  const shown = [...new Set(refused.map(({ reason }) => reason))].slice(0, REASONS_SHOWN);
  const byReason = groupBy(refused, ({ reason }) => (shown.includes(reason) ? reason : 'The `arion` preset says why.'));
  return [...byReason].map(
    ([reason, all]) => `It skips ${someOf(all.map(({ operation }) => operation.rawName))}. ${oneLine(reason)}`,
  );
}
