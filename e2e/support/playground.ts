import assert from 'node:assert/strict';
import type { CreatedEndpoint } from '../../lib/hosting/api-types.ts';
import { folderWith, startCli } from './cli.ts';

export interface Answer {
  status: number;
  headers: Headers;
  /** Parsed, or undefined when there is none. */
  body: any;
}

export async function send(method: string, url: string, body?: unknown, headers = {}): Promise<Answer> {
  const response = await fetch(url, {
    method,
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
    body: body === undefined || typeof body === 'string' ? body : JSON.stringify(body),
  });
  const text = await response.text();
  return { status: response.status, headers: response.headers, body: text ? JSON.parse(text) : undefined };
}

export const bearer = (token: string) => ({ authorization: `Bearer ${token}` });

/** One JSON-RPC request with no client around it, so that the HTTP status shows. */
export function rpc(url: string, method: string, params = {}, headers = {}): Promise<Answer> {
  return send('POST', url, { jsonrpc: '2.0', id: 1, method, params }, headers);
}

export function callTool(url: string, name: string, args = {}, headers = {}): Promise<Answer> {
  return rpc(url, 'tools/call', { name, arguments: args }, headers);
}

export async function listNames(url: string): Promise<string[]> {
  return (await rpc(url, 'tools/list')).body.result.tools.map((tool) => tool.name);
}

/** An API of two tools, `<prefix>_get` and `<prefix>_post`, behind the key `Toolwright-Credential-key`. */
export function itemsDocument(origin: string, prefix = 'item') {
  const operation = (method: string) => ({
    operationId: `${prefix}_${method}`,
    parameters: [{ name: 'id', in: 'path', required: true, schema: { type: 'string' } }],
    responses: { 200: { description: 'The item.', content: { 'application/json': { example: { sample: true } } } } },
  });
  return {
    openapi: '3.1.0',
    info: { title: 'Items', version: '1' },
    servers: [{ url: origin }],
    security: [{ key: [] }],
    components: { securitySchemes: { key: { type: 'apiKey', in: 'header', name: 'X-Key' } } },
    paths: { [`/${prefix}/{id}`]: { get: operation('get'), post: operation('post') } },
  };
}

/** `toolwright playground --api-only` on a free port, with a data directory of its own unless `env` names one. */
export async function startPlayground(env: Record<string, string> = {}, args: string[] = []) {
  const folder = folderWith();
  const started = startCli(['playground', '--api-only', '--port', '0', ...args], {
    env: { TOOLWRIGHT_DATA_DIR: folder.path, ...env },
  });
  const ended = started.exited.finally(folder.remove);
  const [, origin] = await started.waitFor(/"listening":"([^"]+)"/);
  const [, address] = await started.waitFor(/Toolwright is at (\S+)\n/);
  const api = (method: string, path: string, body?: unknown, headers = {}) =>
    send(method, origin + path, body, headers);

  async function create(path: string, body: unknown): Promise<CreatedEndpoint> {
    const answer = await api('POST', path, body);
    assert.equal(answer.status, 201, JSON.stringify(answer.body));
    return answer.body;
  }

  return {
    ...started,
    origin,
    address,
    dataDirectory: folder.path,
    api,
    endpoint: (document: object, settings = {}, upstream = 'live') =>
      create('/api/endpoints', { document, settings, upstream }),
    async signInEndpoint(document: object, settings = {}) {
      const created = await create('/api/endpoints', { document, settings, upstream: 'live', signIn: true });
      const asOwner = (method: string, path = '', body?: unknown) =>
        api(method, `/api/endpoints/${created.id}${path}`, body, bearer(created.token));
      return { ...created, asOwner };
    },
    share: (document: string, rest = {}) => create('/api/shares', { document, ...rest }),
    stop(signal: NodeJS.Signals = 'SIGTERM') {
      started.child.kill(signal);
      return ended;
    },
  };
}

export type Playground = Awaited<ReturnType<typeof startPlayground>>;
