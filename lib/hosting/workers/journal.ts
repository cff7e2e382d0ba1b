import type { HttpResponse } from '../../call/transport.ts';
import type { Lease } from '../transfer-budget.ts';
import type { ExchangeRequest } from './protocol.ts';

/** Other calls may be waiting for the OAuth token that an abandoned request asked for. */
const TOKEN_GRACE_MS = 30_000;

export type Send = (upstream: ExchangeRequest, signal: AbortSignal, lease: Lease) => Promise<HttpResponse>;

export interface Exchange {
  response: Promise<HttpResponse>;
  controller: AbortController;
}

interface Entry extends Exchange {
  key: string;
  purpose: 'token' | 'write' | 'read';
  lease: Lease;
}

/** An operation's URL and body can hold generated ids, which differ the second time. A token is one client's alone. */
function keyOf({ operation, request: { method, url, headers, body } }: ExchangeRequest): string {
  return JSON.stringify(operation ? [method, operation] : [method, url, headers.authorization, body]);
}

function purposeOf({ operation, request: { method, isWrite } }: ExchangeRequest): Entry['purpose'] {
  if (operation) return isWrite ? 'write' : 'read';
  return method === 'GET' ? 'read' : 'token';
}

/**
 * The upstream exchanges of one request. When its worker is ended the request starts again in another, which is
 * given the same responses, or waits for the same ones: an API never gets a write twice.
 */
export class Journal {
  readonly #send: Send;
  readonly #newLease: () => Lease;
  readonly #entries = new Set<Entry>();
  #toReplay: Entry[] = [];
  #pending = 0;
  #sent = 0;
  #closed = false;
  #repeatable: boolean;

  /** A script may take another path the second time, so it is not `repeatable`. */
  constructor(send: Send, newLease: () => Lease, repeatable: boolean) {
    this.#send = send;
    this.#newLease = newLease;
    this.#repeatable = repeatable;
  }

  get hasSent(): boolean {
    return this.#sent > 0;
  }

  get canReplay(): boolean {
    return this.#repeatable || !this.hasSent;
  }

  /** A person who was asked again would be told that nothing has been sent yet. */
  markAsked(): void {
    this.#repeatable = false;
  }

  /** Whether an earlier attempt sent a write that this one has not reached, as when the endpoint was replaced meanwhile. */
  get hasUnreplayedWrite(): boolean {
    return this.#toReplay.some((entry) => entry.purpose === 'write');
  }

  /** From now on, an exchange that was made before gets its recorded response. */
  startReplay(): void {
    this.#toReplay = [...this.#entries];
  }

  exchange(upstream: ExchangeRequest): Exchange {
    if (this.#closed) throw new Error('The request has ended.');
    const [key, purpose] = [keyOf(upstream), purposeOf(upstream)];
    const earlier = this.#toReplay.findIndex((entry) => entry.key === key);
    if (earlier >= 0) return this.#toReplay.splice(earlier, 1)[0] as Entry;
    if (upstream.operation && this.hasUnreplayedWrite) throw new Error('An earlier attempt sent another request.');

    // The calls of a batch overlap, and their order would not tell them apart.
    if (upstream.operation && this.#pending > 0) this.#repeatable = false;
    const controller = new AbortController();
    const lease = this.#newLease();
    this.#sent++;
    this.#pending++;
    const response = this.#send(upstream, controller.signal, lease).finally(() => {
      this.#pending--;
      if (this.#repeatable) return;
      this.#entries.delete(entry);
      lease.release();
    });
    const entry = { key, purpose, response, controller, lease };
    this.#entries.add(entry);
    return entry;
  }

  close(): void {
    this.#closed = true;
    for (const { controller, lease, purpose } of this.#entries) {
      lease.release();
      if (this.#pending === 0) continue;
      if (purpose === 'token') setTimeout(() => controller.abort(), TOKEN_GRACE_MS).unref();
      else controller.abort();
    }
  }
}
