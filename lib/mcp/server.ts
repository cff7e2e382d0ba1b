import {
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { VERSION } from '../settings/version.ts';
import { EXCHANGES_KEY, type Exchange, exchangesOf } from './exchange.ts';
import type { Caller, CallOptions, Gateway } from './gateway.ts';
import { progressOf, whileRunning } from './progress.ts';

/**
 * An SDK server for one caller: one stdio connection, or one HTTP request.
 * Given a function, it asks for the gateway at each message and advertises that the list can change.
 * The SDK's cache hints stay at their default of no caching, so that no client keeps an edited list.
 */
export function createServer(gateway: Gateway | (() => Gateway), caller: Caller = {}): Server {
  const listChanged = typeof gateway === 'function';
  const current = listChanged ? gateway : () => gateway;
  const server = new Server(
    { name: 'toolwright', title: current().title(caller), version: VERSION },
    { capabilities: { tools: listChanged ? { listChanged } : {} }, instructions: current().instructions(caller) },
  );

  server.setRequestHandler('tools/list', ({ params }) => {
    const page = current().page(params?.cursor, caller);
    if (!page) throw invalidParams('This cursor is not one of the current list. List the tools again from the start.');
    return page as unknown as ListToolsResult;
  });

  server.setRequestHandler('tools/call', async ({ params }, { mcpReq, http }) => {
    const exchanges: Exchange[] | undefined = params._meta?.[EXCHANGES_KEY] === true ? [] : undefined;
    const options: CallOptions = {
      signal: mcpReq.signal,
      traceHeaders: traceHeadersOf(params._meta, http?.req?.headers),
      onOutcome: (tool, outcome) =>
        exchanges?.push(...exchangesOf(tool, outcome, caller.seesRequests, exchanges.length === 0)),
    };
    const progress = startProgress(mcpReq, params._meta?.progressToken, caller);
    try {
      const result = await current().call(params.name, params.arguments ?? {}, caller, options);
      if (!result) throw invalidParams(await current().explainUnknown(params.name, caller));
      return exchanges ? { ...result, _meta: { ...result._meta, [EXCHANGES_KEY]: exchanges } } : result;
    } finally {
      clearInterval(progress);
    }
  });

  return server;
}

/** Returns the timer to clear at the end of the call, if this server has to send the progress itself. */
function startProgress(call: ServerContext['mcpReq'], progressToken: string | number | undefined, { onCall }: Caller) {
  onCall?.({ id: call.id, progressToken });
  if (onCall || progressToken === undefined) return undefined;
  // Sending fails once the client has disconnected, which is harmless.
  return whileRunning((seconds) => call.notify(progressOf(progressToken, seconds)).catch(() => {}));
}

function invalidParams(message: string): ProtocolError {
  return new ProtocolError(ProtocolErrorCode.InvalidParams, message);
}

// W3C Trace Context, sections 3.2 and 3.3.
const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;
const TRACESTATE = /^[\x20-\x7e]{1,512}$/;

/** The trace headers for the upstream request: from the call's `_meta`, else from its HTTP request. */
function traceHeadersOf(
  meta: Record<string, unknown> | undefined,
  headers: Headers | undefined,
): Record<string, string> | undefined {
  const read = (name: string) => (meta?.traceparent === undefined ? headers?.get(name) : meta[name]);
  const traceparent = read('traceparent');
  if (typeof traceparent !== 'string' || !TRACEPARENT.test(traceparent)) return undefined;
  const tracestate = read('tracestate');
  return typeof tracestate === 'string' && TRACESTATE.test(tracestate) ? { traceparent, tracestate } : { traceparent };
}
