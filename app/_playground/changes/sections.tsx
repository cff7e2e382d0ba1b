/** The parts of a review, worst first. */
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Comparison, StaleSetting, ToolChange } from '../../../lib/changes/comparison.ts';
import { canMoveSetting } from '../../../lib/changes/edit-settings.ts';
import { toolSections } from '../../../lib/changes/text.ts';
import { canTick } from '../curate/list-lines.tsx';
import { tick } from '../curate/ticks.ts';
import { usePlayground } from '../state/store.ts';
import { Button, type ButtonProps } from '../ui/button.tsx';
import { LongList } from '../ui/long-list.tsx';
import { ToneIcon } from '../ui/notice.tsx';
import { formatNumber } from '../ui/numbers.ts';
import { Prose } from '../ui/prose.tsx';
import { Section } from '../ui/section.tsx';
import { showError } from '../ui/toast.ts';
import type { Row } from '../worker/views.ts';
import { dropStale, leaveOut, moveStale } from './decisions.ts';
import { losesRestriction, type VersionReview } from './review.ts';
import { ENTRY, ToolEntry } from './tool-entry.tsx';

const STEP = 8;

/** After a decision the next entry moves under the pointer, so the second click of a double click is ignored. */
function Decide({ action, ...props }: ButtonProps & { action(): unknown }) {
  return <Button small onClick={({ detail }) => detail < 2 && action()} {...props} />;
}

const accept = (rows: { key: string }[]) => tick({ action: 'on', keys: rows.map(({ key }) => key) });

export function StaleSettings({ entries }: { entries: StaleSetting[] }) {
  const settings = usePlayground((state) => state.settings);
  const movable = entries.filter((stale) => canMoveSetting(settings, stale));
  const move = (moved: StaleSetting[]) => () => moveStale(moved).catch(showError);
  // An entry that other tools still use stays, and with it the loss, once its successor has been added.
  const open = entries.filter((stale) => !stale.stillUsed || !stale.successor || movable.includes(stale));
  if (open.length === 0) return null;
  return (
    <Section
      title="Settings that no longer apply"
      hint={open.some(({ breaks }) => breaks) && 'A server refuses to start with a restriction that matches nothing.'}
      actions={movable.length > 1 && <Decide action={move(movable)}>Move all {formatNumber(movable.length)}</Decide>}
    >
      <LongList label="Settings that no longer apply" items={open} step={STEP}>
        {(stale) => (
          <div className={ENTRY}>
            <p className="flex min-w-0 flex-1 basis-64 gap-2">
              <ToneIcon tone={stale.breaks || stale.widens ? 'bad' : 'neutral'} />
              <span className="wrap-anywhere">
                <Prose text={stale.message} />
              </span>
            </p>
            <div className="ml-auto flex max-w-full gap-1.5">
              {movable.includes(stale) && (
                <Decide variant="primary" className="shrink! min-w-0" action={move([stale])}>
                  <span className="truncate">
                    {stale.stillUsed ? 'Apply to' : 'Move to'} {stale.successor}
                  </span>
                </Decide>
              )}
              {!stale.stillUsed && (
                <Decide aria-label={`Drop ${stale.entry}`} action={() => dropStale(stale)}>
                  Drop
                </Decide>
              )}
            </div>
          </div>
        )}
      </LongList>
    </Section>
  );
}

export function WaitingTools({ review, tools }: { review: VersionReview; tools: ToolChange[] }) {
  const all = usePlayground((state) => state.overview?.rows) ?? [];
  const readOnly = usePlayground((state) => state.settings.readOnly);
  const changeOf = new Map(tools.map((tool) => [tool.after?.key, tool]));
  const added = new Set(review.added);
  const rank = ({ key, effect }: Row) => Number(added.has(key)) * 3 + ['destructive', 'write', 'read'].indexOf(effect);
  const rows = all.filter(({ key }) => review.waiting[key]).sort((one, other) => rank(one) - rank(other));
  const isLoose = ({ key }: Row) => losesRestriction(review, key);
  // They have a button of their own, so that accepting all that is new never lifts a restriction.
  const groups = [
    {
      title: 'Lost a restriction',
      hint: 'Unticked until you move the setting, or accept the tool without it.',
      rows: rows.filter(isLoose),
      suffix: ' anyway',
    },
    {
      title: 'Waiting for you',
      hint: 'No endpoint, link or export serves these until you accept them.',
      rows: rows.filter((row) => !isLoose(row)),
      suffix: '',
    },
  ];
  return groups.map(({ title, hint, rows, suffix }) => {
    const tickable = rows.filter((row) => canTick(row, readOnly));
    const acceptAll = tickable.length > 1 && (
      <Decide variant={suffix ? 'secondary' : 'primary'} action={() => accept(tickable)}>
        Accept all {formatNumber(tickable.length)}
        {suffix}
      </Decide>
    );
    return (
      rows.length > 0 && (
        <Section key={title} title={title} hint={hint} actions={acceptAll}>
          <LongList label={title} items={rows} step={STEP}>
            {(row) => (
              <ToolEntry
                row={row}
                change={changeOf.get(row.key)}
                isNew={added.has(row.key)}
                reasons={added.has(row.key) && !suffix ? [] : review.waiting[row.key]}
              >
                <Decide
                  aria-label={`Accept ${row.name}${suffix}`}
                  disabled={!canTick(row, readOnly)}
                  action={() => accept([row])}
                >
                  {canTick(row, readOnly) ? `Accept${suffix}` : 'Reads only'}
                </Decide>
                <Decide variant="ghost" aria-label={`Leave out ${row.name}`} action={() => leaveOut([row.key])}>
                  Leave out
                </Decide>
              </ToolEntry>
            )}
          </LongList>
        </Section>
      )
    );
  });
}

export function OtherChanges({ review, comparison }: { review: VersionReview; comparison: Comparison }) {
  const { tools, widerAccess, leftOut } = comparison;
  const rows = new Map(usePlayground((state) => state.overview?.rows)?.map((row) => [row.key, row]));
  const readOnly = usePlayground((state) => state.settings.readOnly);
  const settled = tools.filter(({ after }) => !after || !review.waiting[after.key]);
  const unticked = leftOut.flatMap(({ key }) => (review.waiting[key] ? [] : (rows.get(key) ?? [])));
  // A short review is read at a glance. In a long one, only what may do harm starts unfolded.
  const isShort = settled.length + unticked.length <= STEP;
  return (
    <div className="space-y-2">
      <Folded title="Wider access" items={widerAccess} isOpen>
        {(line) => (
          <p className={ENTRY}>
            <span className="wrap-anywhere">
              <Prose text={line} />
            </span>
          </p>
        )}
      </Folded>
      {toolSections(settled).map(({ heading, tools }) => (
        <Folded
          key={heading}
          title={heading}
          items={tools}
          isOpen={isShort || tools.some(({ status, widens, breaks }) => breaks || (widens && status === 'changed'))}
        >
          {(change) => <ToolEntry row={change.after && rows.get(change.after.key)} change={change} />}
        </Folded>
      ))}
      <Folded title="New operations that are left out" items={unticked} isOpen={isShort}>
        {(row) => (
          <ToolEntry row={row}>
            {canTick(row, readOnly) && (
              <Decide aria-label={`Tick ${row.name}`} action={() => accept([row])}>
                Tick
              </Decide>
            )}
          </ToolEntry>
        )}
      </Folded>
    </div>
  );
}

interface FoldedProps<T> {
  title: string;
  items: T[];
  /** Until the person chooses. */
  isOpen: boolean;
  children(item: T): ReactNode;
}

function Folded<T>({ title, items, isOpen, children }: FoldedProps<T>) {
  const [chosen, choose] = useState<boolean>();
  const open = chosen ?? isOpen;
  if (items.length === 0) return null;
  return (
    <div className={open ? 'space-y-1 pb-2' : undefined}>
      <h3>
        <button
          type="button"
          aria-expanded={open}
          onClick={() => choose(!open)}
          className="flex min-h-8 w-full items-center gap-2 text-left font-semibold"
        >
          {title} <span className="font-normal text-muted text-xs tabular-nums">{formatNumber(items.length)}</span>
          <ChevronRight aria-hidden size={14} className={`ml-auto shrink-0 text-muted ${open ? 'rotate-90' : ''}`} />
        </button>
      </h3>
      {open && (
        <LongList label={title} items={items} step={STEP}>
          {children}
        </LongList>
      )}
    </div>
  );
}
