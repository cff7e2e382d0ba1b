import clsx from 'clsx';
import { ChevronRight, Pin } from 'lucide-react';
import { losesRestriction, markOf } from '../changes/review.ts';
import { choose } from '../source/reveal.ts';
import { usePlayground } from '../state/store.ts';
import { Badge } from '../ui/badge.tsx';
import { formatCompact, formatNumber } from '../ui/numbers.ts';
import { Prose } from '../ui/prose.tsx';
import type { Row } from '../worker/views.ts';
import { type Group, totalCost, UNTAGGED } from './list-items.ts';
import { EffectBadge, EffectSwitch, Method } from './row-badges.tsx';
import { tick } from './ticks.ts';

export const TAG_HEIGHT = 32;
export const ROW_HEIGHT = 48;

export function canTick(row: Row, readOnly: boolean | undefined): boolean {
  return !row.skipped && !(readOnly && row.effect !== 'read');
}

/** The rows that may be ticked together: not one that waits and has lost a restriction, or that Reads only holds back. */
export function useBulkRows(rows: Row[]): Row[] {
  const review = usePlayground((state) => state.review);
  const readOnly = usePlayground((state) => state.settings.readOnly);
  return rows.filter(
    (row) => !review?.waiting[row.key] || (canTick(row, readOnly) && !losesRestriction(review, row.key)),
  );
}

interface TickBoxProps {
  label: string;
  rows: Row[];
  tag?: string;
  tabIndex: number;
}

function TickBox({ label, rows, tag, tabIndex }: TickBoxProps) {
  const readOnly = usePlayground((state) => state.settings.readOnly);
  const tickable = rows.filter((row) => canTick(row, readOnly));
  const ticked = usePlayground(({ ticking }) => tickable.filter(({ key, on }) => ticking.get(key) ?? on).length);
  const isFull = ticked > 0 && ticked === tickable.length;
  // For a whole tag, include the rows that cannot be ticked too, so that one `tag:` pattern covers it.
  const keys = (tag === undefined ? tickable : rows).map(({ key }) => key);
  return (
    <label className="flex h-full w-9 shrink-0 cursor-pointer items-center justify-center has-disabled:cursor-default">
      <input
        type="checkbox"
        aria-label={label}
        tabIndex={tabIndex}
        checked={isFull}
        disabled={tickable.length === 0}
        ref={(box) => {
          if (box) box.indeterminate = ticked > 0 && !isFull;
        }}
        onChange={() => tick({ action: isFull ? 'off' : 'on', keys, tag })}
        className="size-3.5 cursor-[inherit] outline-offset-2"
      />
    </label>
  );
}

function Cost({ rows }: { rows: Row[] }) {
  const tokens = usePlayground((state) => totalCost(rows, state.costs));
  return (
    <span title="Tokens" className="min-w-13 shrink-0 text-right text-2xs text-muted tabular-nums">
      {tokens > 0 && `${formatCompact(tokens)} tok`}
    </span>
  );
}

export function TagLine({
  group,
  folded,
  onFold,
  tabIndex,
}: {
  group: Group;
  folded: boolean;
  onFold(): void;
  tabIndex: number;
}) {
  const { tag, rows, whole } = group;
  const on = rows.filter((row) => row.on);
  const bulkRows = useBulkRows(rows);
  return (
    <div className="flex h-full items-center border-b bg-canvas">
      <TickBox label={`Tag ${tag ?? UNTAGGED}`} rows={bulkRows} tag={whole ? tag : undefined} tabIndex={tabIndex} />
      <button
        type="button"
        aria-expanded={!folded}
        tabIndex={tabIndex}
        onClick={onFold}
        className="flex h-full min-w-0 flex-1 items-center gap-1.5 pr-3 text-left text-xs -outline-offset-2"
      >
        <span className="wrap-anywhere font-semibold lg:truncate">{tag ?? UNTAGGED}</span>
        <ChevronRight aria-hidden size={13} className={clsx('shrink-0 text-muted', !folded && 'rotate-90')} />
        <span className="ml-auto shrink-0 text-2xs text-muted tabular-nums">
          {formatNumber(on.length)} of {formatNumber(rows.length)}
        </span>
        <Cost rows={on} />
      </button>
    </div>
  );
}

export function ToolLine({ row, chosen, tabIndex }: { row: Row; chosen: boolean; tabIndex: number }) {
  const mark = usePlayground(({ review }) => markOf(review, row.key));
  return (
    <div
      className={clsx(
        'relative flex h-full items-center border-b',
        chosen ? 'bg-accent-soft shadow-[inset_2px_0_var(--color-accent)]' : 'hover:bg-canvas',
      )}
    >
      <TickBox label={row.name} rows={[row]} tabIndex={tabIndex} />
      <button
        type="button"
        aria-current={chosen}
        tabIndex={tabIndex}
        title={[row.name, row.summary].filter(Boolean).join('\n')}
        onClick={() => choose(row.key)}
        className="flex h-full min-w-0 flex-1 flex-col justify-center gap-0.5 py-1 pr-3 text-left -outline-offset-2"
      >
        <span className="flex w-full items-center gap-1.5 max-lg:items-start">
          <span className={clsx('wrap-anywhere font-mono text-xs lg:truncate', row.on ? 'font-medium' : 'text-muted')}>
            {row.name}
          </span>
          {mark && <Badge tone="accent">{mark}</Badge>}
          {row.pinned && <Pin role="img" aria-label="Pinned" size={12} className="shrink-0 text-accent" />}
          {/* A button cannot hold another, so this keeps the room and the switch lies over it. */}
          <span className={clsx('ml-auto flex', !row.skipped && 'invisible')}>
            {row.skipped ? <Badge>skipped</Badge> : <EffectBadge effect={row.effect} />}
          </span>
        </span>
        <span className="flex w-full items-center gap-1.5 text-2xs text-muted">
          <Method method={row.method} effect={row.effect} />
          <span className="mr-auto truncate">{row.skipped ? <Prose text={row.skipped.reason} /> : row.path}</span>
          {!row.skipped && <Cost rows={[row]} />}
        </span>
      </button>
      {!row.skipped && (
        <EffectSwitch
          row={row}
          tabIndex={tabIndex}
          className="absolute top-0.5 right-3 pointer-coarse:items-start pointer-coarse:pt-0.75"
        />
      )}
    </div>
  );
}
