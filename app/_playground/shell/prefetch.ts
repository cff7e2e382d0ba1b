import { engine } from '../engine/engine.ts';

const PREFETCH_AFTER_MS = 10_000;

/** What Share, Export, Connect and sample calls need, so that a person can take their work away while the server is down. */
function prefetch(): Promise<unknown> {
  return Promise.allSettled([
    import('../share/share-dialog.tsx'),
    import('../export/export-dialog.tsx'),
    import('../connect/connect-dialog.tsx'),
    import('../try/try-tab.tsx'),
    engine().prefetch(),
  ]);
}

/** It is over a megabyte, so it waits until someone has begun to work, and their first steps have had the network. */
export function prefetchOnceInUse(): (() => void) | undefined {
  if ((navigator as { connection?: { saveData?: boolean } }).connection?.saveData) return undefined;
  const listening = new AbortController();
  const start = () => {
    listening.abort();
    setTimeout(prefetch, PREFETCH_AFTER_MS);
  };
  for (const type of ['pointerdown', 'keydown', 'drop'])
    addEventListener(type, start, { capture: true, signal: listening.signal });
  return () => listening.abort();
}
