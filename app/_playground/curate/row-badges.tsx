import clsx from 'clsx';
import { ArrowLeftRight } from 'lucide-react';
import { engine } from '../engine/engine.ts';
import { edit } from '../state/edits.ts';
import { Badge } from '../ui/badge.tsx';
import { showError } from '../ui/toast.ts';
import type { Effect, Row } from '../worker/views.ts';

const TONES = { read: 'good', write: 'warn', destructive: 'bad' } as const;

export function EffectBadge({ effect }: { effect: Effect }) {
  return (
    <Badge tone={TONES[effect]}>
      {effect}
      <ArrowLeftRight aria-hidden size={10} />
    </Badge>
  );
}

/** One step of the history, however many operations it marks. */
export function setReads(keys: string[], safe: boolean) {
  return edit(async ({ settings }) => ({
    settings: { ...settings, ...(await engine().markReads(settings, keys, safe)) },
  }));
}

/** The badge as a button, which switches the operation between a read and a write. */
export function EffectSwitch({ row, tabIndex, className }: { row: Row; tabIndex?: number; className?: string }) {
  const isRead = row.effect === 'read';
  const action = isRead ? 'Mark as a write' : 'Mark as a read';
  return (
    <button
      type="button"
      data-column="effect"
      tabIndex={tabIndex}
      aria-label={`${row.effect}: ${row.name}. ${action}`}
      title={isRead ? `${action}, if it changes data` : `${action}, if it changes nothing`}
      onClick={() => setReads([row.key], !isRead).catch(showError)}
      className={clsx(
        'flex h-6 shrink-0 items-center rounded -outline-offset-2 hover:*:ring-1 hover:*:ring-current',
        className,
      )}
    >
      <EffectBadge effect={row.effect} />
    </button>
  );
}

export function Method({ method, effect }: { method: string; effect: Effect }) {
  const colour = { read: 'text-good', write: 'text-warn', destructive: 'text-bad' }[effect];
  return <span className={clsx('shrink-0 font-mono font-semibold', colour)}>{method}</span>;
}
