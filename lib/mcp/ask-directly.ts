// Before 2026-07-28 a server asks with a request of its own, while the call stays open.

import type { ServerContext } from '@modelcontextprotocol/server';
import { isObject, objectOf } from '../base/json.ts';
import { ANSWER_SECONDS } from '../call/confirmation.ts';
import { principalOf } from './caller.ts';
import { sessionOf } from './cancellation.ts';
import type { Caller, Gateway } from './gateway.ts';
import type { Answer, Channel, Question } from './person.ts';

const METHOD = 'elicitation/create';

type Notice = Parameters<ServerContext['mcpReq']['notify']>[0];

function channelOf(ask: Channel['ask'], notify: (message: Notice) => void): Channel {
  return {
    ask,
    complete: (elicitationId) => notify({ method: 'notifications/elicitation/complete', params: { elicitationId } }),
  };
}

/** Over a connection that lasts, such as stdio. `isCurrent` says whether the call's gateway still serves. */
export function overConnection({ mcpReq }: ServerContext, isCurrent: () => boolean): Channel {
  async function ask(params: Question, signal: AbortSignal): Promise<Answer> {
    // The signal ends the wait first.
    const answer = await mcpReq.send({ method: METHOD, params }, { signal, timeout: 2 * ANSWER_SECONDS * 1000 });
    return isCurrent() ? objectOf(answer) : 'reloaded';
  }
  // Sending fails once the client has disconnected, which is harmless.
  return channelOf(ask, (notice) => void mcpReq.notify(notice).catch(() => {}));
}

interface Awaited {
  asker: string;
  gateway: Gateway;
  settle(answer: Answer): void;
}

/** By the random id of the question. */
const awaited = new Map<string, Awaited>();

const askerOf = (caller: Caller, headers: Headers) => `${sessionOf(headers)} ${principalOf(caller, headers)}`;

/**
 * Over our stateless HTTP. The question goes out on the call's event stream, and its answer comes in another HTTP
 * request, which has to reach this process.
 */
export function overEventStream(request: Request, gateway: Gateway, caller: Caller, send: (message: object) => void) {
  function ask(params: Question, signal: AbortSignal): Promise<Answer> {
    return new Promise((resolve) => {
      const id = crypto.randomUUID();
      const settle = (answer: Answer) => {
        awaited.delete(id);
        signal.removeEventListener('abort', withdraw);
        request.signal.removeEventListener('abort', disconnect);
        resolve(answer);
      };
      // Nobody would learn what became of a request that was approved after its stream had closed.
      const disconnect = () => settle('disconnected');
      const withdraw = () => {
        send({ jsonrpc: '2.0', method: 'notifications/cancelled', params: { requestId: id } });
        awaited.delete(id);
      };
      if (request.signal.aborted) return disconnect();
      awaited.set(id, { asker: askerOf(caller, request.headers), gateway, settle });
      signal.addEventListener('abort', withdraw);
      request.signal.addEventListener('abort', disconnect);
      send({ jsonrpc: '2.0', id, method: METHOD, params });
    });
  }
  return channelOf(ask, (notice) => send({ jsonrpc: '2.0', ...notice }));
}

export function isAnswer(message: unknown): boolean {
  return isObject(message) && !('method' in message) && ('result' in message || 'error' in message);
}

/** Hands a JSON-RPC response to the call that waits for it. False when this caller has no such question open here. */
export function deliverAnswer(message: unknown, headers: Headers, gateway: Gateway, caller: Caller): boolean {
  const { id, result } = objectOf(message);
  const question = awaited.get(String(id));
  if (!question || question.asker !== askerOf(caller, headers)) return false;
  question.settle(question.gateway === gateway ? objectOf(result) : 'reloaded');
  return true;
}
