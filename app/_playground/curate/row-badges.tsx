import clsx from 'clsx';
import { Badge } from '../ui/badge.tsx';
import type { Effect } from '../worker/views.ts';

const TONES = { read: 'good', write: 'warn', destructive: 'bad' } as const;

export function EffectBadge({ effect }: { effect: Effect }) {
  return <Badge tone={TONES[effect]}>{effect}</Badge>;
}

export function Method({ method, effect }: { method: string; effect: Effect }) {
  const colour = { read: 'text-good', write: 'text-warn', destructive: 'text-bad' }[effect];
  return <span className={clsx('shrink-0 font-mono font-semibold', colour)}>{method}</span>;
}
