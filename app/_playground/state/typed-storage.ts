import { usePlayground } from './store.ts';
import { submitted } from './typed.ts';

/** In session storage: it is written at once, and refused text, which may hold a secret, goes with the browser tab. */
const KEY = 'toolwright-typed-v1';

/** Keeps typed text through a reload, which counts as leaving its field. */
export function keepTyped(): () => void {
  try {
    const typed = JSON.parse(sessionStorage.getItem(KEY) ?? '[]');
    usePlayground.setState((state) => submitted({ ...state, typed }));
  } catch {
    // Where storage is blocked, saving the draft says so.
  }
  return usePlayground.subscribe(({ typed }, before) => {
    try {
      if (typed !== before.typed) sessionStorage.setItem(KEY, JSON.stringify(typed));
    } catch {
      // As above.
    }
  });
}
