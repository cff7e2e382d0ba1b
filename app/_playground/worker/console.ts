import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import { type JSONRPCMessage, ResultSchema } from '@modelcontextprotocol/sdk/types.js';
import { CfWorkerJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/cfworker';
import type { JsonObject } from '../../../lib/base/json.ts';
import type { Gateway } from '../../../lib/mcp/gateway.ts';
import { VERSION } from '../../../lib/settings/version.ts';
import { askPreview } from './preview-server.ts';

/** Longer than any `timeout` setting, so that the server's own message is the one that is shown. */
const TIMEOUT_MS = 3_700_000;

export interface RpcRequest {
  method: string;
  params?: JsonObject;
}

/** Credentials travel as headers, so no message holds one. */
export interface Connection {
  server: Gateway | string;
  headers: Record<string, string>;
}

export interface Transcript {
  /** Every message sent or received, including the handshake. */
  messages: { sent: boolean; message: JSONRPCMessage }[];
  result?: JsonObject;
  error?: string;
  milliseconds: number;
}

/** Connects the SDK's client to the preview or a hosted endpoint, makes one request and hangs up. */
export async function sendRequest(
  connection: Connection,
  request: RpcRequest,
  signal?: AbortSignal,
): Promise<Transcript> {
  const messages: Transcript['messages'] = [];
  const client = new Client(
    { name: 'toolwright-playground', version: VERSION },
    { jsonSchemaValidator: new CfWorkerJsonSchemaValidator() },
  );
  let started = performance.now();
  try {
    await client.connect(recordingTransport(connection, messages), { signal });
    started = performance.now();
    const result = (await client.request(request, ResultSchema, { timeout: TIMEOUT_MS, signal })) as JsonObject;
    return { messages, result, milliseconds: performance.now() - started };
  } catch (error) {
    return { messages, error: (error as Error).message, milliseconds: performance.now() - started };
  } finally {
    await client.close();
  }
}

function recordingTransport({ server, headers }: Connection, messages: Transcript['messages']) {
  const url = new URL(typeof server === 'string' ? server : '/preview', location.origin);
  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers },
    async fetch(_, init = {}) {
      // The client asks for a stream that these servers do not offer, and a browser would log the refusal as an error.
      if (typeof init.body !== 'string') return new Response(null, { status: 405 });
      messages.push({ sent: true, message: JSON.parse(init.body) });
      if (typeof server === 'string') return throwIfProblem(await fetch(url, init));
      const request = { method: 'POST', headers: Object.fromEntries(new Headers(init.headers)), body: init.body };
      const { body, ...head } = await askPreview(request, server);
      return new Response(body, head);
    },
  });
  // The SDK's client keeps a listener that is already set, and calls it before its own.
  transport.onmessage = (message) => messages.push({ sent: false, message });
  return transport;
}

async function throwIfProblem(response: Response): Promise<Response> {
  if (!response.headers.get('content-type')?.includes('problem+json')) return response;
  throw new Error((await response.json()).detail);
}
