import { LRUCache } from 'lru-cache';
import { MB } from '../../base/megabytes.ts';
import { oneLine } from '../../base/wording.ts';
import type { HttpResponse, Transport } from '../../call/transport.ts';
import type { Catalog } from '../../mapping/catalog.ts';
import { previewCatalog } from '../../mapping/create-catalog.ts';
import { recordingGateway } from '../../mcp/call-records.ts';
import { createFetchHandler } from '../../mcp/fetch-handler.ts';
import { createGateway, type Gateway } from '../../mcp/gateway.ts';
import { withDemo } from '../../samples/demo/transport.ts';
import { createSampleTransport } from '../../samples/transport.ts';
import { createThreadRunner } from '../../sandbox/thread-runner.ts';
import type { EndpointRequest } from '../api-types.ts';
import { unpackEndpoint } from '../store/content.ts';
import type { JobContext, Jobs } from './protocol.ts';
import { signedInCredentials, withCredentials } from './signed-in.ts';

/** Counted as JSON; parsed and mapped, it takes a few times as much. A larger endpoint is kept alone. */
const CACHE_BYTES = 64 * MB;
const MAX_ENDPOINTS = 1000;
const MAX_LOGGED_CHARS = 200;

interface OpenEndpoint {
  catalog: Catalog;
  gateway: Gateway;
  live: boolean;
  /** `gateway` with a log line for each call. It is kept, since only the gateway that asked takes a person's answer. */
  logged?: Gateway;
}

const runCode = createThreadRunner();
// The main process has applied the operator's limit.
const handler = createFetchHandler({ maxBodyBytes: Number.POSITIVE_INFINITY });
const warm = new LRUCache<string, OpenEndpoint>({
  max: MAX_ENDPOINTS,
  maxSize: CACHE_BYTES,
});

/** A restriction that matches nothing is refused on upload. One that is already stored must not take its endpoint down. */
export function openEndpoint({ document, settings, upstream }: EndpointRequest, origins?: string[]): OpenEndpoint {
  const catalog = previewCatalog(document, settings);
  // A live request brings its own transport.
  const gateway = createGateway([{ catalog, origins, transport: createSampleTransport(catalog) }], { runCode });
  return { catalog, gateway, live: upstream === 'live' };
}

export function keepWarm(revision: string, endpoint: OpenEndpoint, jsonLength: number): void {
  warm.set(revision, endpoint, { size: Math.min(jsonLength, CACHE_BYTES) });
}

const opening = new Map<string, Promise<OpenEndpoint>>();

/** Requests that find an endpoint cold wait for one load. */
export function storedEndpoint(
  { revision, origins }: { revision: string; origins: string[] },
  context: JobContext,
): OpenEndpoint | Promise<OpenEndpoint> {
  const known = warm.get(revision);
  if (known) return known;
  async function load(): Promise<OpenEndpoint> {
    const { endpoint, jsonLength } = unpackEndpoint(await context.content());
    const open = openEndpoint(endpoint, origins);
    keepWarm(revision, open, jsonLength);
    return open;
  }
  const loading = opening.get(revision) ?? load().finally(() => opening.delete(revision));
  opening.set(revision, loading);
  return loading;
}

/** Path values are arguments, which the hosted log never holds. A stranger chooses how long a name or a route is. */
function loggedGateway(gateway: Gateway, endpoint: string, log: JobContext['log']): Gateway {
  return recordingGateway(gateway, ({ tool, route, ...record }) =>
    log({
      endpoint,
      tool: oneLine(tool, MAX_LOGGED_CHARS),
      route: route && oneLine(route, MAX_LOGGED_CHARS),
      ...record,
    }),
  );
}

export async function answerMcp(input: Jobs['mcp']['input'], context: JobContext): Promise<HttpResponse> {
  const { route, method, headers, body, endpoint, address, signedIn } = input;
  const open = await storedEndpoint(input, context);
  open.logged ??= loggedGateway(open.gateway, endpoint, context.log);
  // An upload's `parts` repeat its text, which the main process would hold outside its transfer budget.
  const relay: Transport = ({ parts, ...request }, { operation, signal, maxBytes }) =>
    context.exchange({ kind: 'exchange', request, operation: operation?.key, maxBytes }, signal);
  const request = new Request('http://localhost/mcp', {
    method,
    headers,
    body: body as Uint8Array<ArrayBuffer> | undefined,
    signal: context.signal,
  });
  const response = await handler[route](request, open.logged, {
    identity: { address, subject: signedIn?.subject, client: signedIn?.client },
    ...(signedIn && { credentials: signedInCredentials(signedIn, request.headers, open.catalog) }),
    transport: open.live ? withCredentials(withDemo(relay), context) : undefined,
    seesRequests: true,
    onCall: context.onCall,
  });
  return {
    status: response.status,
    headers: Object.fromEntries(response.headers),
    body: new Uint8Array(await response.arrayBuffer()),
  };
}
