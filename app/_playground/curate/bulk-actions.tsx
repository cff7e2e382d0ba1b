import { Eye } from 'lucide-react';
import { changeSettings } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { formatNumber } from '../ui/numbers.ts';
import type { Tick } from '../worker/selection.ts';
import type { Row } from '../worker/views.ts';
import { canTick, useBulkRows } from './list-lines.tsx';
import { tick } from './ticks.ts';

/** Ticks many at once: what a search found, or else everything. */
export function BulkActions({ found }: { found?: Row[] }) {
  const readOnly = usePlayground((state) => state.settings.readOnly);
  const all = usePlayground((state) => state.overview?.rows) ?? [];
  const rows = useBulkRows(found ?? all);
  const keys = found && rows.filter((row) => canTick(row, readOnly)).map(({ key }) => key);
  function tickAll(): void {
    if (rows.length === all.length) changeSettings({ include: undefined, exclude: undefined });
    else tick({ action: 'on', keys: rows.map(({ key }) => key) });
  }
  const tickFound = (action: Tick['action'], label: string) => (
    <Button small variant="ghost" disabled={!keys?.length} onClick={() => tick({ action, keys: keys ?? [] })}>
      {label}
    </Button>
  );
  return (
    <div className="flex flex-wrap items-center">
      {keys ? (
        <>
          {tickFound('only', `Keep only these ${formatNumber(keys.length)}`)}
          {tickFound('on', 'Add')}
          {tickFound('off', 'Remove')}
        </>
      ) : (
        <>
          <Button small variant="ghost" onClick={tickAll}>
            Tick all
          </Button>
          <Button small variant="ghost" onClick={() => tick({ action: 'only', keys: [] })}>
            Tick none
          </Button>
        </>
      )}
      <Button
        small
        variant="ghost"
        icon={Eye}
        aria-pressed={readOnly === true}
        title="Serve only the operations that change nothing"
        onClick={() => changeSettings({ readOnly: readOnly ? undefined : true })}
        className="ml-auto"
      >
        Reads only
      </Button>
    </div>
  );
}
