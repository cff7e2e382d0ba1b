import clsx from 'clsx';
import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge.tsx';
import { inPageWords } from './page-wording.ts';
import { Prose } from './prose.tsx';

const STYLES = {
  neutral: { Icon: Info, box: 'border bg-canvas', mark: 'text-muted' },
  accent: { Icon: Info, box: 'bg-accent-soft', mark: 'text-accent' },
  good: { Icon: CircleCheck, box: 'bg-good-soft', mark: 'text-good' },
  warn: { Icon: TriangleAlert, box: 'bg-warn-soft', mark: 'text-warn' },
  bad: { Icon: CircleAlert, box: 'bg-bad-soft', mark: 'text-bad' },
};

export function ToneIcon({ tone }: { tone: Tone }) {
  const { Icon, mark } = STYLES[tone];
  return <Icon aria-hidden size={14} className={clsx('mt-0.5 shrink-0', mark)} />;
}

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  actions?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Notice({ tone = 'neutral', title, actions, className, children }: NoticeProps) {
  return (
    <div
      role={tone === 'bad' ? 'alert' : undefined}
      className={clsx('flex gap-2 rounded-lg px-3 py-2.5 text-xs', STYLES[tone].box, className)}
    >
      <ToneIcon tone={tone} />
      <div className="min-w-0 flex-1 space-y-1">
        {title && <p className="wrap-anywhere font-semibold">{title}</p>}
        {children && (
          <div className="wrap-anywhere whitespace-pre-line">
            {typeof children === 'string' ? <Prose text={inPageWords(children)} /> : children}
          </div>
        )}
        {actions && <div className="flex flex-wrap gap-1.5 pt-1">{actions}</div>}
      </div>
    </div>
  );
}
