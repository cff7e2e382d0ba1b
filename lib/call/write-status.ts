import type { Tool } from '../mapping/catalog.ts';

/**
 * What the HTTP exchange shows of a write. After `not_sent` or `refused` it is safe to send again.
 * After `unknown` it may or may not have happened.
 */
export type WriteStatus = 'not_sent' | 'done' | 'refused' | 'unknown';

/** The key of a write's status in its result's `_meta`. */
export const WRITE_KEY = 'toolwright/write';

export function writeLabel(status: WriteStatus): string {
  return `write ${status.replace('_', ' ')}`;
}

export const WRITE_NOTES: Record<WriteStatus, string> = {
  not_sent: 'Nothing was sent.',
  done: 'The write is done, so do not repeat it.',
  refused: 'The API refused the write.',
  unknown: 'The write may have happened: check before you repeat it.',
};

/** By its method, the document's hint or the settings, whether or not annotations are advertised. */
export function isWrite({ operation }: Tool): boolean {
  return !operation.safe;
}

/**
 * Reads the answer to the write itself (RFC 9110 section 15). A 303 points to its result, while 307 and 308 ask for it
 * at another address. Servers use 301 and 302 for either, and a 5xx can come before or after the work.
 */
export function writeStatusOf(status: number): WriteStatus {
  if ((status >= 200 && status < 300) || status === 303) return 'done';
  return status === 307 || status === 308 || (status >= 400 && status < 500) ? 'refused' : 'unknown';
}
