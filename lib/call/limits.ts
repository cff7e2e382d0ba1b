import { Refusal } from './outcome.ts';

const MEGABYTE = 1024 * 1024;

export const MAX_UPLOAD_BYTES = 32 * MEGABYTE;

export function checkUploadSize(bytes: number): void {
  if (bytes > MAX_UPLOAD_BYTES) {
    throw new Refusal(`The upload has ${bytes} bytes, and the limit is ${MAX_UPLOAD_BYTES / MEGABYTE} MB.`);
  }
}
