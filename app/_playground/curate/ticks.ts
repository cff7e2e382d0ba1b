import { engine } from '../engine/engine.ts';
import { changeSettings, usePlayground } from '../state/store.ts';
import { synced } from '../state/sync.ts';
import { showError } from '../ui/toast.ts';
import type { Tick } from '../worker/selection.ts';

const { getState, setState } = usePlayground;

let queue = Promise.resolve();

/** Updates the checkboxes at once. The worker then writes each change, in order, as `include` and `exclude`. */
export function tick(change: Tick): void {
  const { overview, ticking, draft } = getState();
  const others = change.action === 'only' ? (overview?.rows ?? []).map(({ key }) => [key, false] as const) : [];
  const shown = new Map([...ticking, ...others, ...change.keys.map((key) => [key, change.action !== 'off'] as const)]);
  setState({ ticking: shown });
  queue = queue
    .then(async () => {
      // After a restart, the worker may still be loading the document.
      await synced();
      if (getState().draft?.id !== draft?.id) return;
      const { include, exclude } = getState().settings;
      const selection = await engine().tick({ include, exclude }, change);
      if (getState().draft?.id === draft?.id) changeSettings(selection);
      await synced();
    })
    .catch(showError)
    .finally(() => getState().ticking === shown && setState({ ticking: new Map() }));
}
