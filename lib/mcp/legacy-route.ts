import { type RequestId, type Server, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { objectOf } from '../base/json.ts';
import { type Cancellations, cancelledBy, noAnswer, SESSION_HEADER, sessionOf } from './cancellation.ts';
import { newSessionId, traitsOf } from './client-traits.ts';

/** The de facto status of a request that its client abandoned; nobody is there to read it. */
const CLIENT_GONE = 499;
/** Node makes a request's signal when it is first read, at a cost that a quick answer need not pay. */
const WATCH_AFTER_MS = 50;
const CANCELLED = { code: -32800, message: 'The call was cancelled.' };

/**
 * Answers a client older than 2026-07-28, and keeps nothing afterwards. The SDK's own fallback opens an event
 * stream for each answer, which costs several times what plain JSON does.
 */
export async function answerLegacy(
  request: Request,
  parsedBody: unknown,
  server: Server,
  cancellations: Cancellations,
): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
  const session = sessionOf(request.headers);
  let cancelled = false;
  const watches: (() => void)[] = [];
  const deliver = transport.onmessage;

  /** Aborts the call. The SDK would then never answer it, and the other calls of a batch would wait for ever. */
  function stop(id: RequestId): void {
    cancelled = true;
    deliver?.({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
    // This fails when the call has been answered already.
    transport.send({ jsonrpc: '2.0', id, error: CANCELLED }).catch(() => {});
  }

  // Only what the transport has found valid arrives here.
  transport.onmessage = (message, extra) => {
    deliver?.(message, extra);
    if (!session || !('method' in message)) return;
    const named = cancelledBy(message);
    if (named !== undefined) cancellations.cancel(session, named);
    if (message.method !== 'tools/call' || !('id' in message)) return;
    watches.push(cancellations.watch(session, message.id, () => stop(message.id)));
  };

  try {
    const answer = transport.handleRequest(request, { parsedBody });
    const response = await (session && request.method === 'POST' ? answer : untilAbandoned(request, server, answer));
    if (objectOf(parsedBody).method === 'initialize') {
      const traits = traitsOf(server.getClientVersion(), server.getClientCapabilities());
      response.headers.set(SESSION_HEADER, newSessionId(traits));
    }
    return cancelled && !Array.isArray(parsedBody) ? noAnswer() : response;
  } finally {
    for (const end of watches) end();
  }
}

/**
 * In these versions a closed connection is no cancellation. But it ends a listening stream, and a client that keeps
 * no session has no other way to stop a call.
 */
function untilAbandoned(request: Request, server: Server, answer: Promise<Response>): Promise<Response> {
  return new Promise((resolve, reject) => {
    const abandon = () => {
      // Closing aborts the calls in flight, and a closed transport never answers.
      void server.close();
      resolve(new Response(null, { status: CLIENT_GONE }));
    };
    const watching = setTimeout(() => {
      if (request.signal.aborted) abandon();
      else request.signal.addEventListener('abort', abandon);
    }, WATCH_AFTER_MS);
    answer.then((response) => {
      // An event stream outlives its Response.
      if (request.method === 'POST') clearTimeout(watching);
      resolve(response);
    }, reject);
  });
}
