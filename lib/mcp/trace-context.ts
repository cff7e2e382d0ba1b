// W3C Trace Context, sections 3.2 and 3.3.
const TRACEPARENT = /^00-(?!0{32})[0-9a-f]{32}-(?!0{16})[0-9a-f]{16}-[0-9a-f]{2}$/;
const TRACESTATE = /^[\x20-\x7e]{1,512}$/;

/** The trace headers for the upstream request: from the call's `_meta`, else from its HTTP request. */
export function traceHeadersOf(
  meta: Record<string, unknown> | undefined,
  headers: Headers | undefined,
): Record<string, string> | undefined {
  const read = (name: string) => (meta?.traceparent === undefined ? headers?.get(name) : meta[name]);
  const traceparent = read('traceparent');
  if (typeof traceparent !== 'string' || !TRACEPARENT.test(traceparent)) return undefined;
  const tracestate = read('tracestate');
  return typeof tracestate === 'string' && TRACESTATE.test(tracestate) ? { traceparent, tracestate } : { traceparent };
}
