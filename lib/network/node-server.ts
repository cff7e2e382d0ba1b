import { createServer, type RequestListener, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { hostInUrl } from '../base/url.ts';

/** Longer than the idle timeout of common load balancers, so that they never reuse a socket as it closes. */
const KEEP_ALIVE_MS = 65_000;

interface Listening {
  /** Such as `http://127.0.0.1:3000`, with the real port when 0 was asked for. */
  origin: string;
  port: number;
  /** Takes no new connection, lets requests in flight finish, and cuts what is left after the grace period. */
  close(graceMs?: number): Promise<void>;
}

export async function listen(listener: RequestListener, address: { host: string; port: number }): Promise<Listening> {
  const answering = new Set<ServerResponse>();
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (incoming, outgoing) => {
    answering.add(outgoing);
    outgoing.on('close', () => {
      answering.delete(outgoing);
      if (!server.listening && answering.size === 0) server.closeAllConnections();
    });
    listener(incoming, outgoing);
  });
  await new Promise<void>((resolve, reject) => {
    server.once('error', (error) => reject(listenError(error, address)));
    server.listen(address.port, address.host, resolve);
  });
  const { port } = server.address() as AddressInfo;
  return {
    origin: `http://${hostInUrl(address.host)}:${port}`,
    port,
    close: (graceMs = 0) =>
      new Promise((resolve) => {
        for (const outgoing of answering) outgoing.shouldKeepAlive = false;
        const deadline = setTimeout(() => server.closeAllConnections(), answering.size > 0 ? graceMs : 0);
        server.close(() => resolve(clearTimeout(deadline)));
      }),
  };
}

function listenError(error: NodeJS.ErrnoException, { host, port }: { host: string; port: number }): Error {
  const cause = error.code === 'EADDRINUSE' ? 'the port is in use. Choose another with --port' : error.message;
  return new Error(`Cannot listen on ${host}:${port}: ${cause}.`, { cause: error });
}
