import type { IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { type HttpResponse, MAX_RESPONSE_BYTES, type TransportContext } from '../call/transport.ts';

export const ACCEPT_ENCODING = 'gzip, br';

export interface Reading {
  /** The response with what has arrived so far. */
  snapshot(incomplete?: HttpResponse['incomplete']): HttpResponse;
}

export interface ReadingOptions extends Pick<TransportContext, 'maxBytes' | 'onBytes'> {
  onDone(response: HttpResponse): void;
  onError(error: Error): void;
}

function decompressed(message: IncomingMessage): Readable {
  const encoding = message.headers['content-encoding']?.toLowerCase() ?? '';
  if (!/^(br|(x-)?gzip|deflate)$/.test(encoding)) return message;
  const zlib = process.getBuiltinModule('node:zlib');
  // The answer to HEAD, or a 204, names its encoding and has no bytes. HTTP's own framing shows a cut-off body.
  return message.pipe(
    encoding === 'br'
      ? zlib.createBrotliDecompress({ finishFlush: zlib.constants.BROTLI_OPERATION_FLUSH })
      : zlib.createUnzip({ finishFlush: zlib.constants.Z_SYNC_FLUSH }),
  );
}

function headersOf({ headers }: IncomingMessage): Record<string, string> {
  const cookies = headers['set-cookie'];
  return (cookies ? { ...headers, 'set-cookie': cookies.join(', ') } : headers) as Record<string, string>;
}

/** Collects a body until it ends or passes `maxBytes` decoded bytes. */
export function readResponse(message: IncomingMessage, options: ReadingOptions): Reading {
  const { maxBytes = MAX_RESPONSE_BYTES, onBytes, onDone, onError } = options;
  const chunks: Buffer[] = [];
  let size = 0;
  const snapshot = (incomplete?: HttpResponse['incomplete']): HttpResponse => {
    const body = Buffer.concat(chunks, Math.min(size, maxBytes));
    return { status: message.statusCode ?? 0, headers: headersOf(message), body, ...(incomplete && { incomplete }) };
  };
  const source = decompressed(message);
  source.on('data', (chunk: Buffer) => {
    if (size > maxBytes) return;
    try {
      onBytes?.(chunk.length);
    } catch (error) {
      source.destroy(error as Error);
      return;
    }
    chunks.push(chunk);
    size += chunk.length;
    if (size <= maxBytes) return;
    onDone(snapshot('size'));
    source.destroy();
  });
  source.on('end', () => onDone(snapshot()));
  message.on('error', onError);
  if (source !== message) source.on('error', onError);
  return { snapshot };
}
