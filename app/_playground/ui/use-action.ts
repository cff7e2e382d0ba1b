import { useTransition } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { isAbort, showError } from './toast.ts';

/** The error handlers of the open dialogs, the topmost last. A toast would appear outside the modal. */
const outlets: ((message?: string) => void)[] = [];

export function takeFailures(show: (message?: string) => void): () => void {
  outlets.push(show);
  return () => void outlets.splice(outlets.indexOf(show), 1);
}

function report(error: unknown): void {
  const show = outlets.at(-1);
  if (show && !isAbort(error)) show(messageOf(error));
  else showError(error);
}

/** Runs what a dialog's button asked for. A failure shows in that dialog, or as a toast if it has been closed. */
export function useAction(): [isBusy: boolean, run: (action: () => Promise<unknown>) => void] {
  const [isBusy, start] = useTransition();
  function run(action: () => Promise<unknown>): void {
    outlets.at(-1)?.(undefined);
    start(async () => void (await action().catch(report)));
  }
  return [isBusy, run];
}
