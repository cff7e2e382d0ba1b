import { onTestFinished } from 'vitest';
import { startNotesApi } from '../behaviour/notes-api.ts';
import { folderWith, type Launch, type Started, startHttp } from './cli.ts';
import { type Address, connect, type Era } from './clients.ts';

// Parts of a test of `toolwright serve`. Each is closed when its test ends.

export function closing<T extends { close(): unknown }>(resource: T): T {
  onTestFinished(async () => void (await resource.close()));
  return resource;
}

export const notesApi = async () => closing(await startNotesApi());

export function folder(files: Record<string, unknown> = {}) {
  const made = folderWith(files);
  onTestFinished(made.remove);
  return made;
}

export async function client(address: Address, era?: Era, onListChanged?: () => void) {
  return closing(await connect(address, era, onListChanged));
}

export async function http(args: string[], launch?: Launch) {
  const server = await startHttp(args, launch);
  onTestFinished(() => void server.child.kill('SIGKILL'));
  return server;
}

/** `serve --http` on a config. A source's `document` may be the document itself. */
export async function gateway(sources: Record<string, any>[], server = {}, env: Record<string, string> = {}) {
  const files = folder();
  const written = sources.map((source, index) => {
    if (typeof source.document === 'string') return source;
    files.write(`${index}.json`, source.document);
    return { ...source, document: `${index}.json` };
  });
  files.write('toolwright.yaml', { version: 1, sources: written, server });
  const started = await http(['serve', '--config', files.file('toolwright.yaml')], { env });
  return { ...started, files, at: (path: string) => new URL(path, started.url).href };
}

export function bearer(token: string): Record<string, string> {
  return { authorization: `Bearer ${token}` };
}

/** One JSON-RPC request without a client, for the status and headers of its answer. */
export function post(
  url: string,
  headers = {},
  body: unknown = { jsonrpc: '2.0', id: 1, method: 'tools/list' },
  signal?: AbortSignal,
) {
  return fetch(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', accept: 'application/json, text/event-stream', ...headers },
    body: JSON.stringify(body),
    signal,
  });
}

export function logOf(server: Started, message: string): any[] {
  const lines = server.stderr().split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line)).filter((entry) => entry.message === message);
}
