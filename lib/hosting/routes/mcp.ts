import type { RequestId } from '@modelcontextprotocol/server';
import { type Context, Hono } from 'hono';
import { messageOf } from '../../base/errors.ts';
import { parseJson } from '../../base/json.ts';
import { MB } from '../../base/megabytes.ts';
import { TransportError } from '../../call/transport.ts';
import { cancelledBy, createCancellations, noAnswer, requestIdOf, sessionOf } from '../../mcp/cancellation.ts';
import { asHttpError, HttpError } from '../../mcp/problem.ts';
import { type StartedCall, streamWhenSlow } from '../../mcp/progress.ts';
import { noSuchEndpoint } from '../endpoint-directory.ts';
import type { Lease } from '../transfer-budget.ts';
import type { Send } from '../workers/journal.ts';
import type { AppEnv, Services } from './context.ts';
import { readMessage } from './read-body.ts';

/** The client's own `Authorization` and cookies never reach a worker, and so never an API. */
const PASSED_HEADER = /^(accept|content-type|traceparent|tracestate|baggage)$|^(mcp|toolwright)-/;

const UTF8 = new TextDecoder();
/** The main process parses no larger body. */
const MAX_CANCELLATION_BYTES = 4096;

function cancelledIn(body: Uint8Array): RequestId | undefined {
  const text = UTF8.decode(body);
  return text.includes('cancelled') ? cancelledBy(parseJson(text)) : undefined;
}

/** The call has been made by now, so a refusal must not invite a retry. */
function holdAnswer(lease: Lease, bytes: number): void {
  try {
    lease.add(bytes);
  } catch {
    throw new HttpError(
      'unavailable',
      'The server is too busy to send so large an answer. The call may have taken effect.',
    );
  }
}

export function mcpRoutes({ limits, store, endpoints, quotas, pool, egress }: Services): Hono<AppEnv> {
  const cancellations = createCancellations();

  /** A request pays for its first upstream call. A script or a batch pays for each further one. */
  function sender(id: string): Send {
    let paid = 1;
    return async (upstream, signal, lease) => {
      try {
        // Settings and scripts can make a body far larger than the message that asked for it.
        lease.add(Buffer.byteLength(upstream.request.body ?? ''));
        if (upstream.operation && paid-- <= 0) await quotas.call(id);
      } catch (error) {
        throw new TransportError(messageOf(error), { sent: false, retryable: false });
      }
      const maxBytes = Math.min(upstream.maxBytes ?? Number.POSITIVE_INFINITY, Math.floor(limits.responseMb * MB));
      return egress.transport(upstream.request, { signal, maxBytes, onBytes: lease.add });
    };
  }

  /** Kept in this process, since a call and its cancellation may go to different workers. Undefined once cancelled. */
  async function unlessCancelled<T>(
    session: string,
    requestId: RequestId,
    run: (signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
    const controller = new AbortController();
    const endWatch = cancellations.watch(session, requestId, () => controller.abort());
    try {
      return await run(controller.signal);
    } catch (error) {
      if (controller.signal.aborted) return undefined;
      throw error;
    } finally {
      endWatch();
    }
  }

  async function contentOf(id: string): Promise<Uint8Array> {
    const content = await store.content('endpoints', id);
    if (!content) throw noSuchEndpoint();
    return content;
  }

  async function relay(
    c: Context<AppEnv, '/:id'>,
    route: 'fetch' | 'search',
    onCall?: (call: StartedCall) => void,
  ): Promise<Response> {
    const { id, revision, origins, lane } = await endpoints.use(c.req.param('id'));
    const session = sessionOf(c.req.raw.headers);
    const read = () => (c.req.method === 'POST' ? readMessage(c, limits) : undefined);
    // An endpoint that has reached its quotas is the one that most needs to hear a cancellation.
    const isSmall = session && Number(c.req.header('content-length')) <= MAX_CANCELLATION_BYTES;
    const small = isSmall ? await read() : undefined;
    const named = small && cancelledIn(small);
    if (named !== undefined && cancellations.cancel(`${id} ${session}`, named)) return noAnswer();
    c.env.onClose(quotas.enterEndpoint(id));
    await quotas.call(id);
    const body = small ?? (await read());
    const headers = [...c.req.raw.headers].filter(([name]) => PASSED_HEADER.test(name));
    if (body) headers.push(['content-length', String(body.length)]);
    // A worker's Request takes neither TRACE nor CONNECT, and all but POST get the same refusal.
    const input = { revision, origins, route, method: body ? 'POST' : 'GET', headers, body };
    const run = (signal: AbortSignal) =>
      pool.run('mcp', input, {
        tenant: revision,
        lane,
        client: c.env.client,
        signal,
        content: () => contentOf(id),
        send: sender(id),
        onCall,
      });
    const requestId = session && body ? requestIdOf(body, body) : undefined;
    // A client with a session cancels by a notification, and a closed connection does not stop its call.
    const reply = await (requestId === undefined
      ? run(c.req.raw.signal)
      : unlessCancelled(`${id} ${session}`, requestId, run));
    if (!reply) return noAnswer();
    holdAnswer(c.env.lease, reply.body.length);
    return new Response(reply.body.length > 0 ? (reply.body as Uint8Array<ArrayBuffer>) : null, reply);
  }

  function answer(c: Context<AppEnv, '/:id'>): Promise<Response> {
    const work = (onCall: (call: StartedCall) => void) => {
      c.env.work = relay(c, 'fetch', onCall);
      return c.env.work;
    };
    return streamWhenSlow(c.req.raw, work, (error) => {
      c.env.refusal = asHttpError(error);
    });
  }

  return new Hono<AppEnv>().all('/:id', answer).post('/:id/search', (c) => relay(c, 'search'));
}
