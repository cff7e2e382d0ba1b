const CA_BUNDLE = '/etc/ssl/certs/ca-certificates.crt';

function typed(name: string, type: string, fields: object = {}) {
  return { name, typed_config: { '@type': `type.googleapis.com/${type}`, ...fields } };
}

/** A whole Arion config: one loopback listener with the MCP filter, and one cluster that reaches `server`. */
export function arionBootstrap(gateway: object, cluster: string, server: URL) {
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

function clusterOf(name: string, { protocol, hostname, port }: URL) {
  const isSecure = protocol === 'https:';
  const address = hostname.replace(/^\[|\]$/g, '');
  const socket_address = { address, port_value: Number(port || (isSecure ? 443 : 80)) };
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
    ...(isSecure && { transport_socket: tls }),
  };
}
