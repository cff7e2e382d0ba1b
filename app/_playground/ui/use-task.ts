import { useState } from 'react';
import { messageOf } from '../../../lib/base/errors.ts';
import { isAbort } from './toast.ts';

/** The state of an asynchronous action that a person starts and waits for. */
export function useTask(): { run(task: () => Promise<unknown>): void; busy: boolean; error?: string } {
  const [state, setState] = useState<{ busy: boolean; error?: string }>({ busy: false });
  function run(task: () => Promise<unknown>): void {
    setState({ busy: true });
    task().then(
      () => setState({ busy: false }),
      (error) => setState({ busy: false, error: isAbort(error) ? undefined : messageOf(error) }),
    );
  }
  return { run, ...state };
}
