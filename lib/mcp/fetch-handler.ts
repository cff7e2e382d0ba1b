import {
  createMcpHandler,
  isJsonContentType,
  isLegacyRequest,
  ProtocolErrorCode,
  type Server,
} from '@modelcontextprotocol/server';
import * as z from 'zod';
import { callerCredentials } from '../call/auth/caller-credentials.ts';
import { type BudgetLease, createTransferBudget } from '../call/transfer-budget.ts';
import { advertise } from '../mapping/projection/advertise.ts';
import { deliverAnswer, isAnswer } from './ask-directly.ts';
import { createCancellations } from './cancellation.ts';
import type { Caller, Gateway } from './gateway.ts';
import { parseBody } from './json-body.ts';
import { answerLegacy } from './legacy-route.ts';
import { HttpError } from './problem.ts';
import { BUSY, MAX_MESSAGE_BYTES, parseMessage, REQUEST_BUDGET_BYTES, readText, SERVER_ERROR } from './request-body.ts';
import { createServer } from './server.ts';

/** Past this many, an older client is told that there is no stream, and works without one. */
const MAX_LISTENERS = 1024;

const NOT_ASKED =
  'This answers no question that is open here, so it has no effect. The question has ended, or another replica of the server asked it.';

export interface FetchHandlerOptions {
  /** With `Infinity`, the caller bounds the bodies: each one, and their sum. */
  maxBodyBytes?: number;
  /** Lets clients listen for `notifyToolsChanged`. */
  listChanged?: boolean;
}

/** It holds no gateway, so one handler can serve any number of endpoints. The request guard goes before it. */
export interface FetchHandler {
  /** Streamable HTTP for every protocol version. Credentials come from the request's headers unless the caller has a lookup. */
  fetch(request: Request, gateway: Gateway, caller?: Caller): Promise<Response>;
  search(request: Request, gateway: Gateway, caller?: Caller): Promise<Response>;
  notifyToolsChanged(): void;
  /** Ends the listening streams, and aborts 2026-07-28 calls in flight. */
  close(): Promise<void>;
}

export function createFetchHandler(options: FetchHandlerOptions = {}): FetchHandler {
  const { maxBodyBytes = MAX_MESSAGE_BYTES, listChanged = false } = options;
  const serverFor = new WeakMap<object, Server>();
  const modern = createMcpHandler(({ requestInfo }) => serverFor.get(requestInfo as Request) as Server, {
    legacy: 'reject',
  });
  const newLease = Number.isFinite(maxBodyBytes) ? createTransferBudget(REQUEST_BUDGET_BYTES) : undefined;
  const cancellations = createCancellations();
  const legacyListeners = new Set<Server>();

  async function listen(request: Request, server: Server): Promise<Response> {
    legacyListeners.add(server);
    server.onclose = () => legacyListeners.delete(server);
    const response = await answerLegacy(request, undefined, server, cancellations);
    if (!response.ok) await server.close();
    return response;
  }

  return {
    async fetch(request, gateway, caller) {
      const credentialsFor: Caller['credentialsFor'] = (catalog) => callerCredentials(request.headers, catalog);
      const server = () => createServer(listChanged ? () => gateway : gateway, { credentialsFor, ...caller });
      if (request.method === 'GET' && listChanged && legacyListeners.size < MAX_LISTENERS)
        return listen(request, server());
      const lease = newLease?.();
      try {
        const parsedBody = await readMessage(request, maxBodyBytes, lease);
        if (parsedBody instanceof Response) return parsedBody;
        if (isAnswer(parsedBody)) {
          const isTaken = deliverAnswer(parsedBody, request.headers, gateway, caller ?? {});
          return isTaken ? new Response(null, { status: 202 }) : rpcError(400, SERVER_ERROR, NOT_ASKED);
        }
        if (await isLegacyRequest(request, parsedBody)) {
          return await answerLegacy(request, parsedBody, server(), cancellations);
        }
        serverFor.set(request, server());
        return await modern.fetch(request, { parsedBody });
      } finally {
        lease?.release();
      }
    },
    search: searchRoute,
    notifyToolsChanged() {
      modern.notify.toolsChanged();
      // A listener that has just gone has nothing to learn.
      for (const server of legacyListeners) server.sendToolListChanged().catch(() => {});
    },
    async close() {
      await Promise.all([modern.close(), ...[...legacyListeners].map((server) => server.close())]);
    },
  };
}

/** The parsed body, or the refusal. */
async function readMessage(request: Request, maxBytes: number, lease: BudgetLease | undefined): Promise<unknown> {
  if (request.method !== 'POST') {
    return rpcError(405, SERVER_ERROR, 'This is an MCP endpoint: connect an MCP client, which sends POST.', {
      allow: 'POST',
    });
  }
  if (!isJsonContentType(request.headers.get('content-type'))) {
    return rpcError(415, SERVER_ERROR, 'Content-Type must be application/json.');
  }
  const text = await readText(request, maxBytes, lease);
  if (text === 503) return rpcError(503, SERVER_ERROR, BUSY, { 'retry-after': '1' });
  if (text === 413) return rpcError(413, SERVER_ERROR, `A request body takes at most ${maxBytes} bytes.`);
  return (
    parseMessage(text) ?? rpcError(400, ProtocolErrorCode.ParseError, 'The request body is not a JSON-RPC message.')
  );
}

function rpcError(status: number, code: number, message: string, headers?: HeadersInit): Response {
  return Response.json({ jsonrpc: '2.0', error: { code, message }, id: null }, { status, headers });
}

const MAX_SEARCH_BYTES = 16 * 1024;

const searchSchema = z.strictObject({
  query: z.string().trim().min(1).max(2000),
  namespace: z.string().min(1).optional(),
  limit: z.int().min(1).optional(),
});

/** `POST /mcp/search`: the best tools for a query with their input schemas, outside any MCP exchange. Throws HttpError. */
async function searchRoute(request: Request, gateway: Gateway, caller?: Caller): Promise<Response> {
  const text = await readText(request, MAX_SEARCH_BYTES);
  if (typeof text !== 'string')
    throw new HttpError('too-large', `A search request takes at most ${MAX_SEARCH_BYTES} bytes.`);
  const advice = 'Send JSON such as {"query": "list pets", "limit": 5}.';
  const { query, ...narrowing } = parseBody(searchSchema, text, advice);
  const tools = (await gateway.search(query, narrowing, caller)).map((tool) => ({
    ...advertise(tool),
    namespace: tool.catalog.settings.namespace,
    method: tool.operation.method,
    path: tool.operation.path,
  }));
  return Response.json({ tools });
}
