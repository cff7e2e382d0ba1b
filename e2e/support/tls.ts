import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type ServerOptions } from 'node:https';
import { type AddressInfo, connect } from 'node:net';
import { pipeline } from 'node:stream';
import type { TLSSocket } from 'node:tls';
import { generate } from 'selfsigned';
import { sendJson, startLoopback } from './loopback.ts';

/** A self-signed certificate for a host name, or for 127.0.0.1. */
export async function certificateFor(name: string) {
  const altName = name === '127.0.0.1' ? { type: 7 as const, ip: name } : { type: 2 as const, value: name };
  const { cert, private: key } = await generate([{ name: 'commonName', value: name }], {
    keyType: 'ec',
    algorithm: 'sha256',
    extensions: [{ name: 'subjectAltName', altNames: [altName] }],
  });
  return { cert, key, fingerprint: new X509Certificate(cert).fingerprint256 };
}

/**
 * An HTTPS server on loopback that keeps each request's path and client. `routes` maps a path to JSON or a redirect.
 * Other sites may read the paths under `/cors/`.
 */
export async function startTls(options: ServerOptions, routes: Record<string, object | string> = {}) {
  const seen: { url: string; client?: string }[] = [];
  const counts = { connections: 0, bytes: 0 };
  const server = createServer(options, ({ url = '', socket }, response) => {
    seen.push({ url, client: (socket as TLSSocket).getPeerCertificate()?.subject?.CN as string | undefined });
    const answer = routes[url] ?? { secure: true };
    if (url.startsWith('/cors/')) response.setHeader('access-control-allow-origin', '*');
    if (typeof answer === 'string') response.writeHead(307, { location: answer }).end();
    else sendJson(response, answer);
  });
  server.on('secureConnection', (socket) => {
    counts.connections++;
    socket.on('data', (chunk) => (counts.bytes += chunk.length));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    server,
    host,
    origin: `https://${host}`,
    seen,
    counts,
    routes,
    close: () => server.close().closeAllConnections(),
  };
}

/** A proxy that tunnels to loopback ports, and keeps where it was asked to. */
export async function startProxy() {
  const tunnels: string[] = [];
  const proxy = await startLoopback();
  proxy.server.on('connect', ({ url = '' }, client) => {
    tunnels.push(url);
    const upstream = connect(Number(url.split(':')[1]), '127.0.0.1', () => client.write('HTTP/1.1 200 OK\r\n\r\n'));
    // Either end closes the other. The server does not track a tunnel, so one left open would keep the process alive.
    pipeline(client, upstream, client, () => {});
  });
  return { ...proxy, tunnels };
}
