import { type Server, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';

/** The de facto status of a request that its client abandoned; nobody is there to read it. */
const CLIENT_GONE = 499;
/** Node makes a request's signal when it is first read, at a cost that a quick answer need not pay. */
const WATCH_AFTER_MS = 50;

/**
 * Answers a client older than 2026-07-28 without a session. The SDK's own fallback opens an event
 * stream for each answer, which costs several times what plain JSON does.
 */
export async function answerLegacy(request: Request, parsedBody: unknown, server: Server): Promise<Response> {
  const transport = new WebStandardStreamableHTTPServerTransport({ enableJsonResponse: true });
  await server.connect(transport);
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
    transport.handleRequest(request, { parsedBody }).then((response) => {
      // An event stream outlives its Response.
      if (request.method === 'POST') clearTimeout(watching);
      resolve(response);
    }, reject);
  });
}
