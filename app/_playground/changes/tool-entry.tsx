import type { ReactNode } from 'react';
import type { ToolChange } from '../../../lib/changes/comparison.ts';
import { choose } from '../source/reveal.ts';
import { Badge } from '../ui/badge.tsx';
import { LongList } from '../ui/long-list.tsx';
import { formatNumber } from '../ui/numbers.ts';
import { Prose } from '../ui/prose.tsx';
import type { Row } from '../worker/views.ts';
import type { Reason } from './review.ts';

export const ENTRY = 'flex flex-wrap items-start gap-x-3 gap-y-1.5 py-2 pr-2 pl-3 text-xs';

interface ToolEntryProps {
  /** Absent for a tool that is gone. */
  row?: Row;
  change?: ToolChange;
  isNew?: boolean;
  /** Why it waits. */
  reasons?: Reason[];
  /** Its buttons. */
  children?: ReactNode;
}

function linesOf({ row, change, reasons = [] }: ToolEntryProps) {
  const { status, changes = [], near } = change ?? {};
  const isLost = reasons.some(({ losesRestriction }) => losesRestriction);
  const why = reasons.map(({ text }) => ({ message: text, widens: isLost, breaks: false }));
  // The heading of its section says that a tool was added or removed.
  const told = status === 'changed' ? changes : changes.filter(({ before, after }) => before ?? after);
  const guess = near && `${status === 'added' ? 'may replace' : 'may have become'} \`${near.name}\``;
  // The comparison counts the tools that wait, and one of those may ask for this one's name.
  const later = row?.on && change && change.name !== row.name ? change.name : undefined;
  return [
    ...(status === 'changed' && told.some(({ widens, breaks }) => widens || breaks) ? [] : why),
    ...told.map((line) =>
      later && line.kind === 'renamed'
        ? { ...line, message: `becomes \`${later}\` if you accept the waiting tool that shares its name` }
        : line,
    ),
    ...(guess ? [{ message: guess, widens: false, breaks: false }] : []),
  ];
}

export function ToolEntry({ row, change, isNew, reasons, children }: ToolEntryProps) {
  const name = row?.name ?? change?.name;
  const tokens = new Set([change?.before?.tokens, change?.after?.tokens].flatMap((count) => count ?? []));
  return (
    <div className={ENTRY}>
      <div className="min-w-0 flex-1 basis-64 space-y-0.5">
        <p className="flex flex-wrap items-center gap-x-1.5">
          {row ? (
            <button
              type="button"
              title="Inspect this tool"
              onClick={() => choose(row.key)}
              className="wrap-anywhere min-h-6 text-left font-medium font-mono hover:underline"
            >
              {name}
            </button>
          ) : (
            <span className="wrap-anywhere font-medium font-mono">{name}</span>
          )}
          {isNew && <Badge tone="accent">new</Badge>}
          {row && row.effect !== 'read' && <Badge tone={row.effect === 'write' ? 'warn' : 'bad'}>{row.effect}</Badge>}
        </p>
        <p className="wrap-anywhere text-2xs text-muted">
          {row?.key ?? change?.before?.key}
          {tokens.size > 0 && (
            <span className="whitespace-nowrap tabular-nums">
              {' '}
              · {[...tokens].map(formatNumber).join(' → ')} tokens
            </span>
          )}
        </p>
        {row?.summary && change?.status !== 'changed' && <p className="wrap-anywhere">{row.summary}</p>}
        <LongList
          label={`Changes of ${name}`}
          items={linesOf({ row, change, reasons })}
          step={4}
          className="space-y-0.5 pt-0.5"
        >
          {({ message, widens, breaks }) => (
            <p className="wrap-anywhere">
              <Prose text={message} /> {widens && <Badge tone="bad">widens access</Badge>}{' '}
              {breaks && <Badge tone="warn">breaks callers</Badge>}
            </p>
          )}
        </LongList>
      </div>
      {children && <div className="ml-auto flex gap-1">{children}</div>}
    </div>
  );
}
