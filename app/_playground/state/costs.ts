import { messageOf } from '../../../lib/base/errors.ts';
import { engine } from '../engine/engine.ts';
import { showError } from '../ui/toast.ts';
import type { Overview } from '../worker/views.ts';
import { isCodeMissing, serverIsBack } from './outage.ts';
import { usePlayground } from './store.ts';

const REDRAW_MS = 300;
const TICK_PAUSE_MS = 50;

let counting: string | undefined;

/** Asks for token counts a slice at a time, so that the worker stays free for whatever the person does meanwhile. */
export async function countTokens({ costStamp }: Pick<Overview, 'costStamp'>): Promise<void> {
  if (counting === costStamp) return;
  counting = costStamp;
  usePlayground.setState({ counted: false });
  const costs = new Map<string, number>();
  let drawn = performance.now();
  try {
    for (let done = false; !done; ) {
      // Pause while a tick is applied: it calls the worker twice, and each call would wait for a slice of counting.
      while (usePlayground.getState().ticking.size > 0)
        await new Promise((resume) => setTimeout(resume, TICK_PAUSE_MS));
      const slice = await engine().countTokens(costs.size);
      if (counting !== costStamp || slice.costStamp !== costStamp) return;
      for (const [key, tokens] of slice.costs) costs.set(key, tokens);
      done = slice.done;
      if (!done && performance.now() - drawn < REDRAW_MS) continue;
      drawn = performance.now();
      usePlayground.setState({ costs: new Map(costs), counted: done });
    }
  } catch (error) {
    showError(error);
    if (!isCodeMissing(messageOf(error))) return;
    await serverIsBack();
    if (counting !== costStamp) return;
    counting = undefined;
    await countTokens({ costStamp });
  }
}
