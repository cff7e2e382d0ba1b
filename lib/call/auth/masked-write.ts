import { Refusal } from '../outcome.ts';
import type { HttpRequest } from '../transport.ts';
import { MASK } from './mask.ts';

/** A script may have changed the case of what it read. */
const MASK_PATTERN = new RegExp(MASK, 'i');

function placeOfMask({ url, headers, body = '' }: HttpRequest): string | undefined {
  if (MASK_PATTERN.test(typeof body === 'string' ? body : new TextDecoder().decode(body))) return 'body';
  if (MASK_PATTERN.test(url)) return 'URL';
  const header = Object.entries(headers).find(([, value]) => MASK_PATTERN.test(value));
  return header && `${header[0]} header`;
}

/** What was read with a mask in it and is written back would replace the real value. */
export function refuseMaskedWrite(request: HttpRequest): void {
  const place = placeOfMask(request);
  if (!place) return;
  throw new Refusal(
    `The request's ${place} holds ${MASK}, which stands for a credential in an earlier response and would overwrite the real value. Leave that field out, or give it a new value.`,
  );
}
