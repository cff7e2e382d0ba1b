import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';

/** In every answer, so that a result which holds it has been to the upstream. */
export const MARKER = 'from-the-upstream';

export interface Upstream {
  url: string;
  /** The size of the last request's body. */
  received(): number;
  close(): void;
}

const recordOf = (id: number) => ({ id, petId: id * 7, quantity: 2, shipDate: '2026-01-01T00:00:00Z', status: MARKER });

function listOf(bytes: number): Buffer {
  const length = Math.ceil(bytes / JSON.stringify(recordOf(10_000)).length);
  return Buffer.from(JSON.stringify(Array.from({ length }, (_, id) => recordOf(id))));
}

/** Answers `/items/N` with a JSON list of N bytes, and anything else with one small record. */
export async function startUpstream(): Promise<Upstream> {
  const bodies = new Map([[0, Buffer.from(JSON.stringify(recordOf(1))) as Buffer]]);
  let received = 0;
  const server = createServer((request, response) => {
    const bytes = Number(/^\/items\/(\d+)/.exec(request.url ?? '')?.[1] ?? 0);
    const body = bodies.get(bytes) ?? listOf(bytes);
    bodies.set(bytes, body);
    received = 0;
    request.on('data', (chunk: Buffer) => {
      received += chunk.length;
    });
    request.on('end', () => {
      response.writeHead(200, { 'content-type': 'application/json', 'content-length': body.length }).end(body);
    });
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    received: () => received,
    close: () => server.close().closeAllConnections(),
  };
}
