/** Gives the worker the version that a review compares with. */
import { readVersion } from '../apis/autosave.ts';
import type { Version } from '../apis/list.ts';
import { engine } from '../engine/engine.ts';
import { usePlayground } from '../state/store.ts';

let provided: string | undefined;

// A version can be changed while it is open.
usePlayground.subscribe(({ draft }) => {
  if (draft?.id === provided) provided = undefined;
});

/** The worker also loses it when it restarts. */
export async function provideEarlier(id: string, version?: Version): Promise<void> {
  if (!version && provided === id && (await engine().hasEarlier(id))) return;
  await engine().loadEarlier(id, version ?? (await readVersion(id)));
  provided = id;
}
