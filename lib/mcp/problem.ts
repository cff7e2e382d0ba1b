/** An error outside JSON-RPC, as RFC 9457 describes it. */
export function problemResponse(status: number, detail: string, headers?: Record<string, string>): Response {
  return new Response(JSON.stringify({ status, detail }), {
    status,
    headers: { 'content-type': 'application/problem+json', ...headers },
  });
}
