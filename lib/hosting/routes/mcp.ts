import type { RequestId } from '@modelcontextprotocol/server';
import { type Context, Hono } from 'hono';
import { messageOf } from '../../base/errors.ts';
import { parseJson } from '../../base/json.ts';
import { MB } from '../../base/megabytes.ts';
import { TransportError } from '../../call/transport.ts';
import { isAnswer } from '../../mcp/ask-directly.ts';
import { cancelledBy, createCancellations, noAnswer, requestIdOf, sessionOf } from '../../mcp/cancellation.ts';
import { asHttpError, HttpError } from '../../mcp/problem.ts';
import { type StartedCall, streamWhenSlow } from '../../mcp/progress.ts';
import { loggedId } from '../tokens.ts';
import type { Lease } from '../transfer-budget.ts';
import type { Send } from '../workers/journal.ts';
import type { AppEnv, Services } from './context.ts';
import { readMessage } from './read-body.ts';
import { admit, requireSignIn } from './sign-in.ts';

/** The client's own `Authorization` and cookies never reach a worker, and so never an API. */
const PASSED_HEADER = /^(accept|content-type|traceparent|tracestate|baggage)$|^(mcp|toolwright)-/;

const UTF8 = new TextDecoder();
/** The main process parses no larger body. */
const MAX_PARSED_BYTES = 4096;

/** The message, if it may be a cancellation or a person's answer, both of which are about a call in flight. */
function followUpIn(body: Uint8Array): unknown {
  const text = UTF8.decode(body);
  return /cancelled|"result"|"error"/.test(text) ? parseJson(text) : undefined;
}

function whenAborted(signal: AbortSignal, action: () => void): void {
  if (signal.aborted) action();
  else signal.addEventListener('abort', action);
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

export function mcpRoutes(services: Services): Hono<AppEnv> {
  const { limits, endpoints, quotas, pool, egress } = services;
  const cancellations = createCancellations();

  /** A person's own limit comes first, so that one of them cannot use up the endpoint's. */
  async function countCall(id: string, subject: string | undefined): Promise<void> {
    if (subject !== undefined) await quotas.personCall(`${id} ${subject}`);
    await quotas.call(id);
  }

  /** A request pays for its first upstream call. A script or a batch pays for each further one. */
  function sender(id: string, subject: string | undefined): Send {
    let paid = 1;
    return async (upstream, signal, lease) => {
      try {
        // Settings and scripts can make a body far larger than the message that asked for it.
        lease.add(Buffer.byteLength(upstream.request.body ?? ''));
        if (upstream.operation && paid-- <= 0) await countCall(id, subject);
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
    controller: AbortController,
    run: (signal: AbortSignal) => Promise<T>,
  ): Promise<T | undefined> {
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

  async function relay(
    c: Context<AppEnv, '/:id'>,
    route: 'fetch' | 'search',
    onCall?: (call: StartedCall) => void,
  ): Promise<Response> {
    const endpoint = await endpoints.use(c.req.param('id'));
    const { id, revision, origins, lane } = endpoint;
    // Before the quotas, which someone who has not signed in must not use up.
    const { caller: signedIn, credential } = endpoint.signIn
      ? await admit(c.req.raw, await requireSignIn(c, services, endpoint))
      : {};
    const session = sessionOf(c.req.raw.headers);
    const read = () => (c.req.method === 'POST' ? readMessage(c, limits) : undefined);
    // An endpoint that has reached its quotas is the one that most needs to hear a cancellation.
    const isSmall = session && Number(c.req.header('content-length')) <= MAX_PARSED_BYTES;
    const small = isSmall ? await read() : undefined;
    const followUp = small && followUpIn(small);
    const named = cancelledBy(followUp);
    if (named !== undefined && cancellations.cancel(`${id} ${session}`, named)) return noAnswer();
    // Calls that wait for a person must not keep out that person's answer.
    if (!isAnswer(followUp)) c.env.onClose(quotas.enterEndpoint(id));
    await countCall(id, signedIn?.subject);
    const body = small ?? (await read());
    const headers = [...c.req.raw.headers].filter(([name]) => PASSED_HEADER.test(name));
    if (body) headers.push(['content-length', String(body.length)]);
    // A worker's Request takes neither TRACE nor CONNECT, and all but POST get the same refusal.
    const message = { route, method: body ? 'POST' : 'GET', headers, body };
    const input = { revision, origins, endpoint: loggedId(id), address: c.env.client, signedIn, ...message };
    const controller = new AbortController();
    const run = (signal: AbortSignal) =>
      pool.run('mcp', input, {
        tenant: revision,
        lane,
        client: c.env.client,
        signal,
        content: () => endpoints.content(id),
        send: sender(id, signedIn?.subject),
        credential,
        onCall(call) {
          // Nobody would learn what became of a request that was approved after its stream had closed.
          if (call.message) whenAborted(c.req.raw.signal, () => controller.abort());
          onCall?.(call);
        },
      });
    const requestId = session && body ? requestIdOf(body, body) : undefined;
    // A client with a session cancels by a notification, and a closed connection does not stop its call.
    const reply = await (requestId === undefined
      ? run(c.req.raw.signal)
      : unlessCancelled(`${id} ${session}`, requestId, controller, run));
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
