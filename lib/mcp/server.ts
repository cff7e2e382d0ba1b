import {
  CLIENT_CAPABILITIES_META_KEY,
  CLIENT_INFO_META_KEY,
  type ListToolsResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { objectOf } from '../base/json.ts';
import { VERSION } from '../settings/version.ts';
import { overConnection, overEventStream } from './ask-directly.ts';
import { resumeRounds, startRounds } from './ask-in-rounds.ts';
import { callerKey, principalOf } from './caller.ts';
import { SESSION_HEADER } from './cancellation.ts';
import { type ClientTraits, traitsInSession, traitsOf } from './client-traits.ts';
import { EXCHANGES_KEY, type Exchange, exchangesOf } from './exchange.ts';
import type { Caller, CallOptions, Gateway } from './gateway.ts';
import { type Channel, type Origin, personOver } from './person.ts';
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

  server.setRequestHandler('tools/call', async ({ params }, context) => {
    const { mcpReq, http } = context;
    const { name, arguments: args = {}, _meta: meta } = params;
    const [serving, headers] = [current(), http?.req?.headers];
    const isModern = mcpReq.envelope !== undefined && (server.getNegotiatedProtocolVersion() ?? '') >= ROUNDS_SINCE;
    const client = clientOf(server, context, isModern);

    async function run(channel?: Channel, by = caller, signal = mcpReq.signal, bar?: CallOptions['bar']) {
      const exchanges: Exchange[] | undefined = meta?.[EXCHANGES_KEY] === true ? [] : undefined;
      const result = await serving.call(name, args, by, {
        signal,
        traceHeaders: traceHeadersOf(meta, headers),
        onOutcome: (tool, outcome) =>
          exchanges?.push(...exchangesOf(tool, outcome, caller.seesRequests, exchanges.length === 0)),
        bar,
        person: channel && personOver(channel, client, () => originOf(caller, headers)),
        clientName: client.name,
        headers,
      });
      if (!result) throw invalidParams(await current().explainUnknown(name, caller));
      return exchanges ? { ...result, _meta: { ...result._meta, [EXCHANGES_KEY]: exchanges } } : result;
    }

    async function runInRounds(state: unknown) {
      const identify = () => [principalOf(caller, headers), name, args];
      const round = { gateway: serving, caller, signal: mcpReq.signal, identify };
      if (state === undefined) return startRounds(round, run);
      const resumed = await resumeRounds(state, mcpReq.inputResponses, round);
      return resumed ?? run(undefined, caller, mcpReq.signal, () => NOT_OPEN);
    }

    function directChannel(): Channel | undefined {
      const { onCall } = caller;
      if (server.getClientCapabilities()) return overConnection(context, () => current() === serving);
      if (!http?.req || !onCall) return undefined;
      const send = (message: object) => onCall({ id: mcpReq.id, progressToken: meta?.progressToken, message });
      return overEventStream(http.req, serving, caller, send);
    }

    const mayAsk = (client.form && serving.confirms !== false) || (client.url && caller.signIn !== undefined);
    const state = isModern ? mcpReq.requestState() : undefined;
    const progress = startProgress(mcpReq, meta?.progressToken, caller);
    try {
      if (isModern && (mayAsk || state !== undefined)) return await runInRounds(state);
      return await run(mayAsk ? directChannel() : undefined);
    } finally {
      clearInterval(progress);
    }
  });

  return server;
}

const ROUNDS_SINCE = '2026-07-28';
const NOT_OPEN =
  'This call carries the answer to a question that is not open here, so it was not made. The answer was used before, is for another call, or the server that asked has restarted or is another replica. If this call was approved once already, or is a script, it may have made changes: check before you call it again.';

function originOf({ identity }: Caller, headers: Headers | undefined): Origin {
  const bytes = Number(headers?.get('content-length')) || 0;
  return { owner: callerKey(identity, headers), address: identity?.address, bytes };
}

function clientOf(server: Server, { mcpReq, http }: ServerContext, isModern: boolean): ClientTraits {
  const envelope = objectOf(mcpReq.envelope);
  if (isModern) return traitsOf(envelope[CLIENT_INFO_META_KEY], envelope[CLIENT_CAPABILITIES_META_KEY]);
  const capabilities = server.getClientCapabilities();
  if (capabilities) return traitsOf(server.getClientVersion(), capabilities);
  return traitsInSession(http?.req?.headers.get(SESSION_HEADER) ?? '');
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
