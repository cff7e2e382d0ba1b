import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Pool } from 'undici';
import { type JsonObject, objectOf } from '../../lib/base/json.ts';
import { CLI } from '../documents.ts';
import { scratchFolder } from '../speed/inputs.ts';
import { during, freePort, launch, listening } from '../speed/processes.ts';

/** Millions of empty objects: seconds of parsing that nothing can interrupt. */
export const SWARM = `[${'{},'.repeat(8_000_000)}{}]`;

export interface Sandbox {
  post(path: string, body: string, headers?: Record<string, string>): Promise<{ status: number; body: JsonObject }>;
  /** Makes a live endpoint whose one tool, `get`, calls `/NAME/{id}` with the key `key`. Gives its path. */
  endpoint(name: string): Promise<string>;
  /** What the API saw: `{ path, key }`. */
  call(path: string, id: string, key?: string): Promise<JsonObject>;
  /** Resident memory of the server and its workers. */
  megabytes(): number;
}

function documentOf(url: string, name: string): JsonObject {
  const parameters = [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }];
  return {
    openapi: '3.1.0',
    info: { title: name, version: '1' },
    servers: [{ url }],
    security: [{ key: [] }],
    components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } } },
    paths: { [`/${name}/{id}`]: { get: { operationId: 'get', parameters } } },
  };
}

/** The key comes back reversed, since a result never shows a credential as it is. */
export const reversed = (text: string) => [...text].reverse().join('');

async function startEcho() {
  const swarm = Buffer.from(SWARM);
  const server = createServer(({ url = '', headers }, response) => {
    const body = url.endsWith('/swarm')
      ? swarm
      : JSON.stringify({ path: url, key: reversed(String(headers['x-key'])) });
    response.writeHead(200, { 'content-type': 'application/json' }).end(body);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { server, host: `127.0.0.1:${(server.address() as AddressInfo).port}` };
}

function megabytesOf(pid: number | undefined): number {
  const rows = execFileSync('ps', ['-A', '-o', 'pid=,ppid=,rss='], { encoding: 'utf8' }).trim().split('\n');
  const family = rows
    .map((row) => row.trim().split(/\s+/).map(Number))
    .filter((row) => row.slice(0, 2).includes(pid ?? -1));
  return family.reduce((sum, [, , kilobytes = 0]) => sum + kilobytes, 0) / 1024;
}

/** `toolwright playground` with its default limits, and an API on loopback that it may call. */
export async function withSandbox<T>(use: (sandbox: Sandbox) => Promise<T>): Promise<T> {
  const [echo, port] = await Promise.all([startEcho(), freePort()]);
  const flags = ['--api-only', '--port', String(port), '--allow-host', echo.host];
  const server = launch([CLI, 'playground', ...flags], { TOOLWRIGHT_DATA_DIR: scratchFolder() });
  const pool = new Pool(`http://127.0.0.1:${port}`);

  const post: Sandbox['post'] = async (path, body, more) => {
    const headers = { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...more };
    const response = await pool.request({ method: 'POST', path, headers, body });
    return { status: response.statusCode, body: objectOf(await response.body.json()) };
  };
  const sandbox: Sandbox = {
    post,
    async endpoint(name) {
      const request = {
        document: documentOf(`http://${echo.host}`, name),
        upstream: 'live',
        settings: { structuredContent: true },
      };
      const { status, body } = await post('/api/endpoints', JSON.stringify(request));
      if (status !== 201) throw new Error(`No endpoint was made: ${body.detail}`);
      return `/mcp/${body.id}`;
    },
    async call(path, id, key = 'anyone') {
      const message = { jsonrpc: '2.0', id, method: 'tools/call', params: { name: 'get', arguments: { id } } };
      const { body } = await post(path, JSON.stringify(message), { 'toolwright-credential-key': key });
      return objectOf(objectOf(body.result).structuredContent ?? body);
    },
    megabytes: () => megabytesOf(server.child.pid),
  };
  return during(server, () => listening(port, server).then(() => use(sandbox))).finally(async () => {
    await pool.destroy();
    echo.server.close().closeAllConnections();
  });
}
