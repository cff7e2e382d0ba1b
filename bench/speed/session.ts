// A bare JSON-RPC client. An SDK client would take most of a core, and that would hide the servers' differences.
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { Pool } from 'undici';
import { isObject, type JsonObject, listOf, objectOf } from '../../lib/base/json.ts';
import { during, launch, type Running } from './processes.ts';
import { MARKER } from './upstream.ts';

/** The newest version that all three servers speak. */
const PROTOCOL = '2025-03-26';

export type Session = (method: string, params?: JsonObject) => Promise<JsonObject>;

function createExchange(send: (line: string) => unknown) {
  const waiting = new Map<unknown, (reply: JsonObject) => void>();
  let lastId = 0;
  const session: Session = async (method, params = {}) => {
    const id = ++lastId;
    const replied = new Promise<JsonObject>((resolve) => waiting.set(id, resolve));
    await send(JSON.stringify({ jsonrpc: '2.0', id, method, params }));
    const { result, error } = await replied;
    if (!isObject(result)) throw new Error(`${method}: ${JSON.stringify(error)}`);
    return result;
  };
  /** Takes a line of JSON or of an event stream. */
  const receive = (line: string) => {
    if (!/^(data: ?)?\{/.test(line)) return;
    const reply: JsonObject = JSON.parse(line.slice(line.indexOf('{')));
    waiting.get(reply.id)?.(reply);
    waiting.delete(reply.id);
  };
  const open = async () => {
    const clientInfo = { name: 'bench', version: '1' };
    await session('initialize', { protocolVersion: PROTOCOL, capabilities: {}, clientInfo });
    await send(JSON.stringify({ jsonrpc: '2.0', method: 'notifications/initialized' }));
  };
  const follow = (input: Readable) => createInterface({ input }).on('line', receive);
  return { session, receive, open, follow };
}

export function overStdio<T>(args: string[], use: (session: Session, server: Running) => Promise<T>): Promise<T> {
  const server = launch(args);
  const { session, open, follow } = createExchange((line) => server.child.stdin.write(`${line}\n`));
  follow(server.child.stdout);
  return during(server, () => open().then(() => use(session, server)));
}

export async function overHttp<T>(url: string, use: (session: Session) => Promise<T>, token?: string): Promise<T> {
  const { origin, pathname: path } = new URL(url);
  const pool = new Pool(origin);
  const headers: Record<string, string> = {
    accept: 'application/json, text/event-stream',
    'content-type': 'application/json',
    ...(token && { authorization: `Bearer ${token}` }),
  };
  const { session, receive, open, follow } = createExchange(async (body) => {
    const response = await pool.request({ path, method: 'POST', headers, body });
    const text = await response.body.text();
    if (response.statusCode >= 400) throw new Error(`HTTP ${response.statusCode}: ${text}`);
    headers['mcp-protocol-version'] = PROTOCOL;
    const sessionId = response.headers['mcp-session-id'];
    if (sessionId) headers['mcp-session-id'] = String(sessionId);
    for (const line of text.split('\n')) receive(line);
  });
  try {
    await open();
    // A server with sessions may answer on the GET stream, and may hold back its headers until it does.
    if (headers['mcp-session-id']) await listen(pool, path, headers, follow);
    return await use(session);
  } finally {
    await pool.destroy();
  }
}

async function listen(
  pool: Pool,
  path: string,
  headers: Record<string, string>,
  follow: (body: Readable) => NodeJS.EventEmitter,
) {
  const closed = () => {};
  const stream = pool
    .request({ path, method: 'GET', headers })
    .then(({ body }) => follow(body).on('error', closed), closed);
  await Promise.race([stream, new Promise((resolve) => setTimeout(resolve, 200))]);
}

export async function listTools(session: Session): Promise<JsonObject[]> {
  const tools: JsonObject[] = [];
  let cursor: JsonObject['cursor'];
  do {
    const page = await session('tools/list', { cursor });
    tools.push(...listOf(page.tools).map(objectOf));
    cursor = page.nextCursor;
  } while (cursor);
  return tools;
}

/** Each server has its own naming rules, so a tool is found by words of its description. */
export async function toolAbout(session: Session, words: string): Promise<string> {
  const tool = (await listTools(session)).find(({ description }) => String(description).includes(words));
  if (!tool) throw new Error(`No tool is about "${words}".`);
  return String(tool.name);
}

/** Throws unless the result holds `expected`, so that a quick failure is never counted as a quick call. */
export async function callTool(session: Session, name: string, args: JsonObject, expected = MARKER): Promise<void> {
  const { isError, content } = await session('tools/call', { name, arguments: args });
  const text = String(objectOf(listOf(content)[0]).text);
  if (isError || !text.includes(expected)) throw new Error(`${name} gave: ${text.slice(0, 200)}`);
}
