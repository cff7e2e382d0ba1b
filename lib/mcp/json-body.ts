import * as z from 'zod';
import { HttpError } from './problem.ts';

export function parseBody<T>(schema: z.ZodType<T>, bytes: Uint8Array): T {
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(bytes));
  } catch {
    throw new HttpError('bad-request', 'The request body is not JSON in UTF-8.');
  }
  const { data, error } = schema.safeParse(value);
  if (error) throw new HttpError('bad-request', `The request body is not as expected.\n${z.prettifyError(error)}`);
  return data;
}
