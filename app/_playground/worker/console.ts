import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import {
  ElicitRequestSchema,
  ErrorCode,
  type JSONRPCMessage,
  McpError,
  ResultSchema,
} from '@modelcontextprotocol/sdk/types.js';
import { CfWorkerJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/cfworker';
import { messageOf } from '../../../lib/base/errors.ts';
import type { JsonObject } from '../../../lib/base/json.ts';
import type { Gateway } from '../../../lib/mcp/gateway.ts';
import { VERSION } from '../../../lib/settings/version.ts';
import { ApiError, failureOf } from '../state/api.ts';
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
  /** Whether the person has approved this call on the page, which then answers the questions of `confirm` for them. */
  isConfirmed?: boolean;
}

export interface Transcript {
  /** Every message sent or received, including the handshake. */
  messages: { sent: boolean; message: JSONRPCMessage }[];
  result?: JsonObject;
  error?: string;
  /** With `error`: whether the request had left, and the server did not say that it turned it down. */
  mayHaveRun?: boolean;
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
  if (connection.isConfirmed) {
    client.registerCapabilities({ elicitation: { form: {} } });
    client.setRequestHandler(ElicitRequestSchema, () => ({ action: 'accept', content: { approve: true } }));
  }
  let onLost = (_: Error) => {};
  const lost = new Promise<never>((_, reject) => {
    onLost = reject;
  });
  lost.catch(() => 'Only a request that is under way cares.');
  let started = performance.now();
  try {
    await client.connect(recordingTransport(connection, messages, onLost), { signal });
    started = performance.now();
    const answer = client.request(request, ResultSchema, { timeout: TIMEOUT_MS, signal });
    const result = (await Promise.race([answer, lost])) as JsonObject;
    return { messages, result, milliseconds: performance.now() - started };
  } catch (error) {
    const hasLeft = messages.some(
      ({ sent, message }) => sent && 'method' in message && message.method === request.method,
    );
    const ending = { error: signal?.aborted ? 'Cancelled.' : explain(error), mayHaveRun: hasLeft && !isRefusal(error) };
    return { messages, ...ending, milliseconds: performance.now() - started };
  } finally {
    await client.close();
  }
}

function recordingTransport(
  { server, headers }: Connection,
  messages: Transcript['messages'],
  onLost: (error: Error) => void,
) {
  const url = new URL(typeof server === 'string' ? server : '/preview', location.origin);
  const transport = new StreamableHTTPClientTransport(url, {
    requestInit: { headers },
    async fetch(_, init = {}) {
      // The client asks for a stream that these servers do not offer, and a browser would log the refusal as an error.
      if (typeof init.body !== 'string') return new Response(null, { status: 405 });
      const message = JSON.parse(init.body);
      messages.push({ sent: true, message });
      // The notice that a call is cancelled must outlast the client, which is closed right after it.
      if (typeof server === 'string')
        return fetchLive(url, { ...init, signal: 'id' in message ? init.signal : null }, onLost);
      const request = { method: 'POST', headers: Object.fromEntries(new Headers(init.headers)), body: init.body };
      const { body, ...head } = await askPreview(request, server);
      return new Response(body, head);
    },
  });
  // The SDK's client keeps a listener that is already set, and calls it before its own.
  transport.onmessage = (message) => messages.push({ sent: false, message });
  return transport;
}

/** A call that is slow or asks is answered in a stream. The client would wait for ever on one that broke. */
async function fetchLive(url: URL, init: RequestInit, onLost: (error: Error) => void): Promise<Response> {
  const lost = new Error("The connection to this page's server was lost.");
  const response = await fetch(url, init).catch(() => Promise.reject(lost));
  if (!response.ok) throw await failureOf(response);
  response
    .clone()
    .arrayBuffer()
    .catch(() => onLost(lost));
  return response;
}

function isRefusal(error: unknown): boolean {
  if (error instanceof ApiError) return ['not-found', 'expired', 'forbidden', 'rate-limited'].includes(error.code);
  return error instanceof McpError && error.code === ErrorCode.InvalidParams;
}

/** The log has the error as it was sent, with its code. */
function explain(error: unknown): string {
  if (error instanceof McpError && error.code === ErrorCode.RequestTimeout)
    return "This page's server did not answer in time.";
  return messageOf(error).replace(/^(MCP error -?\d+: )+/, '');
}
