import { PassThrough } from 'node:stream';
import { type JSONRPCMessage, serializeMessage } from '@modelcontextprotocol/server';
import { StdioServerTransport } from '@modelcontextprotocol/server/stdio';
import { MAX_MESSAGE_BYTES } from '../../mcp/request-body.ts';

/** The SDK's transport, but it stays open when stdin ends, and writes once for each turn of the event loop. */
export class StdioTransport extends StdioServerTransport {
  #batch = '';

  constructor() {
    // The SDK drops the calls in flight when its input ends.
    super(process.stdin.pipe(new PassThrough(), { end: false }), process.stdout, { maxBufferSize: MAX_MESSAGE_BYTES });
  }

  override async send(message: JSONRPCMessage): Promise<void> {
    if (!this.#batch) setImmediate(() => this.flush());
    this.#batch += serializeMessage(message);
  }

  flush(onWritten?: () => void): void {
    process.stdout.write(this.#batch, onWritten);
    this.#batch = '';
  }
}
