import type { Context } from 'hono';
import type * as z from 'zod';
import { MB } from '../../base/megabytes.ts';
import { parseBody } from '../../mcp/json-body.ts';
import { HttpError } from '../../mcp/problem.ts';
import { type Limits, limitText } from '../limits.ts';
import type { AppEnv, RequestState } from './context.ts';

const SMALL_BODY_BYTES = 64 * 1024;

/** Refuses at the declared length, or else as soon as the count passes the limit. */
async function readBytes({ incoming, lease }: RequestState, maxBytes: number, limit: string): Promise<Uint8Array> {
  const tooLarge = () => new HttpError('too-large', `${limit}. Send less.`);
  if (Number(incoming.headers['content-length']) > maxBytes) throw tooLarge();
  const chunks: Buffer[] = [];
  let length = 0;
  // The socket must outlive a refusal, to carry it.
  for await (const chunk of incoming.iterator({ destroyOnReturn: false })) {
    length += chunk.length;
    if (length > maxBytes) throw tooLarge();
    lease.add(chunk.length);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks, length);
}

/** A form on another site cannot send this type without asking first. */
function requireJson(c: Context<AppEnv>): void {
  if (/^application\/json\s*(;|$)/i.test(c.req.header('content-type') ?? '')) return;
  throw new HttpError('unsupported-media-type', 'Send the body with "Content-Type: application/json".');
}

export function readMessage(c: Context<AppEnv>, limits: Limits): Promise<Uint8Array> {
  return readBytes(c.env, limits.requestMb * MB, `A request takes at most ${limitText(limits, 'requestMb', 'MB')}`);
}

/** Left unparsed: that is a worker's job. */
export function readUpload(c: Context<AppEnv>, limits: Limits): Promise<Uint8Array> {
  requireJson(c);
  const limit = `A document with its settings takes at most ${limitText(limits, 'documentMb', 'MB')}`;
  return readBytes(c.env, limits.documentMb * MB, limit);
}

export async function readSmall<T>(c: Context<AppEnv>, schema: z.ZodType<T>): Promise<T> {
  requireJson(c);
  const limit = `This request takes at most ${SMALL_BODY_BYTES} bytes`;
  return parseBody(schema, await readBytes(c.env, SMALL_BODY_BYTES, limit));
}
