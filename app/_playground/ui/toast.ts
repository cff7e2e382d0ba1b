import { toast } from 'sonner';
import { messageOf } from '../../../lib/base/errors.ts';
import { inPageWords } from './page-wording.ts';

/** Whether the work was cancelled or its worker restarted. The code that did so has already shown a message. */
export function isAbort(error: unknown): boolean {
  return error instanceof Error && error.name === 'AbortError';
}

export function showError(error: unknown): void {
  if (!isAbort(error)) toast.error(inPageWords(messageOf(error)), { duration: 12_000 });
}
