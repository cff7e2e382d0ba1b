import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { endsEarly } from '../base/exact-json.ts';
import { isJsonType } from '../base/media-type.ts';
import { type HttpResponse, MAX_RESPONSE_BYTES, type TransportContext } from '../call/transport.ts';

/** Gives the response with what has arrived so far. */
export type Snapshot = (incomplete?: HttpResponse['incomplete']) => HttpResponse;

export function decompressed(message: IncomingMessage): Readable {
  const encoding = message.headers['content-encoding']?.toLowerCase() ?? '';
  if (!/^(br|(x-)?gzip|deflate)$/.test(encoding)) return message;
  const zlib = process.getBuiltinModule('node:zlib');
  return message.pipe(encoding === 'br' ? zlib.createBrotliDecompress() : zlib.createUnzip());
}

/** With neither a length nor chunks, a cut connection looks like the end of the body. Only JSON shows which it was. */
function isCutJson({ headers }: IncomingMessage, body: Uint8Array): boolean {
  if (headers['content-length'] !== undefined || headers['transfer-encoding'] !== undefined) return false;
  return isJsonType(headers['content-type'] ?? '') && endsEarly(new TextDecoder().decode(body));
}

function cutOff(): Error {
  return Object.assign(new Error('The body is truncated.'), { code: 'TRUNCATED' });
}

function headersOf({ headers }: IncomingMessage): Record<string, string> {
  const cookies = headers['set-cookie'];
  return (cookies ? { ...headers, 'set-cookie': cookies.join(', ') } : headers) as Record<string, string>;
}

/** Collects a body until it ends or passes `maxBytes` decoded bytes. */
export function readResponse(
  message: IncomingMessage,
  context: TransportContext,
  onEnd: (end: HttpResponse | Error) => void,
) {
  const { maxBytes = MAX_RESPONSE_BYTES, onBytes } = context;
  const chunks: Buffer[] = [];
  let size = 0;
  const snapshot: Snapshot = (incomplete) => {
    const body = Buffer.concat(chunks, Math.min(size, maxBytes));
    return { status: message.statusCode ?? 0, headers: headersOf(message), body, ...(incomplete && { incomplete }) };
  };
  const source = decompressed(message);
  source.on('data', (chunk: Buffer) => {
    if (size > maxBytes) return;
    try {
      const room = onBytes?.(chunk.length);
      if (room instanceof Promise) {
        source.pause();
        void room.then(() => source.resume());
      }
    } catch (error) {
      source.destroy(error as Error);
      return;
    }
    chunks.push(chunk);
    size += chunk.length;
    if (size <= maxBytes) return;
    onEnd(snapshot('size'));
    source.destroy();
  });
  source.on('end', () => {
    const response = snapshot();
    // The socket's listeners keep this closure, and would keep a second copy of the body.
    chunks.length = 0;
    size = 0;
    onEnd(isCutJson(message, response.body) ? cutOff() : response);
  });
  message.on('error', onEnd);
  if (source !== message) {
    source.on('error', (error: NodeJS.ErrnoException) => {
      if (error.code !== 'Z_BUF_ERROR') onEnd(error);
      // The answer to HEAD, or a 204, names its encoding and has no bytes.
      else onEnd(message.readableDidRead ? cutOff() : snapshot());
    });
  }
  return snapshot;
}
