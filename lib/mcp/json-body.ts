import * as z from 'zod';
import { HttpError } from './problem.ts';

/** Throws a 400. `advice` says what to send. */
export function parseBody<T>(schema: z.ZodType<T>, body: string | Uint8Array, advice = ''): T {
  const refusal = (problem: string) => new HttpError('bad-request', `${advice} The request body ${problem}`.trim());
  let value: unknown;
  try {
    value = JSON.parse(typeof body === 'string' ? body : new TextDecoder('utf-8', { fatal: true }).decode(body));
  } catch {
    throw refusal('is not JSON in UTF-8.');
  }
  const { data, error } = schema.safeParse(value);
  if (error) throw refusal(`is not as expected.\n${z.prettifyError(error)}`);
  return data;
}
