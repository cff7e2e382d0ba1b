import { MB, megabytes } from '../base/megabytes.ts';
import { DocumentError } from './document.ts';

/** A document and every file that it refers to, together. */
export const MAX_DOCUMENT_BYTES = 100 * MB;
const MAX_FILES = 10_000;
export const MAX_OVERLAYS = 100;
/** Of an overlay's JSONPath, whose parser recurses once for each bracket. */
export const MAX_QUERY_LENGTH = 4000;
export const MAX_DEPTH = 256;
/** What aliases, overlays, or references that must be copied, may each add to a document. */
export const MAX_EXPANSION_BYTES = 50 * MB;
/** Added to each value's size, so that millions of empty values also reach the limits. */
export const BYTES_PER_VALUE = 16;

export const TOO_DEEP = `Values are nested more than ${MAX_DEPTH} levels deep. Move the inner part behind a $ref.`;

export function checkSize(bytes: number): void {
  if (bytes <= MAX_DOCUMENT_BYTES) return;
  const limit = megabytes(MAX_DOCUMENT_BYTES);
  throw new DocumentError('too-large', `The document is over the limit of ${limit}. Split it into several APIs.`);
}

export function checkFileCount(files: number): void {
  if (files <= MAX_FILES) return;
  throw new DocumentError('too-large', `The document has over ${MAX_FILES} files. Bundle it into one file first.`);
}

/** Beyond this, the tolerant YAML parser would take gigabytes. */
export const MAX_TOLERANT_LENGTH = 16 * 1024 * 1024;
