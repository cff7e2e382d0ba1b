import { showTab, usePlayground } from '../state/store.ts';
import { Badge } from '../ui/badge.tsx';
import { formatCompact } from '../ui/numbers.ts';
import type { Overview } from '../worker/views.ts';
import { totalCost } from './list-items.ts';

export const MODE_NAMES = { all: 'All listed', search: 'Search mode', code: 'Code mode' };

/** The token cost of the ticked tools, always visible. */
export function Budget({ overview: { rows, disclosure, toolCount } }: { overview: Overview }) {
  const costs = usePlayground((state) => state.costs);
  const counted = usePlayground((state) => state.counted);
  const tokens = totalCost(
    rows.filter(({ on }) => on),
    costs,
  );
  if (rows.length === 0) return null;
  return (
    <button
      type="button"
      onClick={() => showTab('context')}
      className="flex h-9 w-full shrink-0 items-center gap-2 border-t bg-canvas px-3 text-left text-xs -outline-offset-2 hover:bg-hover"
    >
      {toolCount === 0 ? (
        <span className="mr-auto truncate text-muted">No tools yet. Search, and tick a few.</span>
      ) : (
        <>
          <span className="mr-auto truncate text-muted tabular-nums">
            {tokens > 0 && <span className="font-semibold text-ink">{formatCompact(tokens)} tokens </span>}
            {counted ? (disclosure.mode === 'all' ? 'in the tools' : 'if all were listed') : 'counting…'}
          </span>
          <Badge tone={disclosure.mode === 'all' ? 'neutral' : 'accent'} title={disclosure.reason}>
            {MODE_NAMES[disclosure.mode]}
          </Badge>
        </>
      )}
    </button>
  );
}
