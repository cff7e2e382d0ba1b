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

/** Cleared as soon as the toast starts to close: a new toast with the same id would be closed with it. */
let shownId: string | number | undefined;

function forget(): void {
  shownId = undefined;
}

/** Shows a toast that undoes an opening, in place of any earlier such toast. */
export function showBackToast(message: string, onClick: () => void, label = 'Go back'): void {
  const action = {
    label,
    onClick: () => {
      forget();
      onClick();
    },
  };
  shownId = toast(message, { id: shownId, action, duration: 10_000, onDismiss: forget, onAutoClose: forget });
}

export function dismissBackToast(): void {
  if (shownId !== undefined) toast.dismiss(shownId);
  forget();
}
