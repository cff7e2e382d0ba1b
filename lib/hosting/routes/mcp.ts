import { type Context, Hono } from 'hono';
import { TransportError } from '../../call/transport.ts';
import { noSuchEndpoint } from '../endpoint-directory.ts';
import { MB } from '../limits.ts';
import { Refusal } from '../refusal.ts';
import type { Lease } from '../transfer-budget.ts';
import type { Send } from '../workers/journal.ts';
import type { Routed, Services } from './context.ts';
import { readMessage } from './read-body.ts';

/** The client's own `Authorization` and cookies never reach a worker, and so never an API. */
const PASSED_HEADER = /^(accept|content-type|traceparent|tracestate|baggage)$|^(mcp|toolwright)-/;

/** The call has been made by now, so a refusal must not invite a retry. */
function holdAnswer(lease: Lease, bytes: number): void {
  try {
    lease.add(bytes);
  } catch {
    throw new Refusal(
      'unavailable',
      'The server is too busy to send so large an answer. The call may have taken effect.',
    );
  }
}

export function mcpRoutes({ limits, store, endpoints, quotas, pool, egress }: Services): Hono<Routed> {
  /** A request pays for its first upstream call. A script or a batch pays for each further one. */
  function sender(id: string): Send {
    let paid = 1;
    return async (question, signal, lease) => {
      try {
        // Settings and scripts can make a body far larger than the message that asked for it.
        lease.add(Buffer.byteLength(question.request.body ?? ''));
        if (question.operation && paid-- <= 0) await quotas.call(id);
      } catch (error) {
        throw new TransportError((error as Error).message, { sent: false, passing: false });
      }
      const maxBytes = Math.min(question.maxBytes ?? Number.POSITIVE_INFINITY, Math.floor(limits.responseMb * MB));
      return egress.transport(question.request, { signal, maxBytes, onBytes: lease.add });
    };
  }

  async function contentOf(id: string): Promise<Uint8Array> {
    const content = await store.content('endpoints', id);
    if (!content) throw noSuchEndpoint();
    return content;
  }

  async function relay(c: Context<Routed, '/:id'>, route: 'fetch' | 'search'): Promise<Response> {
    const { id, revision, origins, lane } = await endpoints.use(c.req.param('id'));
    c.env.onClose(quotas.enterEndpoint(id));
    await quotas.call(id);
    const body = c.req.method === 'POST' ? await readMessage(c, limits) : undefined;
    const headers = [...c.req.raw.headers].filter(([name]) => PASSED_HEADER.test(name));
    if (body) headers.push(['content-length', String(body.length)]);
    // A worker's Request takes neither TRACE nor CONNECT, and all but POST get the same refusal.
    const input = { revision, origins, route, method: body ? 'POST' : 'GET', headers, body };
    const reply = await pool.run('mcp', input, {
      tenant: revision,
      lane,
      client: c.env.client,
      signal: c.req.raw.signal,
      content: () => contentOf(id),
      send: sender(id),
    });
    holdAnswer(c.env.lease, reply.body.length);
    return new Response(reply.body.length > 0 ? (reply.body as Uint8Array<ArrayBuffer>) : null, reply);
  }

  return new Hono<Routed>().all('/:id', (c) => relay(c, 'fetch')).post('/:id/search', (c) => relay(c, 'search'));
}
