import { type Server, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';

/** The de facto status of a request that its client abandoned; nobody is there to read it. */
const CLIENT_GONE = 499;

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
    if (request.signal.aborted) return abandon();
    request.signal.addEventListener('abort', abandon);
    transport.handleRequest(request, { parsedBody }).then(resolve, reject);
  });
}
