import { toast } from 'sonner';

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
