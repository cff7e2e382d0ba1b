import clsx from 'clsx';
import { useState } from 'react';
import { groupByTag, totalCost, UNTAGGED } from '../curate/list-items.ts';
import { choose } from '../source/reveal.ts';
import { changeSettings } from '../state/edits.ts';
import { usePlayground } from '../state/store.ts';
import { Button } from '../ui/button.tsx';
import { Segmented, Select } from '../ui/choice.tsx';
import { LongList } from '../ui/long-list.tsx';
import { formatCompact } from '../ui/numbers.ts';
import { Section } from '../ui/section.tsx';
import type { Overview, Row } from '../worker/views.ts';

const WINDOWS = { '32000': '32k window', '128000': '128k window', '200000': '200k window', '1000000': '1M window' };
const BREAKDOWNS = { tag: 'By tag', tool: 'By tool' };
const PERCENT = new Intl.NumberFormat('en', { style: 'percent', maximumSignificantDigits: 2 });

export function TokenChart({ overview, overhead }: { overview: Overview; overhead: number }) {
  const costs = usePlayground((state) => state.costs);
  const counted = usePlayground((state) => state.counted);
  const isCompact = usePlayground((state) => state.settings.detail === 'compact');
  const [size, setSize] = useState<keyof typeof WINDOWS>('200000');
  const ticked = overview.rows.filter(({ on }) => on);
  const isAll = overview.disclosure.mode === 'all';
  const listed = overhead + totalCost(isAll ? ticked : ticked.filter(({ pinned }) => pinned), costs);
  return (
    <Section
      title="Where the tokens go"
      hint={counted ? 'Names, descriptions, input schemas and instructions, by the o200k tokenizer.' : 'Counting…'}
      actions={
        <>
          <Button
            small
            aria-pressed={isCompact}
            title="Shorter prose, with every argument kept"
            onClick={() => changeSettings({ detail: isCompact ? undefined : 'compact' })}
          >
            Compact
          </Button>
          <Select label="Context window" options={WINDOWS} value={size} onChange={setSize} />
        </>
      }
    >
      <div className="space-y-3 rounded-lg border p-3">
        <Meter label="On every turn" tokens={listed} size={Number(size)} />
        {!isAll && <Meter label="If all were listed" tokens={totalCost(ticked, costs)} size={Number(size)} />}
      </div>
      <Breakdown rows={ticked} costs={costs} />
    </Section>
  );
}

function Meter({ label, tokens, size }: { label: string; tokens: number; size: number }) {
  const share = tokens / size;
  return (
    <div className="space-y-1.5">
      <p className="flex flex-wrap items-baseline gap-x-2 text-muted text-xs tabular-nums">
        <span className="font-semibold text-base text-ink">{formatCompact(tokens)} tokens</span>
        <span className="mr-auto">{label.toLowerCase()}</span>
        <span className={clsx(share > 1 && 'font-medium text-bad')}>{PERCENT.format(share)} of the window</span>
      </p>
      <div aria-hidden className="h-2 overflow-hidden rounded-full bg-hover">
        <div
          className={clsx('h-full min-w-0.5', share > 1 ? 'bg-bad' : share > 0.25 ? 'bg-warn' : 'bg-accent')}
          style={{ width: `${Math.min(1, share) * 100}%` }}
        />
      </div>
    </div>
  );
}

function Breakdown({ rows, costs }: { rows: Row[]; costs: ReadonlyMap<string, number> }) {
  const [view, setView] = useState<{ by: keyof typeof BREAKDOWNS; within?: string }>({ by: 'tag' });
  const bars = (
    view.by === 'tag'
      ? [...groupByTag(rows)].map(([tag = UNTAGGED, members]) => ({
          name: tag,
          tokens: totalCost(members, costs),
          open: () => setView({ by: 'tool', within: tag }),
        }))
      : rows
          .filter(({ tag = UNTAGGED }) => tag === (view.within ?? tag))
          .map(({ key, name }) => ({ name, tokens: costs.get(key) ?? 0, open: () => choose(key) }))
  ).sort((one, other) => other.tokens - one.tokens);
  const most = bars[0]?.tokens || 1;
  return (
    <>
      <div className="flex items-center gap-2 pt-1">
        <Segmented label="Breakdown" options={BREAKDOWNS} value={view.by} onChange={(by) => setView({ by })} />
        {view.within !== undefined && <span className="truncate text-muted text-xs">in {view.within}</span>}
      </div>
      <LongList key={view.by} label={`Tokens by ${view.by}`} items={bars} step={8} className="-mx-2">
        {({ name, tokens, open }) => (
          <button
            type="button"
            onClick={open}
            className={clsx(
              'grid min-h-6.5 w-full items-center gap-2 rounded px-2 text-left text-xs hover:bg-hover',
              view.by === 'tag' ? 'grid-cols-[1fr_3fr_2.5rem]' : 'grid-cols-[3fr_2fr_2.5rem]',
            )}
          >
            <span title={name} className={clsx('wrap-anywhere min-w-0 lg:truncate', view.by === 'tool' && 'font-mono')}>
              {name}
            </span>
            <span className="h-2.5 min-w-0.5 rounded-xs bg-accent/70" style={{ width: `${(tokens / most) * 100}%` }} />
            <span className="text-right text-muted tabular-nums">{formatCompact(tokens)}</span>
          </button>
        )}
      </LongList>
    </>
  );
}
