import {
  type JSONRPCMessage,
  ProtocolErrorCode,
  parseJSONRPCMessage,
  type RequestId,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { objectOf } from '../base/json.ts';
import { type BudgetLease, createTransferBudget, ORDINARY_BYTES } from '../call/transfer-budget.ts';
import { cancelledBy, EDGE_BYTES, isRequestId, requestIdOf } from '../mcp/cancellation.ts';
import { BUSY, MAX_MESSAGE_BYTES, parseMessage, REQUEST_BUDGET_BYTES, SERVER_ERROR } from '../mcp/request-body.ts';

const NEWLINE = 0x0a;
const TOO_LARGE = `A message takes at most ${MAX_MESSAGE_BYTES} bytes, so this one was not run. Send less at a time.`;
const NOT_JSON = 'The line is not JSON, so it was not run. Send each message as one line of JSON.';
const NOT_A_MESSAGE = 'The line is not a JSON-RPC 2.0 message, so it was not run. Send one message a line, no batches.';

/**
 * JSON-RPC over stdin and stdout. The SDK's transport closes on an oversized line, ignores a malformed one and drops
 * the calls in flight when stdin ends. This one answers bad lines, goes on, and writes once per turn of the event loop.
 */
export class StdioTransport implements Transport {
  onmessage?: Transport['onmessage'];
  onerror?: Transport['onerror'];
  onclose?: Transport['onclose'];
  /** The start of the next line. Of an oversized one, only its two ends. */
  #pieces: Buffer[] = [];
  #length = 0;
  #batch = '';
  #closed = false;
  readonly #newLease = createTransferBudget(REQUEST_BUDGET_BYTES);
  /** The large requests that have no answer yet. */
  readonly #leases = new Map<RequestId, BudgetLease>();

  async start(): Promise<void> {
    process.stdin.on('data', this.#onData).on('end', () => this.#endLine());
    process.stdout.on('error', (error) => {
      if (!this.#closed) this.onerror?.(error);
      void this.close();
    });
  }

  stopReading(): void {
    process.stdin.off('data', this.#onData).pause();
  }

  async close(): Promise<void> {
    if (this.#closed) return;
    this.#closed = true;
    this.stopReading();
    this.onclose?.();
  }

  async send(message: JSONRPCMessage): Promise<void> {
    if (!('method' in message)) this.#release(message.id);
    this.#write(serializeMessage(message));
  }

  flush(onWritten?: () => void): void {
    process.stdout.write(this.#batch, onWritten);
    this.#batch = '';
  }

  #write(line: string): void {
    if (!this.#batch) setImmediate(() => this.flush());
    this.#batch += line;
  }

  readonly #onData = (chunk: Buffer): void => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end !== -1; end = chunk.indexOf(NEWLINE, start)) {
      this.#append(chunk.subarray(start, end));
      this.#endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.#append(chunk.subarray(start));
  };

  #append(piece: Buffer): void {
    this.#pieces.push(piece);
    this.#length += piece.length;
    if (this.#length <= MAX_MESSAGE_BYTES) return;
    const tail = Buffer.concat(this.#pieces.slice(-EDGE_BYTES).map((each) => each.subarray(-EDGE_BYTES)));
    this.#pieces = [Buffer.concat(this.#pieces, EDGE_BYTES), tail.subarray(-EDGE_BYTES)];
  }

  #endLine(): void {
    const [pieces, length] = [this.#pieces, this.#length];
    this.#pieces = [];
    this.#length = 0;
    const line = pieces.length === 1 ? (pieces[0] as Buffer) : Buffer.concat(pieces);
    if (length > MAX_MESSAGE_BYTES) this.#refuse(requestIdOf(line, line), ProtocolErrorCode.InvalidRequest, TOO_LARGE);
    else this.#receive(line);
  }

  #receive(line: Buffer): void {
    const text = line.toString();
    const value = parseMessage(text);
    if (value === undefined) {
      if (text.trim()) this.#refuse(requestIdOf(line, line, true), ProtocolErrorCode.ParseError, NOT_JSON);
      return;
    }
    const message = asMessage(value);
    if (!message) {
      const { id, result, error } = objectOf(value);
      // The id of a response is one of the server's own.
      const isRequest = isRequestId(id) && result === undefined && error === undefined;
      this.#refuse(isRequest ? id : undefined, ProtocolErrorCode.InvalidRequest, NOT_A_MESSAGE);
      return;
    }
    if (this.#leases.size > 0) this.#release(cancelledBy(message));
    if ('method' in message && 'id' in message && !this.#admit(message.id, line.length)) {
      this.#refuse(message.id, SERVER_ERROR, BUSY);
      return;
    }
    try {
      this.onmessage?.(message);
    } catch (error) {
      this.onerror?.(error as Error);
    }
  }

  /** A request that has no room is refused. Left in the pipe, it would hold back pings and cancellations too. */
  #admit(id: RequestId, bytes: number): boolean {
    if (bytes <= ORDINARY_BYTES) return true;
    const lease = this.#leases.get(id) ?? this.#newLease();
    if (!lease.tryAdd(bytes)) return false;
    this.#leases.set(id, lease);
    return true;
  }

  #release(id: RequestId | undefined): void {
    if (id === undefined) return;
    this.#leases.get(id)?.release();
    this.#leases.delete(id);
  }

  #refuse(id: RequestId | undefined, code: number, message: string): void {
    this.onerror?.(new Error(message));
    this.#write(`${JSON.stringify({ jsonrpc: '2.0', id: id ?? null, error: { code, message } })}\n`);
  }
}

function asMessage(value: unknown): JSONRPCMessage | undefined {
  try {
    return parseJSONRPCMessage(value);
  } catch {
    return undefined;
  }
}
