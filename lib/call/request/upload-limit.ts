import { Refusal } from '../outcome.ts';

const MAX_UPLOAD_MB = 32;

export function checkUploadSize(bytes: number): void {
  if (bytes > MAX_UPLOAD_MB * 1024 * 1024) {
    throw new Refusal(`The upload has ${bytes} bytes, and the limit is ${MAX_UPLOAD_MB} MB.`);
  }
}
