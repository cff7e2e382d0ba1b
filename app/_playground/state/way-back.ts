import { toast } from 'sonner';

/** Forgotten as soon as its toast starts to close, which would take a new toast of the same id with it. */
let shownId: string | number | undefined;

function forget(): void {
  shownId = undefined;
}

/** There is one such offer at a time, and it leads to the draft just before the open one. */
export function offerWayBack(message: string, goBack: () => void): void {
  const onClick = () => {
    forget();
    goBack();
  };
  const action = { label: 'Back to previous draft', onClick };
  shownId = toast(message, { id: shownId, action, duration: 10_000, onDismiss: forget, onAutoClose: forget });
}

export function withdrawWayBack(): void {
  if (shownId !== undefined) toast.dismiss(shownId);
  forget();
}
