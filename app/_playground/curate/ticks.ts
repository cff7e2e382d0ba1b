import { engine } from '../engine/engine.ts';
import { edit } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { showError } from '../ui/toast.ts';
import type { Tick } from '../worker/selection.ts';

const { getState, setState } = usePlayground;

/** Updates the checkboxes at once. The worker then writes each change, in order, as `include` and `exclude`. */
export function tick(change: Tick): void {
  const { overview, ticking } = getState();
  const others = change.action === 'only' ? (overview?.rows ?? []).map(({ key }) => [key, false] as const) : [];
  const shown = new Map([...ticking, ...others, ...change.keys.map((key) => [key, change.action !== 'off'] as const)]);
  setState({ ticking: shown });
  edit(async ({ settings }) => {
    const { include, exclude } = settings;
    return { settings: { ...settings, ...(await engine().tick({ include, exclude }, change)) } };
  })
    .catch(showError)
    .finally(() => getState().ticking === shown && setState({ ticking: new Map() }));
}
